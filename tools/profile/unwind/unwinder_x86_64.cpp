#include "tools/profile/unwind/machine_unwinder.h"

#ifdef __x86_64__

#include <libunwind-x86_64.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

// Exported for remote unwinders, but in no public header.
extern "C" int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t*,
                                                  unw_proc_info_t*, int, void*);

namespace arcprof::profile {
namespace {

constexpr std::size_t kCachedRules = 1 << 14;

struct Walk {
  const StackView* view;
  std::uint64_t* reads_left;
  // libunwind reads its tables a byte at a time, so most reads follow on from an earlier one.
  std::uint64_t table_address = 0;
  std::uint64_t table_size = 0;
  const char* table = nullptr;
};

int find_procedure(unw_addr_space_t space, unw_word_t address, unw_proc_info_t* info,
                   int need_unwind_info, void* walk) {
  const StackView& view = *static_cast<Walk*>(walk)->view;
  const StackView::Module* module = view.module_at(address);
  const auto index = module != nullptr ? module->binary->unwind_index() : std::nullopt;
  if (!index) return -UNW_EINVAL;
  unw_dyn_info_t table{};
  table.format = UNW_INFO_FORMAT_REMOTE_TABLE;
  table.start_ip = module->start;
  table.end_ip = module->end;
  table.u.rti.segbase = module->bias + index->address;
  table.u.rti.table_data = module->bias + index->first_row;
  table.u.rti.table_len = index->rows;
  const int error =
      UNW_OBJ(dwarf_search_unwind_table)(space, address, &table, info, need_unwind_info, walk);
  // This is the one error at which libunwind starts to guess, and a wrong guess skips frames.
  return error == -UNW_ENOINFO && !view.may_guess_at(address) ? -UNW_EINVAL : error;
}

int read_memory(unw_addr_space_t /*space*/, unw_word_t address, unw_word_t* value, int write,
                void* opaque) {
  Walk& walk = *static_cast<Walk*>(opaque);
  if (write != 0 || *walk.reads_left == 0) return -UNW_EINVAL;
  --*walk.reads_left;
  const std::uint64_t offset = address - walk.table_address;
  if (offset < walk.table_size && walk.table_size - offset >= sizeof *value) {
    std::memcpy(value, walk.table + offset, sizeof *value);
    return 0;
  }
  std::optional<std::uint64_t> word = walk.view->stack_word(address);
  if (const StackView::Module* module = word ? nullptr : walk.view->module_at(address)) {
    const std::string_view bytes = module->binary->memory_at(address - module->bias);
    walk.table_address = address;
    walk.table_size = std::min<std::uint64_t>(bytes.size(), module->end - address);
    walk.table = bytes.data();
    word = first_word(bytes);
  }
  if (!word) return -UNW_EINVAL;
  *value = *word;
  return 0;
}

int read_register(unw_addr_space_t /*space*/, unw_regnum_t number, unw_word_t* value, int write,
                  void* walk) {
  const auto index = static_cast<std::size_t>(number);
  if (write != 0 || index >= StackView::kRegisters) return -UNW_EBADREG;
  const std::optional<std::uint64_t> word = static_cast<Walk*>(walk)->view->register_value(index);
  if (!word) return -UNW_EBADREG;
  *value = *word;
  return 0;
}

unw_addr_space_t make_space(unw_caching_policy_t policy) {
  unw_accessors_t accessors{};
  accessors.find_proc_info = find_procedure;
  accessors.access_mem = read_memory;
  accessors.access_reg = read_register;
  accessors.put_unwind_info = [](auto...) {};
  accessors.get_dyn_info_list_addr = [](auto...) -> int { return -UNW_ENOINFO; };
  accessors.access_fpreg = [](auto...) -> int { return -UNW_EBADREG; };
  unw_addr_space_t space = unw_create_addr_space(&accessors, 0);
  if (space == nullptr) throw std::bad_alloc();
  unw_set_caching_policy(space, policy);
  return space;
}

std::uint64_t value_of(unw_cursor_t& cursor, unw_regnum_t number) {
  unw_word_t value = 0;
  return unw_get_reg(&cursor, number, &value) == 0 ? value : 0;
}

class X86Unwinder : public MachineUnwinder {
 public:
  X86Unwinder() = default;
  X86Unwinder(const X86Unwinder&) = delete;
  X86Unwinder& operator=(const X86Unwinder&) = delete;
  ~X86Unwinder() override {
    unw_destroy_addr_space(changing_space_);
    unw_destroy_addr_space(lasting_space_);
  }

  bool walk(const StackView& view, const Unwinder::Visit& visit,
            std::uint64_t& reads_left) override;

 private:
  // In an excerpt, one address may hold several libraries in turn.
  unw_addr_space_t changing_space_ = make_space(UNW_CACHE_NONE);
  unw_addr_space_t lasting_space_ = make_space(UNW_CACHE_GLOBAL);
  bool has_large_cache_ = false;
};

bool X86Unwinder::walk(const StackView& view, const Unwinder::Visit& visit,
                       std::uint64_t& reads_left) {
  if (view.has_lasting_addresses() && !std::exchange(has_large_cache_, true))
    unw_set_cache_size(lasting_space_, kCachedRules, 0);
  Walk walk{&view, &reads_left};
  unw_cursor_t cursor;
  unw_addr_space_t space = view.has_lasting_addresses() ? lasting_space_ : changing_space_;
  if (unw_init_remote(&cursor, space, &walk) != 0) return false;
  for (;;) {
    if (const int step = unw_step(&cursor); step <= 0) return step == 0;
    // A signal interrupts at an instruction, where a call returns to the one after it.
    const bool interrupted = unw_is_signal_frame(&cursor) > 0;
    const std::uint64_t address = value_of(cursor, UNW_REG_IP) - (interrupted ? 0 : 1);
    const StackView::Module* module = view.module_at(address);
    if (module == nullptr || !visit({*module, address - module->bias, value_of(cursor, UNW_REG_SP),
                                     value_of(cursor, UNW_X86_64_RBP), interrupted})) {
      return false;
    }
  }
}

}  // namespace

std::unique_ptr<MachineUnwinder> make_x86_64_unwinder() { return std::make_unique<X86Unwinder>(); }

}  // namespace arcprof::profile

#else

std::unique_ptr<arcprof::profile::MachineUnwinder> arcprof::profile::make_x86_64_unwinder() {
  return nullptr;
}

#endif
