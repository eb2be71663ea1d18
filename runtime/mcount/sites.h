// What the runtime has learnt about "mcount code": functions that a compiler made call mcount (-pg)
// or the hooks of -finstrument-functions. Such functions have no descriptors, so they are known by
// their addresses. dlclose may pass those on to other code, so each record names the load of the
// module that it belongs to.
//
//   (return address, hook) --> McountSite --callee, caller--> McountFunction --> Load
#pragma once

#include "runtime/base/append_only_map.h"
#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

// One module at one address.
struct Load {
  std::uint64_t bias;
  const std::uint8_t* unwind_index;
  Ref object;
  bool lasts;  // until the process ends
  // Else the spare word after the module's data, which points here until the module is unmapped.
  // Null if there is no such word.
  const Load** stamp;

  [[nodiscard]] std::uint64_t hash() const { return hash_of(bias, address_of(unwind_index)); }
  // False if that cannot be told without the lock, too.
  [[nodiscard]] bool is_mapped() const {
    return lasts || (stamp != nullptr && is_readable(address_of(stamp)) && *stamp == this);
  }
};

// What a hook is told, and where it returns to.
struct HookCall {
  std::uint64_t return_address;  // of the function that holds the hook
  std::uint64_t hook;            // 0 only to learn about the return address
  std::uint64_t function;        // 0 from mcount; may name a function that was inlined
};

struct McountSite;

struct McountFunction {
  const Load* load;
  std::uint64_t start;
  Ref record;               // perhaps an ancestor process's
  const McountSite* entry;  // the first through which its own code ran; null if only copies have
  // Stands in for a frame that was forgotten when its stack was left. Of any thread.
  Handle latest;

  [[nodiscard]] std::uint64_t hash() const { return hash_of(start, address_of(load)); }
};

// One hook, reached from one return address.
struct McountSite {
  // What the return address lies in.
  enum class Origin : std::uint8_t { kPlain, kMcount, kPlugin, kSignal };

  HookCall call;
  CodeRange code;  // around the hook; empty without unwind information
  const Load* load;
  McountFunction* callee;   // null if another hook counts this call, or none does
  McountFunction* caller;   // for Origin::kMcount
  const Load* origin_load;  // for that and Origin::kPlugin
  Origin origin;
  bool may_be_inlined;

  [[nodiscard]] std::uint64_t hash() const { return hash_of(call.return_address, call.hook); }
};

inline constexpr McountSite kNoSite{};

// Null if it is new, or if only learn_site() can tell.
const McountSite* find_site(const HookCall& call);

// Null if room has run out.
const McountSite* learn_site(const GlobalLock& guard, const HookCall& call);

// The function whose own code has run, and lies around this address; else null.
const McountFunction* mcount_function_at(const GlobalLock& guard, std::uint64_t address);

}  // namespace arcprof::runtime
