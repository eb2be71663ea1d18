// Building blocks of the page. Strings only ever become text nodes.
/* exported byId, element, embeddedData, swatch, Choice */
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

/** @returns {unknown} */
function embeddedData() {
  return JSON.parse(byId('data').textContent || '');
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
   * @param {string} [chosen] a value; if it is none of them, the first is chosen
   */
  constructor(title, options, onChange, chosen) {
    this.values = options.map(([value]) => value);
    this.onChange = onChange;
    this.inputs = this.values.map(value => element('input', {type: 'radio', name: title, value}));
    (this.inputs.find(input => input.value === chosen) || this.inputs[0]).checked = true;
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

  chooseNext() {
    this.choose(this.values[(this.values.indexOf(this.value) + 1) % this.values.length]);
  }

  /** @param {Value} value @param {string} label */
  relabel(value, label) {
    this.labels[this.values.indexOf(value)].textContent = label;
  }
}
