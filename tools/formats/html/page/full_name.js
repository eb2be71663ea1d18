// The selected function's full name, with what tells it from its namesakes, ready to be copied.
/* global bareName, byId, markedExcerpt, markedText */
/* exported FullName */
'use strict';

/**
 * The words of `name` in which it differs from `other`.
 * @param {string} name
 * @param {string} other
 * @returns {Span}
 */
function difference(name, other) {
  let start = 0;
  while (start < name.length && name[start] === other[start]) start++;
  while (start > 0 && /\w/.test(name[start - 1])) start--;
  let end = name.length;
  for (let at = other.length; end > start + 1 && name[end - 1] === other[at - 1]; at--) end--;
  while (/\w/.test(name.charAt(end))) end++;
  return [start, end];
}

class FullName {
  /** @param {Naming[]} functions */
  constructor(functions) {
    this.functions = functions;
    this.bareNames = functions.map(each => bareName(each.name));
    this.text = '';
    byId('copy').addEventListener('click', () => this.copy());
  }

  /** @param {number} fn */
  show(fn) {
    const fullNameOf = (/** @type {Naming} */ each) => each.fullName || each.name;
    const text = this.text = fullNameOf(this.functions[fn]);
    const spans = this.functions.filter((_, other) => this.bareNames[other] === this.bareNames[fn])
                      .map(fullNameOf)
                      .filter(other => other !== text)
                      .map(other => difference(text, other));
    // The namesake that is most like it differs the latest.
    const [span] = spans.sort((a, b) => b[0] - a[0]);
    byId('copy').textContent = 'Copy name';
    byId('full-name').hidden = !this.functions[fn].fullName;
    byId('full-name-gist')
        .replaceChildren(
            ...span ? ['Full name: ', ...markedExcerpt({text, span}, 16)] : ['Full name']);
    byId('full-name-text').replaceChildren(...span ? markedText({text, span}) : [text]);
  }

  /** @private */
  async copy() {
    try {
      await navigator.clipboard.writeText(this.text);
      byId('copy').textContent = 'Copied';
    } catch {
      // A page that is served without HTTPS has no clipboard.
      byId('full-name').hidden = false;
      byId('full-name').setAttribute('open', '');
      const selection = getSelection();
      if (selection) selection.selectAllChildren(byId('full-name-text'));
      byId('copy').textContent = 'Press Ctrl+C';
    }
  }
}
