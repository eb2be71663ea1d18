// How long the selected function's calls took, and where the slowest ones spent their time.
/* global Grid, amountCell, byId, duration, element, grouped, percent, percentileMark */
/* global sentenceParts, share */
/* exported LatencyView */
'use strict';

const MOST_AXIS_LABELS = 8;

/** @typedef {SlowCall & {isTypical?: boolean}} CallRow */

/** @param {CallPart} part */
function timeOf([, running, blocked, preempted]) {
  return running + blocked + preempted;
}

/**
 * A bar for each range of durations. Even one call has a bar, since the tail is what matters.
 * @param {LatencyData} latency
 */
function histogramBars({bins, percentiles, isSampled}) {
  const counts = bins.map(([, , calls]) => calls);
  const [most, all] = [Math.max(...counts), counts.reduce((a, b) => a + b, 0)];
  const step = Math.ceil(bins.length / MOST_AXIS_LABELS);
  return bins.map(([from, to, calls], index) => {
    const amount = `${isSampled ? '~' : ''}${grouped(calls)}, ${percent(calls, all)}`;
    const title = `Calls from ${duration(from)} to ${duration(to)}: ${amount}`;
    const bar = element('div', {class: 'fill'});
    bar.style.height = calls > 0 ? `max(2px, ${100 * share(calls, most)}%)` : '0';
    const marks = Object.entries(percentiles).flatMap(([name, ns], row) => {
      if (ns < from || ns >= to) return [];
      const mark = element('span', {class: 'percentile'}, name);
      const place = from > 0 ? Math.log(ns / from) / Math.log(to / from) : ns / to;
      mark.style.inset = `${1.2 * row}em auto 0 ${100 * place}%`;
      return [mark];
    });
    return element(
        'div', {title, 'role': 'img', 'aria-label': title}, bar, ...marks,
        element('span', {class: 'limit'}, index % step === 0 ? duration(from) : ''));
  });
}

/**
 * @template Row
 * @param {(row: Row) => CallPart[]} partsOf
 * @returns {Column<Row>[]}
 */
function stateColumns(partsOf) {
  return ['Running', 'Blocked', 'Preempted'].map((title, index) => {
    const key = (/** @type {Row} */ row) =>
        partsOf(row).reduce((sum, part) => sum + part[index + 1], 0);
    return {title, spare: 1, key, cell: row => key(row) > 0 ? duration(key(row)) : ''};
  });
}

/**
 * The slowest calls, and a typical one to compare them with.
 * @param {LatencyData} latency
 * @returns {CallRow[]}
 */
function callRows({slowest, typical: parts, percentiles: {p50}}) {
  const typical =
      {isTypical: true, duration: p50, isBound: false, at: 0, pid: 0, tid: 0, caller: -1};
  return parts.length > 0 && slowest.length > 1 ? [...slowest, {...typical, parts}] : slowest;
}

class LatencyView {
  /** @param {Cells} cells @param {(fn: number) => void} onSelect */
  constructor(cells, onSelect) {
    this.data = cells.data;
    this.callTime = 0;
    /** @param {number} fn @param {boolean} isRoomy */
    const partName = (fn, isRoomy) => fn < 0 ? 'other functions' : cells.nameCell(fn, isRoomy);
    /** @type {Column<CallRow>[]} */
    const calls = [
      {
        title: 'Slowest calls',
        cell: call => (call.isTypical   ? 'typical ~' :
                           call.isBound ? '≥' :
                                          '') +
            duration(call.duration),
        key: call => call.duration,
      },
      {
        title: 'Began',
        hint: 'From the start of its process',
        cell: call => call.isTypical ? '' : duration(call.at),
        key: call => call.at,
      },
      {
        title: 'Thread',
        spare: 2,
        isText: true,
        cell: call => this.threadOf(call),
        key: call => this.threadOf(call),
      },
      {
        title: 'Caller',
        isText: true,
        spare: 3,
        cell: (call, isRoomy) => call.isTypical ? '' : cells.nameCell(call.caller, isRoomy),
        key: call => cells.name(call.caller),
      },
      ...stateColumns((/** @type {SlowCall} */ call) => call.parts),
      {
        title: 'Most of it in',
        isText: true,
        cell: ({parts}, isRoomy) => parts.length > 0 ? partName(parts[0][0], isRoomy) : '?',
        key: ({parts}) => parts.length > 0 ? parts[0][0] : -1,
      },
    ];
    /** @type {Column<CallPart>[]} */
    const parts = [
      {
        title: 'Inside the chosen call',
        isText: true,
        cell: ([fn], isRoomy) => partName(fn, isRoomy),
        key: ([fn]) => cells.name(fn),
      },
      {
        title: 'Self',
        hint: 'In the function itself, and in the libraries that it calls',
        cell: part => amountCell(duration(timeOf(part)), timeOf(part), this.callTime),
        key: timeOf,
        bar: part => share(timeOf(part), this.callTime),
      },
      ...stateColumns((/** @type {CallPart} */ part) => [part]),
    ];
    this.calls = new Grid(
        byId('slow-calls'), calls, {sortBy: 'Slowest calls', onCursor: call => this.explain(call)});
    this.parts =
        new Grid(byId('call-parts'), parts, {sortBy: 'Self', onOpen: ([fn]) => onSelect(fn)});
  }

  /** @param {number} fn @param {boolean} ofAllThreads */
  show(fn, ofAllThreads) {
    const {latency, kind} = this.data.functions[fn];
    const calls = latency ? callRows(latency) : [];
    byId('histogram').hidden = !latency || latency.bins.length === 0;
    byId('slow-calls').hidden = calls.length === 0;
    byId('histogram').replaceChildren(...latency ? histogramBars(latency) : []);
    byId('percentiles').replaceChildren(...latency ? this.figures(latency) : []);
    byId('verdict').replaceChildren(latency ? latency.verdict : '');
    const absence = kind === 'counted' || kind === 'region' ?
        'This profile has no times of its single calls. A light build has none, nor has a call ' +
            'that never returned or a part that `--focus` has cut out.' :
        'Only the calls of instrumented functions are timed one by one.';
    const scope = ofAllThreads ? '' : 'This is for all threads, and not just the chosen ones. ';
    byId('coverage')
        .replaceChildren(
            ...sentenceParts(latency ? `${scope}${latency.coverage} ${latency.advice}` : absence));
    this.calls.show(calls, call => call === calls[0]);
    this.explain(calls[0]);
  }

  /** @private @param {LatencyData} latency */
  figures(latency) {
    const {percentiles, max, isSampled, lacksTailCall} = latency;
    const figure = (/** @type {string} */ name, /** @type {string} */ text) =>
        element('span', {}, element('span', {class: 'caption'}, `${name} `), text);
    return [
      ...Object.entries(percentiles)
          .map(([name, ns]) => figure(name, percentileMark(latency) + duration(ns))),
      figure('max', (isSampled || lacksTailCall ? '≥' : '') + duration(max)),
    ];
  }

  /** @private @param {SlowCall | undefined} call */
  explain(call) {
    this.callTime = call ? call.duration : 0;
    byId('call-parts').hidden = !call || call.parts.length === 0;
    this.parts.show(call ? call.parts : []);
  }

  /** @private @param {SlowCall} call */
  threadOf({pid, tid}) {
    const {threads, processes} = this.data;
    const thread = threads.find(each => each.tid === tid && processes[each.process].pid === pid);
    const name = tid === 0 ? '' : thread ? `${thread.name} ${tid}` : `${tid}`;
    return processes.length > 1 && pid !== 0 ? `${name} (pid ${pid})`.trim() : name;
  }
}
