// The program's own functions that cause what is spent in a library, also through other libraries
// and through the templates of the C++ library.
/* exported Causes */
'use strict';

/**
 * @typedef {object} Cause
 * @property {number} fn -1 for a stack that has none of the program's functions
 * @property {number} amount
 * @property {boolean} estimated
 * @property {number} through the callee that has most of it, or -1 if the function itself has
 * @property {Map<number, number>} byCallee
 */

class Causes {
  /** @param {Sums} sums */
  constructor(sums) {
    this.sums = sums;
    /** @type {Map<number, Cause>} */
    this.causes = new Map();
  }

  /**
   * Of the amount in an object's own code. Where nothing of the program leads into the object from
   * outside, its own functions are the causes.
   * @param {number} object
   */
  ofObject(object) {
    const {sums} = this;
    const {nodes, functions} = sums.data;
    const [outside, anywhere] = [this.entries(object), this.entries(-1)];
    nodes.fn.forEach((fn, node) => {
      if (functions[fn].object !== object || !sums.includes(node)) return;
      const estimated = (nodes.marks[node] & sums.metric.estimates.self) !== 0;
      const isEntered = nodes.parent[outside[node]] >= 0;
      if (!isEntered && this.isCause(node, -1))
        this.charge(fn, -1, sums.ofNode.self[node], estimated);
      else
        this.chargeAbove((isEntered ? outside : anywhere)[node], sums.ofNode.self[node], estimated);
    });
    return [...this.causes.values()];
  }

  /**
   * Of the amount of some calls, with their callees.
   * @param {number[]} ids
   */
  ofCalls(ids) {
    const {sums} = this;
    const {nodes, calls} = sums.data;
    const entries = this.entries(-1);
    for (const call of sums.metric.hasTotals ? ids : []) {
      const node = calls.callee[call];
      const estimated = (nodes.marks[node] & sums.metric.estimates.total) !== 0;
      this.chargeAbove(entries[node], sums.ofCall(call), estimated);
    }
    return [...this.causes.values()];
  }

  /** @private @param {number} node @param {number} excluded an object, or -1 */
  isCause(node, excluded) {
    const {nodes, functions} = this.sums.data;
    const {own, kind, object} = functions[nodes.fn[node]];
    return own && kind !== 'region' && object !== excluded;
  }

  /**
   * For each node: itself or its nearest ancestor whose caller is a cause, or else a thread's root.
   * @private
   * @param {number} excluded
   */
  entries(excluded) {
    const {parent: parents} = this.sums.data.nodes;
    const entries = new Int32Array(parents.length);
    parents.forEach((parent, node) => {
      entries[node] = parent < 0 || this.isCause(parent, excluded) ? node : entries[parent];
    });
    return entries;
  }

  /** @private @param {number} entry @param {number} amount @param {boolean} estimated */
  chargeAbove(entry, amount, estimated) {
    const {parent, fn} = this.sums.data.nodes;
    this.charge(parent[entry] < 0 ? -1 : fn[parent[entry]], fn[entry], amount, estimated);
  }

  /**
   * @private
   * @param {number} fn
   * @param {number} callee
   * @param {number} amount
   * @param {boolean} estimated
   */
  charge(fn, callee, amount, estimated) {
    if (amount === 0) return;
    const cause =
        this.causes.get(fn) || {fn, amount: 0, estimated, through: callee, byCallee: new Map()};
    this.causes.set(fn, cause);
    cause.amount += amount;
    if (estimated) cause.estimated = true;
    cause.byCallee.set(callee, (cause.byCallee.get(callee) || 0) + amount);
    if (cause.byCallee.get(callee) > cause.byCallee.get(cause.through)) cause.through = callee;
  }
}
