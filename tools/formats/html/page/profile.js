// The page of `arcprof export html`: joins its controls to its views.
/* global Address, CallsView, Cells, Choice, Flame, LatencyView, LibrariesView, MetricChoice,
   ProfileStyle, Search, Sums, ThreadFilter, Toggle, byId, countOf, duration, embeddedData,
   functionTable, goTo, paneSettings, setUpKeys, setUpTabs, setUpTheme, showHeading, showSource */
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
        ...processes.some(each => each.snapshot) ? ['snapshot'] : [],
        ...processes.some(each => each.paused) ? ['paused'] : [],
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
    this.metric = new MetricChoice(data, () => {
      this.filter.show(this.metric.value);
      this.recount();
    });
    this.cells = new Cells(data, this.metric.value);
    const select = (/** @type {number} */ fn) => this.select(fn);
    const restyle = () => {
      this.showFlame();
      this.matchingRows();
    };
    this.onSelect = select;

    this.filter = new ThreadFilter(data, () => this.recount());
    this.filter.show(this.metric.value);
    this.direction = new Choice('Stacks', [['down', 'top down'], ['up', 'inverted']], restyle);
    /** @type {Choice<'amount' | 'calls'>} */
    this.width = new Choice('Width', [['amount', ''], ['calls', 'calls']], restyle);
    /** @type {Choice<'object' | 'amount' | 'calls'>} */
    this.colour =
        new Choice('Colour', [['object', 'object'], ['amount', ''], ['calls', 'calls']], restyle);
    this.inlined = new Toggle('inlined', 'Give inlined functions frames of their own (l)', restyle);
    this.inlined.element.hidden = !data.inlined;
    byId('flame-note').textContent = data.inlined ? data.inlined.warnings.join(' ') : '';
    const controls = [this.direction, this.width, this.colour, this.inlined];
    byId('flame-controls').prepend(...controls.map(each => each.element));

    this.flame = new Flame(select);
    this.search = new Search(
        this.cells.functions, fn => this.cells.objectName(fn), this.flame,
        {onChange: () => this.showTable(), onSelect: select});
    this.table =
        functionTable(this.cells, () => this.sums, this.search, {onCursor: row => select(row.fn)});
    this.calls = new CallsView(this.cells, select);
    this.latency = new LatencyView(this.cells, select);
    this.libraries = new LibrariesView(this.cells, select);

    this.sums = new Sums(data, this.filter.threads, this.metric.value);
    this.selected = this.sums.functions.reduce(
        (best, each, _, all) => best >= 0 && all[best].self >= each.self ? best : each.fn, -1);
    setUpTheme(() => {
      this.showFlame();
      if (this.selected >= 0) this.calls.showName(this.selected);
    });
    setUpTabs();
    document.addEventListener('tab', () => this.showTabs());
    setUpKeys(this.shortcuts());
    this.showAll();
    goTo('flame');
    new Address(this.settings());
  }

  /** @private @returns {Record<string, Setting>} */
  settings() {
    return {
      metric: this.metric.setting,
      threads: this.filter.setting,
      stacks: this.direction.setting,
      width: this.width.setting,
      colour: this.colour.setting,
      inlined: this.inlined.setting,
      ...paneSettings(),
      ...this.search.settings,
      zoom: this.flame.setting,
      library: this.libraries.setting,
      sort: this.table.setting,
      function:
          {read: () => `${this.selected}`, write: text => this.select(Number(text)), kind: 'minor'},
    };
  }

  /** @private @returns {Shortcut[]} */
  shortcuts() {
    return [
      ['1', 'flame graph', () => goTo('flame')],
      ['2', 'libraries', () => goTo('crossings')],
      ['3', 'functions', () => goTo('functions')],
      ['4', 'callers; Tab leads on to the callees', () => goTo('callers')],
      ['5', 'source', () => goTo('source')],
      ['6', 'latency', () => goTo('latency')],
      ...this.search.shortcuts,
      ['t', 'the next metric', () => this.metric.chooseNext(1)],
      ['T', 'the one before', () => this.metric.chooseNext(-1)],
      ['f', 'filter by thread; Esc leaves', () => goTo('threads')],
      ['i', 'invert the flame graph', () => this.direction.chooseNext()],
      ['l', 'show inlined functions in it', () => this.inlined.set(!this.inlined.isOn)],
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
    this.metric.showSums(each => each.spell(this.filter.sumOf(each.name)));
    this.width.element.hidden = metric.isCalls;
    this.width.relabel('amount', metric.kind);
    this.colour.relabel('amount', metric.isCalls ? 'all its calls' : metric.kind);
    byId('overhead').textContent = `${duration(overhead)} of profiler overhead left out`;
    this.showFlame();
    this.showTable();
    this.showTabs();
    this.select(this.selected);
  }

  /** @private */
  showFlame() {
    const graph = this.inlined.isOn ? this.sums.inlinedGraph : this.sums.graph;
    const {contexts, figures} = graph;
    byId('flame-note').hidden = !this.inlined.isOn || !byId('flame-note').textContent;
    this.flame.show(
        {
          contexts,
          weight: figures[this.width.value],
          inverted: this.direction.value === 'up',
          firstInlined: this.data.functions.length,
        },
        new ProfileStyle(this.cells, this.sums, graph, this.colour.value, this.width.value));
  }

  /**
   * It also updates what the search says of them.
   * @private
   */
  matchingRows() {
    return this.search.narrow(this.sums.functions.filter(each => each.present));
  }

  /** @private */
  showTable() {
    this.table.show(this.matchingRows(), row => row.fn === this.selected);
  }

  /**
   * Hidden views are not kept up to date.
   * @private
   */
  showTabs() {
    byId('flame-controls').hidden = byId('flame-panel').hidden;
    if (!byId('libraries').hidden) this.libraries.show(this.sums);
    this.showSelected();
  }

  /** @private */
  showSelected() {
    if (this.selected < 0) return;
    if (!byId('source').hidden) showSource(this.cells, this.sums, this.selected, this.onSelect);
    if (!byId('latency').hidden) this.latency.show(this.selected, this.sums.hasAllThreads);
  }

  /** @private @param {number} fn */
  select(fn) {
    if (!this.sums.functions[fn]) return;
    this.selected = fn;
    this.flame.select(fn);
    this.table.point(row => row.fn === fn);
    this.calls.show(this.sums.functions[fn], this.sums.hasAllThreads);
    this.showSelected();
  }
}

{
  const data = /** @type {ProfileData} */ (embeddedData());
  showRun(data);
  new ProfilePage(data);
}
