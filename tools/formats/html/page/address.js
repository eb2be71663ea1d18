// Keeps the view in the page's address, so that a reload keeps it, Back undoes a step, and the
// address can be shared.
/* exported Address */
'use strict';

// Browsers refuse a page that changes its address much more often.
const ADDRESS_INTERVAL_MS = 100;

/**
 * One thing that the reader can choose.
 * @typedef {object} Setting
 * @property {() => string} read
 * @property {(text: string) => void} write must ignore a text that means nothing
 * @property {'minor' | 'typed'} [kind] a minor change is no step, and typing is a single one
 */

class Address {
  /** @param {Record<string, Setting>} settings in the order in which they can be restored */
  constructor(settings) {
    this.settings = Object.entries(settings);
    this.usual = this.values();
    this.known = this.usual;
    this.isTyping = false;
    this.writtenAt = -Infinity;
    this.timer = 0;
    this.restore();
    addEventListener('popstate', () => this.restore());
    for (const type of ['click', 'keydown', 'input', 'change']) {
      addEventListener(type, () => setTimeout(() => this.record()), {capture: true});
    }
  }

  /** @private */
  values() {
    return this.settings.map(([, setting]) => setting.read());
  }

  /** @private */
  restore() {
    clearTimeout(this.timer);
    this.timer = 0;
    const given = new URLSearchParams(location.hash.slice(1));
    this.settings.forEach(([name, setting], index) => {
      const text = given.get(name) || this.usual[index];
      if (setting.read() !== text) setting.write(text);
    });
    this.known = this.values();
    this.isTyping = false;
  }

  /** @private */
  record() {
    const values = this.values();
    const changed = this.settings.filter((_, index) => values[index] !== this.known[index]);
    if (changed.length === 0) return;
    const kinds = changed.map(([, setting]) => setting.kind).filter(kind => kind !== 'minor');
    const isTyping = kinds.length > 0 && kinds.every(kind => kind === 'typed');
    const isStep = kinds.length > 0 && !(isTyping && this.isTyping);
    if (isStep && this.timer) this.write('replaceState');
    this.known = values;
    this.isTyping = isTyping;
    const wait = this.writtenAt + ADDRESS_INTERVAL_MS - performance.now();
    if (isStep || wait <= 0) {
      this.write(isStep ? 'pushState' : 'replaceState');
    } else if (!this.timer) {
      this.timer = setTimeout(() => this.write('replaceState'), wait);
    }
  }

  /** @private @param {'pushState' | 'replaceState'} method */
  write(method) {
    clearTimeout(this.timer);
    this.timer = 0;
    this.writtenAt = performance.now();
    const chosen = new URLSearchParams();
    this.settings.forEach(([name], index) => {
      if (this.known[index] !== this.usual[index]) chosen.set(name, this.known[index]);
    });
    try {
      history[method](null, '', `#${chosen}`);
    } catch {
      // A sandboxed frame, as a CI service may show the page in, has no address to change.
    }
  }
}
