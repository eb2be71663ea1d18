// The contract between instrumented code and the runtime. Any change to it needs a new kVersion.
//
// The pass puts an entry hook at the start of each function, and an exit hook before each return.
// The entry hook counts the call and makes the callee's calling context (its path from the thread's
// root) the current one. It leaves a "token" in the function's frame, from which the exit hook
// restores the caller's context. Both do the common case inline, and otherwise call the runtime
// through the module's Link.
//
//   entry:  token = 0
//           if (link.tls_offset != 0)
//             thread = *(thread pointer + link.tls_offset)
//             token  = thread->current                      // stands for the caller's context
//             key    = descriptor.key + address of thread
//             slot   = token + low half of descriptor.key
//             if (slot->key == key)  slot->calls++, thread->current = slot->next
//             else                   token = link.enter(&descriptor, &return address)
//   exit:   if (token > 0)       thread->current = token    // `thread` is read afresh
//           else if (token < 0)  link.leave(token)          // a timed call
//
// A key includes its thread, so a context that belongs to another thread (a fiber has moved) or to
// the parent process (after a fork) never matches, and the runtime gets to repair the path.
//
// A direct tail call may be part of an endless chain. The chain's first call is made as an ordinary
// one, and is its base. The later ones stay jumps and skip the exit hook, since the base's will
// run. The thread-local word `tail_base`, which follows `thread`, tells the two apart:
//
//   outer = tail_base                                       // read before any other call
//   if (token == 0)                   jump
//   else if (outer is not the stack pointer of this function's caller, nor that plus 1, or
//            token < 0 and link.may_keep_frame(1, token))
//                                     tail_base = stack pointer, call, tail_base = outer, exit
//   else                              tail_base = the caller's stack pointer + 1, jump
//
// A function of a light build has none of that, but only the arc hook. So has the stub through
// which a library is called. It counts in the thread's own hash table (arc_format.h):
//
//   if (link.tls_offset != 0)
//     mask    = the thread-local word at kArcMask           // first, since tables only grow
//     table   = the thread-local word at kArcTable
//     key     = descriptor.key + return address
//     key    += thread->current * kContextFactor            // only in a default build's stub
//     counter = table's counters + 8 * (key & mask)
//     if (counter->key == key)  counter->calls++
//     else                      link.count(&descriptor, &return address)
//
// On x86-64 the Link's entry points take their arguments in r10 and r11 and answer in r11. They
// keep every other register except the flags, and need no stack alignment. On aarch64 they take
// them in x16 and x17, answer in x17, and keep all but those, x30 and the flags. A function that
// is compiled for SVE sets bit 0 of the descriptor's address when it calls `enter`.
#pragma once

#include <cstdint>

namespace arcprof::abi {

inline constexpr std::uint32_t kVersion = 2;
// Version 1 differs only in what it lacks: `tail_base`, the flags of a descriptor, and the entry
// points after `library_call`.
inline constexpr std::uint32_t kOldestVersion = 1;

// One for each executable or library: hidden, and all zero until the runtime fills it.
struct Link {
  std::int64_t tls_offset;
  void (*enter)();   // (descriptor, place of the return address) -> token
  void (*leave)();   // (unused, token), for any token but 0
  void (*resume)();  // (descriptor, token): the frame runs again after a throw, jump or switch
  void (*library_call)();  // (LibraryCall, argument)
  // (whether the frame is small enough to stay, token) -> nonzero if a tail call may be made as an
  // ordinary one. That holds at most once for each function on the stack.
  void (*may_keep_frame)();
  void (*note_jump)();  // (descriptor): the function will exit before the call that it ends in
  // With C's convention. Makes a context of any thread current, unless it is 0, and returns the one
  // that was current.
  std::uint64_t (*swap_context)(std::uint64_t context);
  void (*count)();  // (descriptor, place of the return address), for the arc hook
};

// Each module has an ELF note of this name, whose type is the ABI version and whose content is the
// 32-bit distance from that content to the module's Link. Two more distances may follow, from the
// same place: to the start and the end of an array of Links, which are all to be filled too.
inline constexpr char kNoteName[] = "arcprof";

// A module may have a note of this name for each compiler that gave it hooks. The content is what
// that compiler calls itself, ending in NUL.
inline constexpr char kCompilerNoteName[] = "arcprof.compiler";

// The wrappers name LLVMgold.so in this variable where pass.so takes its place in the linker.
inline constexpr char kReplacedPluginVariable[] = "__ARCPROF_REPLACED_PLUGIN";

// void arcprof_attach(Link*, uint32_t version) has this signature in every version.
inline constexpr char kAttachSymbol[] = "arcprof_attach";
inline constexpr char kRuntimeName[] = "libarcprof.so";

// The start of the symbols of the functions that the pass adds to run work in a borrowed context.
inline constexpr char kLauncherName[] = "__llvm_arcprof_launcher";

// The start of the symbols of the stubs that count calls of a library.
inline constexpr char kStubPrefix[] = "__llvm_arcprof_stub";

// The descriptors of a module's own functions fill these two sections, so that the tool can list
// those that never ran. The second has the functions that may also have been inlined somewhere.
inline constexpr char kFunctionsSection[] = ".arcprof.functions";
inline constexpr char kInlinedSection[] = ".arcprof.inlined";

// One for each instrumented function. Strings are given by their distance from the descriptor, so
// that the loader has nothing to relocate.
struct Descriptor {
  // Flags in the top bits of `line`.
  static constexpr std::uint32_t kHasJumped = 1U << 31;      // set by note_jump
  static constexpr std::uint32_t kSwitchesStack = 1U << 30;  // it has a resume hook for that
  static constexpr std::uint32_t kLight = 1U << 29;          // its hook needs no context
  // With one of these two, `symbol` names a callee: that of a stub, or of a light function's jumps.
  static constexpr std::uint32_t kLibrary = 1U << 28;
  static constexpr std::uint32_t kJump = 1U << 27;
  static constexpr std::uint32_t kCountsLibraryCalls = 1U << 26;
  // A stub's callee is in libm; or a function may call libm where no stub counts it.
  static constexpr std::uint32_t kMath = 1U << 25;
  static constexpr std::uint32_t kLineMask = kMath - 1;
  // The arc hook's first key. With 0, a return address of 0 would match an empty counter.
  static constexpr std::uint64_t kNoArcKey = 1;

  std::uint64_t key;  // for the entry hook, 0 until the function has proved hot
  std::int32_t symbol;
  std::int32_t file;
  std::uint32_t line;
  std::uint32_t number;  // 0 until the runtime has seen the function
};

// What instrumented code is about to ask, or has just asked, of the C library. A runtime ignores
// values that it does not know, so a new one needs no new kVersion.
enum class LibraryCall : std::uint8_t {
  kNone,
  kSystemCall,      // before a call that enters the kernel, and may block
  kSignalWait,      // before one that could also observe a pending signal
  kExec,            // before one that replaces the process image
  kReturned,        // after any of those three
  kMayHaveWaited,   // after a call that seldom enters the kernel: a lock, or buffered I/O
  kSignalAction,    // before a handler is set; the argument is the signal
  kSignalsChanged,  // after a handler or an alternate stack was set
  kMaskChanged,     // after signals were blocked or unblocked
  kDropAccess,      // before the process may lose access to its profile's path
  kThreadNamed,     // after a thread may have been named; the argument is its pthread_t, or 0
  kMaskAccess,      // before the signal mask is read or changed; kMaskChanged follows
  kSpawn,           // as kSystemCall, before one that starts a program with this thread's mask
  kLend,            // before one that calls back the function in the argument; with 0, after it
  kFindCell = 64,   // no call, but the slow path of work_format.h; the argument is its descriptor
};

// What a call may wait for. kIdle is work, or another thread or process.
enum class Wait : std::uint8_t { kUnknown, kLock, kInputOutput, kSleep, kIdle };
inline constexpr std::uint32_t kWaitKinds = 5;

// The hook that times a wait has this plus the kind as its argument. Older code passes none, and so
// leaves any value there.
inline constexpr std::uint64_t kWaitArgument = 0x57a17e00;

inline Wait wait_in(std::uint64_t argument) {
  return static_cast<Wait>(argument - kWaitArgument < kWaitKinds ? argument - kWaitArgument : 0);
}

// Byte offsets that the inline hooks use.
inline constexpr int kTailBase = 8;   // from the thread-local pointer
inline constexpr int kArcTable = 16;  // from there too
inline constexpr int kArcMask = 24;   // a load from the table would add 5% to an interpreter's time
inline constexpr int kArcTableCounters = 32;
inline constexpr int kThreadCurrent = 8;
inline constexpr int kSlotKey = 0;
inline constexpr int kSlotCalls = 8;
inline constexpr int kSlotNext = 16;

inline constexpr std::uint32_t kContextFactor = 0x61c88647;

}  // namespace arcprof::abi
