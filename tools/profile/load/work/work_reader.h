// Reads one file's work counters into the metrics of work_metrics.h, once its tree is known. Each
// `read` returns whether the record made sense.
#pragma once

#include <set>
#include <vector>

#include "tools/profile/load/code_reader.h"
#include "tools/profile/load/work/site_counts.h"
#include "tools/profile/load/work/work_layout.h"
#include "tools/profile/model/mark.h"

namespace arcprof::profile {

class WorkReader {
 public:
  WorkReader(const CodeReader& code, RecordIndex& index, LoadContext& load, const Mark& mark)
      : code_(code),
        index_(index),
        interner_(load.interner),
        mark_(mark),
        with_lines_(load.lines) {}

  bool read(const format::WorkLayout& raw, RawRecord& record);
  bool read(const format::WorkCounters& raw, RawRecord& record);

  // Gives the calls of the profile's last process their exact sites.
  void finish();

 private:
  struct Known {
    WorkLayout layout;
    FunctionId function;
    bool is_light;
    // Counters without a context, a metric and a value. There are none until the function has run.
    Counter unplaced{};
    std::vector<Counter> places{};
  };
  using Runs = std::vector<std::uint64_t>;

  MetricId declare(std::string_view name);
  void sum_calls();
  void add(ContextId context, Counter place, MetricId metric, double value);
  [[nodiscard]] Counter counter_at(const Known& known, LocationId location) const;
  void find_places(Known& known, ContextId context);
  void add_place(const Known& known, std::span<const WorkLayout::Item> items, const Runs& runs,
                 ContextId context);

  const CodeReader& code_;
  RecordIndex& index_;
  Interner& interner_;
  Mark mark_;
  bool with_lines_;
  std::vector<std::uint64_t> calls_;  // of the process's contexts, from its first
  std::vector<Known> layouts_;
  std::vector<SiteCount> sites_;
  std::set<ThreadId> threads_;  // that have work
  MetricId work_ = kNone;
  MetricId line_runs_ = kNone;
  MetricId rewritten_ = kNone;
  MetricId inlined_calls_ = kNone;
  MetricId uncounted_calls_ = kNone;
};

}  // namespace arcprof::profile
