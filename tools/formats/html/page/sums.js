// A profile's figures for the chosen threads and metric, by function and by arc. With all
// threads they equal those of tools/analysis/views/call_graph.cpp.
/* global Contexts, Mark, duration, expandRuns, valuesOf, withTotals */
/* exported CallSum, Sums */
'use strict';

/** Some calls, added up. */
class CallSum {
  constructor() {
    /** @type {number | null} null if none was counted */
    this.calls = null;
    this.libraryCalls = 0;
    this.someUncounted = false;
    this.amount = 0;
    this.estimated = false;
  }

  /** @param {Sums} sums @param {number} call @param {number} amount */
  add(sums, call, amount = sums.ofCall(call)) {
    const {calls, nodes} = sums.data;
    const count = calls.count[call];
    if (count < 0)
      this.someUncounted = true;
    else
      this.calls = (this.calls || 0) + count;
    this.libraryCalls += calls.library[call];
    if (amount === 0 || !sums.metric.hasTotals) return;
    this.amount += amount;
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
    this.libraryCalls = 0;
    this.shortCalls = 0;
    this.self = 0;
    this.total = 0;
    this.waiting = 0;
    /** The word for the kind that has over half of that. */
    this.waitKind = '';
    this.selfEstimated = false;
    this.totalEstimated = false;
    this.hidesTailCall = false;
    this.slowest = 0;
    this.slowestAt = 0;
    this.slowestIsBound = false;
    /** @type {Arc[]} */
    this.callers = [];
    /** @type {Arc[]} */
    this.callees = [];
  }

  get slowestText() {
    return this.slowest > 0 ? (this.slowestIsBound ? '≥' : '') + duration(this.slowest) : '';
  }

  get belowResolution() {
    return this.shortCalls > (this.calls || 0) / 2;
  }
}

/** What the flame graph shows of one tree. */
class Graph {
  /** @param {NodeData} nodes @param {Set<number>} threads @param {Metric} metric */
  constructor(nodes, threads, metric) {
    this.contexts = new Contexts(nodes, node => threads.has(nodes.thread[node]));
    this.figures = this.contexts.figures(nodes, metric);
    this.libraryCalls = this.contexts.sum(nodes.library);
    this.waiting = this.contexts.sum(nodes.values.waiting);
    this.preempted = this.contexts.sum(valuesOf(nodes.values, 'preempted'));
    this.idle = this.contexts.sum(valuesOf(nodes.values, 'idle'));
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
    this.threads = threads;
    this.graph = new Graph(nodes, threads, metric);
    /** @type {Graph | null} */
    this.knownInlinedGraph = null;
    this.whole = this.graph.figures.amount.total[0];
    this.overhead = [...threads].reduce((sum, id) => sum + data.threads[id].overhead, 0);
    this.ofNode = withTotals(nodes.parent, valuesOf(nodes.values, metric.name));
    this.functions = data.functions.map((_, fn) => new FunctionSum(fn));
    /** @type {Map<string, Float64Array>} */
    this.knownTotals = new Map([[metric.name, this.ofNode.total]]);
    this.addNodes();
    this.addCalls();
    this.findWaitKinds();
  }

  /** @param {number} node */
  includes(node) {
    return this.graph.contexts.ofNode[node] >= 0;
  }

  get inlinedGraph() {
    const {inlined} = this.data;
    if (inlined && !this.knownInlinedGraph) {
      expandRuns(inlined.nodes);
      this.knownInlinedGraph = new Graph(inlined.nodes, this.threads, this.metric);
    }
    return this.knownInlinedGraph || this.graph;
  }

  /**
   * A call that only re-enters a function has no share.
   * @param {number} call
   */
  ofCall(call) {
    const {share, callee} = this.data.calls;
    return share[call] * this.ofNode.total[callee[call]];
  }

  /**
   * Each node's total of any metric.
   * @param {string} name
   */
  totals(name) {
    const {parent, values} = this.data.nodes;
    const totals = this.knownTotals.get(name) || withTotals(parent, valuesOf(values, name)).total;
    this.knownTotals.set(name, totals);
    return totals;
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
  findWaitKinds() {
    const {nodes, waitKinds} = this.data;
    for (const [name, word] of Object.entries(waitKinds)) {
      const parts = new Float64Array(this.functions.length);
      nodes.values[name].forEach((amount, node) => {
        if (amount > 0 && this.includes(node)) parts[nodes.fn[node]] += amount;
      });
      for (const sum of this.functions) {
        if (parts[sum.fn] > sum.waiting / 2) sum.waitKind = word;
      }
    }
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
      callee.libraryCalls += calls.library[call];
      if (calls.slowest[call] > callee.slowest) {
        callee.slowest = calls.slowest[call];
        callee.slowestAt = calls.at[call];
        callee.slowestIsBound = calls.isBound[call] !== 0;
      }
    });
  }
}
