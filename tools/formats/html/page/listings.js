// One function's amounts and calls by source line, as in tools/formats/report/annotate.cpp.
/* global CallSum, valuesOf */
/* exported gatherListings */
'use strict';

/** @typedef {{amount: number, calls: Map<number, CallSum>}} LineSum its calls are by callee */

/** The lines of one function in one file. Line 0 holds what has no known line. */
class Listing {
  /** @param {string} inlined empty for the function's own lines @param {number} file */
  constructor(inlined, file) {
    this.inlined = inlined;
    this.file = file;
    this.amount = 0;
    /** @type {Map<number, LineSum>} */
    this.lines = new Map();
  }

  /** @param {number} number */
  line(number) {
    const line = this.lines.get(number) || {amount: 0, calls: new Map()};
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
  valuesOf(lines.values, sums.metric.name).forEach((amount, entry) => {
    if (amount === 0 || !isOwn(lines.node[entry])) return;
    const charged = new Set();  // a recursive function may be inlined into itself
    for (const frame of framesOf(lines.location[entry])) {
      const listing = listingOf(frame);
      if (charged.has(listing)) continue;
      charged.add(listing);
      listing.line(frame[2]).amount += amount;
      listing.amount += amount;
    }
  });
  calls.caller.forEach((node, call) => {
    if (node < 0 || !isOwn(node)) return;
    const [site] = framesOf(calls.site[call]).slice(-1);
    const byCallee = listingOf(site).line(site[2]).calls;
    const callee = nodes.fn[calls.callee[call]];
    const sum = byCallee.get(callee) || new CallSum();
    byCallee.set(callee, sum);
    sum.add(sums, call);
  });
  // Reversed, so that of two with equal amounts, the one that inlines the other comes first.
  const all = [...listings.values()];
  const inlined = all.filter(each => each.inlined).reverse().sort((a, b) => b.amount - a.amount);
  return [...all.filter(each => !each.inlined), ...inlined];
}
