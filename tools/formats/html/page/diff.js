// The page of `arcprof diff`: joins its controls to its views.
/* global Address, Choice, Contexts, DiffStyle, Flame, MetricChoice, Search, byId, diffTable,
   element, embeddedData, goTo, listChanges, paneSettings, sentenceParts, setUpKeys, setUpTabs,
   setUpTheme, showHeading, valuesOf, withTotals */
'use strict';

class DiffPage {
  /** @param {DiffData} data */
  constructor(data) {
    this.data = data;
    this.contexts = new Contexts(data.nodes, () => true);
    this.selected = -1;
    /** @type {Change[]} */
    this.changes = [];
    /** @type {Figures[]} */
    this.sides = [];
    const redraw = () => {
      this.showFlame();
      this.search.narrow(this.changes);
    };
    this.metric = new MetricChoice(data, () => this.recount());
    this.direction = new Choice('Stacks', [['down', 'top down'], ['up', 'inverted']], redraw);
    /** @type {Choice<'amount' | 'calls'>} */
    this.measure = new Choice('Compare', [['amount', ''], ['calls', 'calls']], () => {
      redraw();
      this.table.setting.write(this.measure.value === 'calls' ? 'Calls change' : 'Self change');
    });
    this.width = new Choice(
        'Width', [['both', 'both runs'], ['before', 'before'], ['after', 'after']], redraw);
    byId('flame-controls')
        .prepend(this.direction.element, this.measure.element, this.width.element);

    const onSelect = (/** @type {number} */ fn) => this.select(fn);
    this.flame = new Flame(onSelect);
    this.search = new Search(
        data.functions, fn => data.functions[fn].object, this.flame,
        {onChange: () => this.showTable(), onSelect});
    this.table = diffTable(data, () => this.metric.value, this.search, row => this.select(row.fn));
    setUpTheme(() => this.showFlame());
    setUpTabs();
    setUpKeys([
      ['1', 'flame graph', () => goTo('flame')],
      ['3', 'functions', () => goTo('functions')],
      ...this.search.shortcuts,
      ['t', 'the next metric', () => this.metric.chooseNext(1)],
      ['T', 'the one before', () => this.metric.chooseNext(-1)],
      ['i', 'invert the flame graph', () => this.direction.chooseNext()],
      ['c', 'compare the metric or calls', () => this.measure.chooseNext()],
      ['w', 'width from both runs, before or after', () => this.width.chooseNext()],
    ]);
    this.metric.showSums(
        each => [data.before, data.after]
                    .map(
                        side =>
                            each.spell(valuesOf(side.values, each.name).reduce((a, b) => a + b, 0)))
                    .join(' → '));
    this.recount();
    goTo('flame');
    new Address({
      metric: this.metric.setting,
      stacks: this.direction.setting,
      compare: this.measure.setting,
      width: this.width.setting,
      ...paneSettings(),
      ...this.search.settings,
      zoom: this.flame.setting,
      sort: this.table.setting,
      function:
          {kind: 'minor', read: () => `${this.selected}`, write: text => onSelect(Number(text))},
    });
  }

  /** @private */
  recount() {
    const {contexts, data} = this;
    const metric = this.metric.value;
    this.measure.relabel('amount', metric.kind);
    this.measure.element.hidden = metric.isCalls;
    this.sides = [data.before, data.after].map(side => contexts.figures(side, metric));
    this.changes = listChanges(data, metric);
    this.showFlame();
    this.showTable();
  }

  /** @private */
  showFlame() {
    const {contexts, data, sides} = this;
    const metric = this.metric.value;
    const [before, after] = sides.map(side => side[this.measure.value]);
    // The sum gives a width to what is new and to what is gone.
    const weight = this.width.value === 'before' ?
        before :
        this.width.value === 'after' ?
        after :
        withTotals(contexts.parent, before.self.map((amount, id) => amount + after.self[id]));
    this.flame.show(
        {contexts, weight, inverted: this.direction.value === 'up'},
        new DiffStyle(data, sides, metric, this.measure.value));
  }

  /** @private */
  showTable() {
    this.table.show(this.search.narrow(this.changes), row => row.fn === this.selected);
  }

  /** @private @param {number} fn */
  select(fn) {
    this.selected = fn;
    this.flame.select(fn);
    this.table.point(row => row.fn === fn);
  }
}

{
  const data = /** @type {DiffData} */ (embeddedData());
  const {before, after} = data;
  const runs = before.runs > 1 || after.runs > 1 ?
      `${before.runs} and ${after.runs} runs; the graph shows means, and the table medians` :
      'one run of each';
  showHeading(`${before.path} → ${after.path}`, [runs, 'times vary from run to run'], data);
  byId('warnings')
      .prepend(...data.gates.map(
          ({passed, lines}) => element(
              'li', {class: passed ? 'gate remark' : 'gate failed'},
              ...sentenceParts(lines.join('\n')))));
  new DiffPage(data);
}
