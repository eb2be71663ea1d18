// The list from which to choose all threads, a process, the threads of one name, or one thread.
/* global byId, countOf, duration, element, goTo */
/* exported ThreadFilter */
'use strict';

class ThreadFilter {
  /** @param {ProfileData} data @param {() => void} onChange */
  constructor(data, onChange) {
    this.data = data;
    this.select = /** @type {HTMLSelectElement} */ (byId('threads'));
    /** @type {number[][]} the threads of each option */
    this.choices = [];
    this.running = data.threads.map(() => 0);
    data.nodes.thread.forEach((id, node) => this.running[id] += data.nodes.values.running[node]);
    const all = [...new Set(data.nodes.thread)].sort((a, b) => this.running[b] - this.running[a]);

    this.select.append(this.option(`All: ${this.count(all)}`, [...data.threads.keys()]));
    const processes = this.group(all, thread => thread.process);
    if (processes.length > 1) {
      this.addGroup('Processes', processes, ([id]) => this.processName(id));
    }
    const namesakes = this.group(all, thread => thread.name)
                          .filter(ids => ids.length > 1 && ids.length < all.length);
    this.addGroup('By name', namesakes, ids => `${this.name(ids[0])}, ${this.count(ids)}`);
    this.addGroup('Threads', all.map(id => [id]), ([id]) => {
      const {tid, pooled, merged} = data.threads[id];
      const which = pooled > 1 || merged ? this.count([id]) : `tid ${tid}`;
      return `${this.name(id)}, ${which}${
          processes.length > 1 ? ` of ${this.processName(id)}` : ''}`;
    });
    this.select.addEventListener('change', onChange);
    this.select.addEventListener('keydown', event => {
      if (event.key === 'Escape') goTo('flame');
    });
  }

  get threads() {
    return new Set(this.choices[this.select.selectedIndex]);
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
   * @param {(ids: number[]) => string} name
   */
  addGroup(label, groups, name) {
    if (groups.length === 0) return;
    const group = element('optgroup', {label});
    for (const ids of groups) {
      const running = ids.reduce((sum, id) => sum + this.running[id], 0);
      group.append(this.option(`${name(ids)}: ${duration(running)} running`, ids));
    }
    this.select.append(group);
  }

  /** @private @param {string} label @param {number[]} ids */
  option(label, ids) {
    this.choices.push(ids);
    return element('option', {}, label);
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
