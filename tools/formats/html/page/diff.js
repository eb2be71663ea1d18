// The page of `arcprof diff`: joins its controls to its views.
/* global Choice, Contexts, DiffStyle, Flame, MetricChoice, Search, byId, diffTable, embeddedData,
   goTo, setUpKeys, setUpTabs, setUpTheme, showHeading, sumChanges, withTotals */
'use strict';

class DiffPage {
  /** @param {DiffData} data */
  constructor(data) {
    this.data = data;
    this.contexts = new Contexts(data.nodes, data.functions.length, () => true);
    this.selected = -1;
    /** @type {Change[]} */
    this.changes = [];
    const show = () => this.show();
    this.metric = new MetricChoice(data, show);
    this.direction = new Choice('Stacks', [['down', 'top down'], ['up', 'inverted']], show);
    /** @type {Choice<'amount' | 'calls'>} */
    this.measure = new Choice('Compare', [['amount', ''], ['calls', 'calls']], show, data.metric);
    this.width = new Choice(
        'Width', [['both', 'both runs'], ['before', 'before'], ['after', 'after']], show);
    byId('toolbar').prepend(this.metric.choice.element);
    byId('flame-controls')
        .prepend(this.direction.element, this.measure.element, this.width.element);

    this.flame = new Flame(fn => this.select(fn));
    this.table = diffTable(data, () => this.metric.value, row => this.select(row.fn));
    const names = data.functions.map(({name, object}) => [name, `${name}@${object}`]);
    this.search = new Search(names, this.flame, () => this.showTable());
    setUpTheme(show);
    setUpTabs();
    setUpKeys([
      ['1', 'flame graph', () => goTo('flame')],
      ['3', 'functions', () => goTo('functions')],
      ...this.search.shortcuts,
      ['t', 'the next metric', () => this.metric.choice.chooseNext()],
      ['i', 'invert the flame graph', () => this.direction.chooseNext()],
      ['c', 'compare the metric or calls', () => this.measure.chooseNext()],
      ['w', 'width from both runs, before or after', () => this.width.chooseNext()],
    ]);
    show();
  }

  /** @private */
  show() {
    const {contexts, data} = this;
    const metric = this.metric.value;
    this.measure.relabel('amount', metric.kind);
    this.table.retitle('Time change', metric.isTime ? 'Time change' : 'Self change');
    const sides = [data.before, data.after].map(side => contexts.figures(side, metric));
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
    this.changes = sumChanges(data, contexts, sides, metric.estimates.self);
    this.showTable();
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
      `means of ${before.runs} and ${after.runs} runs` :
      'one run of each';
  showHeading(`${before.path} → ${after.path}`, [runs, 'times vary from run to run'], data);
  new DiffPage(data);
  goTo('flame');
}
