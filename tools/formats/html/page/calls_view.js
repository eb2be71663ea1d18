// The selected function's figures, callers and callees.
/* global Cells, Grid, byId, countOf, duration, estimate */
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
      const columns = [cells.functionColumn(title, fnOf), ...Cells.callColumns(() => this.total)];
      const onOpen = (/** @type {Arc} */ arc) => {
        if (fnOf(arc) >= 0) onSelect(fnOf(arc));
      };
      return new Grid(byId(id), columns, {sortBy: 'Time', onOpen});
    };
    this.callers = grid('callers', 'Caller', arc => arc.caller);
    this.callees = grid('callees', 'Callee', arc => arc.callee);
  }

  /** @param {FunctionSum} sum */
  show(sum) {
    const {name, fullName} = this.cells.data.functions[sum.fn];
    byId('selected').replaceChildren(...this.cells.function(sum.fn))
      ;
      byId('selected').title = fullName || name;
      const facts = sum.present ? this.facts(sum) : ['did not run in the chosen threads'];
      byId('selected-facts').textContent = [this.cells.objectName(sum.fn), ...facts].join(' · ');
      this.total = sum.total;
      this.callers.show(sum.callers);
      this.callees.show(sum.callees);
  }

  /** @private @param {FunctionSum} sum */
  facts(sum) {
      const each =
          sum.calls ? `, ${estimate(sum.total / sum.calls, sum.totalEstimated)} a call` : '';
      return [
        sum.calls === null ? 'calls not counted' : countOf(sum.calls, 'call'),
        `self ${estimate(sum.self, sum.selfEstimated)}`,
        `total ${estimate(sum.total, sum.totalEstimated)}${each}`,
        sum.slowest > 0 ? `slowest ${duration(sum.slowest)}, at ${duration(sum.slowestAt)}` : '',
        sum.belowResolution ? 'most calls are too short for the clock' : '',
      ].filter(Boolean);
  }
  }
