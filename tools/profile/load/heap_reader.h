// Reads one file's heap profile into counters, once its tree and its stacks are known. Each `read`
// returns whether the record made sense.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "arcprof/internal/heap_format.h"
#include "tools/profile/load/sample_reader.h"
#include "tools/profile/model/heap_metrics.h"

namespace arcprof::profile {

class HeapReader {
 public:
  HeapReader(const RecordIndex& index, Interner& interner, Resolver& resolver,
             SampleReader& samples)
      : index_(index), interner_(interner), resolver_(resolver), samples_(samples) {}

  bool read(const format::Heap& raw, RawRecord& record);
  bool read(const format::HeapSite& raw, RawRecord& record);

  // Adds the metrics to the profile's last process, unless they would be far too low.
  void finish();

 private:
  using Figures = std::array<double, kHeapMetrics.size()>;
  struct Site {
    Counter place;  // without a metric and a value
    Figures figures;
    double stands_for = 0;  // how many allocations were passed over for each of its own
  };

  std::optional<Counter> place_of_stack(format::Ref stack, ContextId context);
  void add_counters(std::size_t figure);

  const RecordIndex& index_;
  Interner& interner_;
  Resolver& resolver_;
  SampleReader& samples_;
  std::optional<format::Heap> heap_;
  std::vector<Site> sites_;
  std::vector<Site> passed_over_;
  std::map<format::Ref, Counter> stacks_;
};

// A short run keeps every allocation, and so does not spoil the exact figures of a program that it
// starts. But where no process has contexts, the figures count as estimates whatever their size.
void mark_heap_without_contexts(Profile& profile);

}  // namespace arcprof::profile
