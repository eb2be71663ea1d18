// The colours, labels and descriptions of a profile's flame graph.
/* global Mark, countColour, countOf, duration, element, estimate, grouped, heatColour,
   neutralColour, percent, ramp, share, swatch */
/* exported ProfileStyle */
'use strict';

const OBJECTS_IN_LEGEND = 6;

/** @implements {FlameStyle} */
class ProfileStyle {
  /**
   * @param {Cells} cells
   * @param {Sums} sums
   * @param {'object' | 'time' | 'calls'} colouring
   * @param {'time' | 'calls'} width
   */
  constructor(cells, sums, colouring, width) {
    this.cells = cells;
    this.sums = sums;
    this.colouring = colouring;
    this.width = width;
    this.mostTime = sums.functions.reduce((most, each) => Math.max(most, each.self), 0);
    this.mostCalls = sums.functions.reduce((most, each) => Math.max(most, each.calls || 0), 1);
    this.legend = this.legendItems().map(item => element('span', {}, ...item));
  }

  /** @param {Frame} frame @returns {Look} */
  look(frame) {
    const {kind, figures} = this.sums;
    const fnKind = frame.fn < 0 ? 'counted' : this.sums.data.functions[frame.fn].kind;
    return {
      colour: frame.fn < 0 ? neutralColour() : this.colour(frame),
      name: frame.fn < 0 ? 'all' : (fnKind === 'region' ? '▸ ' : '') + this.cells.name(frame.fn),
      figure: this.width === 'calls' ? grouped(frame.weight) : this.time(frame),
      italic: fnKind === 'sampled' || fnKind === 'placeholder',
      hatched: kind === 'elapsed' && this.width === 'time' ?
          share(frame.sum(figures.waiting), frame.weight) :
          0,
    };
  }

  /** @param {Frame} frame @returns {Description} */
  describe(frame) {
    const {kind, figures, whole, estimates, data} = this.sums;
    const waiting = frame.sum(figures.waiting);
    const facts = [`${this.time(frame)} ${kind}, ${percent(frame.sum(figures.time), whole)}`];
    if (frame.isInverted) {
      facts[0] +=
          frame.depth > 1 ? `, in ${this.cells.name(frame.measuredFn)} itself` : ', in itself';
    } else if (frame.fn >= 0) {
      const estimated = frame.has(figures.marks, estimates.self);
      facts.push(`self ${estimate(frame.own(figures.time), estimated)}`);
    }
    if (waiting > 0 && kind !== 'waiting') {
      facts.push(`${kind === 'running' ? 'plus' : 'of which'} ${duration(waiting)} waiting`);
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
    if (!(figures.marks[frame.reached[0]] & Mark.OUTERMOST)) facts.push('recursion, folded');
    const isRegion = data.functions[frame.fn].kind === 'region';
    facts.push(isRegion ? 'a region' : this.cells.objectName(frame.fn));
    return {title: this.cells.name(frame.fn), facts};
  }

  /** @private @param {Frame} frame */
  time(frame) {
    const {figures, estimates} = this.sums;
    const mark = frame.isInverted ? estimates.self : estimates.total;
    return estimate(frame.sum(figures.time), frame.has(figures.marks, mark));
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
    if (this.colouring === 'time') {
      return heatColour(Math.sqrt(share(this.sums.functions[frame.fn].self, this.mostTime)));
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
    const hatched = this.sums.kind === 'elapsed' && this.width === 'time' ?
        [[element('span', {class: 'swatch hatched'}), 'waiting']] :
        [];
    if (this.colouring === 'time') {
      return [['function\'s self time: 0', scale(heatColour), duration(this.mostTime)], ...hatched];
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
