// Each object's amount and the crossings between objects. Beside them, for the one that is chosen,
// stand the program's functions that cause it, and the calls that make it up.
/* global Causes, Grid, amountCell, byId, callsColumn, share, sumCrossings */
/* exported LibrariesView */
'use strict';

/** @typedef {{object: number, amount: number, estimated: boolean} & Counts} ObjectSum */

/** @param {Sums} sums */
function sumObjects(sums) {
  /** @type {Map<number, ObjectSum>} */
  const byObject = new Map();
  for (const {fn, present, self, selfEstimated, calls, libraryCalls} of sums.functions) {
    if (!present) continue;
    const object = sums.data.functions[fn].object;
    const sum =
        byObject.get(object) || {object, amount: 0, estimated: false, calls: null, libraryCalls: 0};
    byObject.set(object, sum);
    sum.amount += self;
    sum.libraryCalls += libraryCalls;
    if (selfEstimated) sum.estimated = true;
    if (calls !== null) sum.calls = (sum.calls || 0) + calls;
  }
  return [...byObject.values()];
}

/** @param {Crossing} crossing */
function crossingKey({from, to}) {
  return `${from}-${to}`;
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

    /**
     * @template {{amount: number, estimated: boolean}} Row
     * @param {string} title
     * @param {string} hint
     * @returns {Column<Row>}
     */
    const amountColumn = (title, hint) => ({
      title,
      hint,
      cell: row => amountCell(cells.metric.spell(row.amount, row.estimated), row.amount, whole()),
      key: row => row.amount,
      bar: row => share(row.amount, whole()),
    });

    /** @type {Column<ObjectSum>[]} */
    const objects = [
      objectColumn('Object', row => row.object),
      amountColumn('Self', 'In the object\'s own code'),
      callsColumn(row => row),
    ];
    /** @type {Column<Crossing>[]} */
    const crossings = [
      objectColumn('From', row => row.from),
      objectColumn('Into', row => row.to),
      ...cells.callColumns(whole),
    ];
    /** @type {Column<Cause>[]} */
    const causes = [
      cells.functionColumn('Function', row => row.fn),
      {
        ...cells.functionColumn('Mostly through', row => row.through),
        cell: (row, isRoomy) => row.through < 0 ? '' : cells.nameCell(row.through, isRoomy),
      },
      amountColumn('Causes', 'What lies below it, and below no other of the program\'s functions'),
    ];
    /** @type {Column<CrossingArc>[]} */
    const arcs = [
      cells.functionColumn('Caller', arc => arc.caller),
      cells.functionColumn('Callee', arc => arc.callee),
      ...cells.callColumns(whole),
    ];
    this.objects = new Grid(
        byId('objects'), objects, {sortBy: 'Self', onCursor: row => this.open(`${row.object}`)});
    this.crossings = new Grid(
        byId('crossings'), crossings,
        {sortBy: 'Time', onCursor: row => this.open(crossingKey(row))});
    this.causes =
        new Grid(byId('causes'), causes, {sortBy: 'Causes', onCursor: row => onSelect(row.fn)});
    const onCursor = (/** @type {CrossingArc} */ arc, /** @type {string} */ column) => {
      onSelect(column === 'Callee' ? arc.callee : arc.caller);
      const [caller, callee] = [arc.caller, arc.callee].map(fn => cells.functions[fn].brief);
      this.showCauses(`of ${caller} → ${callee}`, finder => finder.ofCalls(arc.calls));
    };
    this.arcs = new Grid(byId('crossing-arcs'), arcs, {sortBy: 'Time', onCursor});
    this.cells = cells;
    /** @type {Sums | null} */
    this.sums = null;
    /** An object's number or a crossing's key. Without one, the first crossing is shown. */
    this.chosen = '';
  }

  /** @returns {Setting} */
  get setting() {
    return {read: () => this.chosen, write: key => this.open(key)};
  }

  /** @param {Sums} sums */
  show(sums) {
    if (sums === this.sums) return;
    this.sums = sums;
    this.whole = sums.whole;
    for (const grid of [this.crossings, this.arcs]) grid.retitle('Time', this.cells.amountTitle);
    this.objects.show(sumObjects(sums));
    this.crossings.show(sumCrossings(sums));
    this.open(this.chosen);
  }

  /** @private @param {string} key */
  open(key) {
    this.chosen = key;
    if (!this.sums) return;
    const name = (/** @type {number} */ each) => this.cells.data.objects[each];
    const object = this.objects.rows.find(row => `${row.object}` === key);
    const {rows} = this.crossings;
    const crossing = object ? null : rows.find(row => crossingKey(row) === key) || rows[0];
    this.objects.point(row => row === object);
    this.crossings.point(row => row === crossing);
    const title = byId('crossing-title');
    if (object) {
      const inward = rows.filter(row => row.to === object.object);
      title.textContent = `Calls into ${name(object.object)}`;
      this.arcs.show(inward.flatMap(row => [...row.arcs.values()]));
      this.showCauses(`in ${name(object.object)}`, finder => finder.ofObject(object.object));
    } else if (crossing) {
      const way = `from ${name(crossing.from)} into ${name(crossing.to)}`;
      title.textContent = `Calls ${way}`;
      this.arcs.show([...crossing.arcs.values()]);
      this.showCauses(way, finder => finder.ofCalls(crossing.calls));
    } else {
      title.textContent = 'No call crosses between objects';
      this.arcs.show([]);
      this.showCauses('in an object', () => []);
    }
  }

  /** @private @param {string} what @param {(finder: Causes) => Cause[]} find */
  showCauses(what, find) {
    if (!this.sums) return;
    const title = byId('causes-title');
    title.textContent = title.title = `Who causes the ${this.cells.metric.noun} ${what}`;
    this.causes.show(find(new Causes(this.sums)));
  }
}
