// A profile's figures for the chosen threads and kind of time, by function and by arc. With all
// threads they equal those of tools/analysis/views/call_graph.cpp.
/* global Contexts, Mark, estimateMarks, share, timeOf, withTotals */
/* exported CallSum, Sums */
'use strict';

/** Some calls, added up. */
class CallSum {
  constructor() {
    /** @type {number | null} null if none was counted */
    this.calls = null;
    this.someUncounted = false;
    this.time = 0;
    this.estimated = false;
  }

  /** @param {Sums} sums @param {number} call @param {boolean} withTime */
  add(sums, call, withTime = true) {
    const {calls, nodes} = sums.data;
    if (calls.count[call] < 0)
      this.someUncounted = true;
    else
      this.calls = (this.calls || 0) + calls.count[call];
    if (!withTime || !(nodes.figures.marks[calls.callee[call]] & Mark.OUTERMOST)) return;
    this.time += sums.timeOfCall(call);
    if (nodes.figures.marks[calls.callee[call]] & sums.estimates.total) this.estimated = true;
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
   * @param {TimeKind} kind
   */
  constructor(data, threads, kind) {
    const nodes = data.nodes;
    this.data = data;
    this.kind = kind;
    this.estimates = estimateMarks(kind);
    this.contexts =
        new Contexts(nodes, data.functions.length, node => threads.has(nodes.thread[node]));
    this.figures = this.contexts.figures(nodes.figures, kind);
    this.whole = this.figures.time.total[0];
    this.waiting = this.figures.waiting.total[0];
    this.running = this.contexts.sum(nodes.figures.running).total[0];
    this.overhead = [...threads].reduce((sum, id) => sum + data.threads[id].overhead, 0);
    this.nodeTime = withTotals(nodes.parent, timeOf(nodes.figures, kind));
    this.nodeElapsed = withTotals(nodes.parent, timeOf(nodes.figures, 'elapsed'));
    this.functions = data.functions.map((_, fn) => new FunctionSum(fn));
    this.addNodes();
    this.addCalls();
  }

  /** @param {number} node */
  includes(node) {
    return this.contexts.ofNode[node] >= 0;
  }

  /**
   * Waits are known by node, so its calls share them in proportion.
   * @param {number} call
   */
  timeOfCall(call) {
    const {callee, total} = this.data.calls;
    const node = callee[call];
    return total[call] * share(this.nodeTime.total[node], this.nodeElapsed.total[node]);
  }

  /** @private */
  addNodes() {
    const {fn, figures} = this.data.nodes;
    figures.marks.forEach((marks, node) => {
      if (!this.includes(node)) return;
      const sum = this.functions[fn[node]];
      sum.present = true;
      sum.self += this.nodeTime.self[node];
      sum.waiting += figures.waiting[node];
      if (marks & this.estimates.self) sum.selfEstimated = true;
      if (marks & Mark.COUNTED) sum.calls = (sum.calls || 0) + figures.calls[node];
      if (marks & Mark.BELOW_RESOLUTION) sum.shortCalls += figures.calls[node];
      if (!(marks & Mark.OUTERMOST)) return;
      sum.total += this.nodeTime.total[node];
      if (marks & this.estimates.total) sum.totalEstimated = true;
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
