// The flat profile.
/* global Grid, amountCell, byId, callsColumn, duration, element, percentileMark, share */
/* exported functionTable */
'use strict';

/**
 * @param {Cells} cells
 * @param {() => Sums} sums
 * @param {Search} search
 * @param {{onCursor: (row: FunctionSum) => void}} options
 */
function functionTable(cells, sums, search, options) {
  const whole = () => sums().whole;
  /**
   * @param {FunctionSum} row @returns {Pick<LatencyData, 'percentiles' | 'isSampled' |
   *     'lacksTailCall'>}
   */
  const latencyOf = row => (sums().hasAllThreads && cells.data.functions[row.fn].latency) ||
      {percentiles: {}, isSampled: false, lacksTailCall: false};
  const p99 = (/** @type {FunctionSum} */ row) => latencyOf(row).percentiles.p99 || 0;
  /** @param {FunctionSum} row @param {number} amount @param {boolean} estimated */
  const marked = (row, amount, estimated) =>
      (row.belowResolution && cells.metric.isTime ? '!' : '') +
      cells.metric.spell(amount, estimated);
  // Any function may be preempted, so that says nothing about it.
  const kindOf = (/** @type {FunctionSum} */ {waitKind}) =>
      waitKind && waitKind !== 'preempted' ? `${waitKind} ` : '';
  /** @type {Column<FunctionSum>[]} */
  const columns = [
    cells.functionColumn('Function', row => row.fn, search),
    {
      title: 'Self',
      hint: 'In the function itself',
      cell: row => cells.metric.isCalls && row.calls === null ?
          '?' :
          amountCell(marked(row, row.self, row.selfEstimated), row.self, whole()),
      key: row => row.self,
      bar: row => share(row.self, whole()),
    },
    {
      title: 'Total',
      hint: 'With callees; recursion counts once',
      cell: row => !cells.metric.hasTotals ?
          '?' :
          amountCell(
              (row.hidesTailCall ? '>' : '') + marked(row, row.total, row.totalEstimated),
              row.total, whole()),
      key: row => row.total,
      bar: row => share(row.total, whole()),
    },
    callsColumn(row => row),
    {
      title: 'Self/call',
      spare: 3,
      cell: row => row.calls ? marked(row, row.self / row.calls, row.selfEstimated) : '',
      key: row => share(row.self, row.calls || 0),
    },
    {
      title: 'Waiting',
      spare: 2,
      hint: 'Time off the CPU in the function itself, and what most of it was for',
      cell: row => row.waiting > 0 ?
          [element('span', {class: 'caption'}, kindOf(row)), duration(row.waiting)] :
          '',
      key: row => row.waiting,
    },
    {
      title: 'p99',
      spare: 5,
      hint: '99% of the calls took no longer, waiting included; only for all threads',
      cell: row => p99(row) > 0 ? percentileMark(latencyOf(row)) + duration(p99(row)) : '',
      key: p99,
    },
    {
      title: 'Slowest',
      spare: 4,
      hint: 'The longest call, waiting included; ≥ if an untimed one may have been longer',
      cell: row => row.slowestText,
      key: row => row.slowest,
    },
    {
      title: 'Object',
      spare: 1,
      isText: true,
      cell: row => cells.objectName(row.fn),
      key: row => cells.objectName(row.fn),
    },
  ];
  return new Grid(byId('functions'), columns, {sortBy: 'Self', ...options});
}
