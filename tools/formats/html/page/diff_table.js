// What changed in each function, over all its contexts.
/* global Grid, Mark, byId, changeText, differenceText, element, grouped, nameElement */
/* exported diffTable, sumChanges */
'use strict';

// A smaller change of a time, against the function's own or against the run's, gets no cause.
const NOTABLE_CHANGE = 0.05;
const NOTABLE_PART_OF_RUN = 0.005;
// A cause is named if it explains this much of the change.
const NOTABLE_CAUSE = 1 / 3;

/** @typedef {{self: number, total: number, calls: number, marks: number}} SideSum */
/** @typedef {{fn: number, sides: SideSum[], cause: string}} Change */
/** @typedef {(side: SideSum, row: Change) => number | null} FigureOf null if it is unknown */

/**
 * Whether the total has changed through the number of calls, or through the cost of each.
 * @param {SideSum[]} sides
 * @param {Metric} metric
 * @param {number} whole
 */
function causeOf([before, after], metric, whole) {
  const change = after.total - before.total;
  const least =
      metric.isTime ? Math.max(NOTABLE_CHANGE * before.total, NOTABLE_PART_OF_RUN * whole) : 0;
  if (before.calls === 0 || after.calls === 0 || Math.abs(change) <= least) return '';
  const byCalls = (after.calls - before.calls) * before.total / before.calls / change;
  const words = change > 0 ? ['more', 'dearer'] : ['fewer', 'cheaper'];
  const named = words.filter((_, index) => [byCalls, 1 - byCalls][index] >= NOTABLE_CAUSE);
  return `${named.join(', ')} calls`;
}

/**
 * @param {DiffData} data
 * @param {Contexts} contexts
 * @param {Figures[]} sides
 * @param {Metric} metric
 * @returns {Change[]}
 */
function sumChanges(data, contexts, sides, metric) {
  const sums = data.functions.map(() => sides.map(() => ({self: 0, total: 0, calls: 0, marks: 0})));
  const outermost = contexts.outermost();
  sides.forEach((figures, side) => {
    for (let id = 1; id < contexts.fn.length; id++) {
      const sum = sums[contexts.fn[id]][side];
      sum.self += figures.amount.self[id];
      if (outermost[id]) sum.total += figures.amount.total[id];
      sum.calls += figures.calls.self[id];
      sum.marks |= figures.marks[id];
    }
  });
  const whole = Math.max(...sides.map(side => side.amount.total[0]));
  return sums.map((both, fn) => ({fn, sides: both, cause: causeOf(both, metric, whole)}))
      .filter(change => change.sides.some(side => side.marks !== 0));
}

/** @param {Change} row */
function isCounted(row) {
  return row.sides.some(side => side.marks & Mark.COUNTED);
}

/** @type {FigureOf} */
function callsOf({marks, calls}, row) {
  return marks & Mark.COUNTED || (marks === 0 && isCounted(row)) ? calls : null;
}

/** @param {Change} row */
function fateOf(row) {
  const [before, after] = row.sides;
  if (!isCounted(row) || (before.marks && after.marks)) return '';
  return after.marks ? 'new' : 'gone';
}

/** @param {Change} row @param {FigureOf} figureOf */
function sizeOfChange(row, figureOf) {
  const [before, after] = row.sides.map(side => figureOf(side, row));
  return before === null || after === null ? 0 : Math.abs(after - before);
}

/**
 * @param {string} title
 * @param {FigureOf} figureOf
 * @param {(amount: number) => string} spell
 * @param {() => number} estimateMark
 * @returns {Column<Change>}
 */
function changeColumn(title, figureOf, spell, estimateMark = () => 0) {
  const cell = (/** @type {Change} */ row) => {
    const [before, after] = row.sides.map(side => figureOf(side, row));
    if (before === null || after === null) return isCounted(row) ? '' : '?';
    const mark = row.sides.some(side => side.marks & estimateMark()) ? '~ ' : '';
    const relative = (/** @type {string} */ text) => element('span', {class: 'share wide'}, text);
    if (before === after) return ['0', relative('')];
    const figure = mark + differenceText(after - before, spell);
    return [
      element('span', {class: after > before ? 'more' : 'less'}, figure),
      relative(` ${fateOf(row) || changeText(before, after)}`),
    ];
  };
  return {
    title,
    hint: 'Sorted by its size, up or down',
    cell,
    key: row => sizeOfChange(row, figureOf)
  };
}

/**
 * @param {string} title
 * @param {FigureOf} figureOf
 * @param {(amount: number, side: SideSum) => string} spell
 * @param {number} spare
 * @returns {Column<Change>}
 */
function sidesColumn(title, figureOf, spell, spare) {
  const text = (/** @type {SideSum} */ side, /** @type {Change} */ row) => {
    const figure = figureOf(side, row);
    return figure === null ? '?' : spell(figure, side);
  };
  return {
    title,
    hint: 'Before and after',
    spare,
    cell: row => row.sides.map(side => text(side, row)).join(' → '),
    key: row => Math.max(...row.sides.map(side => figureOf(side, row) || 0)),
  };
}

/**
 * @param {DiffData} data
 * @param {() => Metric} metric
 * @param {Search} search
 * @param {(row: Change) => void} onCursor
 */
function diffTable({functions}, metric, search, onCursor) {
  const spell = (/** @type {number} */ amount) => metric().spell(amount);
  const totalMark = () => metric().estimates.total;
  /** @type {FigureOf} */
  const selfOf = side => side.self;
  /** @type {FigureOf} */
  const totalOf = side => side.total;
  /** @type {Column<Change>[]} */
  const columns = [
    {
      title: 'Function',
      isText: true,
      cell: (row, isRoomy) => {
        const {name, brief, fullName} = functions[row.fn];
        const shown = isRoomy ? name : brief;
        const match = search.explain(row.fn, shown);
        const title = fullName || name;
        return [nameElement(shown, {title, tag: fateOf(row), italic: !isCounted(row), match})];
      },
      key: row => functions[row.fn].name.toLowerCase(),
    },
    {
      ...changeColumn('Self change', selfOf, spell, () => metric().estimates.self),
      hint: 'Sorted by its size, up or down. What is new or gone is sorted by its total',
      key: row => sizeOfChange(row, fateOf(row) ? totalOf : selfOf),
    },
    changeColumn('Total change', totalOf, spell, totalMark),
    changeColumn('Calls change', callsOf, grouped),
    {
      ...changeColumn(
          'Per call', side => side.calls > 0 ? side.total / side.calls : null, spell, totalMark),
      hint: 'The change of the total, divided by the calls',
      spare: 2,
    },
    {
      title: 'Cause',
      hint: 'Of the change of the total',
      isText: true,
      spare: 1,
      cell: row => row.cause,
      key: row => row.cause
    },
    sidesColumn(
        'Self', selfOf,
        (amount, side) => metric().spell(amount, (side.marks & metric().estimates.self) !== 0), 3),
    sidesColumn('Calls', callsOf, grouped, 4),
    {
      title: 'Object',
      isText: true,
      spare: 5,
      cell: row => functions[row.fn].object,
      key: row => functions[row.fn].object,
    },
  ];
  return new Grid(byId('functions'), columns, {sortBy: 'Self change', onCursor});
}
