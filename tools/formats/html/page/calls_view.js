// The selected function's name, figures, callers and callees.
/* global FullName, Grid, byId, countOf, duration */
/* exported CallsView */
'use strict';

class CallsView {
  /** @param {Cells} cells @param {(fn: number) => void} onSelect */
  constructor(cells, onSelect) {
    this.cells = cells;
    this.total = 0;
    this.fullName = new FullName(cells.data.functions);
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
    this.showName(sum.fn);
    this.fullName.show(sum.fn);
    const facts =
        sum.present ? this.facts(sum, ofAllThreads) : ['did not run in the chosen threads'];
    byId('selected-facts').textContent = [this.cells.objectName(sum.fn), ...facts].join(' · ');
    this.total = sum.total;
    for (const grid of [this.callers, this.callees]) grid.retitle('Time', this.cells.amountTitle);
    this.callers.show(sum.callers);
    this.callees.show(sum.callees);
  }

  /** @param {number} fn */
  showName(fn) {
    const heading = byId('selected');
    heading.replaceChildren(...this.cells.nameCell(fn, true));
    const isCut = (/** @type {Element} */ each) => each.scrollWidth > each.clientWidth;
    if ([...heading.querySelectorAll('.name > span')].some(isCut))
      heading.replaceChildren(...this.cells.nameCell(fn, false));
  }

  /** @private @param {FunctionSum} sum @param {boolean} ofAllThreads */
  facts(sum, ofAllThreads) {
    const {metric, data} = this.cells;
    const {selfError, totalError} = data.functions[sum.fn];
    const bar = (/** @type {number} */ ns) =>
        ofAllThreads && metric.hasErrorBars && ns > 0 ? ` ±${duration(ns)}` : '';
    const each =
        sum.calls ? `, ${metric.spell(sum.total / sum.calls, sum.totalEstimated)} a call` : '';
    const calls = sum.calls !== null ? countOf(sum.calls, 'call') :
        sum.libraryCalls > 0 ? `${countOf(sum.libraryCalls, 'call')} from instrumented code` :
                               'calls not counted';
    return [
      calls,
      metric.isCalls ? '' : `self ${metric.spell(sum.self, sum.selfEstimated)}${bar(selfError)}`,
      metric.hasTotals ?
          `total ${metric.spell(sum.total, sum.totalEstimated)}${bar(totalError)}${each}` :
          '',
      sum.slowest > 0 ? `slowest ${sum.slowestText}, at ${duration(sum.slowestAt)}` : '',
      sum.belowResolution ? 'most calls are too short for the clock' : '',
    ].filter(Boolean);
  }
}
