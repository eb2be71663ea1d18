// The colours, labels and descriptions of a differential flame graph.
/* global Mark, changeColour, element, grouped, neutralColour,
   ramp, swatch */
/* exported DiffStyle, changeText, differenceText */
'use strict';

/** @param {number} before @param {number} after */
function changeText(before, after) {
  if (before === after) return 'same';
  if (before === 0) return 'from 0';
  if (after >= 3 * before) return `×${(after / before).toFixed(1)}`;
  const change = 100 * Math.abs(after - before) / before;
  return `${after > before ? '+' : '−'}${change < 0.05 ? '<0.1' : change.toFixed(1)}%`;
}

/** @param {number} difference @param {(amount: number) => string} spell */
function differenceText(difference, spell) {
  return (difference > 0 ? '+' : difference < 0 ? '−' : '') + spell(Math.abs(difference));
}

/** @implements {FlameStyle} */
class DiffStyle {
  /**
   * @param {DiffData} data
   * @param {Figures[]} sides before and after
   * @param {Metric} metric
   * @param {'amount' | 'calls'} measure
   */
  constructor(data, sides, metric, measure) {
    this.data = data;
    this.sides = sides;
    this.metric = metric;
    this.measure = measure;
    this.estimates = metric.estimates;
    const scale = swatch(ramp(level => changeColour(2 * level - 1)));
    scale.classList.add('ramp');
    const words = measure === 'amount' && metric.isTime ? ['gone, faster', 'slower, new'] :
                                                          ['gone, fewer', 'more, new'];
    this.legend = [element('span', {}, words[0], scale, words[1])];
  }

  /** @param {Frame} frame */
  subject(frame) {
    return frame.fn;
  }

  /** @param {Frame} frame @returns {Look} */
  look(frame) {
    const [before, after] = this.measure === 'amount' ? this.amounts(frame) : this.calls(frame);
    const fate = this.fate(frame);
    const {name, brief} = this.data.functions[frame.fn] || {name: 'all', brief: 'all'};
    if (fate) return {colour: changeColour(fate === 'new' ? 1 : -1), name, brief, figure: fate};
    if (before === null || after === null) {
      return {colour: neutralColour(), name, brief, figure: '?', italic: true};
    }
    const level = before === after ? 0 : (after - before) / Math.max(before, after);
    const estimated = this.measure === 'amount' && this.estimated(frame).includes(true);
    return {
      colour: changeColour(level),
      name,
      brief,
      figure: (estimated ? '~ ' : '') + changeText(before, after)
    };
  }

  /** @param {Frame} frame @returns {Description} */
  describe(frame) {
    const amounts = this.amounts(frame);
    const estimated = this.estimated(frame);
    const [before, after] =
        amounts.map((amount, side) => this.metric.spell(amount, estimated[side]));
    const of = frame.isInverted ? ` of ${this.data.functions[frame.measuredFn].name} itself` : '';
    const facts =
        [`${this.metric.noun}${of} ${before} → ${after} (${changeText(amounts[0], amounts[1])})`];
    if (frame.fn >= 0 && !frame.isInverted) {
      const selves = this.sides.map(
          side => this.metric.spell(
              frame.own(side.amount), frame.has(side.marks, this.estimates.self)));
      facts.push(`self ${selves.join(' → ')}`);
    }
    const [old, now] = this.calls(frame);
    const change = old === null || now === null ? '' : ` (${changeText(old, now)})`;
    facts.push(`calls ${grouped(old)} → ${grouped(now)}${change}`);
    if (frame.fn < 0) return {title: 'all', facts};
    const {name, object} = this.data.functions[frame.fn];
    return {title: name, facts: [this.fate(frame), ...facts, object].filter(Boolean)};
  }

  /**
   * Samples miss functions by chance, so only a counted one is known to be new or gone.
   * @private
   * @param {Frame} frame
   */
  fate(frame) {
    const [before, after] = this.sides.map(side => frame.has(side.marks, Mark.PRESENT));
    const counted = this.sides.some(side => frame.has(side.marks, Mark.COUNTED));
    return before === after || !counted ? '' : after ? 'new' : 'gone';
  }

  /** @private @param {Frame} frame */
  amounts(frame) {
    return this.sides.map(side => frame.sum(side.amount));
  }

  /** @private @param {Frame} frame */
  estimated(frame) {
    const mark = frame.isInverted ? this.estimates.self : this.estimates.total;
    return this.sides.map(side => frame.has(side.marks, mark));
  }

  /** @private @param {Frame} frame */
  calls(frame) {
    if (frame.fn < 0) return this.sides.map(side => side.calls.total[0]);
    const known = this.fate(frame) !== '';
    return this.sides.map(
        side => known || frame.has(side.marks, Mark.COUNTED) ? frame.own(side.calls) : null);
  }
}
