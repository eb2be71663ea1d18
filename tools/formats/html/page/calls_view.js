// The selected function's figures, callers and callees.
/* global Grid, byId, countOf, duration */
/* exported CallsView */
'use strict';

class CallsView {
  /** @param {Cells} cells @param {(fn: number) => void} onSelect */
  constructor(cells, onSelect) {
    this.cells = cells;
    this.total = 0;
    /** @param {string} id @param {string} title @param {(arc: Arc) => number} fnOf */
    const grid = (id, title, fnOf) => {
      /** @type {Column<Arc>[]} */
      const columns = [cells.functionColumn(title, fnOf), ...cells.callColumns(() => this.total)];
      const onOpen = (/** @type {Arc} */ arc) => {
        if (fnOf(arc) >= 0) onSelect(fnOf(arc));
      };
      return new Grid(byId(id), columns, {sortBy: 'Time', onOpen});
    };
    this.callers = grid('callers', 'Caller', arc => arc.caller);
    this.callees = grid('callees', 'Callee', arc => arc.callee);
  }

  /** @param {FunctionSum} sum @param {boolean} ofAllThreads */
  show(sum, ofAllThreads) {
    const {name, fullName} = this.cells.data.functions[sum.fn];
    byId('selected').replaceChildren(...this.cells.function(sum.fn))
      ;
      byId('selected').title = fullName || name;
      const facts =
          sum.present ? this.facts(sum, ofAllThreads) : ['did not run in the chosen threads'];
      byId('selected-facts').textContent = [this.cells.objectName(sum.fn), ...facts].join(' · ');
      this.total = sum.total;
      for (const grid of [this.callers, this.callees]) grid.retitle('Time', this.cells.amountTitle);
      this.callers.show(sum.callers);
      this.callees.show(sum.callees);
  }

  /** @private @param {FunctionSum} sum @param {boolean} ofAllThreads */
  facts(sum, ofAllThreads) {
      const {metric, data} = this.cells;
      const {selfError, totalError} = data.functions[sum.fn];
      const bar = (/** @type {number} */ ns) =>
          ofAllThreads && metric.hasErrorBars && ns > 0 ? ` ±${duration(ns)}` : '';
      const each =
          sum.calls ? `, ${metric.spell(sum.total / sum.calls, sum.totalEstimated)} a call` : '';
      return [
        sum.calls === null ? 'calls not counted' : countOf(sum.calls, 'call'),
        `self ${metric.spell(sum.self, sum.selfEstimated)}${bar(selfError)}`,
        `total ${metric.spell(sum.total, sum.totalEstimated)}${bar(totalError)}${each}`,
        sum.slowest > 0 ? `slowest ${duration(sum.slowest)}, at ${duration(sum.slowestAt)}` : '',
        sum.belowResolution ? 'most calls are too short for the clock' : '',
      ].filter(Boolean);
  }
  }
