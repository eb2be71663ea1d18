#include "runtime/mcount/sites.h"

#include <algorithm>

#include "runtime/modules/objects.h"
#include "runtime/modules/startup_modules.h"
#include "runtime/sampler/sampler.h"

namespace arcprof::runtime {
namespace {

AppendOnlyMap<Load> loads;
AppendOnlyMap<McountFunction> functions;
AppendOnlyMap<McountSite> sites;

// The loader clears the rest of a module's last page, and nothing uses it.
const Load** spare_word(const format::Mapping& mapping) {
  const std::uint64_t word = round_up(mapping.end, cpu::kPageSize) - sizeof(std::uint64_t);
  // The kernel writes the signal mask there, or says that it cannot.
  const bool usable = word >= mapping.end &&
                      sys(SYS_rt_sigprocmask, SIG_BLOCK, nullptr, word, sizeof(SignalSet)) == 0;
  return usable ? reinterpret_cast<const Load**>(word) : nullptr;
}

// An address in a module, and the function around it.
struct Located {
  const Load* load = nullptr;
  Ref object = 0;  // this process's record
  CodeRange code;
};

Located locate(const GlobalLock& guard, std::uint64_t address) {
  Loaded loaded{};
  if (!find_loaded(guard, address, Hold::kRunning, loaded)) return {};
  const format::Mapping& mapping = loaded.mapping;
  Load fresh{mapping.bias, loaded.unwind_index, mapping.object, false, nullptr};
  const Load* load = loads.find(fresh.hash(), [&](const Load& known) {
    // A forked child has another record for the same object.
    return known.bias == fresh.bias && known.unwind_index == fresh.unwind_index &&
           (known.object == fresh.object || known.is_mapped());
  });
  if (load == nullptr) {
    fresh.lasts = is_startup_module(mapping.bias);
    if (!fresh.lasts) fresh.stamp = spare_word(mapping);
    load = loads.add(guard, fresh);
    if (load == nullptr) return {};
  }
  if (load->stamp != nullptr) *load->stamp = load;
  return {load, mapping.object, function_around(loaded.unwind_index, address)};
}

McountFunction* find_function(const Load* load, std::uint64_t start) {
  return functions.find(hash_of(start, address_of(load)), [&](const McountFunction& known) {
    return known.start == start && known.load == load;
  });
}

// `address` names the function if its extent is unknown.
McountFunction* learn_function(const GlobalLock& guard, const Located& located,
                               std::uint64_t address) {
  if (located.load == nullptr) return nullptr;
  const CodeRange code = located.code.end != 0 ? located.code : CodeRange{address, address};
  if (McountFunction* known = find_function(located.load, code.start)) return known;
  const Ref record = register_mcount_function(
      guard, located.object, code.start - located.load->bias, code.end - code.start);
  return record != 0 ? functions.add(guard, {located.load, code.start, record, nullptr, nowhere()})
                     : nullptr;
}

McountFunction* entered_function(const Located& located) {
  McountFunction* function = find_function(located.load, located.code.start);
  return function != nullptr && function->entry != nullptr ? function : nullptr;
}

bool has_plugin_hooks(const CodeRange& code) {
  constexpr std::uint64_t kLongestPrologue = 1024;
  constexpr std::uint64_t kShortestEntryHook = 32;
  const std::uint64_t end = std::min(code.end, code.start + kLongestPrologue);
  for (std::uint64_t pc = code.start; pc < end; pc += kShortestEntryHook) {
    if (cpu::is_in_hook(pc, code.start, code.end)) return true;
  }
  return false;
}

void describe_origin(const GlobalLock& guard, McountSite& site) {
  if (cpu::is_signal_return(site.call.return_address)) {
    site.origin = McountSite::Origin::kSignal;
    stack_t stack{};
    sys(SYS_sigaltstack, nullptr, &stack);
    avoid_small_signal_stack(guard, *tls.thread, stack);
    return;
  }
  const Located origin = locate(guard, site.call.return_address - 1);
  site.caller = entered_function(origin);
  if (site.caller == nullptr && !has_plugin_hooks(origin.code)) return;
  site.origin = site.caller != nullptr ? McountSite::Origin::kMcount : McountSite::Origin::kPlugin;
  site.origin_load = origin.load;
}

// Returns false if there is no room for it.
bool describe_callee(const GlobalLock& guard, const Located& around, McountSite& site) {
  const HookCall& call = site.call;
  const McountFunction* holder = entered_function(around);
  const HookCall* first = holder != nullptr ? &holder->entry->call : nullptr;
  const bool is_later_hook = first != nullptr && first->hook != call.hook;
  // One way of counting for each body of code: the plugin's, or else that of its first hook. A
  // second mcount was inlined at link time, and nothing tells whose it is.
  if (has_plugin_hooks(around.code) ||
      (is_later_hook && (call.function == 0 || first->function == 0))) {
    return true;
  }
  if (call.function == 0) {
    site.callee = learn_function(guard, around, call.hook);
  } else {
    const std::uint64_t function = behind_plt_entry(call.function);
    site.may_be_inlined = function != around.code.start || is_later_hook;
    site.callee = learn_function(guard, locate(guard, function), function);
  }
  return site.callee != nullptr;
}

template <typename Matches>
const McountSite* find_site_if(const HookCall& call, Matches matches) {
  return sites.find(hash_of(call.return_address, call.hook), [&](const McountSite& site) {
    return site.call.return_address == call.return_address && site.call.hook == call.hook &&
           site.call.function == call.function && matches(site);
  });
}

}  // namespace

const McountSite* find_site(const HookCall& call) {
  return find_site_if(call, [](const McountSite& site) {
    return (site.load == nullptr || site.load->is_mapped()) &&
           (site.origin_load == nullptr || site.origin_load == site.load ||
            site.origin_load->is_mapped());
  });
}

const McountSite* learn_site(const GlobalLock& guard, const HookCall& call) {
  const Located around = call.hook != 0 ? locate(guard, call.hook - 1) : Located{};
  // dlopen is still relocating its module, and has called an ifunc resolver.
  if (call.hook != 0 && around.load == nullptr) return is_out_of_space() ? nullptr : &kNoSite;
  McountSite site{
      call, around.code, around.load, nullptr, nullptr, nullptr, McountSite::Origin::kPlain, false};
  describe_origin(guard, site);
  const McountSite* known = find_site_if(call, [&](const McountSite& other) {
    return other.load == site.load && other.origin_load == site.origin_load;
  });
  if (known != nullptr) return known;
  if (call.hook != 0 && !describe_callee(guard, around, site)) return nullptr;
  known = sites.add(guard, site);
  if (site.callee != nullptr && site.callee->entry == nullptr && !site.may_be_inlined)
    site.callee->entry = known;
  return known;
}

const McountFunction* mcount_function_at(const GlobalLock& guard, std::uint64_t address) {
  return entered_function(locate(guard, address));
}

}  // namespace arcprof::runtime
