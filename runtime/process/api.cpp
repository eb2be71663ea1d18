#include "runtime/process/api.h"

#include <cerrno>

#include "runtime/hooks/regions.h"
#include "runtime/hooks/stale_frames.h"
#include "runtime/process/process.h"
#include "runtime/storage/baseline.h"
#include "runtime/threads/current_context.h"

asm(".pushsection .note.arcprof_api, \"a\", %note\n"
    ".balign 4\n"
    ".long 2f - 1f, 4, 1\n"
    "1: .asciz \"" ARCPROF_NOTE_NAME_
    "\"\n"
    "2: .balign 4\n"
    ".long arcprof_api - .\n"
    ".popsection");

namespace arcprof::runtime {
namespace {

int serve_whole_process(int request, const char* text) {
  switch (request) {
    case ARCPROF_START_:
      return change_window(format::Change::kStart);
    case ARCPROF_STOP_:
      return change_window(format::Change::kStop);
    case ARCPROF_RESET_:
      return change_window(format::Change::kReset);
    case ARCPROF_SNAPSHOT_:
      return text != nullptr && *text != '\0' ? write_snapshot(text) : -EINVAL;
    default:
      return -ENOSYS;  // from a newer header
  }
}

// Its time is the profiler's own. A thread that only steers needs no record.
int serve_as_overhead(int request, const char* text) {
  Thread* thread = tls.thread != &unattached ? tls.thread : nullptr;
  Node* current = thread != nullptr ? find_node(*thread, thread->current) : nullptr;
  if (current == nullptr) return serve_whole_process(request, text);
  charge_interval(*thread, *current);  // it may look at the program's own signal mask
  const SignalsBlocked blocked;        // a sample would charge the time to the caller
  const int result = serve_whole_process(request, text);
  end_overhead(*thread, nullptr);
  return result;
}

}  // namespace

extern "C" [[gnu::used]] int arcprof_api(int request, const char* text) {
  if (!ensure_started() || tls.in_libc) return 0;
  if (!fork_wiped->same_process) recover_from_fork();
  if (header == nullptr) return 0;
  if (request == ARCPROF_IS_RECORDING_) return is_paused() ? 0 : 1;
  if (request != ARCPROF_REGION_BEGIN_ && request != ARCPROF_REGION_END_)
    return serve_as_overhead(request, text);

  Thread* thread = find_thread();
  if (thread == nullptr) return -ENOSPC;
  const Caller caller{address_of(__builtin_extract_return_addr(__builtin_return_address(0))),
                      address_of(__builtin_dwarf_cfa())};
  close_stale_frames(*thread, caller.stack, caller.return_address);
  return request == ARCPROF_REGION_BEGIN_ ? begin_region(*thread, text, caller)
                                          : end_region(*thread, address_of(text), caller);
}

}  // namespace arcprof::runtime
