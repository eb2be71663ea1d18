// Building blocks of the page. Strings only ever become text nodes.
/* exported byId, element, embeddedData, expandRuns, sentenceParts, swatch, Choice, Toggle */
'use strict';

/** @param {string} id */
function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * The terminal's sentences have commands between backticks.
 * @param {string} sentence
 */
function sentenceParts(sentence) {
  return sentence.split(/`([^`]+)`/)
      .map((part, index) => index % 2 === 0 ? part : element('code', {}, part));
}

/**
 * Replaces each [number, length] in the columns of a group with so many of that number.
 * @param {Record<string, any>} group
 */
function expandRuns(group) {
  for (const [key, member] of Object.entries(group)) {
    if (!Array.isArray(member)) {
      if (typeof member === 'object') expandRuns(member);
      continue;
    }
    if (!member.some(Array.isArray)) continue;
    const length = member.reduce((sum, item) => sum + (typeof item === 'number' ? 1 : item[1]), 0);
    const column = group[key] = new Array(length);
    let next = 0;
    for (const item of member) {
      if (typeof item === 'number')
        column[next++] = item;
      else
        column.fill(item[0], next, next += item[1]);
    }
  }
}

/**
 * The tree with inlined frames is expanded only when it is asked for.
 * @returns {unknown}
 */
function embeddedData() {
  const data = JSON.parse(byId('data').textContent || '');
  const {nodes, calls, lines, before, after, changes} = data;
  [nodes, calls, lines, before, after, changes].filter(Boolean).forEach(expandRuns);
  return data;
}

/** @param {string} background */
function swatch(background) {
  const made = element('span', {class: 'swatch'});
  made.style.background = background;
  return made;
}

/**
 * A row of radio buttons.
 * @template {string} Value
 */
class Choice {
  /**
   * @param {string} title
   * @param {[Value, string][]} options values and their labels
   * @param {() => void} onChange
   */
  constructor(title, options, onChange) {
    this.values = options.map(([value]) => value);
    this.onChange = onChange;
    this.inputs = this.values.map(value => element('input', {type: 'radio', name: title, value}));
    this.inputs[0].checked = true;
    this.labels = options.map(([, label]) => element('span', {}, label));
    this.element = element(
        'div', {'class': 'choice', 'role': 'radiogroup', 'aria-label': title},
        element('span', {class: 'caption'}, title),
        ...this.inputs.map((input, index) => element('label', {}, input, this.labels[index])));
    this.element.addEventListener('change', onChange);
  }

  get value() {
    return this.values[this.inputs.findIndex(input => input.checked)];
  }

  /** @param {Value} value */
  choose(value) {
    this.inputs[this.values.indexOf(value)].checked = true;
    this.onChange();
  }

  /** @returns {Setting} */
  get setting() {
    const write = (/** @type {string} */ text) =>
        this.choose(this.values.find(value => value === text) || this.values[0]);
    return {read: () => this.value, write};
  }

  chooseNext() {
    this.choose(this.values[(this.values.indexOf(this.value) + 1) % this.values.length]);
  }

  /** @param {Value} value @param {string} label */
  relabel(value, label) {
    this.labels[this.values.indexOf(value)].textContent = label;
  }
}

/** A checkbox. */
class Toggle {
  /** @param {string} label @param {string} title @param {() => void} onChange */
  constructor(label, title, onChange) {
    this.onChange = onChange;
    this.input = element('input', {type: 'checkbox', name: label});
    this.element = element('label', {class: 'toggle caption', title}, this.input, label);
    this.input.addEventListener('change', onChange);
  }

  get isOn() {
    return this.input.checked;
  }

  /** @returns {Setting} */
  get setting() {
    return {read: () => this.isOn ? 'yes' : 'no', write: text => this.set(text === 'yes')};
  }

  /** @param {boolean} isOn */
  set(isOn) {
    this.input.checked = isOn && !this.element.hidden;
    this.onChange();
  }
}
