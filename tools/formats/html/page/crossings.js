// The time and calls that pass from one executable or library into another.
/* global CallSum, Mark */
/* exported sumCrossings */
'use strict';

/** @typedef {Arc & {calls: number[]}} CrossingArc */
/**
 * @typedef {object} Crossing
 * @property {number} from
 * @property {number} to
 * @property {CallSum} sum
 * @property {number[]} calls those that give it its amount
 * @property {Map<number, CrossingArc>} arcs
 */

/**
 * For each node, the function whose code runs in it: a region has none of its own.
 * @param {ProfileData} data
 */
function hostFunctions({nodes, functions}) {
  const hosts = new Int32Array(nodes.fn.length);
  nodes.fn.forEach((fn, node) => {
    const parent = nodes.parent[node];
    hosts[node] = functions[fn].kind !== 'region' ? fn : parent < 0 ? -1 : hosts[parent];
  });
  return hosts;
}

/**
 * A crossing's time counts once, however often a stack makes it, as it does through callbacks.
 * @param {Sums} sums
 * @returns {Crossing[]}
 */
function sumCrossings(sums) {
  const {calls, nodes, functions, objects} = sums.data;
  const hosts = hostFunctions(sums.data);
  /**
   * -1 if the call stays in its object.
   * @param {number} caller
   * @param {number} callee nodes
   */
  const keyOf = (caller, callee) => {
    const target = functions[nodes.fn[callee]];
    if (caller < 0 || hosts[caller] < 0 || target.kind === 'region') return -1;
    const from = functions[hosts[caller]].object;
    return from === target.object ? -1 : from * objects.length + target.object;
  };

  // Each node's nearest proper ancestor that was entered by a crossing which carries time.
  const entry = nodes.parent.map(
      (parent, node) => nodes.marks[node] & Mark.OUTERMOST ? keyOf(parent, node) : -1);
  const entered = new Int32Array(entry.length);
  nodes.parent.forEach((parent, node) => {
    entered[node] = parent < 0 || entry[parent] >= 0 ? parent : entered[parent];
  });
  const isNested = (/** @type {number} */ node, /** @type {number} */ key) => {
    let above = entered[node];
    while (above >= 0 && entry[above] !== key) above = entered[above];
    return above >= 0;
  };

  /** @type {Map<number, Crossing>} */
  const crossings = new Map();
  calls.callee.forEach((node, call) => {
    const key = sums.includes(node) ? keyOf(calls.caller[call], node) : -1;
    if (key < 0) return;
    const caller = hosts[calls.caller[call]];
    const callee = nodes.fn[node];
    /** @type {Crossing} */
    const crossing = crossings.get(key) || {
      from: functions[caller].object,
      to: functions[callee].object,
      sum: new CallSum(),
      calls: [],
      arcs: new Map(),
    };
    crossings.set(key, crossing);
    const isOuter = !isNested(node, key);
    crossing.sum.add(sums, call, isOuter ? sums.ofCall(call) : 0);
    if (isOuter) crossing.calls.push(call);
    const arcKey = caller * functions.length + callee;
    const arc = crossing.arcs.get(arcKey) || {caller, callee, sum: new CallSum(), calls: []};
    crossing.arcs.set(arcKey, arc);
    arc.sum.add(sums, call);
    arc.calls.push(call);
  });
  return [...crossings.values()];
}
