// The flat profile.
/* global Grid, byId, duration, grouped, share, amountCell */
/* exported functionTable */
'use strict';

/**
 * @param {Cells} cells
 * @param {() => number} whole
 * @param {{onCursor: (row: FunctionSum) => void}} options
 */
function functionTable(cells, whole, options) {
  /** @param {FunctionSum} row @param {number} amount @param {boolean} estimated */
  const marked = (row, amount, estimated) =>
      (row.belowResolution && cells.metric.isTime ? '!' : '') +
      cells.metric.spell(amount, estimated);
  /** @type {Column<FunctionSum>[]} */
  const columns = [
    cells.functionColumn('Function', row => row.fn),
    {
      title: 'Self',
      hint: 'In the function itself',
      width: 17,
      cell: row => amountCell(marked(row, row.self, row.selfEstimated), row.self, whole()),
      key: row => row.self,
      bar: row => share(row.self, whole()),
    },
    {
      title: 'Total',
      hint: 'With callees; recursion counts once',
      width: 17,
      cell: row => amountCell(
          (row.hidesTailCall ? '>' : '') + marked(row, row.total, row.totalEstimated), row.total,
          whole()),
      key: row => row.total,
      bar: row => share(row.total, whole()),
    },
    {
      title: 'Calls',
      hint: 'Exact, recursive calls included; ? if it was seen only in samples',
      width: 14,
      cell: row => grouped(row.calls),
      key: row => row.calls === null ? -1 : row.calls,
    },
    {
      title: 'Self/call',
      isMinor: true,
      width: 10,
      cell: row => row.calls ? marked(row, row.self / row.calls, row.selfEstimated) : '',
      key: row => share(row.self, row.calls || 0),
    },
    {
      title: 'Waiting',
      hint: 'Time off the CPU in the function itself',
      width: 10,
      cell: row => row.waiting > 0 ? duration(row.waiting) : '',
      key: row => row.waiting,
    },
    {
      title: 'Slowest',
      isMinor: true,
      hint: 'The longest call, waiting included; blank if an untimed one may have been longer',
      width: 10,
      cell: row => row.slowest > 0 ? duration(row.slowest) : '',
      key: row => row.slowest,
    },
    {
      title: 'Object',
      width: 14,
      isText: true,
      cell: row => cells.objectName(row.fn),
      key: row => cells.objectName(row.fn),
    },
  ];
  return new Grid(byId('functions'), columns, {sortBy: 'Self', ...options});
}
