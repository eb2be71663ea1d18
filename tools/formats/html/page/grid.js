// A sortable table with a cursor. Only the rows around the view exist, so it may have any length.
/* global element */
/* exported Grid */
'use strict';

const ROW_HEIGHT = 22;  // as in page.css
const SPARE_ROWS = 40;
const ROOMY_WIDTH = 1500;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {string} [hint]
 * @property {boolean} [isText] aligned left, and sorted from A
 * @property {number} [spare] in a narrow table the highest goes first. Figures are never cut
 * @property {(row: Row, isRoomy: boolean) => string | (Node | string)[]} cell
 * @property {(row: Row, isRoomy: boolean) => number | string} key
 * @property {(row: Row) => number} [bar] from 0 to 1
 */

/** @template Row */
class Grid {
  /**
   * @param {HTMLElement} scroller
   * @param {Column<Row>[]} columns
   * @param {object} options
   * @param {string} options.sortBy
   * @param {(row: Row, column: string) => void} [options.onCursor] a click also names its column
   * @param {(row: Row) => void} [options.onOpen]
   */
  constructor(scroller, columns, {sortBy, onCursor = () => {}, onOpen = () => {}}) {
    this.scroller = scroller;
    this.columns = columns;
    this.onCursor = onCursor;
    this.onOpen = onOpen;
    /** @type {Row[]} */
    this.rows = [];
    this.cursor = -1;
    this.firstShown = 0;
    this.sorted = columns.findIndex(column => column.title === sortBy);
    this.ascending = false;

    this.headers = columns.map((column, index) => this.header(column, index));
    this.body = element('tbody');
    const head = element('thead', {}, element('tr', {}, ...this.headers));
    this.table = element('table', {role: 'presentation'}, head, this.body);
    scroller.append(this.table);
    scroller.setAttribute('role', 'grid');
    scroller.classList.add('grid');
    scroller.tabIndex = 0;
    scroller.addEventListener('keydown', event => this.onKey(event));
    scroller.addEventListener('scroll', () => this.followScrolling());
    document.addEventListener('theme', () => this.render());
    this.width = 0;
    new ResizeObserver(() => {
      if (scroller.offsetWidth !== this.width) requestAnimationFrame(() => this.render());
    }).observe(scroller);
    scroller.addEventListener('focus', () => {
      if (scroller.offsetWidth !== this.width) this.render();
    });
  }

  /** @returns {Setting} */
  get setting() {
    const spell = (/** @type {number} */ index, /** @type {boolean} */ ascending) =>
        `${this.columns[index].title}${ascending ? ' up' : ''}`;
    const write = (/** @type {string} */ text) => {
      const ascending = text.endsWith(' up');
      const index = this.columns.findIndex((_, each) => spell(each, ascending) === text);
      if (index >= 0) this.sortBy(index, ascending);
    };
    return {kind: 'minor', read: () => spell(this.sorted, this.ascending), write};
  }

  /** @param {Row[]} rows @param {(row: Row) => boolean} isCursor */
  show(rows, isCursor = () => false) {
    const {key} = this.columns[this.sorted];
    const sign = this.ascending ? 1 : -1;
    this.rows = rows.map(row => ({row, key: key(row, this.scroller.offsetWidth >= ROOMY_WIDTH)}))
                    .sort((a, b) => sign * (Number(a.key > b.key) - Number(a.key < b.key)))
                    .map(each => each.row);
    this.headers.forEach((header, index) => {
      const order = this.ascending ? 'ascending' : 'descending';
      header.setAttribute('aria-sort', index === this.sorted ? order : 'none');
    });
    this.scroller.setAttribute('aria-rowcount', String(rows.length + 1));
    this.cursor = this.rows.findIndex(isCursor);
    this.scroller.scrollTop = 0;
    this.render();
  }

  /** @param {string} title as it was at first @param {string} text */
  retitle(title, text) {
    const header = this.headers[this.columns.findIndex(column => column.title === title)];
    header.children[0].textContent = text;
  }

  /** @param {(row: Row) => boolean} isCursor */
  point(isCursor) {
    const index = this.rows.findIndex(isCursor);
    if (index !== this.cursor) this.placeCursor(index);
  }

  /** @private @param {Column<Row>} column @param {number} index */
  header(column, index) {
    const button = element('button', {title: column.hint || ''}, column.title);
    button.addEventListener('click', () => this.sortBy(index));
    const header =
        element('th', {role: 'columnheader', class: column.isText ? 'text' : ''}, button);
    const sharesRoom = (/** @type {Column<Row>} */ each) => each.isText && !each.spare;
    if (sharesRoom(column)) header.style.width = `${100 / this.columns.filter(sharesRoom).length}%`;
    return header;
  }

  /** @private @param {number} index @param {boolean} ascending */
  sortBy(
      index,
      ascending = index === this.sorted ? !this.ascending : Boolean(this.columns[index].isText)) {
    this.ascending = ascending;
    this.sorted = index;
    const current = this.rows[this.cursor];
    this.show(this.rows, row => row === current);
  }

  /** @private @param {number} step */
  sortByNeighbour(step) {
    const shown = [...this.headers.keys()].filter(index => this.headers[index].offsetWidth > 0);
    this.sortBy(shown[(shown.indexOf(this.sorted) + step + shown.length) % shown.length]);
  }

  /** @private */
  firstWanted() {
    return Math.max(0, Math.floor(this.scroller.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  }

  /** @private */
  followScrolling() {
    if (Math.abs(this.firstWanted() - this.firstShown) > SPARE_ROWS / 2) this.render();
  }

  /** @private */
  render() {
    this.width = this.scroller.offsetWidth;
    const first = this.firstShown = this.firstWanted();
    const shown = this.rows.slice(
        first, first + 2 * SPARE_ROWS + Math.max(screen.height, innerHeight) / ROW_HEIGHT);
    const spacer = (/** @type {number} */ rows) => {
      const made = element('tr', {'aria-hidden': 'true'});
      made.style.height = `${rows * ROW_HEIGHT}px`;
      return made;
    };
    this.body.replaceChildren(
        spacer(first), ...shown.map((row, i) => this.line(row, first + i)),
        spacer(Math.max(0, this.rows.length - first - shown.length)));
    this.markCursor();
    this.fit();
  }

  /**
   * Leaves out the spare columns that are empty or have no room. Only then are names cut.
   * @private
   */
  fit() {
    this.table.classList.remove('tight');
    for (const header of this.headers) header.hidden = false;
    let excess = this.table.offsetWidth - this.scroller.clientWidth;
    const spares = [...this.columns.entries()]
                       .filter(([index, {spare}]) => spare && index !== this.sorted)
                       .map(([index, {spare = 0, key}]) => ({
                              index,
                              spare: this.rows.some(row => key(row, false)) ? spare : Infinity,
                              width: this.headers[index].offsetWidth,
                            }));
    for (const {index, spare, width} of spares.sort((a, b) => b.spare - a.spare)) {
      if (excess <= 0 && spare !== Infinity) break;
      excess -= width;
      for (const {cells} of this.table.rows) {
        if (cells[index]) cells[index].hidden = true;
      }
    }
    this.table.classList.toggle('tight', excess > 0);
  }

  /** @private @param {Row} row @param {number} index */
  line(row, index) {
    const id = `${this.scroller.id}-${index}`;
    const line = element('tr', {id, 'role': 'row', 'aria-rowindex': String(index + 2)});
    for (const column of this.columns) {
      const content = [column.cell(row, this.width >= ROOMY_WIDTH)].flat();
      const kind = !column.isText ? '' : column.spare ? 'text' : 'text stretchy';
      const cell = element('td', {role: 'gridcell', class: kind}, ...content);
      if (column.isText) cell.title = cell.textContent || '';
      cell.addEventListener('click', event => {
        // The row under a second click may already be another.
        if (event.detail > 1) return;
        this.moveTo(index, column.title);
        this.onOpen(row);
      });
      if (column.bar) cell.style.setProperty('--bar', `${100 * Math.min(1, column.bar(row))}%`);
      line.append(cell);
    }
    return line;
  }

  /** @private */
  markCursor() {
    const id = `${this.scroller.id}-${this.cursor}`;
    for (const line of this.body.rows) line.setAttribute('aria-selected', String(line.id === id));
    this.scroller.setAttribute('aria-activedescendant', this.cursor < 0 ? '' : id);
  }

  /** @private @param {number} index */
  placeCursor(index) {
    this.cursor = index;
    if (index >= 0) {
      const lowest = (index + 2) * ROW_HEIGHT + 2 - this.scroller.clientHeight;
      this.scroller.scrollTop =
          Math.min(index * ROW_HEIGHT, Math.max(lowest, this.scroller.scrollTop));
      this.followScrolling();
    }
    this.markCursor();
  }

  /** @private @param {number} index */
  moveTo(index, column = '') {
    if (this.rows.length === 0) return;
    this.placeCursor(Math.max(0, Math.min(index, this.rows.length - 1)));
    this.onCursor(this.rows[this.cursor], column);
  }

  /** @private @param {KeyboardEvent} event */
  onKey(event) {
    if (event.target !== this.scroller || event.altKey || event.ctrlKey || event.metaKey) return;
    const page = Math.max(1, Math.floor(this.scroller.clientHeight / ROW_HEIGHT) - 2);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.moveTo(this.cursor - 1),
      ArrowDown: () => this.moveTo(this.cursor + 1),
      PageUp: () => this.moveTo(this.cursor - page),
      PageDown: () => this.moveTo(this.cursor + page),
      Home: () => this.moveTo(0),
      End: () => this.moveTo(Infinity),
      ArrowLeft: () => this.sortByNeighbour(-1),
      ArrowRight: () => this.sortByNeighbour(1),
      Enter: () => {
        if (this.cursor >= 0) this.onOpen(this.rows[this.cursor]);
      },
    };
    if (!(event.key in actions)) return;
    event.preventDefault();
    actions[event.key]();
  }
}
