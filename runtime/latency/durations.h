// Counts the durations of timed calls, in the thread's table (arcprof/internal/latency_format.h).
// Only its own thread writes to a table, and a signal handler may do so in the middle of a search.
//
// Calls that follow each other take about as long, and a miss in the cache costs more than all the
// rest. So a key's hash chooses a cache line, four neighbouring buckets share it, and a search goes
// on in the same column of the next line. The last line stays free, to end the assembly's search.
#pragma once

#include "arcprof/internal/latency_format.h"
#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

inline constexpr std::uint64_t kDurationMultiplier = 0x9e3779b97f4a7c15;
inline constexpr std::uint64_t kCountersInLine = format::kUnit / sizeof(format::DurationCounter);

inline format::DurationCounter* first_line_of(format::DurationTable& table) {
  return reinterpret_cast<format::DurationCounter*>(address_of(&table) + format::kUnit);
}

inline format::DurationCounter* first_place_of(format::DurationTable& table, std::uint64_t key) {
  const std::uint64_t line = (key | (kCountersInLine - 1)) * kDurationMultiplier >> table.shift;
  const std::uint64_t column = (key + (key >> format::DurationKey::kNodeShift)) % kCountersInLine;
  return first_line_of(table) + line * kCountersInLine + column;
}

// Makes a record that does not count against the budget for contexts, but against one of its own.
// Null if there is no room.
void* allocate_for_latency(const GlobalLock& guard, format::Kind kind, std::size_t size);

// In a forked child.
void restart_latency_budget(const GlobalLock& guard);

// Adds to a counter with a real node. Those are limited in number, since a large program could have
// millions. Past the limit a new one is not made, and this returns false.
bool add_to_limited_counter(Thread& thread, format::DurationKey name, std::uint64_t amount);

// The thread must just have read the clock, since it may have to make a larger table.
void add_to_new_counter(Thread& thread, std::uint64_t key, std::uint64_t amount);

inline void add_to_counter(Thread& thread, format::DurationKey name, std::uint64_t amount) {
  const std::uint64_t key = name.packed();
  if (format::DurationTable* table = read_once(thread.durations)) [[likely]] {
    format::DurationCounter& counter = *first_place_of(*table, key);
    if (counter.key == key) [[likely]]
      return cpu::add(counter.value, amount);
  }
  add_to_new_counter(thread, key, amount);
}

}  // namespace arcprof::runtime
