// What every page has around its views: heading, theme, tabs, and keys with their help.
/* global byId, element, isDark, sentenceParts */
/* exported showHeading, setUpTheme, setUpTabs, setUpKeys, goTo, paneSettings, toggleTheme */
'use strict';

/** @typedef {[key: string, meaning: string, action: () => void]} Shortcut */

const VIEW_KEYS = [
  ['↑ ↓ ← →', 'flame graph: move among the frames'],
  ['Enter, click', 'flame graph: zoom in; Shift and click only selects'],
  ['Backspace, Esc', 'flame graph: zoom out a level, or all the way'],
  ['Back', 'the browser\'s button undoes a step; its address holds the view'],
  ['↑ ↓ Enter', 'table: move among the rows, and open one'],
  ['← →', 'table: sort by another column'],
];

const MARKS = [
  ['~', 'estimated from samples, so only as precise as their number allows'],
  ['?', 'seen only in samples, so its calls are unknown'],
  ['*', 'the exact number of calls from instrumented code; other calls are unknown'],
  ['!', 'most of its calls are too short for the clock to time'],
  ['≥', 'a call took at least this long; a longer one may not have been timed'],
  ['>', 'the total lacks the time of an indirect tail call'],
];

/**
 * @param {string} title
 * @param {string[]} facts
 * @param {{warnings: string[], notes: string[]}} sentences
 */
function showHeading(title, facts, {warnings, notes}) {
  document.title = `${title} – arcprof`;
  byId('title').textContent = byId('title').title = title;
  byId('facts').textContent = byId('facts').title = facts.join(' · ');
  for (const warning of new Set(warnings))
    byId('warnings').append(element('li', {}, ...sentenceParts(warning)));
  for (const note of new Set(notes))
    byId('warnings').append(element('li', {class: 'remark'}, ...sentenceParts(note)));
}

function toggleTheme() {
  document.documentElement.dataset.theme = isDark() ? 'light' : 'dark';
  document.dispatchEvent(new Event('theme'));
}

/**
 * Follows the system until the reader chooses.
 * @param {() => void} onChange
 */
function setUpTheme(onChange) {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const follow = () => {
    if (system.matches !== isDark()) toggleTheme();
  };
  follow();
  system.addEventListener('change', follow);
  document.addEventListener('theme', onChange);
  byId('theme').addEventListener('click', toggleTheme);
}

/** @param {Element} tab */
function openTab(tab) {
  if (tab.matches('[aria-selected=true]')) return;
  for (const each of (tab.parentElement || tab).children) {
    each.setAttribute('aria-selected', String(each === tab));
    byId(each.getAttribute('aria-controls') || '').hidden = each !== tab;
  }
  document.dispatchEvent(new Event('tab'));
}

/** @param {Element | null} pane null restores them all */
function enlarge(pane) {
  for (const each of document.querySelectorAll('.pane')) {
    const enlarged = each.classList.toggle('enlarged', each === pane && !each.matches('.enlarged'));
    each.querySelectorAll('.enlarge')
        .forEach(button => button.textContent = enlarged ? 'Restore' : 'Enlarge');
  }
}

function setUpTabs() {
  for (const tab of document.querySelectorAll('[role=tab]')) {
    tab.addEventListener('click', () => openTab(tab));
  }
  for (const button of document.querySelectorAll('.enlarge')) {
    button.addEventListener('click', () => enlarge(button.closest('.pane')));
  }
}

/**
 * The open tabs, and the pane that is enlarged.
 * @returns {Record<string, Setting>}
 */
function paneSettings() {
  const tabs = [...document.querySelectorAll('[role=tab]')];
  const panes = [...document.querySelectorAll('.pane')];
  const panelOf = (/** @type {Element} */ tab) => tab.getAttribute('aria-controls') || '';
  return {
    tabs: {
      read: () => tabs.filter(tab => tab.matches('[aria-selected=true]')).map(panelOf).join('.'),
      write: text => tabs.filter(tab => text.split('.').includes(panelOf(tab))).forEach(openTab),
    },
    enlarged: {
      read: () => `${panes.findIndex(pane => pane.matches('.enlarged')) + 1}`,
      write: text => enlarge(panes[Number(text) - 1] || null),
    },
  };
}

/**
 * Brings an element into view, and gives it the keyboard.
 * @param {string} id
 */
function goTo(id) {
  const target = byId(id);
  const panel = target.closest('[role=tabpanel]');
  const tab = panel && document.querySelector(`[aria-controls="${panel.id}"]`);
  if (!target.closest('.enlarged')) enlarge(null);
  if (tab) openTab(tab);
  target.focus();
}

/** @param {string[][]} rows */
function definitions(rows) {
  const pair = (/** @type {string[]} */[
    term, meaning
  ]) => [element('dt', {}, element('kbd', {}, term)), element('dd', {}, meaning)];
  return element('dl', {}, ...rows.flatMap(pair));
}

/** @param {Shortcut[]} own */
function setUpKeys(own) {
  const help = element('dialog', {'aria-label': 'Help'});
  /** @type {Shortcut[]} */
  const shortcuts = [
    ...own,
    [
      'm', 'enlarge the pane that has the keyboard, or restore it',
      () => enlarge((document.activeElement || document.body).closest('.pane'))
    ],
    ['Escape', 'restore an enlarged pane', () => enlarge(null)],
    ['d', 'light or dark', toggleTheme],
    ['?', 'this help', () => help.showModal()],
  ];
  help.append(
      element('form', {method: 'dialog'}, element('button', {}, 'Close')),
      element('h2', {}, 'Keys'),
      definitions([...shortcuts.map(([key, meaning]) => [key, meaning]), ...VIEW_KEYS]),
      element('h2', {}, 'Marks'), definitions(MARKS));
  document.body.append(help);
  byId('help').addEventListener('click', () => help.showModal());

  document.addEventListener('keydown', event => {
    const typing = event.target instanceof Element && event.target.matches('[type=search], select');
    if (typing || help.open || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.defaultPrevented) return;
    const shortcut = shortcuts.find(([key]) => key === event.key);
    if (!shortcut) return;
    event.preventDefault();
    shortcut[2]();
  });
}
