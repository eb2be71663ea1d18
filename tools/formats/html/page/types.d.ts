// The data that arcprof writes into a page. Times are nanoseconds, and -1 stands for no index.
// A column is described as it is after expandRuns() in dom.js.

/** For each metric's name, a column with one value for each row. */
type Columns = Record<string, number[]>;

/** With one row for each calling context. */
interface FigureColumns {
  /** Without callees. */
  values: Columns;
  /** The bits of Mark, in contexts.js. */
  marks: number[];
}

interface MetricData {
  name: string;
  unit: 'ns' | 'count' | 'bytes';
  /** It is an estimate where the marks say so. */
  sampled: boolean;
}

/** From tools/formats/html/html.cpp. */
interface ProfileData {
  warnings: string[];
  /** What was recorded only in part, and what the command line's filters have done. */
  notes: string[];
  /** The names of the metrics that have no totals. */
  pathless: string[];
  metrics: MetricData[];
  /** The name of the one to show first. */
  metric: string;
  /** For the metrics that are parts of waiting, the word for each. */
  waitKinds: Record<string, string>;
  processes: ProcessData[];
  threads: ThreadData[];
  /** The last stands for no object. */
  objects: string[];
  functions: FunctionData[];
  nodes: NodeData;
  /** The same tree with frames for inlined functions, whose numbers follow those of `functions`. */
  inlined?: {warnings: string[], functions: FrameFunction[], nodes: NodeData};
  /** Between nodes. A call has a share of its callee's totals, and a count of -1 if sampled. */
  calls: Record<'caller' | 'callee' | 'library' | 'site' | 'slowest' | 'at', number[]> &
      Record<'count' | 'isBound' | 'share' | 'blockedShare' | 'restShare', number[]>;
  /** In a work build, `values` also has the facts of tools/profile/model/work_metrics.h. */
  lines: {node: number[], location: number[], values: Columns};
  sources: {locations: SourceFrame[][], files: FileData[]};
}

/** Parents come first. `library` has the calls that an uninstrumented function is known to get. */
type NodeData = Record<'parent' | 'fn' | 'thread' | 'library', number[]> & FigureColumns;

interface ProcessData {
  /** A base name. */
  program: string;
  arguments: string[];
  compilers: string[];
  pid: number;
  host: string;
  rank: number;
  elapsed: number;
  mode: string;
  clock: string;
  paused: boolean;
  snapshot: boolean;
  samples: number;
}

interface ThreadData {
  process: number;
  tid: number;
  /** It stands for the threads of one name that `arcprof merge` has summed, and has no tid. */
  merged: boolean;
  name: string;
  /** How many threads used it, one after another. */
  pooled: number;
  overhead: number;
}

interface Naming {
  name: string;
  /** Short enough for a narrow table, and unlike that of any other function. */
  brief: string;
  /** Empty if it is the same as `name`. */
  fullName: string;
}

interface FrameFunction extends Naming {
  object: number;
  kind: 'counted' | 'sampled' | 'region' | 'placeholder' | 'inlined';
}

interface FunctionData extends FrameFunction {
  /** It is the program's, and not the system's or a template of the C++ library. */
  own: boolean;
  /** The location at which it begins. */
  start: number;
  /** The error bars of its running time in all threads. */
  selfError: number;
  totalError: number;
  latency?: LatencyData;
}

/** Of all threads. From tools/formats/html/html_latency.cpp. */
interface LatencyData {
  /** Sentences: which calls were timed, how to time all, and what makes the slow ones slow. */
  coverage: string;
  advice: string;
  verdict: string;
  /** The percentiles and bins are estimates, and `max` is a lower bound. */
  isSampled: boolean;
  lacksTailCall: boolean;
  max: number;
  /** By name, such as "p99". Only those for which enough calls were timed. */
  percentiles: Record<string, number>;
  bins: [from: number, to: number, calls: number][];
  /** Those of a call of the median's length. */
  typical: CallPart[];
  /** The slowest first. */
  slowest: SlowCall[];
}

interface SlowCall {
  duration: number;
  isBound: boolean;
  at: number;
  pid: number;
  /** 0 if it is unknown. */
  tid: number;
  caller: number;
  /** The largest first, and last the rest, which has no function. Empty if they are unknown. */
  parts: CallPart[];
}

type CallPart = [fn: number, running: number, blocked: number, preempted: number];

/** The innermost inlined frame comes first. The last, the real function's, has no name. */
type SourceFrame = [inlined: string, file: number, line: number];

interface FileData {
  path: string;
  /** Why its lines are missing, or may be wrong. */
  doubt: string;
  /** By line number; only the parts that ran. */
  lines: Record<number, string>;
}

/** From tools/formats/html/html_diff.cpp. */
interface DiffData {
  warnings: string[];
  notes: string[];
  metrics: MetricData[];
  /** The name of the one to show first. */
  metric: string;
  gates: {passed: boolean, lines: string[]}[];
  before: SideData;
  after: SideData;
  /** By function. `moreCalls` is the part of the total's change that the number of calls explains. */
  changes: Record<'selfIsSure' | 'totalIsSure' | 'moreCalls', Columns>;
  functions: ({object: string} & Naming)[];
  nodes: {parent: number[], fn: number[]};
}

/** Its contexts have means over the runs, which add up. */
interface SideData extends FigureColumns {
  path: string;
  runs: number;
  /** By function. The calls of one that is not counted are those from instrumented code. */
  medians: {marks: number[], calls: number[], self: Columns, total: Columns};
}
