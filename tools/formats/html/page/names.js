// How a function's name shows in a table, and what is left of it in a narrow frame.
/* global element */
/* exported bareName, classAndName, markedExcerpt, markedText, nameElement */
'use strict';

const EXCERPT_MARGIN = 8;
const LONGEST_MARK = 28;

/** @typedef {{text: string, span: Span}} Match */

/**
 * Splits "ns::Box<a::b>::get(c::d)" after "ns::Box<a::b>::".
 * @param {string} name
 */
function splitScope(name) {
  let depth = 0;
  let end = 0;
  for (let at = 0; at < name.length; at++) {
    if (depth === 0 && (name[at] === '(' || name.startsWith('operator', at))) break;
    if (name[at] === '<') depth++;
    if (name[at] === '>') depth--;
    if (depth === 0 && name.startsWith('::', at)) end = at + 2;
  }
  return [name.slice(0, end), name.slice(end)];
}

/**
 * Without its scopes and lists.
 * @param {string} name
 */
function bareName(name) {
  const rest = splitScope(name)[1];
  return rest.startsWith('operator') ? rest : rest.replace(/([^ ])[<(].*/, '$1');
}

/**
 * Its bare name, after that of its innermost scope.
 * @param {string} name
 */
function classAndName(name) {
  const [scope] = splitScope(name);
  return scope ? `${bareName(scope.slice(0, -2))}::${bareName(name)}` : bareName(name);
}

/** @param {Match} match */
function markedText({text, span: [start, end]}) {
  return [text.slice(0, start), element('mark', {}, text.slice(start, end)), text.slice(end)];
}

/**
 * The marked part, and a little on each side.
 * @param {Match} match
 */
function markedExcerpt({text, span: [start, end]}, margin = EXCERPT_MARGIN) {
  const half = LONGEST_MARK / 2;
  const marked = end - start <= LONGEST_MARK ?
      text.slice(start, end) :
      `${text.slice(start, start + half)}…${text.slice(end - half, end)}`;
  return [
    (start > margin ? '…' : '') + text.slice(Math.max(0, start - margin), start),
    element('mark', {}, marked),
    text.slice(end, end + margin) + (end + margin < text.length ? '…' : ''),
  ];
}

/**
 * A match in some other text than `name` follows it, to say why the row is there.
 * @param {string} name
 * @param {{title?: string, before?: Node[], tag?: string, italic?: boolean, match?: Match | null}}
 *     options
 */
function nameElement(name, {title = name, before = [], tag = '', italic = false, match = null}) {
  const [scope, rest] = splitScope(name);
  const text = match && match.text === name ? markedText(match) :
                                              [element('span', {class: 'scope'}, scope), rest];
  const made = element('span', {class: italic ? 'name italic' : 'name', title}, ...before);
  made.append(element('span', {}, ...text));
  if (tag) made.append(element('span', {class: 'tag'}, ` ${tag}`));
  if (match && match.text !== name)
    made.append(element('span', {class: 'why'}, ' ', ...markedExcerpt(match)));
  return made;
}
