// The frames of a flame graph. They are made only as they come into view, which keeps an inverted
// graph, whose size is the contexts times their depth, quick.
/* exported Frame */
'use strict';

/**
 * @typedef {object} FrameSource
 * @property {Contexts} contexts
 * @property {Quantity} weight
 * @property {boolean} inverted
 * @property {number} [firstInlined] the functions from this one on are in the graph only by choice
 */

class Frame {
  /**
   * @param {FrameSource} source
   * @param {Frame | null} parent
   * @param {number[]} members the one context shown, or if inverted, all whose stacks end this way
   * @param {number[]} reached for each member, the context on its stack that this frame names
   */
  constructor(source, parent = null, members = [0], reached = members) {
    this.source = source;
    this.parent = parent;
    this.members = members;
    this.reached = reached;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.fn = source.contexts.fn[reached[0]];
    this.isInverted = source.inverted && parent !== null;
    this.weight = this.sum(source.weight);
    /** @type {Frame[] | null} */
    this.knownChildren = null;
  }

  /**
   * The amount that the frame's width would stand for.
   * @param {Quantity} quantity
   */
  sum(quantity) {
    return this.isInverted ? this.own(quantity) : quantity.total[this.members[0]];
  }

  /**
   * The amount without callees.
   * @param {Quantity} quantity
   */
  own(quantity) {
    return this.members.reduce((sum, id) => sum + quantity.self[id], 0);
  }

  /** @param {Uint8Array} marks @param {number} mark */
  has(marks, mark) {
    return this.members.some(id => (marks[id] & mark) !== 0);
  }

  /** The function whose figures the frame shows. */
  get measuredFn() {
    return this.source.contexts.fn[this.members[0]];
  }

  /**
   * Those that have a width, the widest first.
   * @returns {Frame[]}
   */
  get children() {
    if (!this.knownChildren) {
      const all = this.source.inverted ? this.callers() : this.callees();
      this.knownChildren =
          all.filter(frame => frame.weight > 0).sort((a, b) => b.weight - a.weight || a.fn - b.fn);
    }
    return this.knownChildren;
  }

  /** @private @returns {Frame[]} */
  callees() {
    const ids = this.source.contexts.children(this.members[0]);
    return ids.map(id => new Frame(this.source, this, [id]));
  }

  /** @private @returns {Frame[]} */
  callers() {
    const {fn, parent} = this.source.contexts;
    /** @type {Map<number, {members: number[], reached: number[]}>} */
    const groups = new Map();
    const add = (/** @type {number} */ member, /** @type {number} */ reached) => {
      if (reached === 0) return;
      let group = groups.get(fn[reached]);
      if (!group) groups.set(fn[reached], group = {members: [], reached: []});
      group.members.push(member);
      group.reached.push(reached);
    };
    if (this.parent)
      this.members.forEach((id, index) => add(id, parent[this.reached[index]]));
    else
      fn.forEach((_, id) => add(id, id));
    return [...groups.values()].map(
        each => new Frame(this.source, this, each.members, each.reached));
  }

  /** The frames from the root down to this one. */
  lineage() {
    /** @type {Frame[]} */
    const frames = [this];
    for (let next = this.parent; next; next = next.parent) frames.push(next);
    return frames.reverse();
  }

  /** The functions from the root down. */
  path() {
    return this.lineage().slice(1).map(frame => frame.fn);
  }

  /**
   * The deepest frame along a path of functions. Either may have inlined ones that the other lacks.
   * @param {number[]} path
   */
  follow(path) {
    /** @type {Frame} */
    let frame = this;
    for (const fn of path) {
      const next = frame.below(fn);
      if (!next && !this.isOptional(fn)) break;
      frame = next || frame;
    }
    return frame;
  }

  /** @private @param {number} fn */
  isOptional(fn) {
    return fn >= (this.source.firstInlined || Infinity);
  }

  /**
   * The child for a function, or else such a child of the inlined frames below.
   * @private
   * @param {number} fn
   */
  below(fn) {
    const candidates = [...this.children];
    for (const frame of candidates) {
      if (frame.fn === fn) return frame;
      if (this.isOptional(frame.fn)) candidates.push(...frame.children);
    }
    return null;
  }
}
