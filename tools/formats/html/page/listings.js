// One function's amounts and calls by source line, as in tools/formats/report/annotate.cpp.
/* global CallSum, LineCounts, valuesOf */
/* exported gatherListings, sumSiteCalls */
'use strict';

// Less waiting than this part of a callee's time leaves no doubt about its running time.
const NOTABLE_WAITING = 0.01;

/**
 * @typedef {object} LineSum
 * @property {number} amount
 * @property {number} work
 * @property {Map<number, number[]>} calls by callee
 * @property {LineCounts} counts without the functions that are inlined there
 * @property {Map<string, LineCounts>} inlined the counts of those, by name
 */

/**
 * As in tools/analysis/views/site_shares.cpp.
 * @param {Sums} sums
 * @param {number} call
 */
function siteAmount(sums, call) {
  const {callee, share, blockedShare, restShare} = sums.data.calls;
  const {name} = sums.metric;
  const total = sums.ofNode.total[callee[call]];
  if (name === 'elapsed') return share[call] * total;
  if (name === 'blocked' || (name !== 'preempted' && name in sums.data.waitKinds))
    return blockedShare[call] * total;
  const blocked = name === 'waiting' ? total - sums.totals('preempted')[callee[call]] : 0;
  return blockedShare[call] * blocked + restShare[call] * (total - blocked);
}

/**
 * The calls that one line makes of one function. The clock gives their elapsed time. But if other
 * lines call it in the same context, any other metric is known only for all of those together.
 * @param {Sums} sums
 * @param {number[]} ids
 * @returns {{sum: CallSum, elapsed: number}} the elapsed time is 0 unless the amount is such a part
 */
function sumSiteCalls(sums, ids) {
  const {callee, share} = sums.data.calls;
  const {name} = sums.metric;
  const [elapsed, waiting] = [sums.totals('elapsed'), sums.totals('waiting')];
  const sum = new CallSum();
  /** @type {Map<number, number>} */
  const shares = new Map();
  let exact = 0;
  for (const call of ids) {
    const node = callee[call];
    sum.add(sums, call, siteAmount(sums, call));
    shares.set(node, (shares.get(node) || 0) + share[call]);
    exact += share[call] * elapsed[node];
  }
  const isInDoubt = (/** @type {number} */ node) => name === 'running' ?
      waiting[node] > NOTABLE_WAITING * elapsed[node] :
      name !== 'elapsed' && sums.ofNode.total[node] > 0;
  const isPart = [...shares].some(([node, part]) => part > 0 && part < 0.999 && isInDoubt(node));
  sum.amount = Math.round(sum.amount);
  if (isPart) sum.estimated = true;
  return {sum, elapsed: isPart ? exact : 0};
}

/** The lines of one function in one file. Line 0 holds what has no known line. */
class Listing {
  /** @param {string} inlined empty for the function's own lines @param {number} file */
  constructor(inlined, file) {
    this.inlined = inlined;
    this.file = file;
    this.amount = 0;
    this.work = 0;
    this.counts = new LineCounts();
    /** @type {Map<number, LineSum>} */
    this.lines = new Map();
  }

  /** @param {number} number */
  line(number) {
    const line = this.lines.get(number) ||
        {amount: 0, work: 0, calls: new Map(), counts: new LineCounts(), inlined: new Map()};
    this.lines.set(number, line);
    return line;
  }
}

/**
 * @param {Sums} sums
 * @param {number} fn
 * @returns {Listing[]} the function's own, then those inlined into it by falling amount
 */
function gatherListings(sums, fn) {
  const {nodes, calls, lines, functions, sources: {locations}} = sums.data;
  /** @type {Map<string, Listing>} */
  const listings = new Map();
  const listingOf = (/** @type {SourceFrame} */[inlined, file]) => {
    const listing = listings.get(`${file} ${inlined}`) || new Listing(inlined, file);
    listings.set(`${file} ${inlined}`, listing);
    return listing;
  };
  /** @type {SourceFrame} */
  const start = functions[fn].start < 0 ? ['', -1, 0] : locations[functions[fn].start][0];
  /** @param {number} location @returns {SourceFrame[]} */
  const framesOf = location => location < 0 ? [['', start[1], 0]] : locations[location];
  const isOwn = (/** @type {number} */ node) => nodes.fn[node] === fn && sums.includes(node);

  if (start[2] > 0) listingOf(start).line(start[2]);
  /** @param {number} location @param {number} amount */
  const charge = (location, amount, work = 0) => {
    const charged = new Set();  // a recursive function may be inlined into itself
    for (const frame of framesOf(location)) {
      const listing = listingOf(frame);
      if (charged.has(listing)) continue;
      charged.add(listing);
      listing.line(frame[2]).amount += amount;
      listing.line(frame[2]).work += work;
      listing.amount += amount;
      listing.work += work;
    }
  };
  const addCounts = (/** @type {number} */ entry) => {
    const [inner, outer] = framesOf(lines.location[entry]);
    listingOf(inner).counts.add(lines.values, entry);
    listingOf(inner).line(inner[2]).counts.add(lines.values, entry);
    if (!outer) return;
    const {inlined} = listingOf(outer).line(outer[2]);
    const counts = inlined.get(inner[0]) || new LineCounts();
    inlined.set(inner[0], counts);
    counts.add(lines.values, entry);
  };
  const works = valuesOf(lines.values, 'work');
  valuesOf(lines.values, sums.metric.name).forEach((amount, entry) => {
    if (!isOwn(lines.node[entry])) return;
    if (amount !== 0 || works[entry] !== 0) charge(lines.location[entry], amount, works[entry]);
    if (LineCounts.areIn(lines.values)) addCounts(entry);
  });
  calls.caller.forEach((node, call) => {
    if (node < 0 || !isOwn(node)) return;
    const [site] = framesOf(calls.site[call]).slice(-1);
    const byCallee = listingOf(site).line(site[2]).calls;
    const callee = nodes.fn[calls.callee[call]];
    const ids = byCallee.get(callee) || [];
    byCallee.set(callee, ids);
    ids.push(call);
    // A line's calls are those that it makes.
    const count = calls.count[call];
    if (sums.metric.isCalls && count > 0) charge(calls.site[call], count);
  });
  // Reversed, so that of two with equal amounts, the one that inlines the other comes first.
  const all = [...listings.values()];
  const inlined = all.filter(each => each.inlined)
                      .reverse()
                      .sort((a, b) => b.amount - a.amount || b.work - a.work);
  return [...all.filter(each => !each.inlined), ...inlined];
}
