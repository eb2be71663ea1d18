// What changed in each function, over all its contexts.
/* global Grid, Mark, byId, differenceText, element, grouped, nameElement */
/* exported diffTable, sumChanges */
'use strict';

/** @typedef {{amount: number, calls: number, marks: number}} SideSum */
/** @typedef {{fn: number, sides: SideSum[], estimateMark: number}} Change */

/**
 * @param {DiffData} data
 * @param {Contexts} contexts
 * @param {Figures[]} sides
 * @param {number} estimateMark
 * @returns {Change[]}
 */
function sumChanges(data, contexts, sides, estimateMark) {
  const changes = data.functions.map(
      (_, fn) => ({fn, estimateMark, sides: sides.map(() => ({amount: 0, calls: 0, marks: 0}))}));
  sides.forEach((figures, side) => {
    for (let id = 1; id < contexts.fn.length; id++) {
      const sum = changes[contexts.fn[id]].sides[side];
      sum.amount += figures.amount.self[id];
      sum.calls += figures.calls.self[id];
      sum.marks |= figures.marks[id];
    }
  });
  return changes.filter(change => change.sides.some(side => side.marks !== 0));
}

/** @param {Change} row */
function isCounted(row) {
  return row.sides.some(side => side.marks & Mark.COUNTED);
}

/** @param {Change} row @param {number} side */
function isEstimated(row, side) {
  return (row.sides[side].marks & row.estimateMark) !== 0;
}

/** @param {Change} row @param {number} side */
function callsOf(row, side) {
  const {marks, calls} = row.sides[side];
  return marks & Mark.COUNTED || (marks === 0 && isCounted(row)) ? calls : null;
}

/** @param {Change} row */
function fateOf(row) {
  const [before, after] = row.sides;
  if (!isCounted(row) || (before.marks && after.marks)) return '';
  return after.marks ? 'new' : 'gone';
}

/**
 * @param {string} title @param {number} side @param {() => Metric}
 *     metric @returns {Column<Change>}
 */
function selfColumn(title, side, metric) {
  const key = (/** @type {Change} */ row) => row.sides[side].amount;
  return {title, width: 14, cell: row => metric().spell(key(row), isEstimated(row, side)), key};
}

/** @param {string} title @param {number} side @returns {Column<Change>} */
function callsColumn(title, side) {
  const key = (/** @type {Change} */ row) => row.sides[side].calls;
  return {title, width: 16, cell: row => grouped(callsOf(row, side)), key};
}

/**
 * @param {string} title
 * @param {(row: Change, side: number) => number | null} amountOf
 * @param {(row: Change, difference: number) => string} spell
 * @returns {Column<Change>}
 */
function changeColumn(title, amountOf, spell) {
  const differenceOf = (/** @type {Change} */ row) => {
    const [before, after] = [amountOf(row, 0), amountOf(row, 1)];
    return before === null || after === null ? null : after - before;
  };
  const cell = (/** @type {Change} */ row) => {
    const difference = differenceOf(row);
    if (!difference) return grouped(difference);
    return [element('span', {class: difference > 0 ? 'more' : 'less'}, spell(row, difference))];
  };
  const key = (/** @type {Change} */ row) => Math.abs(differenceOf(row) || 0);
  return {title, hint: 'Sorted by its size, up or down', width: 16, cell, key};
}

/** @param {DiffData} data @param {() => Metric} metric @param {(row: Change) => void} onCursor */
function diffTable({functions}, metric, onCursor) {
  const mark = (/** @type {Change} */ row) =>
      isEstimated(row, 0) || isEstimated(row, 1) ? '~ ' : '';
  /** @type {Column<Change>[]} */
  const columns = [
    {
      title: 'Function',
      isText: true,
      cell:
          row => [nameElement(functions[row.fn].name, {tag: fateOf(row), italic: !isCounted(row)})],
      key: row => functions[row.fn].name.toLowerCase(),
    },
    selfColumn('Self before', 0, metric),
    selfColumn('Self after', 1, metric),
    changeColumn(
        'Time change', (row, side) => row.sides[side].amount,
        (row, change) => mark(row) + differenceText(change, amount => metric().spell(amount))),
    callsColumn('Calls before', 0),
    callsColumn('Calls after', 1),
    changeColumn('Calls change', callsOf, (_, calls) => differenceText(calls, grouped)),
    {
      title: 'Object',
      width: 20,
      isText: true,
      cell: row => functions[row.fn].object,
      key: row => functions[row.fn].object,
    },
  ];
  return new Grid(byId('functions'), columns, {sortBy: 'Time change', onCursor});
}
