// Lays frames out and paints those in view. Debian has no flame graph library, and none could be
// bundled without npm; a canvas also costs the same however many contexts lie out of view.
/* global bareName, classAndName, element */
/* exported FlameCanvas */
'use strict';

const FRAME_HEIGHT = 20;
const NARROWEST_FRAME = 1.5;
const NARROWEST_LABEL = 26;
const LABEL_MARGIN = 4;
// Fewer rows than this are not worth folding.
const FEWEST_FOLDED = 4;
// The trunk is the line of frames from the root down that each have this much of its width.
const TRUNK_SHARE = 0.97;
const FOLD_WIDTH = 84;
const CRUMB_SEPARATOR = '›  ';

/**
 * @typedef {object} Look
 * @property {string} colour
 * @property {string} name
 * @property {string} brief
 * @property {string} figure follows the name where there is room
 * @property {boolean} [italic]
 * @property {boolean} [isInlined]
 * @property {number} [hatched] the share of the frame that is waiting
 */
/** @typedef {{faded: boolean, outline: number}} Emphasis */
/**
 * A rest stands for those children of its frame that are too thin. Rows that fill the width may be
 * folded into one, which has a fold for the root, and then a crumb for each frame that has room.
 * @typedef {{frame: Frame, x: number, width: number, kind: 'frame' | 'rest' | 'fold' | 'crumb'}}
 * Box
 */

class FlameCanvas {
  /** @param {HTMLElement} scroller */
  constructor(scroller) {
    this.scroller = scroller;
    this.canvas = element('canvas');
    this.extent = element('div', {}, this.canvas);
    scroller.append(this.extent);
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d'));
    /** @type {Box[][]} */
    this.rows = [];
    /** How many depths the first row holds. */
    this.folded = 1;
  }

  /**
   * @param {Frame} zoomed fills the width
   * @param {((frame: Frame) => string) | null} crumbOf null folds nothing
   */
  layOut(zoomed, crumbOf) {
    this.arrange(zoomed);
    this.folded = 1;
    const head = zoomed.parent ? zoomed : this.endOfTrunk(zoomed);
    if (crumbOf && head.depth >= FEWEST_FOLDED) {
      if (head !== zoomed) this.arrange(head);
      this.folded = head.depth;
      this.rows.splice(0, head.depth, this.crumbs(head.lineage().slice(0, -1), crumbOf));
    }
    this.extent.style.height = `${this.rows.length * FRAME_HEIGHT}px`;
  }

  /** @private @param {Frame} head */
  arrange(head) {
    const width = this.scroller.clientWidth;
    const scale = width / head.weight;
    this.rows = head.lineage().map(frame => [{frame, x: 0, width, kind: 'frame'}]);
    for (;;) {
      /** @type {Box[]} */
      const row = [];
      for (const box of this.rows[this.rows.length - 1]) {
        if (box.kind === 'frame') this.addChildren(row, box, scale);
      }
      if (row.length === 0) break;
      this.rows.push(row);
    }
  }

  /**
   * Where the graph begins to branch, or an earlier frame if the rows from there on fit.
   * @private
   * @param {Frame} root
   */
  endOfTrunk(root) {
    const excess = this.rows.length - Math.floor(this.scroller.clientHeight / FRAME_HEIGHT);
    let head = root;
    while (head.depth <= excess && head.children.length > 0 &&
           head.children[0].weight >= TRUNK_SHARE * root.weight) {
      head = head.children[0];
    }
    return head;
  }

  /**
   * @private
   * @param {Frame[]} frames from the root down
   * @param {(frame: Frame) => string} crumbOf
   * @returns {Box[]}
   */
  crumbs([root, ...frames], crumbOf) {
    this.pen.font = `12px ${getComputedStyle(this.scroller).fontFamily}`;
    /** @type {Box[]} */
    const row = [];
    let room = this.scroller.clientWidth - FOLD_WIDTH;
    for (const frame of frames.reverse()) {
      const width = this.pen.measureText(CRUMB_SEPARATOR + crumbOf(frame)).width + 2 * LABEL_MARGIN;
      if (width > room) break;
      room -= width;
      row.unshift({frame, x: 0, width, kind: 'crumb'});
    }
    row.unshift({frame: root, x: 0, width: FOLD_WIDTH, kind: 'fold'});
    row.reduce((x, box) => (box.x = x) + box.width, 0);
    return row;
  }

  /** @private @param {number} depth */
  rowOf(depth) {
    return Math.max(0, depth - this.folded + 1);
  }

  /** @private @param {Box[]} row @param {Box} box @param {number} scale */
  addChildren(row, box, scale) {
    let x = box.x;
    let rest = 0;
    for (const frame of box.frame.children) {
      const width = frame.weight * scale;
      if (width < NARROWEST_FRAME) {
        rest += width;
      } else {
        row.push({frame, x, width, kind: 'frame'});
        x += width;
      }
    }
    // Left blank, they would pass for the parent's self time.
    if (rest >= NARROWEST_FRAME / 3) row.push({frame: box.frame, x, width: rest, kind: 'rest'});
  }

  /** @param {MouseEvent} event */
  boxAt(event) {
    const corner = this.extent.getBoundingClientRect();
    const x = event.clientX - corner.left;
    const row = this.rows[Math.floor((event.clientY - corner.top) / FRAME_HEIGHT)] || [];
    return row.find(box => x >= box.x && x < box.x + box.width);
  }

  /** @param {number} depth */
  framesAt(depth) {
    return (this.rows[this.rowOf(depth)] || [])
        .filter(box => box.kind !== 'rest' && box.frame.depth === depth)
        .map(box => box.frame);
  }

  /** @param {number} depth */
  scrollTo(depth) {
    const highest = (this.rowOf(depth) - 1) * FRAME_HEIGHT;
    const lowest = (this.rowOf(depth) + 3) * FRAME_HEIGHT - this.scroller.clientHeight;
    this.scroller.scrollTop = Math.min(highest, Math.max(lowest, this.scroller.scrollTop));
  }

  /**
   * @param {(frame: Frame) => Look} lookOf
   * @param {(frame: Frame) => Emphasis} emphasisOf
   */
  paint(lookOf, emphasisOf) {
    const {clientWidth: width, scrollTop: top} = this.scroller;
    const height = Math.min(this.scroller.clientHeight, this.rows.length * FRAME_HEIGHT);
    this.canvas.width = width * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
    this.canvas.style.width = `${width}px`;
    this.canvas.style.height = `${height}px`;
    const {color: ink, fontFamily} = getComputedStyle(this.scroller);
    const pen = this.pen;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.textBaseline = 'middle';
    pen.strokeStyle = ink;

    const first = Math.max(0, Math.floor(top / FRAME_HEIGHT));
    this.rows.slice(first, Math.ceil((top + height) / FRAME_HEIGHT)).forEach((row, index) => {
      const y = (first + index) * FRAME_HEIGHT - Math.round(top);
      for (const box of row) {
        if (box.kind === 'rest')
          this.paintRest(box, y, ink);
        else if (box.kind !== 'frame')
          this.paintCrumb(box, y, lookOf(box.frame), emphasisOf(box.frame), ink, fontFamily);
        else
          this.paintFrame(box, y, lookOf(box.frame), emphasisOf(box.frame), ink, fontFamily);
      }
    });
  }

  /** @private @param {Box} box @param {number} y @param {string} ink */
  paintRest(box, y, ink) {
    this.pen.globalAlpha = 0.22;
    this.pen.fillStyle = ink;
    this.pen.fillRect(box.x, y, box.width, FRAME_HEIGHT / 3);
  }

  /**
   * @private
   * @param {Box} box
   * @param {number} y
   * @param {Look} look
   * @param {Emphasis} emphasis
   * @param {string} ink
   * @param {string} fontFamily
   */
  paintCrumb(box, y, look, emphasis, ink, fontFamily) {
    const pen = this.pen;
    pen.font = `12px ${fontFamily}`;
    pen.fillStyle = ink;
    pen.globalAlpha = emphasis.outline > 0 ? 1 : 0.7;
    const text = box.kind === 'fold' ? `▸ ${this.folded} rows` : CRUMB_SEPARATOR + look.brief;
    pen.fillText(text, box.x + LABEL_MARGIN, y + FRAME_HEIGHT / 2);
    if (emphasis.outline > 1) pen.fillRect(box.x, y + FRAME_HEIGHT - 3, box.width, 2);
  }

  /**
   * @private
   * @param {Box} box
   * @param {number} y
   * @param {Look} look
   * @param {Emphasis} emphasis
   * @param {string} ink
   * @param {string} fontFamily
   */
  paintFrame(box, y, look, emphasis, ink, fontFamily) {
    const pen = this.pen;
    const x = Math.round(box.x);
    const width = Math.max(1, Math.round(box.x + box.width) - x - 1);
    const height = FRAME_HEIGHT - 1;
    pen.globalAlpha = emphasis.faded ? 0.3 : 1;
    pen.fillStyle = look.colour;
    // An inlined frame is paler, and joins the frame that holds it.
    if (look.isInlined) pen.globalAlpha *= 0.55;
    const joint = look.isInlined ? 1 : 0;
    pen.fillRect(x, y - joint, width, height + joint);
    const hatched = width * (look.hatched || 0);
    if (hatched >= 1) this.paintHatching(x + width - hatched, y, hatched, height);
    if (emphasis.outline > 0) {
      const line = pen.lineWidth = Math.min(emphasis.outline, width / 2);
      pen.globalAlpha = 1;
      pen.strokeRect(x + line / 2, y + line / 2, width - line, height - line);
    }
    if (width < NARROWEST_LABEL) return;

    pen.font = `${look.italic ? 'italic ' : ''}12px ${fontFamily}`;
    pen.fillStyle = ink;
    pen.globalAlpha = emphasis.faded ? 0.6 : 1;
    const room = width - 2 * LABEL_MARGIN;
    const middle = y + FRAME_HEIGHT / 2;
    const label = this.shorten(look, room);
    pen.fillText(label, x + LABEL_MARGIN, middle);
    const end = pen.measureText(`${label}  `).width;
    if (end + pen.measureText(look.figure).width > room) return;
    pen.globalAlpha *= 0.72;
    pen.fillText(look.figure, x + LABEL_MARGIN + end, middle);
  }

  /** @private @param {number} x @param {number} y @param {number} width @param {number} height */
  paintHatching(x, y, width, height) {
    const pen = this.pen;
    pen.save();
    pen.beginPath();
    pen.rect(x, y, width, height);
    pen.clip();
    pen.beginPath();
    for (let start = x - height; start < x + width; start += 6) {
      pen.moveTo(start, y + height);
      pen.lineTo(start + height, y);
    }
    pen.globalAlpha *= 0.2;
    pen.lineWidth = 1;
    pen.stroke();
    pen.restore();
  }

  /** @private @param {Look} look @param {number} room */
  shorten(look, room) {
    const name = bareName(look.brief);
    const fitting = [look.name, look.brief, classAndName(look.name), name].find(
        each => this.pen.measureText(each).width <= room);
    if (fitting) return fitting;
    const full = this.pen.measureText(name).width;
    let length = Math.floor(name.length * room / full);
    while (length > 0 && this.pen.measureText(`${name.slice(0, length)}…`).width > room) length--;
    return length > 0 ? `${name.slice(0, length)}…` : '';
  }
}
