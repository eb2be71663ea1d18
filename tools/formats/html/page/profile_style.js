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
   * @param {'object' | 'amount' | 'calls'} colouring
   * @param {'amount' | 'calls'} width
   */
  constructor(cells, sums, colouring, width) {
    this.cells = cells;
    this.sums = sums;
    this.colouring = colouring;
    this.width = width;
    this.mostSelf = sums.functions.reduce((most, each) => Math.max(most, each.self), 0);
    this.mostCalls = sums.functions.reduce((most, each) => Math.max(most, each.calls || 0), 1);
    this.legend = this.legendItems().map(item => element('span', {}, ...item));
  }

  /** @param {Frame} frame @returns {Look} */
  look(frame) {
    const {metric, figures} = this.sums;
    const fnKind = frame.fn < 0 ? 'counted' : this.sums.data.functions[frame.fn].kind;
    return {
      colour: frame.fn < 0 ? neutralColour() : this.colour(frame),
      name: frame.fn < 0 ? 'all' : (fnKind === 'region' ? '▸ ' : '') + this.cells.name(frame.fn),
      figure: this.width === 'calls' ? grouped(frame.weight) : this.amount(frame),
      italic: fnKind === 'sampled' || fnKind === 'placeholder',
      hatched: metric.name === 'elapsed' && this.width === 'amount' ?
          share(frame.sum(figures.waiting), frame.weight) :
          0,
    };
  }

  /** @param {Frame} frame @returns {Description} */
  describe(frame) {
    const {metric, figures, whole, data} = this.sums;
    const waiting = frame.sum(figures.waiting);
    const facts =
        [`${this.amount(frame)} ${metric.name}, ${percent(frame.sum(figures.amount), whole)}`];
    if (frame.isInverted) {
      facts[0] +=
          frame.depth > 1 ? `, in ${this.cells.name(frame.measuredFn)} itself` : ', in itself';
    } else if (frame.fn >= 0) {
      const estimated = frame.has(figures.marks, metric.estimates.self);
      facts.push(`self ${metric.spell(frame.own(figures.amount), estimated)}`);
    }
    if (waiting > 0 && ['running', 'elapsed'].includes(metric.name)) {
      facts.push(`${metric.name === 'running' ? 'plus' : 'of which'} ${duration(waiting)} waiting`);
    }
    if (frame.fn < 0) {
      return {title: 'all', facts: [...facts, countOf(figures.calls.total[0], 'counted call')]};
    }
    const calls = this.calls(frame);
    const of =
        frame.isInverted && frame.depth > 1 ? ` of ${this.cells.name(frame.measuredFn)}` : '';
    facts.push(calls === null ? `calls${of} not counted` : countOf(calls, 'call') + of);
    if (this.width === 'calls' && !frame.isInverted)
      facts.push(`${grouped(frame.weight)} with callees`);
    if (frame.has(figures.marks, Mark.BELOW_RESOLUTION)) facts.push('too short for the clock');
    if (frame.has(figures.marks, Mark.HIDES_TAIL_CALL)) facts.push('total lacks a tail call');
    if (!(figures.marks[frame.reached[0]] & Mark.OUTERMOST)) facts.push('recursion, folded');
    const isRegion = data.functions[frame.fn].kind === 'region';
    facts.push(isRegion ? 'a region' : this.cells.objectName(frame.fn));
    return {title: this.cells.name(frame.fn), facts};
  }

  /** @private @param {Frame} frame */
  amount(frame) {
    const {figures, metric} = this.sums;
    const mark = frame.isInverted ? metric.estimates.self : metric.estimates.total;
    return metric.spell(frame.sum(figures.amount), frame.has(figures.marks, mark));
  }

  /** @private @param {Frame} frame */
  calls(frame) {
    const {calls, marks} = this.sums.figures;
    return frame.has(marks, Mark.COUNTED) ? frame.own(calls) : null;
  }

  /** @private @param {Frame} frame */
  colour(frame) {
    if (this.colouring === 'object') {
      return this.cells.objectColour(this.sums.data.functions[frame.fn].object, frame.fn);
    }
    if (this.colouring === 'amount') {
      return heatColour(Math.sqrt(share(this.sums.functions[frame.fn].self, this.mostSelf)));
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
