// Regular expressions that never freeze the page. The browser's own engine backtracks, so that a
// pattern such as .*a.*b.*c needs minutes for a long C++ name. This one follows all ways at once,
// and asks the browser only about single characters.
/* exported Pattern */
'use strict';

const PATTERN_TOKEN =
    /\\u[\da-f]{4}|\\x[\da-f]{2}|\\.|\[(?:\\.|[^\]\\])*\]|\(\?(?::|<?[=!]|<\w+>)|\{\d+,?\d*\}|./gi;
const MOST_STATES = 500;

/**
 * @typedef {object} State
 * @property {State[]} next none at the end of a match
 * @property {number} visit the last step of a search that has reached it
 * @property {(character: string) => boolean} [takes] without it, no character is used up
 * @property {(text: string, at: number) => boolean} [holds]
 */
/** @typedef {(next: State) => State} Piece makes the states of a part, given what follows it */
/** @typedef {[start: number, end: number]} Span */

/** @param {string} text @param {number} at */
function isWordEdge(text, at) {
  return /\w/.test(text.charAt(at - 1)) !== /\w/.test(text.charAt(at));
}

/** @type {Map<string, (text: string, at: number) => boolean>} */
const ASSERTIONS = new Map([
  ['^', (_, at) => at === 0],
  ['$', (text, at) => at === text.length],
  ['\\b', isWordEdge],
  ['\\B', (text, at) => !isWordEdge(text, at)],
]);

/** @param {string} token @returns {[least: number, most: number] | null} */
function repetitionOf(token) {
  if (['*', '+', '?'].includes(token)) return [Number(token === '+'), token === '?' ? 1 : Infinity];
  const bounds = /^\{(\d+)(,?)(\d*)\}$/.exec(token);
  return bounds &&
      [Number(bounds[1]), bounds[2] ? Number(bounds[3] || Infinity) : Number(bounds[1])];
}

class Pattern {
  /**
   * Ignores case. Throws if it is malformed or too large, or refers back to a group.
   * @param {string} source
   */
  constructor(source) {
    this.tokens = [...new RegExp(source).source.match(PATTERN_TOKEN) || []];
    this.states = 0;
    this.step = 0;
    this.start = this.alternatives()(this.state([]));
  }

  /**
   * The match that ends first, from as late a start as it can have.
   * @param {string} text
   * @returns {Span | null}
   */
  find(text) {
    return this.matches(this.start, text).next().value || null;
  }

  /**
   * One match for each place at which some match ends.
   * @private
   * @param {State} first
   * @param {string} text
   * @param {number} [only] the place at which they must start
   * @returns {Generator<Span, void>}
   */
  * matches(first, text, only) {
    /** @type {[State, number][]} each with where its match began */
    let ways = [];
    for (let at = only || 0; at <= text.length; at++) {
      const step = ++this.step;
      const open = ways.reverse();
      if (only === undefined || at === only) open.push([first, at]);
      if (open.length === 0) return;
      ways = [];
      for (let way = open.pop(); way; way = open.pop()) {
        const [state, start] = way;
        if (state.visit === step) continue;
        state.visit = step;
        if (state.next.length === 0) yield [start, at];
        if (state.holds && !state.holds(text, at)) continue;
        if (!state.takes) {
          for (const next of state.next) open.push([next, start]);
        } else if (at < text.length && state.takes(text[at])) {
          ways.push([state.next[0], start]);
        }
      }
    }
  }

  /**
   * The test for a group that looks ahead or behind.
   * @private
   * @param {string} token
   * @returns {(text: string, at: number) => boolean}
   */
  lookAround(token) {
    const first = this.alternatives()(this.state([]));
    const isWanted = token.endsWith('=');
    if (!token.includes('<'))
      return (text, at) => isWanted !== Boolean(this.matches(first, text, at).next().done);
    let known = {text: '', ends: new Set([-1])};
    return (text, at) => {
      if (text !== known.text)
        known = {text, ends: new Set([...this.matches(first, text)].map(([, end]) => end))};
      return isWanted === known.ends.has(at);
    };
  }

  /** @private @param {State[]} next @param {Partial<State>} tests @returns {State} */
  state(next, tests = {}) {
    if (++this.states > MOST_STATES) throw new RangeError('the pattern is too large');
    return {next, visit: 0, takes: tests.takes, holds: tests.holds};
  }

  /** @private @returns {Piece} */
  alternatives() {
    /** @type {Piece[][]} */
    const rows = [[]];
    for (let token = this.tokens.shift(); token && token !== ')'; token = this.tokens.shift()) {
      if (token === '|')
        rows.push([]);
      else
        rows[rows.length - 1].push(this.repeated(this.atom(token)));
    }
    return next => this.state(rows.map(row => row.reduceRight((after, each) => each(after), next)));
  }

  /** @private @param {string} token @returns {Piece} */
  atom(token) {
    if (/^\\[1-9k]$/.test(token)) throw new SyntaxError('it needs backtracking');
    const looksAround = /^\(\?<?[=!]$/.test(token);
    if (token.startsWith('(') && !looksAround) return this.alternatives();
    const holds = looksAround ? this.lookAround(token) : ASSERTIONS.get(token);
    if (holds) return next => this.state([next], {holds});
    const single = new RegExp(token, 'i');
    /** @type {boolean[]} */
    const known = [];
    const takes = (/** @type {string} */ character) => {
      const code = character.charCodeAt(0);
      return known[code] === undefined ? known[code] = single.test(character) : known[code];
    };
    return next => this.state([next], {takes});
  }

  /** @private @param {Piece} piece @returns {Piece} */
  repeated(piece) {
    const bounds = repetitionOf(this.tokens[0] || '');
    if (!bounds) return piece;
    this.tokens.splice(0, this.tokens[1] === '?' ? 2 : 1);
    const [least, most] = bounds;
    return next => {
      let first = this.state([next]);
      if (most === Infinity) {
        first.next.push(piece(first));
      } else {
        for (let count = least; count < most; count++) first = this.state([piece(first), next]);
      }
      for (let count = 0; count < least; count++) first = piece(first);
      return first;
    };
  }
}
