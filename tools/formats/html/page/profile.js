// The page of `arcprof export html`: joins its controls to its views.
/* global CallsView, Cells, Choice, Flame, LibrariesView, MetricChoice, ProfileStyle, Search, Sums,
   ThreadFilter, byId, countOf, duration, embeddedData, functionTable, goTo, setUpKeys, setUpTabs,
   setUpTheme, showHeading, showSource */
'use strict';

/** @param {ProfileData} data */
function showRun(data) {
  const processes = data.processes;
  const distinct = (/** @type {string[]} */ words) => [...new Set(words)].join(' and ');
  const [first] = processes;
  showHeading(
      first ? [first.program, ...first.arguments].join(' ') : 'No process',
      [
        processes.length === 1 ? `pid ${first.pid}, ${duration(first.elapsed)}` :
                                 countOf(processes.length, 'process', 'processes'),
        ...new Set(processes.flatMap(each => each.compilers)),
        `mode ${distinct(processes.map(each => each.mode))}`,
        `${distinct(processes.map(each => each.clock))} clock`,
        countOf(processes.reduce((sum, each) => sum + each.samples, 0), 'sample'),
      ],
      data);
}

class ProfilePage {
  /** @param {ProfileData} data */
  constructor(data) {
    this.data = data;
    this.metric = new MetricChoice(data, () => this.recount());
    this.cells = new Cells(data, this.metric.value);
    const select = (/** @type {number} */ fn) => this.select(fn);
    const restyle = () => this.showFlame();
    this.onSelect = select;

    this.filter = new ThreadFilter(data, () => this.recount());
    this.direction = new Choice('Stacks', [['down', 'top down'], ['up', 'inverted']], restyle);
    /** @type {Choice<'amount' | 'calls'>} */
    this.width = new Choice('Width', [['amount', ''], ['calls', 'calls']], restyle, data.metric);
    /** @type {Choice<'object' | 'amount' | 'calls'>} */
    this.colour =
        new Choice('Colour', [['object', 'object'], ['amount', ''], ['calls', 'calls']], restyle);
    byId('toolbar').prepend(this.metric.choice.element);
    byId('flame-controls').prepend(this.direction.element, this.width.element, this.colour.element);

    this.flame = new Flame(select);
    this.table =
        functionTable(this.cells, () => this.sums.whole, {onCursor: row => select(row.fn)});
    this.calls = new CallsView(this.cells, select);
    this.libraries = new LibrariesView(this.cells, select);
    const names = data.functions.map(
        ({name, fullName}, fn) => [name, fullName, `${name}@${this.cells.objectName(fn)}`]);
    this.search = new Search(names, this.flame, () => this.showTable());

    this.sums = new Sums(data, this.filter.threads, this.metric.value);
    this.selected = this.sums.functions.reduce(
        (best, each, _, all) => best >= 0 && all[best].self >= each.self ? best : each.fn, -1);
    setUpTheme(() => this.showAll());
    setUpTabs();
    document.addEventListener('tab', () => this.showTabs());
    setUpKeys(this.shortcuts());
    this.showAll();
  }

  /** @private @returns {Shortcut[]} */
  shortcuts() {
    return [
      ['1', 'flame graph', () => goTo('flame')],
      ['2', 'libraries', () => goTo('crossings')],
      ['3', 'functions', () => goTo('functions')],
      ['4', 'callers; Tab leads on to the callees', () => goTo('callers')],
      ['5', 'source', () => goTo('source')],
      ...this.search.shortcuts,
      ['t', 'the next metric', () => this.metric.choice.chooseNext()],
      ['f', 'filter by thread; Esc leaves', () => goTo('threads')],
      ['i', 'invert the flame graph', () => this.direction.chooseNext()],
      ['w', 'width by the metric or by calls', () => this.width.chooseNext()],
      ['c', 'colour by object, the metric or calls', () => this.colour.chooseNext()],
    ];
  }

  /** @private */
  recount() {
    this.cells.metric = this.metric.value;
    this.sums = new Sums(this.data, this.filter.threads, this.metric.value);
    this.showAll();
  }

  /** @private */
  showAll() {
    const {metric, overhead} = this.sums;
    for (const each of this.metric.all)
      this.metric.choice.relabel(each.name, `${each.name} ${each.spell(this.sums.wholeOf(each))}`);
    this.width.relabel('amount', metric.kind);
    this.colour.relabel('amount', metric.kind);
    byId('overhead').textContent = `${duration(overhead)} of profiler overhead left out`;
    this.showFlame();
    this.showTabs();
    this.select(this.selected);
  }

  /** @private */
  showFlame() {
    const {contexts, figures} = this.sums;
    this.flame.show(
        {contexts, weight: figures[this.width.value], inverted: this.direction.value === 'up'},
        new ProfileStyle(this.cells, this.sums, this.colour.value, this.width.value));
    this.showTable();
  }

  /** @private */
  showTable() {
    const rows = this.search.narrow(this.sums.functions.filter(each => each.present));
    this.table.show(rows, row => row.fn === this.selected);
  }

  /**
   * Hidden views are not kept up to date.
   * @private
   */
  showTabs() {
    byId('flame-controls').hidden = byId('flame-panel').hidden;
    if (!byId('libraries').hidden) this.libraries.show(this.sums);
    this.showSource();
  }

  /** @private */
  showSource() {
    if (byId('source').hidden || this.selected < 0) return;
    showSource(this.cells, this.sums, this.selected, this.onSelect);
  }

  /** @private @param {number} fn */
  select(fn) {
    if (fn < 0) return;
    this.selected = fn;
    this.flame.select(fn);
    this.table.point(row => row.fn === fn);
    this.calls.show(this.sums.functions[fn], this.sums.hasAllThreads);
    this.showSource();
  }
}

{
  const data = /** @type {ProfileData} */ (embeddedData());
  showRun(data);
  new ProfilePage(data);
  goTo('flame');
}
