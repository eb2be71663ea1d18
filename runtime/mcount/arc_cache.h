// Makes a repeated call in mcount code cheap. An arc is a call from one context through one call
// site, and the cache leads from those two to the callee's context and the call's counter.
//
//   (caller, return address, hook) --> RecentArcs, for each thread --> CachedArc, in the profile
//                           on a miss: the table of all arcs -------'
//
// An arc is "proven" if its return address lies in the caller's own code, so that no search of the
// shadow stack is needed to know who is calling.
#pragma once

#include "runtime/mcount/sites.h"

namespace arcprof::runtime {

// A Slots record with one slot, whose padding holds the rest. So a call touches one cache line of
// the file. Only the thread of its contexts uses it.
struct CachedArc {
  // Added to the caller's handle if the site does not prove it, so that the fast paths miss.
  static constexpr Handle kUnproven = 1;

  format::Record record;
  std::uint64_t return_address;
  std::uint64_t hook;
  const McountSite* site;
  Slot slot;  // `key` is the caller, `next` the callee, and `link` 1 once the calls are untimed

  [[nodiscard]] Handle caller() const { return slot.key & ~kUnproven; }
  [[nodiscard]] Handle callee() const { return slot.next; }
  [[nodiscard]] Edge& edge() const { return at<Edge>(slot.target); }
  [[nodiscard]] bool is_timed() const { return slot.link == 0; }
  void stop_timing() { slot.link = 1; }

  [[nodiscard]] std::uint64_t hash() const { return hash_of(slot.key, return_address, hook); }
  [[nodiscard]] bool proves(Handle caller, const HookCall& call) const {
    return slot.key == caller && return_address == call.return_address && hook == call.hook &&
           (call.function == 0 || site->call.function == call.function);
  }
};

static_assert(sizeof(CachedArc) == format::kUnit &&
              offsetof(CachedArc, slot) == sizeof(format::Slots));

// Null if there is none.
CachedArc* find_proven_arc(Handle caller, const HookCall& call);
CachedArc* find_arc(Handle key, const McountSite& site);

// `key` is a handle of `caller`, perhaps with kUnproven. Null if room has run out.
CachedArc* make_arc(const GlobalLock& guard, Thread& thread, Node& caller, Handle key,
                    const McountSite& site);

// One thread's latest proven arcs, in front of the table of all, which is too thinly used to stay
// in a cache. Wiped in a forked child.
struct RecentArcs {
  static constexpr std::uint32_t kSize = 2048;
  static constexpr std::uint32_t kMultiplier = 0x61c88647;

  // The caller is known last, so it passes through the least arithmetic.
  CachedArc*& place_of(Handle caller, const HookCall& call) {
    const auto site = static_cast<std::uint32_t>((call.hook << 8) + call.return_address);
    return arcs[((site * kMultiplier >> 15) + caller) / format::kUnit % kSize];
  }

  CachedArc* arcs[kSize];
};

}  // namespace arcprof::runtime
