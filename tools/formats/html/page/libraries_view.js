// Time by object, the crossings between objects, and the calls that make up one crossing.
/* global Grid, amountCell, byId, grouped, share, sumCrossings */
/* exported LibrariesView */
'use strict';

/**
 * @typedef {{object: number, amount: number, estimated: boolean, calls: number | null}} ObjectSum
 */

/** @param {Sums} sums */
function sumObjects(sums) {
  /** @type {Map<number, ObjectSum>} */
  const byObject = new Map();
  for (const {fn, present, self, selfEstimated, calls} of sums.functions) {
    if (!present) continue;
    const object = sums.data.functions[fn].object;
    const sum = byObject.get(object) || {object, amount: 0, estimated: false, calls: null};
    byObject.set(object, sum);
    sum.amount += self;
    if (selfEstimated) sum.estimated = true;
    if (calls !== null) sum.calls = (sum.calls || 0) + calls;
  }
  return [...byObject.values()];
}

class LibrariesView {
  /** @param {Cells} cells @param {(fn: number) => void} onSelect */
  constructor(cells, onSelect) {
    this.whole = 0;
    const whole = () => this.whole;
    /**
     * @template Row
     * @param {string} title
     * @param {(row: Row) => number} of
     * @returns {Column<Row>}
     */
    const objectColumn = (title, of) => ({
      title,
      isText: true,
      cell: row => cells.object(of(row)),
      key: row => cells.data.objects[of(row)],
    });

    /** @type {Column<ObjectSum>[]} */
    const objects = [
      objectColumn('Object', row => row.object),
      {
        title: 'Self',
        hint: 'In the object\'s own code',
        width: 17,
        cell: row => amountCell(cells.metric.spell(row.amount, row.estimated), row.amount, whole()),
        key: row => row.amount,
        bar: row => share(row.amount, whole()),
      },
      {
        title: 'Calls',
        hint: 'Of all its functions; ? if it is not instrumented',
        width: 14,
        cell: row => grouped(row.calls),
        key: row => row.calls === null ? -1 : row.calls,
      },
    ];
    /** @type {Column<Crossing>[]} */
    const crossings = [
      objectColumn('From', row => row.from),
      objectColumn('Into', row => row.to),
      ...cells.callColumns(whole),
    ];
    /** @type {Column<Arc>[]} */
    const arcs = [
      cells.functionColumn('Caller', arc => arc.caller),
      cells.functionColumn('Callee', arc => arc.callee),
      ...cells.callColumns(whole),
    ];
    this.objects = new Grid(byId('objects'), objects, {sortBy: 'Self'});
    this.crossings =
        new Grid(byId('crossings'), crossings, {sortBy: 'Time', onCursor: row => this.open(row)});
    this.arcs = new Grid(
        byId('crossing-arcs'), arcs, {sortBy: 'Time', onCursor: arc => onSelect(arc.callee)});
    this.cells = cells;
  }

  /** @param {Sums} sums */
  show(sums) {
    this.whole = sums.whole;
    for (const grid of [this.crossings, this.arcs]) grid.retitle('Time', this.cells.amountTitle);
    this.objects.show(sumObjects(sums));
    const old = this.crossings.rows[this.crossings.cursor];
    this.crossings.show(sumCrossings(sums));
    const {rows} = this.crossings;
    const chosen = rows.find(row => old && row.from === old.from && row.to === old.to) || rows[0];
    this.crossings.point(row => row === chosen);
    this.open(chosen);
  }

  /** @private @param {Crossing | undefined} crossing */
  open(crossing) {
    const name = (/** @type {number} */ object) => this.cells.data.objects[object];
    byId('crossing-title').textContent = crossing ?
        `Calls from ${name(crossing.from)} into ${name(crossing.to)}` :
        'No call crosses between objects';
    this.arcs.show(crossing ? [...crossing.arcs.values()] : []);
  }
}
