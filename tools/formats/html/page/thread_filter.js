// The list from which to choose all threads, a process, the threads of one name, or one thread.
/* global byId, countOf, element, goTo, valuesOf */
/* exported ThreadFilter */
'use strict';

class ThreadFilter {
  /** @param {ProfileData} data @param {() => void} onChange */
  constructor(data, onChange) {
    this.data = data;
    this.onChange = onChange;
    this.select = /** @type {HTMLSelectElement} */ (byId('threads'));
    /** @type {Map<string, number[]>} the threads of each option, by its value */
    this.choices = new Map();
    /** @type {Map<string, number[]>} each thread's amount, by metric */
    this.amounts = new Map();
    this.select.addEventListener('change', onChange);
    this.select.addEventListener('keydown', event => {
      if (event.key === 'Escape') goTo('flame');
    });
  }

  get threads() {
    return new Set(this.choices.get(this.select.value));
  }

  /** @returns {Setting} */
  get setting() {
    const write = (/** @type {string} */ key) => {
      this.select.value = this.choices.has(key) ? key : 'all';
      this.onChange();
    };
    return {read: () => this.select.value, write};
  }

  /**
   * Lists the threads with their amounts of the metric, the largest first.
   * @param {Metric} metric
   */
  show(metric) {
    const data = this.data;
    const chosen = this.select.value || 'all';
    const all = [...new Set(data.nodes.thread)].sort((a, b) => a - b);

    this.select.replaceChildren(
        this.option('all', `All: ${this.count(all)}`, [...data.threads.keys()]));
    const processes = this.group(all, thread => thread.process);
    if (processes.length > 1) {
      this.addGroup('Processes', processes, metric, ([id]) => this.processName(id));
    }
    const namesakes = this.group(all, thread => thread.name)
                          .filter(ids => ids.length > 1 && ids.length < all.length);
    this.addGroup('By name', namesakes, metric, ids => `${this.name(ids[0])}, ${this.count(ids)}`);
    this.addGroup('Threads', all.map(id => [id]), metric, ([id]) => {
      const {tid, pooled, merged} = data.threads[id];
      const which = pooled > 1 || merged ? this.count([id]) : `tid ${tid}`;
      return `${this.name(id)}, ${which}${
          processes.length > 1 ? ` of ${this.processName(id)}` : ''}`;
    });
    this.select.value = chosen;
  }

  /** @param {string} name a metric's @param {Iterable<number>} ids */
  sumOf(name, ids = this.threads) {
    const {threads, nodes} = this.data;
    const amounts = this.amounts.get(name) || threads.map(() => 0);
    if (!this.amounts.has(name))
      valuesOf(nodes.values, name).forEach((amount, node) => amounts[nodes.thread[node]] += amount);
    this.amounts.set(name, amounts);
    return [...ids].reduce((sum, id) => sum + amounts[id], 0);
  }

  /** @private @param {number[]} ids @param {(thread: ThreadData) => unknown} keyOf */
  group(ids, keyOf) {
    /** @type {Map<unknown, number[]>} */
    const groups = new Map();
    for (const id of ids) {
      const key = keyOf(this.data.threads[id]);
      const members = groups.get(key) || [];
      members.push(id);
      groups.set(key, members);
    }
    return [...groups.values()];
  }

  /**
   * @private
   * @param {string} label
   * @param {number[][]} groups
   * @param {Metric} metric
   * @param {(ids: number[]) => string} name
   */
  addGroup(label, groups, metric, name) {
    if (groups.length === 0) return;
    const group = element('optgroup', {label});
    const sum = (/** @type {number[]} */ ids) => this.sumOf(metric.name, ids);
    for (const ids of groups.sort((a, b) => sum(b) - sum(a))) {
      const idle = metric.includesIdle ? this.sumOf('idle', ids) : 0;
      const text = `${name(ids)}: ${metric.spell(sum(ids))} ${metric.name}` +
          (idle > 0 ? `, ${metric.spell(idle)} of it idle` : '');
      group.append(this.option(`${label[0].toLowerCase()}${ids[0]}`, text, ids));
    }
    this.select.append(group);
  }

  /** @private @param {string} value @param {string} label @param {number[]} ids */
  option(value, label, ids) {
    this.choices.set(value, ids);
    return element('option', {value}, label);
  }

  /** @private @param {number[]} ids */
  count(ids) {
    return countOf(ids.reduce((sum, id) => sum + this.data.threads[id].pooled, 0), 'thread');
  }

  /** @private @param {number} id */
  name(id) {
    return this.data.threads[id].name || '[unnamed]';
  }

  /** @private @param {number} id a thread */
  processName(id) {
    const {process, merged} = this.data.threads[id];
    const {program, pid, host, rank} = this.data.processes[process];
    if (merged) return program;
    return rank < 0 ? `${program} (pid ${pid})` : `${program} (rank ${rank} on ${host})`;
  }
}
