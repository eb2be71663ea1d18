// What changed in each function, over all its contexts.
/* global Grid, Mark, byId, changeText, differenceText, element, grouped, nameElement */
/* exported diffTable, listChanges */
'use strict';

// A smaller change of a time, against the function's own or against the run's, gets no cause.
const NOTABLE_CHANGE = 0.05;
const NOTABLE_PART_OF_RUN = 0.005;
// A cause is named if it explains this much of the change.
const NOTABLE_CAUSE = 1 / 3;

/** @typedef {{self: number, total: number, calls: number, marks: number}} SideSum */
/**
 * @typedef {{fn: number, sides: SideSum[], cause: string, isSure: Record<string, boolean>}} Change
 */
/** @typedef {(side: SideSum, row: Change) => number | null} FigureOf null if it is unknown */

/**
 * Whether the total has changed through the number of calls, or through the cost of each.
 * @param {SideSum[]} sides
 * @param {number} moreCalls the part of the change that is due to the first
 * @param {number} least a smaller change has no cause
 */
function causeOf([before, after], moreCalls, least) {
  const change = after.total - before.total;
  if (before.calls === 0 || after.calls === 0 || Math.abs(change) <= least) return '';
  const parts = [moreCalls / change, 1 - moreCalls / change];
  const words = change > 0 ? ['more', 'dearer'] : ['fewer', 'cheaper'];
  return `${words.filter((_, index) => parts[index] >= NOTABLE_CAUSE).join(' and ')} calls`;
}

/**
 * @param {DiffData} data
 * @param {Metric} metric
 * @returns {Change[]}
 */
function listChanges({functions, before, after, changes}, {name, isTime}) {
  const whole = before.medians.self[name].reduce((sum, each) => sum + each, 0);
  return functions.map((_, fn) => {
    const sides = [before.medians, after.medians].map(
        ({self, total, calls, marks}) =>
            ({self: self[name][fn], total: total[name][fn], calls: calls[fn], marks: marks[fn]}));
    const isSure = {
      self: changes.selfIsSure[name][fn] > 0,
      total: changes.totalIsSure[name][fn] > 0
    };
    const least =
        isTime ? Math.max(NOTABLE_CHANGE * sides[0].total, NOTABLE_PART_OF_RUN * whole) : 0;
    const cause = isSure.total ? causeOf(sides, changes.moreCalls[name][fn], least) : '';
    return {fn, sides, cause, isSure};
  });
}

/** @param {Change} row */
function isCounted(row) {
  return row.sides.some(side => side.marks & Mark.COUNTED);
}

/** @type {FigureOf} */
function callsOf({marks, calls}, row) {
  if (!isCounted(row)) return row.sides.some(side => side.calls > 0) ? calls : null;
  return marks & Mark.COUNTED || marks === 0 ? calls : null;
}

/** @param {Change} row */
function fateOf(row) {
  const [before, after] = row.sides;
  if (!isCounted(row) || (before.marks && after.marks)) return '';
  return after.marks ? 'new' : 'gone';
}

/**
 * The size of a change. Those within the noise come after all others.
 * @param {Change} row
 * @param {FigureOf} figureOf
 * @param {boolean} isSure
 */
function rankOf(row, figureOf, isSure) {
  const [before, after] = row.sides.map(side => figureOf(side, row));
  const size = before === null || after === null ? 0 : Math.abs(after - before);
  return isSure && size > 0 ? size : -1 / (1 + size);
}

/**
 * @param {string} title
 * @param {FigureOf} figureOf
 * @param {object} how
 * @param {(amount: number) => string} how.spell
 * @param {(row: Change) => string} how.markOf
 * @param {(row: Change) => boolean} how.isSure
 * @returns {Column<Change>}
 */
function changeColumn(title, figureOf, {spell, markOf, isSure}) {
  const cell = (/** @type {Change} */ row) => {
    const [before, after] = row.sides.map(side => figureOf(side, row));
    if (before === null || after === null) return callsOf(row.sides[0], row) === null ? '?' : '';
    const relative = (/** @type {string} */ text) => element('span', {class: 'share wide'}, text);
    if (before === after) return ['0', relative('')];
    const figure = markOf(row) + differenceText(after - before, spell);
    return [
      element(
          'span',
          {class: !isSure(row) ? 'caption' :
               after > before  ? 'more' :
                                 'less'},
          figure),
      relative(` ${fateOf(row) || changeText(before, after)}`),
    ];
  };
  return {
    title,
    hint: 'Sorted by its size, up or down',
    cell,
    key: row => rankOf(row, figureOf, isSure(row)),
  };
}

/**
 * @param {string} title
 * @param {FigureOf} figureOf
 * @param {(amount: number, side: SideSum, row: Change) => string} spell
 * @param {number} spare
 * @returns {Column<Change>}
 */
function sidesColumn(title, figureOf, spell, spare) {
  const text = (/** @type {SideSum} */ side, /** @type {Change} */ row) => {
    const figure = figureOf(side, row);
    return figure === null ? '?' : spell(figure, side, row);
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
  /** @param {'self' | 'total'} figure */
  const amounts = figure => ({
    spell: (/** @type {number} */ amount) => metric().spell(amount),
    markOf: (/** @type {Change} */ row) =>
        row.sides.some(side => side.marks & metric().estimates[figure]) ? '~ ' : '',
    isSure: (/** @type {Change} */ row) => row.isSure[figure],
  });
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
      key: (row, isRoomy) => functions[row.fn][isRoomy ? 'name' : 'brief'].toLowerCase(),
    },
    {
      ...changeColumn('Self change', selfOf, amounts('self')),
      hint: 'Sorted by its size, up or down. What is new or gone is sorted by its total',
      key: row => rankOf(row, fateOf(row) ? totalOf : selfOf, row.isSure.self),
    },
    changeColumn('Total change', totalOf, amounts('total')),
    changeColumn(
        'Calls change', callsOf,
        {spell: grouped, markOf: row => isCounted(row) ? '' : '* ', isSure: () => true}),
    {
      ...changeColumn(
          'Per call', side => side.calls > 0 ? side.total / side.calls : null,
          {...amounts('total'), isSure: row => /dearer|cheaper/.test(row.cause)}),
      hint: 'The change of the total that one call has',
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
    sidesColumn(
        'Calls', callsOf, (calls, _, row) => (isCounted(row) ? '' : '*') + grouped(calls), 4),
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
