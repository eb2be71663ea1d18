// The selected function's source lines with their share of the metric.
/* global LineCounts, byId, callsText, duration, element, gatherListings, grouped, percent, share,
   sumSiteCalls */
/* exported showSource */
'use strict';

const LINES_BEFORE = 2;
const LINES_AFTER = 8;
const ENDS_FUNCTION = /^(\S.*)?}\s*(\/\/.*)?$/;
// The compiler gives such a line some of the jumps that pass it, and not others.
const ONLY_BRACES = /^[\s;]*}[\s};]*(\/.*)?$/;

/**
 * The lines that have figures, and what the page holds of the text around them.
 * @param {Listing} listing
 * @param {Record<number, string>} text
 */
function linesToShow(listing, text) {
  const known = [...listing.lines.keys()].filter(number => number > 0).sort((a, b) => a - b);
  if (known.length === 0) return [];
  const first = known[0] - (listing.inlined ? LINES_BEFORE : 0);
  let last = known[known.length - 1];
  const end = last + LINES_AFTER;
  while (last < end && !ENDS_FUNCTION.test(text[last] || '')) last++;
  const around = Object.keys(text).map(Number).filter(number => number >= first && number <= last);
  return [...new Set([...known, ...around])].sort((a, b) => a - b);
}

class SourceWriter {
  /**
   * @param {Cells} cells
   * @param {Sums} sums
   * @param {number} whole of all the function's lines
   * @param {(fn: number) => void} onSelect
   */
  constructor(cells, sums, whole, onSelect) {
    this.cells = cells;
    this.sums = sums;
    this.whole = whole;
    this.onSelect = onSelect;
    /** @type {{row: HTMLElement | null, amount: number}} among the function's own lines */
    this.hottest = {row: null, amount: 0};
    /** The titles of the columns that only a work build has. */
    this.extras = !LineCounts.areIn(cells.data.lines.values) ? [] :
        sums.metric.name === 'work'                          ? ['runs'] :
                                                               ['work', 'runs'];
  }

  /** @param {Listing} listing */
  section(listing) {
    const file =
        this.cells.data.sources.files[listing.file] || {path: 'unknown file', doubt: '', lines: {}};
    const facts = [listing.inlined, listing.counts.callsText, percent(listing.amount, this.whole)];
    const inlined = listing.inlined && `Inlined ${facts.filter(Boolean).join(', ')}, from `;
    const body = element('tbody');
    if (this.extras.length > 0) {
      const titles = [this.sums.metric.name, ...this.extras, 'line'];
      body.append(element('tr', {}, ...titles.map(title => element('th', {}, title))));
    }
    let previous = 0;
    for (const number of linesToShow(listing, file.lines)) {
      if (previous > 0 && number > previous + 1) body.append(this.row('⋮', ''));
      this.addLine(body, listing, number, file.lines[number] || '');
      previous = number;
    }
    if (listing.lines.has(0)) this.addLine(body, listing, 0, '(no known line)');
    const name = file.path.slice(file.path.lastIndexOf('/') + 1);
    return element(
        'section', {}, element('h3', {title: file.path}, inlined + name),
        file.doubt && element('p', {class: 'note'}, file.doubt), element('table', {}, body));
  }

  /**
   * @private
   * @param {string} number
   * @param {Node | string} content
   * @param {Record<string, string>} extras by title
   */
  row(number, content, amount = 0, extras = {}) {
    const cost = element('td', {class: 'cost'});
    if (amount > 0) {
      cost.append(
          `${this.cells.metric.spell(amount)} `,
          element('span', {class: 'share'}, percent(amount, this.whole)));
    }
    const row = element(
        'tr', {}, cost,
        ...this.extras.map(title => element('td', {class: 'count'}, extras[title] || '')),
        element('td', {class: 'number'}, number), element('td', {class: 'code'}, content));
    row.style.setProperty('--heat', String(Math.sqrt(share(amount, this.whole))));
    return row;
  }

  /**
   * @private
   * @param {HTMLElement} body
   * @param {Listing} listing
   * @param {number} number
   * @param {string} text
   */
  addLine(body, listing, number, text) {
    const line = listing.lines.get(number);
    const extras = line && {
      work: line.work > 0 ? grouped(line.work) : '',
      runs: number === 0 || ONLY_BRACES.test(text) ? '' : line.counts.runsText,
    };
    const row = this.row(number > 0 ? String(number) : '?', text, line && line.amount, extras);
    body.append(row);
    if (!line) return;
    if (!listing.inlined && number > 0 && line.amount > this.hottest.amount) {
      this.hottest = {row, amount: line.amount};
    }
    const indent = text.slice(0, text.length - text.trimStart().length);
    const made =
        [...line.calls].map(([callee, ids]) => ({callee, ...sumSiteCalls(this.sums, ids)}));
    for (const {callee, sum, elapsed} of made.sort((a, b) => b.sum.amount - a.sum.amount)) {
      const link = element(
          'button', {class: 'link', title: this.cells.name(callee)},
          this.cells.data.functions[callee].brief);
      link.addEventListener('click', () => {
        this.onSelect(callee);
        byId('source').focus();
      });
      const {metric} = this.cells;
      const calls = sum.calls === null && sum.libraryCalls === 0 ? 'sampled' : `${callsText(sum)}×`;
      let amount =
          sum.amount > 0 || elapsed > 0 ? `, ${metric.spell(sum.amount, sum.estimated)}` : '';
      if (elapsed > 0 && metric.isTime) amount += ` of ${duration(elapsed)} elapsed`;
      body.append(this.row(
          '', element('span', {class: 'call'}, `${indent}  → `, link, ` ${calls}${amount}`)));
    }
    for (const [name, {callsText: calls}] of line.inlined) {
      const call = `${indent}  → ${name} ${calls}, inlined`;
      if (calls) body.append(this.row('', element('span', {class: 'call'}, call)));
    }
  }
}

/**
 * @param {Cells} cells
 * @param {Sums} sums
 * @param {number} fn
 * @param {(fn: number) => void} onSelect
 */
function showSource(cells, sums, fn, onSelect) {
  const view = byId('source');
  const listings = gatherListings(sums, fn);
  if (!listings.some(listing => [...listing.lines.keys()].some(number => number > 0))) {
    view.replaceChildren(element(
        'p', {class: 'note'},
        'No source line is known. Build it with -g, or name the folder of its debug file with ' +
            '--search-path.'));
    return;
  }
  const whole = listings.reduce((sum, each) => each.inlined ? sum : sum + each.amount, 0);
  const writer = new SourceWriter(cells, sums, whole, onSelect);
  view.replaceChildren(...listings.map(listing => writer.section(listing)));
  view.scrollTo(0, 0);
  if (writer.hottest.row) {
    const top = writer.hottest.row.getBoundingClientRect().top - view.getBoundingClientRect().top;
    if (top > view.clientHeight * 0.8) view.scrollTop = top - view.clientHeight / 2;
  }
}
