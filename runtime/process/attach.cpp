// Joins each instrumented executable or library to the runtime.
#include <dlfcn.h>
#include <link.h>

#include <utility>

#include "runtime/arcs/arc_table.h"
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
    link.swap_context = swap_context;
    link.count = arcprof_count_hook;
  }
  const auto offset = static_cast<std::int64_t>(address_of(&tls.thread) - cpu::thread_pointer());
  __atomic_store_n(&link.tls_offset, offset, __ATOMIC_RELEASE);
}

void fill_links_in_note(std::uint32_t version, const char* content, std::uint32_t size) {
  const auto* distances = reinterpret_cast<const std::int32_t*>(content);
  const auto target = [&](int index) {
    return reinterpret_cast<abi::Link*>(address_of(content + distances[index]));
  };
  if (size < sizeof *distances) return;
  fill(*target(0), version);
  if (size < 3 * sizeof *distances || version != abi::kVersion) return;
  for (abi::Link* link = target(1); link < target(2); ++link) fill(*link, version);
}

// One library's constructor may call into another whose own constructor has not run yet.
void fill_links(std::uint64_t bias, const Elf64_Phdr* segments, int count) {
  for_each_note(bias, segments, count, abi::kNoteName, fill_links_in_note);
}

int fill_links_of(dl_phdr_info* module, std::size_t /*size*/, void* /*unused*/) {
  fill_links(module->dlpi_addr, module->dlpi_phdr, module->dlpi_phnum);
  return 0;
}

// A new module may lie where another was.
void notice_unloads() {
  static std::uint64_t unloads_seen = 0;
  std::uint64_t unloads = 0;
  const auto count = [](dl_phdr_info* module, std::size_t /*size*/, void* result) {
    *static_cast<std::uint64_t*>(result) = module->dlpi_subs;
    return 1;
  };
  dl_iterate_phdr(count, &unloads);
  if (std::exchange(unloads_seen, unloads) != unloads && fork_wiped->same_process)
    forget_return_addresses(GlobalLock());
}

// dl_iterate_phdr lists only the runtime's own namespace, and dlmopen may have put `link` in
// another.
void fill_links_beside(abi::Link& link) {
  dl_find_object found;  // NOLINT(*-member-init): clearing it would call memset
  if (_dl_find_object(&link, &found) != 0) return;
  const link_map* first = found.dlfo_link_map;
  while (first->l_prev != nullptr) first = first->l_prev;
  if (first->l_name[0] == '\0') return;  // the executable
  for (const link_map* module = first; module != nullptr; module = module->l_next) {
    if (_dl_find_object(module->l_ld, &found) != 0) continue;
    const std::span segments = segments_in(static_cast<const char*>(found.dlfo_map_start));
    fill_links(module->l_addr, segments.data(), static_cast<int>(segments.size()));
  }
}

// Even if none of its functions ever runs, the tool must find it to say so.
void record_module_of(const abi::Link& link) {
  Loaded loaded{};
  if (fork_wiped->same_process && header != nullptr)
    find_loaded(GlobalLock(), address_of(&link), Hold::kRunning, loaded);
}

}  // namespace
}  // namespace arcprof::runtime

// Constructors run one at a time, under the loader's lock.
extern "C" __attribute__((visibility("default"))) void arcprof_attach(arcprof::abi::Link* link,
                                                                      std::uint32_t version) {
  using namespace arcprof::runtime;
  if (!ensure_started()) return;
  notice_unloads();
  dl_iterate_phdr(fill_links_of, nullptr);
  fill_links_beside(*link);
  fill(*link, version);  // a linker script may have dropped its note
  record_module_of(*link);
}
