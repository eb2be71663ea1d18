#include "tools/analysis/merge/merged_process.h"

#include "tools/analysis/merge/merged_fields.h"
#include "tools/analysis/merge/merged_locks.h"
#include "tools/support/limits.h"

namespace arcprof::analysis {
namespace {

using profile::Process;

constexpr std::size_t kMostArguments = 64 << 10;
constexpr Id kMostRows = 4 << 20;  // more would not fit in a record

void put_identity(Fields& out, const Process& process) {
  out.text(process.program).number(process.arguments.size());
  for (const std::string& argument : process.arguments) out.text(argument);
  out.text(process.host).number(process.pid).number(process.kernel_start_time);
  out.number(process.rank ? *process.rank + 1 : 0).number(process.ranks);
  out.number(static_cast<std::uint64_t>(process.start_unix_ns)).number(process.start_monotonic_ns);
  out.number(amount_of(process.elapsed_ns)).number(amount_of(process.interval_cost_ns));
  out.number(static_cast<unsigned>(process.mode)).number(static_cast<unsigned>(process.clock));
  out.number(static_cast<unsigned>(process.ending));
  out.number(pack(process.windowed, process.paused, process.out_of_space, process.signal_taken,
                  process.samples_cut, process.lost_children));
  out.number(process.sample_hz).number(process.perf_samples).number(process.timer_samples);
  out.number(process.lost_calls).number(process.run).number(amount_of(process.children_cpu_ns));
}

void take_identity(RecordReader& in, Process& process) {
  process.program = in.text();
  for (std::size_t left = in.number(kMostArguments); left > 0; --left)
    process.arguments.push_back(in.text());
  process.host = in.text();
  take(in, process.pid);
  take(in, process.kernel_start_time);
  if (const Id rank = take_id_or_none<Id>(in, kNone); rank != kNone) process.rank = rank;
  take(in, process.ranks);
  process.start_unix_ns = static_cast<std::int64_t>(in.number(~std::uint64_t{0}));
  take(in, process.start_monotonic_ns);
  process.elapsed_ns = take_amount(in);
  process.interval_cost_ns = take_amount(in);
  process.mode = in.number(profile::Mode::kExact);
  process.clock = in.number(profile::Clock::kMonotonic);
  process.ending = in.number(profile::Ending::kSnapshot);
  take_flags(in, process.windowed, process.paused, process.out_of_space, process.signal_taken,
             process.samples_cut, process.lost_children);
  take(in, process.sample_hz);
  take(in, process.perf_samples);
  take(in, process.timer_samples);
  take(in, process.lost_calls);
  take(in, process.run);
  process.children_cpu_ns = take_amount(in);
}

void put_rank_values(Fields& out, const Columns<Id>& columns) {
  std::size_t count = 0;
  columns.for_each([&](Id, MetricId, double) { ++count; });
  out.number(count);
  columns.for_each([&](Id row, MetricId metric, double value) {
    out.number(plus_one(metric)).number(plus_one(row)).number(amount_of(value));
  });
}

}  // namespace

Fields metric_fields(const MergedProcess& process) {
  const ProcessFigures& figures = process.figures;
  Fields metrics;
  metrics.number(process.process.metrics.size());
  for (const std::string& name : process.process.metrics) metrics.text(name);
  metrics.number(pack(figures.only_elapsed));
  for (const Columns<Id>* columns : {&figures.self, &figures.total})
    put_rank_values(metrics, figures.only_elapsed ? Columns<Id>() : *columns);
  metrics.number(process.process.compilers.size());
  for (const std::string& compiler : process.process.compilers) metrics.text(compiler);
  return metrics;
}

Fields process_fields(const MergedProcess& process) {
  const ProcessFigures& figures = process.figures;
  Fields out;
  put_identity(out, process.process);
  out.number(process.samples).number(amount_of(process.cpu_ns)).text(process.ending_warning);
  out.number(amount_of(figures.all_ns)).number(amount_of(figures.mpi_ns));
  out.number(figures.functions.size());
  for (Id row = 0; row < figures.functions.size(); ++row) {
    out.number(plus_one(figures.functions[row])).number(figures.calls[row]);
    out.number(amount_of(figures.self.at(row, kElapsed)));
    out.number(amount_of(figures.total.at(row, kElapsed)));
  }
  return out;
}

void ProcessReader::take_metrics(RecordReader& in) {
  MergedProcess& next = next_.emplace();
  for (std::size_t left = in.number(kMostMetrics); left > 0; --left)
    next.process.metrics.insert(take_metric_name(in));
  take_flags(in, next.figures.only_elapsed);
  for (Columns<Id>* columns : {&next.figures.self, &next.figures.total}) {
    for (std::size_t left = in.number(Id{kNone}); left > 0; --left) {
      const auto metric = take_id<MetricId>(in, kMostMetrics);
      const auto row = take_id<Id>(in, kMostRows);
      columns->add(row, metric, take_amount(in));
    }
  }
  for (std::size_t left = in.number(profile::kMostCompilers); left > 0; --left)
    next.process.compilers.insert(in.text().substr(0, profile::kLongestCompilerName));
}

void ProcessReader::take_lock(RecordReader& in) {
  in.require(next_.has_value());
  if (next_) take_lock_user(in, next_->process.locks);
}

MergedProcess ProcessReader::take_process(RecordReader& in) {
  MergedProcess merged = next_ ? std::move(*next_) : MergedProcess();
  merged.figures.only_elapsed |= !next_;
  next_.reset();
  take_identity(in, merged.process);
  take(in, merged.samples);
  merged.cpu_ns = take_amount(in);
  merged.ending_warning = in.text();
  ProcessFigures& figures = merged.figures;
  figures.all_ns = take_amount(in);
  figures.mpi_ns = std::min(take_amount(in), figures.all_ns);
  const Id rows = in.number(kMostRows);
  for (Id row = 0; row < rows; ++row) {
    figures.functions.push_back(take_id<FunctionId>(in, kNone));
    figures.calls.push_back(in.number(kMostEvents));
    for (Columns<Id>* columns : {&figures.self, &figures.total}) {
      const double elapsed_ns = take_amount(in);
      if (figures.only_elapsed) columns->add(row, kRunning, elapsed_ns);
    }
  }
  return merged;
}

}  // namespace arcprof::analysis
