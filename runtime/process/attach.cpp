// Joins each instrumented executable or library to the runtime.
#include <link.h>

#include "runtime/base/diagnostics.h"
#include "runtime/hooks/borrowed_context.h"
#include "runtime/modules/objects.h"
#include "runtime/process/process.h"
#include "runtime/storage/thread_state.h"

namespace arcprof::runtime {
namespace {

void fill(abi::Link& link, std::uint32_t version) {
  if (version < abi::kOldestVersion || version > abi::kVersion) {
    print_diagnostic(
        {"some code is not recorded: it was compiled with another release of arcprof than the "
         "runtime's. Rebuild it, or set ARCPROF_RUNTIME to its own libarcprof.so."});
    return;
  }
  if (link.tls_offset != 0) return;
  link.enter = arcprof_enter_hook;
  link.leave = arcprof_leave_hook;
  link.resume = arcprof_resume_hook;
  link.library_call = arcprof_library_call_hook;
  if (version >= 2) {
    link.may_keep_frame = arcprof_may_keep_frame_hook;
    link.note_jump = arcprof_note_jump_hook;
    link.swap_context = swap_context_hook;
  }
  const auto offset = static_cast<std::int64_t>(address_of(&tls.thread) - cpu::thread_pointer());
  __atomic_store_n(&link.tls_offset, offset, __ATOMIC_RELEASE);
}

// One library's constructor may call into another whose own constructor has not run yet.
int fill_links_of(dl_phdr_info* module, std::size_t /*size*/, void* /*unused*/) {
  for_each_note(module->dlpi_addr, module->dlpi_phdr, module->dlpi_phnum, abi::kNoteName,
                [](std::uint32_t version, const char* content, std::uint32_t size) {
                  if (size < sizeof(std::int32_t)) return;
                  const char* link = content + *reinterpret_cast<const std::int32_t*>(content);
                  fill(*reinterpret_cast<abi::Link*>(address_of(link)), version);
                });
  return 0;
}

}  // namespace
}  // namespace arcprof::runtime

// Constructors run one at a time, under the loader's lock.
extern "C" __attribute__((visibility("default"))) void arcprof_attach(arcprof::abi::Link* link,
                                                                      std::uint32_t version) {
  using namespace arcprof::runtime;
  if (!ensure_started()) return;
  dl_iterate_phdr(fill_links_of, nullptr);
  fill(*link, version);  // a linker script may have dropped its note
}
