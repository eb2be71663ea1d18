// The search box, which lights up frames and narrows the table of functions.
/* global Pattern, Toggle, byId, countOf, goTo, percent */
/* exported Search */
'use strict';

/**
 * Takes the query both as text and as a pattern, since names hold ( [ * and +.
 * @param {string} query
 * @returns {{find: (name: string) => Span | null, isPattern: boolean}}
 */
function finder(query) {
  const text = query.toLowerCase();
  /** @param {string} name @returns {Span | null} */
  const findText = name => {
    const start = name.toLowerCase().indexOf(text);
    return start < 0 ? null : [start, start + text.length];
  };
  if (!/[\\^$.*+?()[{|]/.test(query)) return {find: findText, isPattern: true};
  try {
    const pattern = new Pattern(query);
    return {find: name => findText(name) || pattern.find(name), isPattern: true};
  } catch {
    return {find: findText, isPattern: false};
  }
}

class Search {
  /**
   * @param {(Naming & {kind?: string})[]} functions
   * @param {(fn: number) => string} objectOf
   * @param {Flame} flame
   * @param {{onChange: () => void, onSelect: (fn: number) => void}} listeners
   */
  constructor(functions, objectOf, flame, {onChange, onSelect}) {
    this.functions = functions;
    this.objectOf = objectOf;
    this.flame = flame;
    this.onChange = onChange;
    this.onSelect = onSelect;
    this.box = /** @type {HTMLInputElement} */ (byId('search'));
    this.inFullNames =
        new Toggle('full names', 'Also search the unshortened C++ names', () => this.update());
    this.inFullNames.element.hidden = !functions.some(each => each.fullName);
    this.box.before(this.inFullNames.element);
    this.finder = finder('');
    /** @type {boolean[] | null} by function */
    this.matches = null;
    /** @type {number[]} the functions that match and have run */
    this.found = [];

    this.box.addEventListener('input', () => this.update());
    this.box.addEventListener('keydown', event => {
      if (event.key === 'Enter') {
        this.next(event.shiftKey ? -1 : 1);
      } else if (event.key === 'Escape') {
        event.preventDefault();
        this.box.value = '';
        this.update();
        goTo('flame');
      }
    });
    /** @type {Shortcut[]} */
    this.shortcuts = [
      ['/', 'search by text or regular expression; Esc clears', () => this.box.select()],
      ['n', 'the next frame that matches, or of the selected function', () => this.next(1)],
      ['N', 'the one before', () => this.next(-1)],
    ];
  }

  /** @returns {Record<string, Setting>} */
  get settings() {
    const write = (/** @type {string} */ text) => {
      this.box.value = text;
      this.update();
    };
    return {
      'search': {kind: 'typed', read: () => this.box.value, write},
      'full-names': this.inFullNames.setting,
    };
  }

  /**
   * The rows that match. It also says how many they are.
   * @template {{fn: number}} Row
   * @param {Row[]} rows
   */
  narrow(rows) {
    const matches = this.matches;
    const found = matches ? rows.filter(row => matches[row.fn]) : rows;
    this.found = matches ? found.map(row => row.fn) : [];
    this.say(!matches ? '' : found.length > 0 ? this.tally() : this.noMatch(rows));
    return found;
  }

  /**
   * Where the function matches: in the text that shows, if it does so there.
   * @param {number} fn
   * @param {string} shown
   * @returns {Match | null}
   */
  explain(fn, shown) {
    if (!this.matches || !this.matches[fn]) return null;
    for (const text of [shown, ...this.texts(fn)]) {
      const span = this.finder.find(text);
      if (span) return {text, span};
    }
    return null;
  }

  /** @private @param {number} fn */
  texts(fn) {
    const {name, brief, fullName} = this.functions[fn];
    const texts = brief === name ? [name] : [name, brief];
    if (this.box.value.includes('@')) texts.push(`${name}@${this.objectOf(fn)}`);
    if (this.inFullNames.isOn && fullName) texts.push(fullName);
    return texts;
  }

  /** @private */
  update() {
    const {find} = this.finder = finder(this.box.value);
    this.matches =
        this.box.value === '' ? null : this.functions.map((_, fn) => this.texts(fn).some(find));
    this.flame.search(this.matches);
    this.onChange();
  }

  /** @private */
  tally() {
    const {part, whole} = this.flame.matchedWeight();
    return `${countOf(this.found.length, 'function')}, ${percent(part, whole)} of the graph`;
  }

  /** @private @param {{fn: number}[]} rows */
  noMatch(rows) {
    const {find, isPattern} = this.finder;
    const inlined = this.functions.filter(
        (each, fn) => each.kind === 'inlined' && this.matches && this.matches[fn]);
    if (inlined.length > 0) {
      const {part, whole} = this.flame.matchedWeight();
      const where = part > 0 ? `${percent(part, whole)} of the graph` : 'not in this graph';
      return `${countOf(inlined.length, 'inlined function')}, ${where}`;
    }
    const inFull = rows.filter(({fn}) => find(this.functions[fn].fullName)).length;
    if (inFull > 0) return `0 functions, but ${inFull} by their full names`;
    return isPattern ? '0 functions' : '0 functions hold this text, and it is no pattern here';
  }

  /** @private @param {string} text @param {boolean} isRefusal */
  say(text, isRefusal = false) {
    byId('found').textContent = byId('found').title = text;
    byId('found').classList.toggle('more', isRefusal);
  }

  /** @private @param {number} step */
  next(step) {
    if (this.flame.hasMatch()) {
      goTo('flame');
      this.flame.nextMatch(step);
    } else if (this.found.length > 0) {
      this.onSelect(this.found[0]);
      goTo('functions');
      this.say('No match has a width in the graph, so the table shows them', true);
    } else {
      this.say(this.matches ? 'No function matches' : 'No frame to go to', true);
    }
  }
}
