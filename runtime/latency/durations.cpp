#include "runtime/latency/durations.h"

#include "runtime/base/settings.h"
#include "runtime/tree/waits.h"

namespace arcprof::runtime {
namespace {

using format::DurationCounter;
using format::DurationTable;

constexpr std::uint32_t kFirstTableBits = 4;  // of its number of lines
constexpr std::uint32_t kGrowthBits = 2;
constexpr std::uint32_t kMostTableBits = 20;
constexpr std::uint64_t kPartOfBudget = 8;
constexpr std::uint64_t kMostLimitedCounters = 4096;  // in one table

std::uint64_t latency_bytes = 0;

// The key's counter, or else the free one where it belongs. Null if its column is full.
DurationCounter* find_counter(DurationTable& table, std::uint64_t key) {
  const std::uint64_t lines = std::uint64_t{1} << (64 - table.shift);
  const DurationCounter* end = first_line_of(table) + lines * kCountersInLine;
  DurationCounter* counter = first_place_of(table, key);
  for (std::uint64_t left = lines; left != 0; --left) {
    const std::uint64_t found = read_once(counter->key);
    if (found == key || found == 0) return counter;
    counter += kCountersInLine;
    if (counter >= end) counter -= lines * kCountersInLine;
  }
  return nullptr;
}

// False if the key is new, and the table too full for it.
bool add_in(DurationTable& table, std::uint64_t key, std::uint64_t amount) {
  for (;;) {  // again, if a signal handler has taken the place
    DurationCounter* counter = find_counter(table, key);
    if (counter == nullptr) return false;
    if (read_once(counter->key) == key) {
      cpu::add(counter->value, amount);
      return true;
    }
    if (static_cast<std::int64_t>(read_once(table.free)) <= 0) return false;
    if (cpu::replace(counter->key, 0, key)) cpu::add(table.free, ~std::uint64_t{0});
  }
}

void replace_table(const GlobalLock& guard, Thread& thread, DurationTable* full) {
  if (thread.durations != full) return;  // a signal handler has done it
  const std::uint32_t bits = full != nullptr ? 64 - full->shift + kGrowthBits : kFirstTableBits;
  const std::size_t size = format::kUnit * ((1 << bits) + 2);
  auto* table = static_cast<DurationTable*>(
      bits <= kMostTableBits ? allocate_for_latency(guard, DurationTable::kKind, size) : nullptr);
  if (table == nullptr) {
    if (full != nullptr) full->record.flags |= DurationTable::kFull;
    thread.lacks_durations = true;
    return;
  }
  table->thread = thread.self;
  table->shift = 64 - bits;
  table->free = (kCountersInLine << bits) / 8 * 5;
  publish(guard);
  thread.durations = table;
}

}  // namespace

void* allocate_for_latency(const GlobalLock& guard, format::Kind kind, std::size_t size) {
  if (latency_bytes + size > settings.max_memory / kPartOfBudget || is_out_of_space())
    return nullptr;
  void* record = allocate_extra(guard, kind, size);
  if (record != nullptr) latency_bytes += size;
  return record;
}

void restart_latency_budget(const GlobalLock& /*guard*/) { latency_bytes = 0; }

bool add_to_limited_counter(Thread& thread, format::DurationKey name, std::uint64_t amount) {
  DurationTable* table = read_once(thread.durations);
  const DurationCounter* counter = table != nullptr ? find_counter(*table, name.packed()) : nullptr;
  if (counter != nullptr && counter->key == 0) {
    if (table->with_node >= kMostLimitedCounters) return false;
    table->with_node += 1;
  }
  add_to_counter(thread, name, amount);
  return true;
}

void add_to_new_counter(Thread& thread, std::uint64_t key, std::uint64_t amount) {
  for (;;) {
    DurationTable* table = read_once(thread.durations);
    if ((table != nullptr && add_in(*table, key, amount)) || thread.lacks_durations) return;
    replace_table(GlobalLock(), thread, table);
    end_overhead(thread, nullptr);
  }
}

}  // namespace arcprof::runtime
