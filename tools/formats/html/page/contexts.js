// A tree of calling contexts, and figures for each.
/* global valuesOf */
/* exported Mark, withTotals, Contexts */
'use strict';

// As in tools/formats/html/html_page.cpp.
const Mark = Object.freeze({
  PRESENT: 1,
  COUNTED: 2,
  OUTERMOST: 4,
  SELF_ESTIMATED: 8,
  TOTAL_ESTIMATED: 16,
  BELOW_RESOLUTION: 32,
  HIDES_TAIL_CALL: 64,
});

/** @typedef {{self: Float64Array, total: Float64Array}} Quantity for each context */
/** @typedef {{amount: Quantity, calls: Quantity, marks: Uint8Array}} Figures */

/**
 * @param {ArrayLike<number>} parent
 * @param {Float64Array} self
 * @returns {Quantity}
 */
function withTotals(parent, self) {
  const total = self.slice();
  for (let id = total.length - 1; id >= 0; id--) {
    if (parent[id] >= 0) total[parent[id]] += total[id];
  }
  return {self, total};
}

/** Nodes merged by their path of functions. Context 0 is the root, and parents come first. */
class Contexts {
  /**
   * @param {{parent: number[], fn: number[]}} nodes
   * @param {(node: number) => boolean} isIncluded true of a node's parent if true of the node
   */
  constructor(nodes, isIncluded) {
    const functionCount = nodes.fn.reduce((most, fn) => Math.max(most, fn), 0) + 1;
    this.parent = [-1];
    this.fn = [-1];
    this.ofNode = new Int32Array(nodes.fn.length).fill(-1);
    /** @type {Map<number, number>} */
    const known = new Map();
    nodes.fn.forEach((fn, node) => {
      if (!isIncluded(node)) return;
      const parent = nodes.parent[node] < 0 ? 0 : this.ofNode[nodes.parent[node]];
      const key = parent * functionCount + fn;
      let id = known.get(key);
      if (id === undefined) {
        id = this.fn.push(fn) - 1;
        this.parent.push(parent);
        known.set(key, id);
      }
      this.ofNode[node] = id;
    });

    this.firstChild = new Int32Array(this.fn.length);  // 0 for none
    this.nextSibling = new Int32Array(this.fn.length);
    for (let id = this.fn.length - 1; id > 0; id--) {
      this.nextSibling[id] = this.firstChild[this.parent[id]];
      this.firstChild[this.parent[id]] = id;
    }
  }

  /** @param {number} id */
  children(id) {
    const all = [];
    for (let child = this.firstChild[id]; child; child = this.nextSibling[child]) all.push(child);
    return all;
  }

  /**
   * The functions from the root down.
   * @param {number} id
   */
  path(id) {
    const functions = [];
    for (let next = id; next > 0; next = this.parent[next]) functions.push(this.fn[next]);
    return functions.reverse();
  }

  /** @param {ArrayLike<number>} byNode */
  sum(byNode) {
    const self = new Float64Array(this.fn.length);
    this.ofNode.forEach((id, node) => {
      if (id >= 0) self[id] += byNode[node];
    });
    return withTotals(this.parent, self);
  }

  /**
   * @param {FigureColumns} columns
   * @param {Metric} metric
   * @returns {Figures}
   */
  figures(columns, metric) {
    const marks = new Uint8Array(this.fn.length);
    this.ofNode.forEach((id, node) => {
      if (id >= 0) marks[id] |= columns.marks[node];
    });
    return {
      amount: this.sum(valuesOf(columns.values, metric.name)),
      calls: this.sum(valuesOf(columns.values, 'calls')),
      marks,
    };
  }
}
