#include "tools/profile/unwinder.h"

#include <libunwind-x86_64.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "tools/profile/records.h"

// Exported for remote unwinders, but in no public header.
extern "C" int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t*,
                                                  unw_proc_info_t*, int, void*);

namespace arcprof::profile {
namespace {

constexpr int kMostFrames = 256;
// A DWARF expression can loop. One walk may be long, but not every walk.
constexpr int kMostReads = 1 << 20;
constexpr int kReadsEarnedByAWalk = 1 << 15;

struct Walk {
  const Snapshot* snapshot;
  int* reads_left;

  [[nodiscard]] const Snapshot::Module* module_at(std::uint64_t address) const {
    const auto found = std::ranges::find_if(snapshot->modules, [&](const Snapshot::Module& module) {
      return address >= module.start && address < module.end;
    });
    return found != snapshot->modules.end() ? &*found : nullptr;
  }
};

int find_procedure(unw_addr_space_t space, unw_word_t address, unw_proc_info_t* info,
                   int need_unwind_info, void* walk) {
  const Snapshot::Module* module = static_cast<Walk*>(walk)->module_at(address);
  if (module == nullptr || module->binary->unwind_index() == 0) return -UNW_EINVAL;
  struct {
    std::uint32_t version_and_encodings;
    std::int32_t eh_frame;
    std::uint32_t rows;
  } index{};
  if (!Cursor(module->binary->memory_at(module->binary->unwind_index())).take(index) ||
      index.version_and_encodings != 0x3b031b01) {
    return -UNW_EINVAL;
  }
  unw_dyn_info_t table{};
  table.format = UNW_INFO_FORMAT_REMOTE_TABLE;
  table.start_ip = module->start;
  table.end_ip = module->end;
  table.u.rti.segbase = module->bias + module->binary->unwind_index();
  table.u.rti.table_data = table.u.rti.segbase + sizeof index;
  table.u.rti.table_len = index.rows;
  return UNW_OBJ(dwarf_search_unwind_table)(space, address, &table, info, need_unwind_info, walk);
}

int read_memory(unw_addr_space_t /*space*/, unw_word_t address, unw_word_t* value, int write,
                void* opaque) {
  Walk& walk = *static_cast<Walk*>(opaque);
  if (write != 0 || *walk.reads_left == 0) return -UNW_EINVAL;
  --*walk.reads_left;
  const Snapshot& snapshot = *walk.snapshot;
  const std::uint64_t offset = address - snapshot.registers[UNW_X86_64_RSP];
  std::string_view bytes;
  if (offset < snapshot.stack.size()) {
    bytes = std::string_view(snapshot.stack).substr(offset);
  } else if (const Snapshot::Module* module = walk.module_at(address)) {
    bytes = module->binary->memory_at(address - module->bias);
  }
  if (bytes.empty()) return -UNW_EINVAL;
  *value = 0;
  std::memcpy(value, bytes.data(), std::min(bytes.size(), sizeof *value));
  return 0;
}

int read_register(unw_addr_space_t /*space*/, unw_regnum_t number, unw_word_t* value, int write,
                  void* walk) {
  const auto& registers = static_cast<Walk*>(walk)->snapshot->registers;
  if (write != 0 || static_cast<std::size_t>(number) >= registers.size()) return -UNW_EBADREG;
  *value = registers[static_cast<std::size_t>(number)];
  return 0;
}

}  // namespace

Unwinder::Unwinder() : reads_left_(kMostReads) {
  unw_accessors_t accessors{};
  accessors.find_proc_info = find_procedure;
  accessors.access_mem = read_memory;
  accessors.access_reg = read_register;
  accessors.put_unwind_info = [](auto...) {};
  accessors.get_dyn_info_list_addr = [](auto...) -> int { return -UNW_ENOINFO; };
  accessors.access_fpreg = [](auto...) -> int { return -UNW_EBADREG; };
  space_ = unw_create_addr_space(&accessors, 0);
  if (space_ == nullptr) throw std::bad_alloc();
  unw_set_caching_policy(space_, UNW_CACHE_NONE);  // one address may hold several libraries in turn
}

Unwinder::~Unwinder() { unw_destroy_addr_space(space_); }

void Unwinder::walk(const Snapshot& snapshot, const Visit& visit) {
  reads_left_ = std::min(reads_left_ + kReadsEarnedByAWalk, kMostReads);
  Walk walk{&snapshot, &reads_left_};
  unw_cursor_t cursor;
  if (unw_init_remote(&cursor, space_, &walk) != 0) return;
  for (int depth = 0; depth < kMostFrames && unw_step(&cursor) > 0; ++depth) {
    unw_word_t return_address = 0;
    if (unw_get_reg(&cursor, UNW_REG_IP, &return_address) != 0) return;
    const Snapshot::Module* module = walk.module_at(return_address - 1);
    if (module == nullptr || !visit(*module, return_address - 1 - module->bias)) return;
  }
}

}  // namespace arcprof::profile
