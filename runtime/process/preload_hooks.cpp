#include "runtime/process/preload_hooks.h"

#include <algorithm>

#include "runtime/base/settings.h"
#include "runtime/process/process.h"
#include "runtime/sampler/full_stacks.h"
#include "runtime/sampler/sampler.h"
#include "runtime/sampler/signal_mask.h"
#include "runtime/sampler/stack_excerpts.h"
#include "runtime/threads/current_context.h"

extern "C" void arcprof_library_call(arcprof::abi::LibraryCall kind, std::uint64_t argument,
                                     std::uint64_t code, std::uint64_t stack);

namespace arcprof::runtime {
namespace {

long first_pid = 0;
std::uint64_t earlier_children_ns = 0;  // waited for before the exec

volatile bool constructed = false;  // or clang would run the constructor below at compile time
void (*put_off)() = nullptr;

[[gnu::constructor]] void on_load() {
  constructed = true;
  if (put_off != nullptr) put_off();
}

void call_from_constructor(void (*function)()) {
  put_off = function;
  if (constructed) function();
}

std::uint64_t children_cpu_ns() {
  rusage usage;  // NOLINT(*-member-init): clearing it would call memset
  usage.ru_utime = usage.ru_stime = {};
  sys(SYS_getrusage, RUSAGE_CHILDREN, &usage);
  return static_cast<std::uint64_t>((usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1'000'000 +
                                    usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) *
         1000;
}

bool start() {
  if (!ensure_started()) return false;

  first_pid = sys(SYS_getpid);
  earlier_children_ns = children_cpu_ns();
  expect_signal_waits();  // no hook will tell
  keep_full_stacks();
  return true;
}

void adopt_thread(std::uint64_t top, std::uint64_t size) {
  if (!keeps_full_stacks()) return;
  set_stack_bounds(top, size);
  unblock_sample_signal();
  if (Thread* thread = find_thread(); thread != nullptr && thread->source == Thread::Source::kNone)
    follow_signal_mask(*thread);
}

void finish() {
  if (!keeps_full_stacks() || header == nullptr || !is_own_process()) return;
  header->children_cpu_ns =
      children_cpu_ns() - (sys(SYS_getpid) == first_pid ? earlier_children_ns : 0);
  finish_recording();
}

bool is_adopted() {
  return keeps_full_stacks() && tls.thread != &unattached && fork_wiped->same_process;
}

void library_call(abi::LibraryCall kind, std::uint64_t argument) {
  if (!is_adopted()) return;
  arcprof_library_call(kind, argument, 0, 0);
  if (is_signal_kept_open() && is_own_process()) close_signal_if_taken();
}

bool is_our_signal_stack(const void* start) {
  return is_adopted() && start != nullptr && start == tls.thread->signal_stack;
}

std::uint64_t set_to_apply(int how, std::uint64_t asked) {
  return keeps_full_stacks() ? keep_signal_open(how, asked) : asked;
}

// Inside a handler the signal may be blocked too, but nothing would tell when that is over.
void mask_changed(int how, std::uint64_t applied) {
  if (!is_adopted()) return;
  const bool closed = how == SIG_UNBLOCK && close_signal_unless_all_are_blocked();
  const bool blocked_by_name = how != SIG_UNBLOCK && (applied & signal_bit(kSampleSignal)) != 0;
  if (closed || blocked_by_name || tls.thread->source == Thread::Source::kNone)
    follow_signal_mask(*tls.thread);
}

}  // namespace

constinit const PreloadHooks preload_hooks{
    call_from_constructor,
    start,
    adopt_thread,
    finish,
    library_call,
    note_masking_handler,
    is_our_signal_stack,
    is_signal_kept_open,
    set_to_apply,
    mask_changed,
    as_if_blocked,
    {start_heap_profile, note_heap_flaw, note_allocation, note_release, undo_release},
    {start_lock_profile, prepare_hold, begin_lock_wait, end_lock_wait, take_lock, release_lock,
     answer_missed_waiter, begin_condition_wait, end_condition_wait, note_signal, note_destruction},
    {note_lost_access, note_unload}};

[[gnu::alias("arcprof_preload_hooks"), gnu::used,
  gnu::visibility("hidden")]] extern const PreloadHooks own_hooks asm("arcprof_own_preload_hooks");

#define TEXT_OF(number) #number
#define NOTE(name, type) \
  ".pushsection .note.arcprof_preload, \"a\", %note\n"       \
  ".balign 4\n"                                            \
  ".long 2f - 1f, 4, " TEXT_OF(type) "\n"                    \
  "1: .asciz \"" name "\"\n"                                \
  "2: .balign 4\n"                                         \
  ".long arcprof_own_preload_hooks - .\n"                   \
  ".popsection"
asm(NOTE(ARCPROF_HOOKS_NOTE_NAME, ARCPROF_HOOKS_NOTE_TYPE));

}  // namespace arcprof::runtime
