#include "runtime/arcs/arc_table.h"

#include <algorithm>
#include <span>
#include <utility>

namespace arcprof::runtime {
namespace {

using format::ArcCounter;
using format::ArcTable;

constexpr std::uint64_t kForgottenKey = 2;  // it keeps the search going, and matches nothing
constexpr std::uint64_t kFirstSize = 32;
constexpr std::uint64_t kLargestSize = 1 << 22;
constexpr std::uint64_t kMostPlacesForAnArc = 16;
// A larger table costs about as much as this many misses for each place in the old one.
constexpr std::uint64_t kMissesForAPlace = 16;

Ref latest_table = 0;

ArcCounter& enter(ArcTable& table, std::uint64_t key, Ref arc) {
  for (std::uint64_t index = (key & table.mask) / 2;; index = (index + 1) & (table.mask / 2)) {
    ArcCounter& counter = table.counters()[index];
    Ref& owner = table.arcs()[index];
    if (counter.key == key) return counter;  // a signal handler was quicker
    if (counter.key != 0 && (counter.key != kForgottenKey || owner != arc)) continue;
    if (owner == 0) table.used += 1;
    owner = arc;
    counter.key = key;
    return counter;
  }
}

// Sorts them by rounds, since a hook has no memory to spare.
void enter_hottest_first(ArcTable& old, ArcTable& table) {
  const std::span counters(old.counters(), old.size());
  std::uint64_t most = 0;
  for (const ArcCounter& counter : counters) most = std::max(most, counter.calls);
  for (bool is_done = false; !is_done; most /= 4) {
    is_done = most == 0;
    for (std::uint64_t index = 0; index < counters.size(); ++index) {
      const auto [key, calls] = counters[index];
      if (key > kForgottenKey && calls <= most && (calls > most / 4 || is_done))
        enter(table, key, old.arcs()[index]);
    }
  }
}

void start_table(const GlobalLock& guard, Thread& thread, std::uint64_t size) {
  auto* table = allocate<ArcTable>(guard, size * (sizeof(ArcCounter) + sizeof(Ref)));
  if (table == nullptr) return;
  table->mask = static_cast<std::uint32_t>(2 * (size - 1));
  table->thread = thread.self;
  table->earlier = std::exchange(latest_table, ref_of(table));
  if (thread.arcs != nullptr) enter_hottest_first(*thread.arcs, *table);
  publish(guard);
  thread.arcs = table;
  use_arc_table(*table);
}

}  // namespace

void note_miss(Thread& thread) {
  ArcTable& table = *tls.arcs;
  if (++table.misses < kMissesForAPlace * table.size()) return;
  table.misses = 0;
  if (2 * table.size() > std::min(kMostPlacesForAnArc * table.used, kLargestSize)) return;
  const GlobalLock guard;
  if (thread.arcs == &table) start_table(guard, thread, 2 * table.size());
}

ArcCounter* add_counter(const GlobalLock& guard, Thread& thread, std::uint64_t key, Ref arc) {
  if (thread.arcs == nullptr) {
    start_table(guard, thread, kFirstSize);
  } else if (thread.arcs->used >= thread.arcs->size() / 2 && thread.arcs->size() < kLargestSize) {
    start_table(guard, thread, 2 * thread.arcs->size());
  }
  ArcTable* table = thread.arcs;
  return table != nullptr && table->used + 1 < table->size() ? &enter(*table, key, arc) : nullptr;
}

void forget_return_addresses(const GlobalLock& /*guard*/) {
  for (Ref next = latest_table; next != 0; next = at<ArcTable>(next).earlier) {
    auto& table = at<ArcTable>(next);
    if (at<Thread>(table.thread).arcs != &table) continue;
    for (std::uint64_t index = 0; index < table.size(); ++index) {
      if (table.arcs()[index] != 0)
        __atomic_store_n(&table.counters()[index].key, kForgottenKey, __ATOMIC_RELAXED);
    }
  }
}

void forget_arc_tables(const GlobalLock& /*guard*/) {
  latest_table = 0;
  use_arc_table(no_arcs.table);
}

}  // namespace arcprof::runtime
