// A C++ name that does not fit loses its scopes first, since its end tells it from its neighbours.
/* global element */
/* exported splitScope, nameElement */
'use strict';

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
 * @param {string} name
 * @param {{before?: Node[], tag?: string, italic?: boolean}} options
 */
function nameElement(name, {before = [], tag = '', italic = false}) {
  const [scope, rest] = splitScope(name);
  const made = element('span', {class: italic ? 'name italic' : 'name'}, ...before);
  if (scope) made.append(element('span', {class: 'scope'}, scope));
  made.append(element('span', {}, rest));
  if (tag) made.append(element('span', {class: 'tag'}, ` ${tag}`));
  return made;
}
