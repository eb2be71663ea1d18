// Usage: node read_trace.mjs NODE_MODULES TRACE
// Prints, as JSON, the threads and call trees that the engine of Chrome's DevTools finds in a trace.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

globalThis.DOMRect = class {}; // the engine expects a browser
const [modules, file] = process.argv.slice(2);
const engine = await import(pathToFileURL(`${modules}/@paulirish/trace_engine/models/trace/trace.js`));
const model = engine.TraceModel.Model.createWithAllHandlers();
await model.parse(JSON.parse(readFileSync(file, "utf8")).traceEvents);
const { Meta, Renderer } = model.parsedTrace().data;

const threads = [];
for (const [pid, { threads: ofProcess }] of Renderer.processes) {
  for (const [tid, thread] of ofProcess) {
    const calls = [];
    const pending = [...(thread.tree?.roots ?? [])];
    while (pending.length > 0) {
      const { entry, parent, children } = pending.pop();
      pending.push(...children);
      if (entry.ph !== "X") continue;
      calls.push({ name: entry.name, parent: parent?.entry.name ?? null, ts: entry.ts, dur: entry.dur });
    }
    threads.push({ pid, tid, process: Meta.processNames.get(pid)?.args.name, name: thread.name, calls });
  }
}
console.log(JSON.stringify(threads));
