// How a profile's tables show functions, objects, times and calls.
/* global categoryColour, element, grouped, nameElement, neutralColour, percent, share, swatch */
/* exported Cells, amountCell, callsColumn, callsText, percentileMark */
'use strict';

/** @typedef {{calls: number | null, libraryCalls: number, someUncounted?: boolean}} Counts */

/** @param {Counts} sum */
function callsText(sum) {
  if (sum.calls === null && sum.libraryCalls > 0) return `*${grouped(sum.libraryCalls)}`;
  return grouped(sum.calls) + (sum.calls !== null && sum.someUncounted ? ' + ?' : '');
}

/**
 * @template Row
 * @param {(row: Row) => Counts} countsOf
 * @returns {Column<Row>}
 */
function callsColumn(countsOf) {
  return {
    title: 'Calls',
    hint: 'Exact. * only those from instrumented code; ? seen only in samples',
    cell: row => callsText(countsOf(row)),
    key: row => {
      const {calls, libraryCalls} = countsOf(row);
      return calls !== null ? calls : libraryCalls || -1;
    },
  };
}

/** @param {string} text @param {number} amount @param {number} whole */
function amountCell(text, amount, whole) {
  return [`${text} `, element('span', {class: 'share'}, percent(amount, whole))];
}

class Cells {
  /** @param {ProfileData} data @param {Metric} metric */
  constructor(data, metric) {
    this.data = data;
    /** The one that is chosen. */
    this.metric = metric;
    /** @type {FrameFunction[]} with those that only the flame graph has */
    this.functions = [...data.functions, ...data.inlined ? data.inlined.functions : []];
    // By running time in all threads, so that no filter changes an object's colour.
    const running = data.objects.map(() => 0);
    data.nodes.fn.forEach((fn, node) => {
      running[data.functions[fn].object] += data.nodes.values.running[node];
    });
    /** The objects that hold a function, the longest running first. */
    this.ranked = [...new Set(data.functions.map(each => each.object))].sort(
        (a, b) => running[b] - running[a]);
    this.rank = data.objects.map((_, object) => this.ranked.indexOf(object));
  }

  /** @param {number} object @param {number} [variant] */
  objectColour(object, variant) {
    const isReal = object < this.data.objects.length - 1;  // the last stands for none
    return isReal ? categoryColour(this.rank[object], variant) : neutralColour();
  }

  /** @param {number} object */
  object(object) {
    return [swatch(this.objectColour(object)), this.data.objects[object]];
  }

  /** @param {number} fn -1 for a thread's root */
  name(fn) {
    return fn < 0 ? '[start of a thread]' : this.functions[fn].name;
  }

  /** @param {number} fn @param {boolean} isRoomy */
  shownName(fn, isRoomy) {
    return isRoomy || fn < 0 ? this.name(fn) : this.functions[fn].brief;
  }

  /** @param {number} fn */
  objectName(fn) {
    return this.data.objects[this.functions[fn].object];
  }

  /** @param {number} fn @param {boolean} isRoomy @param {Search} [search] */
  nameCell(fn, isRoomy, search) {
    if (fn < 0) return [swatch(neutralColour()), this.name(fn)];
    const {name, fullName, object, kind} = this.data.functions[fn];
    const shown = this.shownName(fn, isRoomy);
    const options = {
      title: fullName || name,
      before: [swatch(this.objectColour(object))],
      tag: kind === 'region' ? kind : '',
      italic: kind !== 'counted' && kind !== 'region',
      match: search && search.explain(fn, shown),
    };
    return [nameElement(shown, options)];
  }

  /**
   * @template Row
   * @param {string} title
   * @param {(row: Row) => number} fnOf
   * @param {Search} [search] whose matches it marks
   * @returns {Column<Row>}
   */
  functionColumn(title, fnOf, search) {
    return {
      title,
      isText: true,
      cell: (row, isRoomy) => this.nameCell(fnOf(row), isRoomy, search),
      key: (row, isRoomy) => this.shownName(fnOf(row), isRoomy).toLowerCase(),
    };
  }

  /** The title of the column of amounts in callColumns(). */
  get amountTitle() {
    return this.metric.isTime ? 'Time' : 'Total';
  }

  /**
   * @template {{sum: CallSum}} Row
   * @param {() => number} whole
   * @returns {Column<Row>[]}
   */
  callColumns(whole) {
    return [
      {
        title: 'Time',
        hint: 'With callees. A call that only re-enters a function has none.',
        cell: ({sum}) => sum.amount > 0 ?
            amountCell(this.metric.spell(sum.amount, sum.estimated), sum.amount, whole()) :
            '',
        key: ({sum}) => sum.amount,
        bar: ({sum}) => share(sum.amount, whole()),
      },
      callsColumn(({sum}) => sum),
    ];
  }
}

/** @param {Pick<LatencyData, 'isSampled' | 'lacksTailCall'>} latency */
function percentileMark({isSampled, lacksTailCall}) {
  if (lacksTailCall) return '≥';
  return isSampled ? '~' : '';
}
