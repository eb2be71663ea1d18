// The colours, labels and descriptions of a profile's flame graph.
/* global Mark, countColour, countOf, duration, element, grouped, heatColour,
   neutralColour, percent, ramp, share, swatch */
/* exported ProfileStyle */
'use strict';

const OBJECTS_IN_LEGEND = 6;

/** @implements {FlameStyle} */
class ProfileStyle {
  /**
   * @param {Cells} cells
   * @param {Sums} sums
   * @param {Graph} graph
   * @param {'object' | 'amount' | 'calls'} colouring
   * @param {'amount' | 'calls'} width
   */
  constructor(cells, sums, graph, colouring, width) {
    this.cells = cells;
    this.sums = sums;
    this.graph = graph;
    this.colouring = colouring;
    this.width = width;
    /** By function. Inlined ones take their part from those that hold them. */
    this.selves = new Float64Array(cells.functions.length);
    graph.figures.amount.self.forEach((amount, id) => {
      if (id > 0) this.selves[graph.contexts.fn[id]] += amount;
    });
    this.mostSelf = this.selves.reduce((most, each) => Math.max(most, each), 0);
    this.mostCalls = sums.functions.reduce((most, each) => Math.max(most, each.calls || 0), 1);
    this.legend = this.legendItems().map(item => element('span', {}, ...item));
  }

  /**
   * An inlined function that has no row stands for the one that holds it.
   * @param {Frame} frame
   */
  subject(frame) {
    const {fn, parent} = this.graph.contexts;
    let id = frame.reached[0];
    while (fn[id] >= this.sums.functions.length) id = parent[id];
    return fn[id];
  }

  /** @param {Frame} frame @returns {Look} */
  look(frame) {
    const {metric} = this.sums;
    const {name, brief, kind} =
        this.cells.functions[frame.fn] || {name: 'all', brief: 'all', kind: 'counted'};
    const mark = kind === 'region' ? '▸ ' : '';
    return {
      colour: frame.fn < 0 ? neutralColour() : this.colour(frame),
      name: mark + name,
      brief: mark + brief,
      figure: this.width === 'calls' ? grouped(frame.weight) : this.amount(frame),
      isInlined: kind === 'inlined',
      italic: kind !== 'counted' && kind !== 'region',
      hatched: metric.name === 'elapsed' && this.width === 'amount' ?
          share(frame.sum(this.graph.waiting), frame.weight) :
          0,
    };
  }

  /** @param {Frame} frame @returns {Description} */
  describe(frame) {
    const {metric, whole} = this.sums;
    const {figures} = this.graph;
    const facts =
        [`${this.amount(frame)} ${metric.name}, ${percent(frame.sum(figures.amount), whole)}`];
    if (frame.isInverted) {
      facts[0] +=
          frame.depth > 1 ? `, in ${this.cells.name(frame.measuredFn)} itself` : ', in itself';
    } else if (frame.fn >= 0) {
      const estimated = frame.has(figures.marks, metric.estimates.self);
      facts.push(`self ${metric.spell(frame.own(figures.amount), estimated)}`);
    }
    facts.push(...this.waits(frame));
    if (frame.fn < 0) {
      return {title: 'all', facts: [...facts, countOf(figures.calls.total[0], 'counted call')]};
    }
    const calls = this.calls(frame);
    const of =
        frame.isInverted && frame.depth > 1 ? ` of ${this.cells.name(frame.measuredFn)}` : '';
    const libraryCalls = frame.own(this.graph.libraryCalls);
    const {kind} = this.cells.functions[frame.fn];
    if (kind === 'inlined') facts.push('inlined');
    if (calls === null && libraryCalls > 0)
      facts.push(`${countOf(libraryCalls, 'call')}${of} from instrumented code`);
    else
      facts.push(calls === null ? `calls${of} not counted` : countOf(calls, 'call') + of);
    if (this.width === 'calls' && !frame.isInverted)
      facts.push(`${grouped(frame.weight)} with callees`);
    if (frame.has(figures.marks, Mark.BELOW_RESOLUTION)) facts.push('too short for the clock');
    if (frame.has(figures.marks, Mark.HIDES_TAIL_CALL)) facts.push('total lacks a tail call');
    if (!(figures.marks[frame.reached[0]] & Mark.OUTERMOST)) facts.push('recursion, folded');
    facts.push(kind === 'region' ? 'a region' : this.cells.objectName(frame.fn));
    return {title: this.cells.name(frame.fn), facts};
  }

  /**
   * Idle time holds nothing up, so it is told apart from other waiting.
   * @private
   * @param {Frame} frame
   */
  waits(frame) {
    const {name, includesIdle} = this.sums.metric;
    const idle = frame.sum(this.graph.idle);
    const waiting =
        ['running', 'elapsed'].includes(name) ? frame.sum(this.graph.waiting) - idle : 0;
    const reason = frame.sum(this.graph.preempted) > waiting / 2 ? ' (mostly preempted)' : '';
    const parts = waiting > 0 ? [`${duration(waiting)} waiting${reason}`] : [];
    if (idle > 0 && (name === 'running' || includesIdle)) parts.push(`${duration(idle)} idle`);
    const lead = name === 'running' ? 'plus' : 'of which';
    return parts.length > 0 ? [`${lead} ${parts.join(' and ')}`] : [];
  }

  /** @private @param {Frame} frame */
  amount(frame) {
    const {metric} = this.sums;
    const {figures} = this.graph;
    const mark = frame.isInverted ? metric.estimates.self : metric.estimates.total;
    return metric.spell(frame.sum(figures.amount), frame.has(figures.marks, mark));
  }

  /** @private @param {Frame} frame */
  calls(frame) {
    const {calls, marks} = this.graph.figures;
    return frame.has(marks, Mark.COUNTED) ? frame.own(calls) : null;
  }

  /** @private @param {Frame} frame */
  colour(frame) {
    if (this.colouring === 'object') {
      return this.cells.objectColour(this.cells.functions[frame.fn].object, frame.fn);
    }
    if (this.colouring === 'amount') {
      return heatColour(Math.sqrt(share(this.selves[frame.fn], this.mostSelf)));
    }
    const calls = this.calls(frame);
    if (calls === null) return neutralColour();
    return countColour(share(Math.log(Math.max(1, calls)), Math.log(this.mostCalls)));
  }

  /** @private @returns {(Node | string)[][]} */
  legendItems() {
    const scale = (/** @type {(level: number) => string} */ colour) => {
      const made = swatch(ramp(colour));
      made.classList.add('ramp');
      return made;
    };
    const hatched = this.sums.metric.name === 'elapsed' && this.width === 'amount' ?
        [[element('span', {class: 'swatch hatched'}), 'waiting']] :
        [];
    if (this.colouring === 'amount') {
      const {metric} = this.sums;
      return [
        [`function's self ${metric.kind}: 0`, scale(heatColour), metric.spell(this.mostSelf)],
        ...hatched
      ];
    }
    if (this.colouring === 'calls') {
      return [
        ['calls in the frame: 1', scale(countColour), grouped(this.mostCalls)],
        [swatch(neutralColour()), 'not counted'], ...hatched
      ];
    }
    const objects = this.cells.ranked.slice(0, OBJECTS_IN_LEGEND);
    return [...objects.map(object => this.cells.object(object)), ...hatched];
  }
}
