// What a work build knows of a source line, as in tools/analysis/views/line_counts.h.
/* global countOf, grouped */
/* exported LineCounts */
'use strict';

class LineCounts {
  /** @param {Columns} values those of the lines */
  static areIn(values) {
    return 'line-runs' in values;
  }

  constructor() {
    this.runs = 0;
    this.hasCode = false;
    this.isRewritten = false;
    this.calls = 0;
    this.hasUncountedCalls = false;
  }

  /** @param {Columns} values @param {number} entry one whose innermost frame is this line */
  add(values, entry) {
    const fact = (/** @type {string} */ name) => name in values ? values[name][entry] : 0;
    this.runs += fact('line-runs');
    this.calls += fact('inlined-calls');
    if (fact('line-runs') > 0 || fact('line-has-code') > 0) this.hasCode = true;
    if (fact('line-rewritten') > 0) this.isRewritten = true;
    if (fact('inlined-uncounted') > 0) this.hasUncountedCalls = true;
  }

  get runsText() {
    return this.hasCode ? (this.isRewritten ? '~' : '') + grouped(this.runs) : '';
  }

  /** Of the inlined function whose lines these are. Empty if it has none. */
  get callsText() {
    if (this.hasUncountedCalls) return 'calls unknown';
    return this.calls > 0 ? countOf(this.calls, 'call') : '';
  }
}
