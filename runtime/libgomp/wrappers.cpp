// GCC has no pass to hand an opener's context to OpenMP's threads (hooks/borrowed_context.h), so
// the runtime stands in for the functions of libgomp that start a region or a task.
//
// Each has libgomp's symbol version, but not as its default. So a linker never chooses it, and the
// loader does if the runtime comes first. All of them lie in one section, which the profile names,
// so that the tool can look through their frames.
#include <algorithm>

#include "runtime/base/text.h"
#include "runtime/hooks/borrowed_context.h"
#include "runtime/hooks/stale_frames.h"
#include "runtime/libgomp/lookup.h"
#include "runtime/mcount/init.h"
#include "runtime/mcount/stack_cursor.h"
#include "runtime/threads/current_context.h"

extern "C" {
[[gnu::visibility("hidden")]] extern const char launchers_start[] asm("__start_arcprof_launchers");
[[gnu::visibility("hidden")]] extern const char launchers_end[] asm("__stop_arcprof_launchers");
}

namespace arcprof::runtime {
namespace {

using Word = std::uint64_t;  // any integer or pointer argument
using Body = void (*)(void* data);
using CopyFunction = void (*)(void* to, void* from);

constexpr Word kDetachedTask = 1 << 13;  // among a task's flags

// What libgomp is given in place of the program's data.
struct Launch {
  // It looks for reductions in the data's first words, and puts a task loop's bounds there.
  Word shared[3];
  Body body;
  Handle context;
  void* data;
  // For a task, whose data follows.
  CopyFunction copy;
  Word offset;
  bool has_bounds;
};

// No hook has made this frame, and only its launcher drops it.
constexpr McountSite kLauncherSite = [] {
  McountSite site{};
  site.may_be_inlined = true;
  return site;
}();

Ref launchers_record = 0;

// A function that ends in the call has jumped here, and looks as if it had returned.
Handle opener_that_jumped(Word stack_pointer, Word return_address) {
  if (own_shadow_stack == nullptr || own_shadow_stack->owner != tls.thread) return 0;
  const Frame* frame = own_shadow_stack->top;
  while (frame->place < stack_pointer - cpu::kReturnAddressReach) --frame;
  return frame->token == Frame::kNoExit && frame->place < stack_pointer &&
                 frame->site->call.return_address == return_address
             ? frame->callee
             : 0;
}

// The context of the wrapper's caller; 0 if there is none worth handing over.
Handle opener(void* stack_pointer, void* return_address) {
  Thread* thread = header != nullptr && tls.thread != &unattached ? find_thread() : nullptr;
  if (thread == nullptr) return 0;
  if (const Ref record = read_once(launchers_record); record == 0 || is_inherited(record)) {
    const GlobalLock guard;
    launchers_record =
        register_launchers(guard, {address_of(launchers_start), address_of(launchers_end)});
  }
  Handle context = opener_that_jumped(address_of(stack_pointer), address_of(return_address));
  if (context == 0)
    context = close_stale_frames(*thread, address_of(stack_pointer), address_of(return_address));
  const Node* node = node_at(context);
  return node != nullptr && node->parent != 0 ? context : 0;
}

[[gnu::section("arcprof_launchers"), gnu::noinline]] void run(const Launch& launch, void* data) {
  Thread* thread = find_thread();
  if (thread == nullptr) return launch.body(data);
  const Word place = address_of(__builtin_dwarf_cfa()) - sizeof place;
  const Handle own =
      close_stale_frames(*thread, place + sizeof place, address_of(__builtin_return_address(0)));
  ShadowStack* frames = are_hooks_on() ? shadow_stack_of(*thread) : nullptr;
  const Frame* frame = nullptr;
  if (const Node* node = find_node(*thread, launch.context); frames != nullptr && node != nullptr) {
    // The frame comes first, or a sample would take the borrowed context for one that has returned.
    const Handle before = thread->current;
    frame =
        frames->push(frames->top, {place, &kLauncherSite, own, handle_of(*node), Frame::kUntimed});
    thread->current = before;
  }
  borrow_context(*thread, launch.context);

  launch.body(data);

  thread = find_thread();  // the body may have forked
  if (thread == nullptr) return;
  const bool has_frame =
      frame != nullptr && shadow_stack_of(*thread) == frames && frames->top >= frame;
  if (has_frame) return_to(*frames, frame);
  borrow_context(*thread, own);
  if (has_frame) frames->top -= 1;
}

[[gnu::section("arcprof_launchers")]] void run_region(void* data) {
  const auto& launch = *static_cast<const Launch*>(data);
  run(launch, launch.data);
}

[[gnu::section("arcprof_launchers")]] void run_task(void* data) {
  const auto& launch = *static_cast<const Launch*>(data);
  char* own_data = static_cast<char*>(data) + launch.offset;
  if (launch.has_bounds) copy_bytes(own_data, launch.shared, 2 * sizeof(Word));
  run(launch, own_data);
}

[[gnu::section("arcprof_launchers")]] void copy_task(void* to, void* from) {
  const auto& launch = *static_cast<const Launch*>(from);
  copy_bytes(to, &launch, sizeof launch);
  launch.copy(static_cast<char*>(to) + launch.offset, launch.data);
}

// All arguments are integers or pointers, so each kind of function is called with as many words as
// its longest has. The others ignore the rest.
using RegionEntry = Word (*)(Body, void*, Word, Word, Word, Word, Word, Word);
using TaskEntry = void (*)(Body, void*, CopyFunction, Word, Word, Word, Word, Word, Word, Word,
                           Word);

[[gnu::always_inline]] inline Word start_region(GompEntry entry, Body body, void* data, Word a,
                                                Word b, Word c, Word d, Word e, Word f) {
  const auto next =
      reinterpret_cast<RegionEntry>(find_gomp_entry(entry, reinterpret_cast<void*>(body)));
  Launch launch;  // NOLINT(*-member-init): clearing it would call memset
  launch.context = opener(__builtin_dwarf_cfa(), __builtin_return_address(0));
  launch.body = body;
  launch.data = data;
  if (entry == GompEntry::kGOMP_parallel_reductions) launch.shared[0] = *static_cast<Word*>(data);
  const bool borrows = launch.context != 0;
  return next(borrows ? run_region : body, borrows ? &launch : data, a, b, c, d, e, f);
}

[[gnu::always_inline]] inline void start_task(GompEntry entry, Body body, void* data,
                                              CopyFunction copy, Word size, Word alignment, Word a,
                                              Word b, Word c, Word d, Word e, Word f) {
  // Larger data would be copied onto a stack that the program has not sized for that.
  constexpr Word kLargestCopy = 1024;
  const auto next =
      reinterpret_cast<TaskEntry>(find_gomp_entry(entry, reinterpret_cast<void*>(body)));
  const bool is_loop = entry != GompEntry::kGOMP_task;
  Handle context = opener(__builtin_dwarf_cfa(), __builtin_return_address(0));
  // libgomp writes a detached task's event into the program's own data.
  if ((!is_loop && (b & kDetachedTask) != 0) ||
      (copy == nullptr && size + alignment > kLargestCopy))
    context = 0;

  const Word whole_alignment = std::max<Word>(alignment, alignof(Launch));
  const Word offset = round_up(sizeof(Launch), whole_alignment);
  const Word room = context != 0 ? offset + whole_alignment + (copy == nullptr ? size : 0) : 0;
  auto* launch =
      reinterpret_cast<Launch*>(round_up(address_of(__builtin_alloca(room)), whole_alignment));
  if (context == 0) return next(body, data, copy, size, alignment, a, b, c, d, e, f);
  launch->body = body;
  launch->context = context;
  launch->data = data;
  launch->copy = copy;
  launch->offset = offset;
  launch->has_bounds = is_loop;
  if (is_loop) copy_bytes(launch->shared, data, std::min(size, sizeof launch->shared));
  if (copy == nullptr) copy_bytes(reinterpret_cast<char*>(launch) + offset, data, size);
  next(run_task, launch, copy != nullptr ? copy_task : nullptr, offset + size, whole_alignment, a,
       b, c, d, e, f);
}

}  // namespace

// NOLINTBEGIN(*-macro-usage)
#define ARCPROF_WRAPPER(name, version)                                \
  asm(".symver arcprof_as_" #name ", " #name "@" version ", remove"); \
  extern "C" [[gnu::visibility("default"), gnu::section("arcprof_launchers")]]
#define ARCPROF_REGION_WRAPPER(name, version)                                                     \
  ARCPROF_WRAPPER(name, version)                                                                  \
  Word arcprof_as_##name(Body body, void* data, Word a, Word b, Word c, Word d, Word e, Word f) { \
    return start_region(GompEntry::k##name, body, data, a, b, c, d, e, f);                        \
  }
#define ARCPROF_TASK_WRAPPER(name, version)                                                   \
  ARCPROF_WRAPPER(name, version)                                                              \
  void arcprof_as_##name(Body body, void* data, CopyFunction copy, Word size, Word alignment, \
                         Word a, Word b, Word c, Word d, Word e, Word f) {                    \
    start_task(GompEntry::k##name, body, data, copy, size, alignment, a, b, c, d, e, f);      \
  }
ARCPROF_GOMP_ENTRIES(ARCPROF_REGION_WRAPPER, ARCPROF_TASK_WRAPPER)
// NOLINTEND(*-macro-usage)

}  // namespace arcprof::runtime
