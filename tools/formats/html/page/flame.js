// A flame graph's zoom, cursor and search, by mouse and by keyboard.
/* global byId, element, FlameCanvas, Frame */
/* exported Flame */
'use strict';

/** @typedef {{title: string, facts: string[]}} Description */
/**
 * What a page makes of the frames.
 * @typedef {object} FlameStyle
 * @property {(frame: Frame) => number} subject the function that it selects
 * @property {(frame: Frame) => Look} look
 * @property {(frame: Frame) => Description} describe
 * @property {(Node | string)[]} legend
 */

/** @type {Partial<Record<Box['kind'], Description>>} */
const BOX_HINTS = {
  rest: {title: 'Frames too thin to draw', facts: ['click to zoom']},
  fold: {title: 'The rows above, folded into one', facts: ['click to unfold']},
};

class Flame {
  /** @param {(fn: number) => void} onSelect */
  constructor(onSelect) {
    this.onSelect = onSelect;
    this.element = byId('flame');
    this.canvas = new FlameCanvas(this.element);
    this.tip = element('div', {id: 'tip', hidden: ''});
    document.body.append(this.tip);
    /** @type {{root: Frame, zoomed: Frame, cursor: Frame, style: FlameStyle} | null} */
    this.view = null;
    this.selectedFn = -1;
    /** @type {boolean[] | null} by function */
    this.matches = null;
    this.matchIndex = -1;
    this.isFolded = true;
    /** @type {Map<boolean, {zoomed: number[], cursor: number[]}>} by whether it is inverted */
    this.places = new Map();

    new ResizeObserver(() => this.layOut()).observe(this.element);
    this.element.addEventListener('scroll', () => {
      this.tip.hidden = true;
      this.paint();
    });
    this.element.addEventListener('keydown', event => this.onKey(event));
    this.element.addEventListener('click', event => this.onClick(event));
    this.element.addEventListener('mousemove', event => this.onHover(event));
    this.element.addEventListener('mouseleave', () => this.tip.hidden = true);
    document.addEventListener('keydown', () => this.tip.hidden = true);
    byId('unzoom').addEventListener('click', () => {
      if (this.view) this.moveTo(this.view.root, this.view.root);
      this.element.focus();
    });
  }

  /**
   * Keeps the zoom of each direction, as far as the new graph allows.
   * @param {FrameSource} source
   * @param {FlameStyle} style
   */
  show(source, style) {
    const old = this.view;
    if (old) {
      const {inverted} = old.root.source;
      this.places.set(inverted, {zoomed: old.zoomed.path(), cursor: old.cursor.path()});
      if (inverted !== source.inverted) this.element.scrollTop = 0;
    }
    const root = new Frame(source);
    const {zoomed, cursor} = this.places.get(source.inverted) || {zoomed: [], cursor: []};
    this.view = {root, zoomed: root.follow(zoomed), cursor: root.follow(cursor), style};
    this.matchIndex = -1;
    byId('legend').replaceChildren(...style.legend);
    this.layOut();
  }

  /** @returns {Setting} */
  get setting() {
    const write = (/** @type {string} */ text) => {
      if (!this.view) return;
      const frame = this.view.root.follow(text ? text.split('.').map(Number) : []);
      this.moveTo(frame, frame);
    };
    return {read: () => this.view ? this.view.zoomed.path().join('.') : '', write};
  }

  /** @param {number} fn */
  select(fn) {
    this.selectedFn = fn;
    this.paint();
  }

  /** @param {boolean[] | null} matches by function; null ends the search */
  search(matches) {
    this.matches = matches;
    this.matchIndex = -1;
    this.paint();
  }

  /** The weight of the stacks that hold a match, and of all. */
  matchedWeight() {
    const {view, matches} = this;
    if (!view || !matches) return {part: 0, whole: 0};
    const {contexts, weight} = view.root.source;
    const inside = new Uint8Array(contexts.fn.length);
    let part = 0;
    for (let id = 1; id < inside.length; id++) {
      inside[id] = inside[contexts.parent[id]] || Number(matches[contexts.fn[id]]);
      if (inside[id]) part += weight.self[id];
    }
    return {part, whole: view.root.weight};
  }

  /**
   * Goes through the matches, or else the selected function's frames, by falling width.
   * @param {number} step
   */
  nextMatch(step) {
    const view = this.view;
    if (!view) return;
    const {contexts, inverted} = view.root.source;
    const ids = this.matchingContexts();
    const tops = inverted ? view.root.children.filter(frame => this.isMatch(frame.fn)) : [];
    const count = inverted ? tops.length : ids.length;
    if (count === 0) return;
    const index = (Math.max(this.matchIndex, step < 0 ? 0 : -1) + step + count) % count;
    const frame = inverted ? tops[index] : view.root.follow(contexts.path(ids[index]));
    this.moveTo(frame, view.root);
    this.matchIndex = index;
  }

  /** Whether nextMatch() has somewhere to go. */
  hasMatch() {
    return this.matchingContexts().length > 0;
  }

  /** @private @param {number} fn */
  isMatch(fn) {
    return this.matches ? this.matches[fn] : fn === this.selectedFn;
  }

  /**
   * Those that have a width, the widest first.
   * @private
   */
  matchingContexts() {
    if (!this.view) return [];
    const {contexts, weight, inverted} = this.view.root.source;
    const widths = inverted ? weight.self : weight.total;
    return [...contexts.fn.keys()]
        .filter(id => id > 0 && widths[id] > 0 && this.isMatch(contexts.fn[id]))
        .sort((a, b) => widths[b] - widths[a]);
  }

  /** @private @param {Frame} zoomed @param {FlameStyle} style */
  arrange(zoomed, style) {
    this.canvas.layOut(zoomed, this.isFolded ? frame => style.look(frame).brief : null);
  }

  /** @private */
  layOut() {
    if (!this.view) return;
    const {root, zoomed, cursor, style} = this.view;
    this.tip.hidden = true;
    this.arrange(zoomed, style);
    byId('unzoom').toggleAttribute('disabled', zoomed === root && this.isFolded);
    const {title, facts} = style.describe(cursor);
    byId('status').replaceChildren(element('b', {}, title), ` ${facts.join(' · ')}`);
    this.paint();
  }

  /** @private */
  paint() {
    if (!this.view) return;
    const {zoomed, cursor, style} = this.view;
    this.canvas.paint(
        frame => style.look(frame),
        frame => ({
          faded: this.matches ? !this.matches[frame.fn] : frame.depth < zoomed.depth,
          outline: frame.depth === 0 ? 0 :
              frame === cursor       ? 2 :
                                       Number(frame.fn === this.selectedFn),
        }));
  }

  /**
   * Moves the cursor, and zooms as asked, or further if the frame would not show.
   * @private
   * @param {Frame} cursor
   * @param {Frame} wanted
   */
  moveTo(cursor, wanted) {
    const view = this.view;
    if (!view) return;
    if (cursor === wanted) this.isFolded = true;
    for (const zoomed of [wanted, cursor.parent || cursor, cursor]) {
      view.zoomed = zoomed;
      this.arrange(zoomed, view.style);
      if (this.canvas.framesAt(cursor.depth).includes(cursor)) break;
    }
    view.cursor = cursor;
    this.matchIndex = -1;
    this.canvas.scrollTo(cursor.depth);
    this.layOut();
    if (cursor.fn >= 0) this.onSelect(view.style.subject(cursor));
  }

  /**
   * A sibling, however thin, or else the next frame that shows in the row.
   * @private
   * @param {Frame} frame
   * @param {number} step
   */
  neighbour(frame, step) {
    const next = (/** @type {Frame[]} */ frames) => frames[frames.indexOf(frame) + step];
    return next(frame.parent ? frame.parent.children : []) ||
        next(this.canvas.framesAt(frame.depth)) || frame;
  }

  /** @private @param {KeyboardEvent} event */
  onKey(event) {
    if (!this.view || event.altKey || event.ctrlKey || event.metaKey) return;
    const {root, zoomed, cursor} = this.view;
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.moveTo(cursor.parent || root, zoomed),
      ArrowDown: () => this.moveTo(cursor.children[0] || cursor, zoomed),
      ArrowLeft: () => this.moveTo(this.neighbour(cursor, -1), zoomed),
      ArrowRight: () => this.moveTo(this.neighbour(cursor, 1), zoomed),
      Enter: () => this.moveTo(cursor, cursor),
      Backspace: () => this.moveTo(zoomed.parent || root, zoomed.parent || root),
      Escape: () => this.moveTo(root, root),
    };
    // With nothing left to undo here, Escape goes on to restore the pane.
    const isAtStart = zoomed === root && this.isFolded;
    if (!(event.key in actions)) return;
    if (event.key !== 'Escape' || !isAtStart) event.preventDefault();
    actions[event.key]();
  }

  /** @private @param {MouseEvent} event */
  onClick(event) {
    const box = this.canvas.boxAt(event);
    // The first click of two has already put another frame under the pointer.
    if (!box || !this.view || event.detail > 1) return;
    if (box.kind === 'fold') {
      this.isFolded = false;
      this.layOut();
    } else {
      this.moveTo(box.frame, event.shiftKey ? this.view.zoomed : box.frame);
    }
  }

  /** @private @param {MouseEvent} event */
  onHover(event) {
    const box = this.canvas.boxAt(event);
    this.tip.hidden = !box;
    this.element.style.cursor = box ? 'pointer' : '';
    if (!box || !this.view) return;
    const {title, facts} = BOX_HINTS[box.kind] || this.view.style.describe(box.frame);
    this.tip.replaceChildren(element('b', {}, title), ...facts.map(f => element('div', {}, f)));
    const {offsetWidth: width, offsetHeight: height} = this.tip;
    const below = event.clientY + 18;
    this.tip.style.left = `${Math.max(4, Math.min(event.clientX + 12, innerWidth - width - 8))}px`;
    this.tip.style.top = `${below + height < innerHeight ? below : event.clientY - height - 8}px`;
  }
}
