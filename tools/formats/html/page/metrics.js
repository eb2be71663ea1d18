// The metrics that a page offers, and how the amounts of each are spelled.
/* global Mark, byId, duration, element, goTo, grouped, threeDigits */
/* exported Metric, MetricChoice, valuesOf */
'use strict';

/**
 * Elapsed time has no column, since it only adds up two others.
 * @param {Columns} columns
 * @param {string} name
 */
function valuesOf(columns, name) {
  if (name in columns) return new Float64Array(columns[name]);
  if (name !== 'elapsed') return new Float64Array(columns.running.length);
  return new Float64Array(columns.running).map((running, id) => running + columns.waiting[id]);
}

class Metric {
  /** @param {MetricData} data @param {boolean} hasTotals */
  constructor({name, unit, sampled}, hasTotals) {
    this.name = name;
    this.unit = unit;
    this.isTime = unit === 'ns';
    this.isCalls = name === 'calls';
    this.hasTotals = hasTotals;
    /** What a control or a column calls it. */
    this.kind = this.isTime ? 'time' : name;
    this.noun = this.isTime ? `${name} time` : name;
    this.includesIdle = ['elapsed', 'waiting', 'blocked'].includes(name);
    this.hasErrorBars = name === 'running' || name === 'elapsed';
    /** The marks that make one of its amounts an estimate. */
    this.estimates =
        sampled ? {self: Mark.SELF_ESTIMATED, total: Mark.TOTAL_ESTIMATED} : {self: 0, total: 0};
  }

  /** @param {number} amount @param {boolean} estimated */
  spell(amount, estimated = false) {
    const text = this.isTime ?
        duration(amount) :
        this.unit === 'bytes' ?
        threeDigits(amount, ['B', 'kB', 'MB', 'GB']) :
        grouped(Number(amount < 100 ? amount.toPrecision(3) : Math.round(amount)));
    return (estimated ? '~' : '') + text;
  }
}

class MetricChoice {
  /**
   * @param {{metrics: MetricData[], metric: string, pathless?: string[]}} data
   * @param {() => void} onChange
   */
  constructor({metrics, metric, pathless = []}, onChange) {
    this.all = metrics.map(each => new Metric(each, !pathless.includes(each.name)));
    this.onChange = onChange;
    this.select = /** @type {HTMLSelectElement} */ (byId('metric'));
    this.select.append(...metrics.map(({name}) => element('option', {value: name}, name)));
    this.select.selectedIndex = this.indexOf(metric);
    this.select.addEventListener('change', onChange);
    this.select.addEventListener('keydown', event => {
      if (event.key === 'Escape') goTo('flame');
    });
  }

  get value() {
    return this.all[this.select.selectedIndex];
  }

  /** @returns {Setting} */
  get setting() {
    return {read: () => this.value.name, write: name => this.choose(this.indexOf(name))};
  }

  /** @param {number} step */
  chooseNext(step) {
    this.choose((this.select.selectedIndex + step + this.all.length) % this.all.length);
  }

  /** @param {(metric: Metric) => string} sumOf */
  showSums(sumOf) {
    this.all.forEach((each, index) => {
      this.select.options[index].textContent = `${each.name}: ${sumOf(each)}`;
    });
  }

  /** @private @param {string} name */
  indexOf(name) {
    return Math.max(0, this.all.findIndex(each => each.name === name));
  }

  /** @private @param {number} index */
  choose(index) {
    this.select.selectedIndex = index;
    this.onChange();
  }
}
