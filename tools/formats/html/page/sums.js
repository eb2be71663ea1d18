// A profile's figures for the chosen threads and metric, by function and by arc. With all
// threads they equal those of tools/analysis/views/call_graph.cpp.
/* global Contexts, Mark, valuesOf, withTotals */
/* exported CallSum, Sums */
'use strict';

/** Some calls, added up. */
class CallSum {
  constructor() {
    /** @type {number | null} null if none was counted */
    this.calls = null;
    this.someUncounted = false;
    this.amount = 0;
    this.estimated = false;
  }

  /** @param {Sums} sums @param {number} call @param {boolean} withAmount */
  add(sums, call, withAmount = true) {
    const {calls, nodes} = sums.data;
    const count = calls.count[call];
    if (count === null)
      this.someUncounted = true;
    else
      this.calls = (this.calls || 0) + count;
    if (!withAmount || !(nodes.marks[calls.callee[call]] & Mark.OUTERMOST)) return;
    this.amount += calls.share[call] * sums.ofNode.total[calls.callee[call]];
    if (nodes.marks[calls.callee[call]] & sums.metric.estimates.total) this.estimated = true;
  }
}

/** @typedef {{caller: number, callee: number, sum: CallSum}} Arc the caller is -1 at a root */

class FunctionSum {
  /** @param {number} fn */
  constructor(fn) {
    this.fn = fn;
    this.present = false;
    /** @type {number | null} */
    this.calls = null;
    this.shortCalls = 0;
    this.self = 0;
    this.total = 0;
    this.waiting = 0;
    this.selfEstimated = false;
    this.totalEstimated = false;
    this.hidesTailCall = false;
    this.slowest = 0;
    this.slowestAt = 0;
    /** @type {Arc[]} */
    this.callers = [];
    /** @type {Arc[]} */
    this.callees = [];
  }

  get belowResolution() {
    return this.shortCalls > (this.calls || 0) / 2;
  }
}

class Sums {
  /**
   * @param {ProfileData} data
   * @param {Set<number>} threads
   * @param {Metric} metric
   */
  constructor(data, threads, metric) {
    const nodes = data.nodes;
    this.data = data;
    this.metric = metric;
    this.hasAllThreads = nodes.thread.every(id => threads.has(id));
    this.contexts =
        new Contexts(nodes, data.functions.length, node => threads.has(nodes.thread[node]));
    this.figures = this.contexts.figures(nodes, metric);
    this.whole = this.figures.amount.total[0];
    this.overhead = [...threads].reduce((sum, id) => sum + data.threads[id].overhead, 0);
    this.ofNode = withTotals(nodes.parent, valuesOf(nodes.values, metric.name));
    this.functions = data.functions.map((_, fn) => new FunctionSum(fn));
    this.addNodes();
    this.addCalls();
  }

  /** @param {number} node */
  includes(node) {
    return this.contexts.ofNode[node] >= 0;
  }

  /** @param {Metric} metric */
  wholeOf(metric) {
    const values = valuesOf(this.data.nodes.values, metric.name);
    return values.reduce((sum, value, node) => this.includes(node) ? sum + value : sum, 0);
  }

  /** @private */
  addNodes() {
    const {fn, values} = this.data.nodes;
    this.data.nodes.marks.forEach((marks, node) => {
      if (!this.includes(node)) return;
      const sum = this.functions[fn[node]];
      sum.present = true;
      sum.self += this.ofNode.self[node];
      sum.waiting += values.waiting[node];
      if (marks & this.metric.estimates.self) sum.selfEstimated = true;
      if (marks & Mark.COUNTED) sum.calls = (sum.calls || 0) + values.calls[node];
      if (marks & Mark.BELOW_RESOLUTION) sum.shortCalls += values.calls[node];
      if (!(marks & Mark.OUTERMOST)) return;
      sum.total += this.ofNode.total[node];
      if (marks & this.metric.estimates.total) sum.totalEstimated = true;
      if (marks & Mark.HIDES_TAIL_CALL) sum.hidesTailCall = true;
    });
  }

  /** @private */
  addCalls() {
    const {calls, nodes} = this.data;
    /** @type {Map<number, Arc>} */
    const arcs = new Map();
    calls.callee.forEach((node, call) => {
      if (!this.includes(node)) return;
      const caller = calls.caller[call] < 0 ? -1 : nodes.fn[calls.caller[call]];
      const callee = this.functions[nodes.fn[node]];
      const key = (caller + 1) * this.functions.length + callee.fn;
      let arc = arcs.get(key);
      if (!arc) {
        arcs.set(key, arc = {caller, callee: callee.fn, sum: new CallSum()});
        callee.callers.push(arc);
        if (caller >= 0) this.functions[caller].callees.push(arc);
      }
      arc.sum.add(this, call);
      if (calls.slowest[call] > callee.slowest) {
        callee.slowest = calls.slowest[call];
        callee.slowestAt = calls.at[call];
      }
    });
  }
}
