// The metrics that a page offers, and how the amounts of each are spelled.
/* global Choice, Mark, duration, grouped, threeDigits */
/* exported Metric, MetricChoice, valuesOf */
'use strict';

/**
 * Elapsed time has no column, since it only adds up two others.
 * @param {Columns} columns
 * @param {string} name
 */
function valuesOf(columns, name) {
  const values = Float64Array.from(columns.running);
  if (name === 'elapsed') return values.map((running, id) => running + columns.waiting[id]);
  return name in columns ? Float64Array.from(columns[name]) : values.fill(0);
}

class Metric {
  /** @param {MetricData} data */
  constructor({name, unit, sampled}) {
    this.name = name;
    this.unit = unit;
    this.isTime = unit === 'ns';
    /** What a control or a column calls it. */
    this.kind = this.isTime ? 'time' : name;
    this.noun = this.isTime ? `${name} time` : name;
    this.hasErrorBars = name === 'running' || name === 'elapsed';
    /** The marks that make one of its amounts an estimate. */
    this.estimates =
        sampled ? {self: Mark.SELF_ESTIMATED, total: Mark.TOTAL_ESTIMATED} : {self: 0, total: 0};
  }

  /** @param {number} amount @param {boolean} estimated */
  spell(amount, estimated = false) {
    const text = this.isTime  ? duration(amount) :
        this.unit === 'bytes' ? threeDigits(amount, ['B', 'kB', 'MB', 'GB']) :
                                grouped(amount);
    return (estimated ? '~' : '') + text;
  }
}

/** Calls are left out, since the flame graph has its own control for them. */
class MetricChoice {
  /** @param {{metrics: MetricData[], metric: string}} data @param {() => void} onChange */
  constructor(data, onChange) {
    this.all = data.metrics.filter(({name}) => name !== 'calls').map(each => new Metric(each));
    /** @type {[string, string][]} */
    const options = this.all.map(({name}) => [name, name]);
    this.choice = new Choice('Metric', options, onChange, data.metric);
  }

  get value() {
    return this.all[this.choice.values.indexOf(this.choice.value)];
  }
}
