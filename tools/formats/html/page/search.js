// The search box, which lights up frames and narrows the table of functions.
/* global byId, countOf, goTo, percent */
/* exported Search */
'use strict';

/**
 * Takes the query both as text and as a pattern, since names hold ( [ * and +.
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
function matcher(query) {
  const text = query.toLowerCase();
  const holdsText = (/** @type {string} */ name) => name.toLowerCase().includes(text);
  try {
    const pattern = new RegExp(query, 'i');
    return name => holdsText(name) || pattern.test(name);
  } catch {
    return holdsText;
  }
}

class Search {
  /**
   * @param {string[][]} names for each function, all that may match
   * @param {Flame} flame
   * @param {() => void} onChange
   */
  constructor(names, flame, onChange) {
    this.flame = flame;
    /** @type {boolean[] | null} */
    this.matches = null;
    const box = /** @type {HTMLInputElement} */ (byId('search'));
    const update = () => {
      const test = matcher(box.value);
      this.matches = box.value === '' ? null : names.map(each => each.some(test));
      flame.search(this.matches);
      onChange();
    };
    box.addEventListener('input', update);
    box.addEventListener('keydown', event => {
      if (event.key === 'Enter') {
        this.next(1);
      } else if (event.key === 'Escape') {
        box.value = '';
        update();
        goTo('flame');
      }
    });
    /** @type {Shortcut[]} */
    this.shortcuts = [
      ['/', 'search by text or regular expression; Esc clears', () => box.select()],
      ['n', 'the next frame that matches, or of the selected function', () => this.next(1)],
      ['N', 'the one before', () => this.next(-1)],
    ];
  }

  /**
   * The rows that match. It also says how many they are.
   * @template {{fn: number}} Row
   * @param {Row[]} rows
   */
  narrow(rows) {
    const matches = this.matches;
    const found = matches ? rows.filter(row => matches[row.fn]) : rows;
    const {part, whole} = this.flame.matchedWeight();
    byId('found').textContent =
        matches ? `${countOf(found.length, 'function')}, ${percent(part, whole)} of the graph` : '';
    return found;
  }

  /** @private @param {number} step */
  next(step) {
    goTo('flame');
    this.flame.nextMatch(step);
  }
}
