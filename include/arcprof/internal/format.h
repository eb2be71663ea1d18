// The profile file, which is also the runtime's working memory. docs/format.md explains it.
//
// The file is a Header, then records up to Header::end. Each record starts with a Record and fills
// whole 64-byte units. Records name each other by Ref, which counts those units.
//
//   | Header | Command | Object | Function | Thread | Node | Edge | Slots | Sample | ... | unused |
//   0        Header::size                                                      Header::end
//
// Each Thread owns a tree of Nodes. A Node is a calling context: a function together with the path
// of calls that led to it. An Edge holds the calls from one Node to another that were timed, and
// Slots count those that were not.
//
//   Thread <--thread-- Node --function--> Function --object--> Object
//                      ^  ^
//        caller, callee|  |node
//   Slot --target--> Edge  Sample
//
// A "system site" is a Node without a function. It holds the time that its parent spent in library
// calls that may block, such as read(). A "tick" is the unit of the clock that Header::clock names.
//
// Invariants:
// - A record never moves, and is never freed. It is complete before `end` covers it.
// - Node::parent, Node::function, Function::object and the ends of an Edge refer to earlier
//   records.
// - An edge's calls are Edge::calls plus Slot::calls of every slot that names it.
// - A node's ancestors hold exactly the functions that were on the stack, unless it is kOverflow.
// - A reader skips kinds that it does not know, and bytes past the end of a struct that it knows.
#pragma once

#include <cstddef>
#include <cstdint>

#include "arcprof/internal/abi.h"

namespace arcprof::format {

inline constexpr char kMagic[8] = {'\x89', 'A', 'R', 'C', 'P', 'R', 'F', '\n'};
inline constexpr std::uint32_t kVersion = 4;
inline constexpr char kExtension[] = ".arcprof";
inline constexpr std::size_t kUnit = 64;
inline constexpr std::size_t kReadAhead = 32 * kUnit;  // for a walk over the records

// A record's place in units: its file offset is (ref - Header::first_ref) * kUnit. 0 is none.
using Ref = std::uint32_t;

enum class Mode : std::uint8_t { kAuto, kExact };
enum class Clock : std::uint8_t { kTsc, kMonotonic };
enum class Ending : std::uint8_t { kUnknown, kExit, kExec, kSnapshot };

struct ClockPair {
  std::uint64_t ticks;
  std::uint64_t monotonic_ns;
};

// A pid alone can be reused; with the kernel's start time it cannot.
struct ProcessId {
  std::uint32_t pid;
  std::uint32_t start_time;
};

struct alignas(kUnit) Header {
  // Bits of `flags`.
  static constexpr std::uint32_t kOutOfSpace = 1;   // the file could not grow
  static constexpr std::uint32_t kSignalTaken = 2;  // the program handles the sampler's signal
  static constexpr std::uint32_t kSamplesCut = 4;   // some samples kept less than they might have
  static constexpr std::uint32_t kJoinsOpenMp = 8;  // sampled workers go under a region's opener
  static constexpr std::uint32_t kNoSampleSource = 256;  // a thread got no timer or perf event
  // The runtime has noted preemptions, placed waits, samples of the kernel and steps of the clock.
  static constexpr std::uint32_t kRefinedTimes = 512;

  char magic[8];
  std::uint32_t version;
  std::uint32_t size;
  std::uint64_t end;           // in bytes
  std::uint64_t base_address;  // where Ref 0 was in the process
  Ref first_ref;               // of this header; not 0 in a forked child
  std::uint32_t flags;
  Mode mode;
  Clock clock;
  Ending ending;
  std::uint8_t latest;  // which of latest_clock is whole
  std::uint32_t sample_hz;
  std::int64_t start_unix_ns;
  ClockPair start_clock;
  ClockPair latest_clock[2];
  std::uint64_t exit_tick;
  std::uint64_t interval_cost;  // in 1/256 ticks: what the hooks add to each Node::intervals
  std::uint64_t lost_calls;
  std::uint64_t perf_samples;
  std::uint64_t timer_samples;
  ProcessId lineage[16];  // this process, its parent, and so on
  char host[72];
  // Version 1 has zeros from here on.
  std::uint32_t rank_plus_one;  // 0 outside a cluster's job
  std::uint32_t ranks;
  std::uint32_t machine;        // ELF's e_machine; 0 for x86-64 too
  std::uint32_t baseline_lock;  // the pid of whoever is changing the window
  std::uint64_t baseline;       // see baseline.h
  // The tool, too, may add a window to a running process's file. Either side takes bytes by raising
  // `claimed`, and the runtime covers the tool's with a kPrivate record when it gets there.
  std::uint64_t claimed;
  std::uint64_t claimable;  // the rest is kept for calling contexts
  // Version 1's header ends here.
  std::uint64_t job;              // the same in all ranks of a cluster's job; else 0
  std::uint64_t run;              // the same in all processes under one `arcprof record`; else 0
  std::uint64_t children_cpu_ns;  // at the exit: used by the children that this image waited for
  std::uint32_t pid_namespace;    // its inode number; 0 if unknown
  std::uint32_t lost_children;    // that it forked, and that could not be recorded
  std::uint32_t child_area;       // in blocks, or 0; see child_area.h
  std::uint32_t child_area_used;  // in blocks
  std::int64_t clock_lead_ns[2];  // for each of latest_clock: see clock_rate.h
  std::uint64_t call_cost;        // in 1/256 ticks: of a call and return without hooks
};

inline constexpr std::size_t kShortestHeader = offsetof(Header, job);

enum class Kind : std::uint16_t {
  kCommand = 1,
  kObject,
  kFunction,
  kThread,
  kNode,
  kSlots,
  kEdge,
  kSample,
  kPrivate,  // the runtime's own
  kBaseline,
  kTimeline,
};

struct Record {
  Kind kind;
  std::uint16_t flags;  // see each kind
  std::uint32_t size;   // in bytes, with this and the padding
};

// Followed by the program's path and its arguments, each ending in NUL.
struct Command {
  static constexpr Kind kKind = Kind::kCommand;
  Record record;
  std::uint32_t text_size;
};

// An executable or library. Followed by its path, ending in NUL, then image_size bytes of its file,
// then the name of each compiler that gave it hooks, ending in NUL.
struct Object {
  static constexpr Kind kKind = Kind::kObject;
  static constexpr std::uint32_t kRuntime = 1;  // arcprof's own

  Record record;
  std::uint32_t flags;
  std::uint32_t image_size;  // only the vDSO, which is on no disk
  std::uint64_t bias;        // of its latest load
  std::uint64_t file_size;
  std::int64_t modified_ns;
  std::uint64_t image_checksum;
  std::uint32_t build_id_size;
  std::uint8_t build_id[36];
};

inline std::uint64_t checksum(const char* bytes, std::size_t size) {
  std::uint64_t sum = 0;
  for (std::size_t at = 0; at < size; ++at) sum = sum * 257 + static_cast<unsigned char>(bytes[at]);
  return sum;
}

// Followed by its symbol and its source file, each ending in NUL.
struct Function {
  static constexpr Kind kKind = Kind::kFunction;
  static constexpr std::uint16_t kRegion = 1;  // named by the program; it has no code of its own
  static constexpr std::uint16_t kMcount = 2;  // by -pg or -finstrument-functions: it has no name
  static constexpr std::uint16_t kHasJumped = 4;  // it has exited before a call that it ends in
  // Not a function, but the runtime's code that stands between the program and OpenMP's library.
  static constexpr std::uint16_t kLauncher = 16;
  static constexpr std::uint16_t kSwitchesStack = 8;  // runtime only
  static constexpr std::uint16_t kLight = 32;         // it has no contexts: see arc_format.h
  // It is not instrumented, but a stub counts calls of it. It has no object if that is unknown, and
  // no size if the loader chooses its code by the processor.
  static constexpr std::uint16_t kLibrary = 64;
  // Not a function, but the jumps to one with this symbol from the function at `start`.
  static constexpr std::uint16_t kJump = 128;
  static constexpr std::uint16_t kCountsLibraryCalls = 256;
  static constexpr std::uint16_t kMath = 512;           // as abi::Descriptor::kMath
  static constexpr std::uint16_t kCallsLight = 1024;    // runtime only
  static constexpr std::uint16_t kAlwaysTimed = 16384;  // TimedNames has its name
  Record record;
  Ref object;
  std::uint32_t number;  // the runtime's name for it
  std::uint64_t start;   // the object's own address
  std::uint32_t size;    // 0 if it has no unwind information
  std::uint32_t line;
};

struct Thread {
  static constexpr Kind kKind = Kind::kThread;
  static constexpr std::uint32_t kEnded = 1;
  static constexpr std::uint32_t kUnsampled = 2;    // its signal settings kept the sampler out
  static constexpr std::uint32_t kCalibration = 4;  // not the program's: readers drop it
  static constexpr std::uint32_t kRunnable = 256;   // its exit_wait_ns is a wait for a CPU
  static constexpr std::uint32_t kPaced = 512;  // it wakes in step with the tick that samples it

  Record record;
  std::uint64_t current;  // the innermost open frame: the address of its Node or of its row's head
  std::uint64_t last_tick;  // time is accounted for up to here
  std::uint64_t overhead_ticks;
  std::uint64_t exit_wait_ns;  // of the time from last_tick to Header::exit_tick
  std::uint32_t tid;
  std::uint32_t flags;
  std::uint64_t pooled;  // how many threads have used this tree
  char name[16];
  std::uint64_t off_cpu_ns;  // steady_ns() less the CPU clock, when last compared
};

// A calling context.
struct Node {
  static constexpr Kind kKind = Kind::kNode;
  static constexpr std::uint16_t kSystemSite = 1;  // its parent's calls that may block
  static constexpr std::uint16_t kRecursive = 2;   // its function is among its ancestors
  static constexpr std::uint16_t kOverflow = 4;    // past the budget: shared by all callers
  static constexpr std::uint16_t kCalledBack = 8;  // uninstrumented code of the program calls it
  static constexpr std::uint16_t kOnFiber = 16;    // runtime only
  // Its stack was left or resumed where no hook saw it, so its time may be another such node's.
  static constexpr std::uint16_t kSwitched = 32;
  // With kOverflow: shared because paths were too many, and only by callers under one ancestor.
  static constexpr std::uint16_t kMerged = 256;
  static constexpr int kWaitShift = 13;  // a system site's abi::Wait is in the bits from here

  Record record;
  Ref thread;
  Ref parent;           // none for the root
  Ref function;         // none for the root and a system site
  Ref child_table;      // runtime only
  std::uint32_t row;    // runtime only
  std::uint32_t slots;  // runtime only
  std::uint64_t ticks;
  std::uint64_t intervals;
  std::uint64_t wait_ns;
  std::uint64_t entered_at;  // runtime only
};

// Counts the untimed calls along an edge; or heads a node's row of such slots; or is all zero.
struct Slot {
  static constexpr std::uint64_t kRowHead = ~std::uint64_t{0};

  std::uint64_t key;
  std::uint64_t calls;
  std::uint64_t next;  // runtime only
  Ref target;          // the Edge, or for a row's head the Node
  std::uint32_t link;  // runtime only
};

// Followed by slots, to the end of the record.
struct alignas(sizeof(Slot)) Slots {
  static constexpr Kind kKind = Kind::kSlots;
  Record record;
};

// The timed calls from one node to another, at one call site. Its flags are the runtime's own.
struct Edge {
  static constexpr Kind kKind = Kind::kEdge;
  Record record;
  Ref caller;
  Ref callee;
  Ref next_site;                 // runtime only
  std::uint32_t slot;            // runtime only
  std::uint32_t return_address;  // from the start of the caller's function; or 0
  std::uint32_t site_key;        // runtime only: the low half of the absolute return address
  std::uint64_t calls;
  std::uint64_t ticks;
  std::uint64_t slowest_ticks;
  union {
    std::uint64_t slowest_at;
    std::uint64_t wait_ns;  // instead, if the callee is a system site
  };
};

struct Mapping {
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t bias;
  Ref object;
  std::uint32_t reserved;
};

// The start of a stack excerpt. Followed by its mappings, then stack_size bytes from the stack.
// Registers and stack have every bit inverted, so that no slot's key is found among them.
struct Excerpt {
  std::uint64_t registers[17];  // x86-64: by DWARF number. aarch64: x19 to x30, sp, pc, a mask
  std::uint32_t mappings;
  std::uint32_t stack_size;
};

// Samples with one node, address and way there. May be followed by an Excerpt.
struct Sample {
  static constexpr Kind kKind = Kind::kSample;
  static constexpr std::uint32_t kInHook = 1;
  static constexpr std::uint32_t kInRuntime = 2;
  static constexpr std::uint32_t kHasExcerpt = 4;
  // Its full stack also tells the uninstrumented frames between and above its node's ancestors.
  static constexpr std::uint32_t kShowsCallbacks = 16;
  static constexpr std::uint32_t kInKernel = 256;  // in a system call or a fault, at that address
  // These two have a count of 0. Their weight is a part of Node::wait_ns.
  static constexpr std::uint32_t kPreempted = 512;    // the thread was ready to run
  static constexpr std::uint32_t kPlacedWait = 1024;  // it blocked in this very node of its span
  // It has a full stack, and its weight is a part of Node::wait_ns, spent blocked there.
  static constexpr std::uint32_t kBlocked = 2048;
  static constexpr std::uint32_t kInArcHook = 4096;
  static constexpr std::uint64_t kGeneratedCode = 1;  // the address, if it lay in no object

  Record record;
  Ref node;
  Ref object;             // none for generated code, or if the address was not kept
  std::uint64_t address;  // the object's own
  std::uint64_t count;
  std::uint64_t weight_ns;
  std::uint32_t flags;
  Ref excerpt;  // an earlier Sample whose excerpt gives this one's callers too; or none
};

// What random calls of an untimed edge took, as a check on the samples. No baseline applies to it.
struct Probe {
  static constexpr Kind kKind = Kind{24};

  Record record;
  Ref edge;
  std::uint32_t countdown;  // runtime only
  std::uint64_t calls;      // that were timed, and short
  std::uint64_t ticks;
  std::uint64_t squared_ticks;
  std::uint32_t samples;        // that fell in a call of the edge
  std::uint32_t short_samples;  // those of them whose call was soon over
  std::uint64_t sampled_at;     // runtime only
  std::uint64_t ticks_before;   // runtime only
};

static_assert(kShortestHeader == 384 && sizeof(Header) == 448);
static_assert(sizeof(Node) == kUnit && sizeof(Edge) == kUnit && sizeof(Slot) == 32);
static_assert(offsetof(Thread, current) == abi::kThreadCurrent);
static_assert(offsetof(Slot, key) == abi::kSlotKey && offsetof(Slot, calls) == abi::kSlotCalls &&
              offsetof(Slot, next) == abi::kSlotNext);

}  // namespace arcprof::format
