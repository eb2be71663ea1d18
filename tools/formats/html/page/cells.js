// How a profile's tables show functions, objects, times and calls.
/* global categoryColour, element, grouped, nameElement, neutralColour, percent,
   share, swatch */
/* exported Cells, callsText, amountCell */
'use strict';

/** @param {CallSum} sum */
function callsText(sum) {
  return grouped(sum.calls) + (sum.calls !== null && sum.someUncounted ? ' + ?' : '');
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
    return fn < 0 ? '[start of a thread]' : this.data.functions[fn].name;
  }

  /** @param {number} fn */
  objectName(fn) {
    return this.data.objects[this.data.functions[fn].object];
  }

  /** @param {number} fn */
  function(fn) {
    if (fn < 0) return [swatch(neutralColour()), this.name(fn)];
    const {name, object, kind} = this.data.functions[fn];
    const options = {
      before: [swatch(this.objectColour(object))],
      tag: kind === 'region' ? kind : '',
      italic: kind === 'sampled' || kind === 'placeholder',
    };
    return [nameElement(name, options)];
  }

  /**
   * @template Row
   * @param {string} title
   * @param {(row: Row) => number} fnOf
   * @returns {Column<Row>}
   */
  functionColumn(title, fnOf) {
    const key = (/** @type {Row} */ row) => this.name(fnOf(row)).toLowerCase();
    return {title, isText: true, cell: row => this.function(fnOf(row)),
      key};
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
          width: 17,
          cell: ({sum}) => sum.amount > 0 ?
              amountCell(this.metric.spell(sum.amount, sum.estimated), sum.amount, whole()) :
              '',
          key: ({sum}) => sum.amount,
          bar: ({sum}) => share(sum.amount, whole()),
        },
        {
          title: 'Calls',
          hint: 'Exact; ? where they were seen only in samples',
          width: 15,
          cell: ({sum}) => callsText(sum),
          key: ({sum}) => sum.calls === null ? -1 : sum.calls,
        },
      ];
    }
  }
