// The data that arcprof writes into a page. Times are nanoseconds, and -1 stands for no index.

/** Columns with one entry for each calling context. */
interface FigureColumns {
  running: number[];
  waiting: number[];
  calls: number[];
  /** The bits of Mark, in contexts.js. */
  marks: number[];
}

/** From tools/formats/html/html.cpp. */
interface ProfileData {
  warnings: string[];
  /** What the command line's filters have done. */
  notes: string[];
  processes: ProcessData[];
  threads: ThreadData[];
  /** The last stands for no object. */
  objects: string[];
  functions: FunctionData[];
  /** Parents come first. */
  nodes: {parent: number[], fn: number[], thread: number[], figures: FigureColumns};
  /** Between nodes. The count of a sampled call is -1. */
  calls: Record<'caller' | 'callee' | 'count' | 'total' | 'site' | 'slowest' | 'at', number[]>;
  lines: Record<'node' | 'location' | 'running' | 'waiting', number[]>;
  sources: {locations: SourceFrame[][], files: FileData[]};
}

interface ProcessData {
  /** A base name. */
  program: string;
  arguments: string[];
  pid: number;
  host: string;
  rank: number;
  elapsed: number;
  mode: string;
  clock: string;
  samples: number;
}

interface ThreadData {
  process: number;
  /** 0 for the threads of one name that `arcprof merge` has summed. */
  tid: number;
  name: string;
  /** How many threads used it, one after another. */
  pooled: number;
  overhead: number;
}

interface FunctionData {
  name: string;
  /** Empty if it is the same as `name`. */
  fullName: string;
  object: number;
  kind: 'counted' | 'sampled' | 'region' | 'placeholder';
  /** The location at which it begins. */
  start: number;
}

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
  before: {path: string, runs: number};
  after: {path: string, runs: number};
  functions: {name: string, object: string}[];
  nodes: {parent: number[], fn: number[], before: FigureColumns, after: FigureColumns};
}
