#include "tools/formats/report/top_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "tools/analysis/views/wait_kinds.h"
#include "tools/formats/common/text.h"
#include "tools/formats/report/report_rows.h"
#include "tools/profile/model/heap_metrics.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

using analysis::Rate;
using analysis::WaitKind;

constexpr double kLeastShownNsEachSecond = 5e5;
constexpr std::size_t kLeastWidthForKinds = 100;

std::string per_second(double rate) {
  if (rate == 0) return "0";
  if (rate >= 999.5e6) return fmt::format("{:.2f}G", rate / 1e9);
  if (rate >= 999.5e3) return fmt::format("{:.1f}M", rate / 1e6);
  if (rate >= 9999.5) return fmt::format("{:.1f}k", rate / 1e3);
  return fmt::format("{:.{}f}", rate, rate < 10 ? 1 : 0);
}

Measure measure_in(const profile::Profile& profile, MetricId metric) {
  return {metric, profile.metrics[metric]};
}

}  // namespace

TopTable::TopTable(const analysis::Rates& rates, const TopView& view, std::size_t width)
    : rates_(&rates),
      measure_(measure_in(rates.profile(), profile::require_metric(rates.profile(), view.metric))),
      order_(view.order),
      names_(analysis::name_functions(rates.profile(), rates.graph(), view.names)),
      width_(width) {}

std::vector<std::string> TopTable::heading() const {
  const profile::Profile& profile = rates_->profile();
  const profile::Process& process = profile.processes.at(0);
  const std::string name =
      fmt::format("{} (pid {})", printable(analysis::base_name(process.program)), process.pid);
  if (process.paused)
    return {fmt::format("{} is paused. `arcprof control start {}` starts it.", name, process.pid)};

  const Values& whole = rates_->graph().whole;
  const auto of_a_cpu = [&](double ns) {
    return fmt::format("{:.0f}%", rates_->per_second(ns) / 1e7);
  };
  const auto part = [&](WaitKind kind) {
    return fmt::format("{} {}", of_a_cpu(analysis::waiting_of(whole, kind)),
                       analysis::label_of(kind));
  };
  const bool counts = std::ranges::any_of(rates_->graph().vertices, &analysis::Tally::counted);
  std::vector<std::string> lines{fmt::format(
      "{}, {}: {}, {} running, {} waiting, {}, {} calls/s", name, duration(process.elapsed_ns),
      count_of(profile.threads.size(), "thread", "threads"), of_a_cpu(whole[kRunning]),
      of_a_cpu(analysis::waiting_without_idle(whole)), part(WaitKind::kIdle),
      counts ? per_second(rates_->per_second(whole[kCalls])) : "?")};
  std::vector<std::string> parts;
  for (const WaitKind kind : analysis::kWaitKinds) {
    if (kind != WaitKind::kIdle) parts.push_back(part(kind));
  }
  lines.push_back(fmt::format("Waiting: {}", fmt::join(parts, ", ")));
  if (measure_.id != kRunning) lines.push_back("Self and total show " + measure_.noun() + ".");
  for (const std::string& warning : profile::sentences_of(profile.warnings))
    lines.push_back("Warning: " + printable(warning));
  return lines;
}

std::vector<Rate> TopTable::in_order(const std::vector<Rate>& rows) const {
  std::vector<RowFigures> figures;
  figures.reserve(rows.size());
  for (const Rate& row : rows)
    figures.emplace_back(figures.size(), row, "", measure_.id, measure_.id);
  std::vector<Rate> sorted;
  for (const Id id : rank(std::move(figures), order_)) sorted.push_back(rows[id]);
  return sorted;
}

// A time is given in percent of one CPU.
std::string TopTable::rate(const Measure& measure, double value, bool estimated) const {
  const double each_second = rates_->per_second(value);
  const std::string mark = estimated && measure.metric.sampled ? "~" : "";
  if (profile::is_held_memory(measure.metric.name)) return mark + measure.brief(value);
  if (!measure.metric.is_time()) return mark + per_second(each_second);
  return each_second < kLeastShownNsEachSecond ? "."
                                               : fmt::format("{}{:.1f}", mark, each_second / 1e7);
}

std::vector<std::string> TopTable::lines(const std::vector<Rate>& rows) const {
  // The least widths keep the columns still from one interval to the next.
  const auto figure = [&](const std::string& title, SortKey key, std::size_t width) {
    return Table::Column{"", (key == order_ ? "*" : "") + title, kRight, 0, width};
  };
  const std::string unit = measure_.metric.is_time()                       ? "%"
                           : profile::is_held_memory(measure_.metric.name) ? ""
                                                                           : "/s";
  Table table({figure("self" + unit, SortKey::kSelf, 6),
               figure("total" + unit, SortKey::kTotal, 7),
               figure("wait%", SortKey::kWait, 6),
               {"", "kind", kRight, 0, shows_kinds() ? label_of(WaitKind::kPreempted).size() : 0},
               figure("calls/s", SortKey::kCallCount, 8),
               {"", "thread", kLeft, 0, 9},
               {"", "object", kLeft, 0, 6},
               {"", "function", kLeft, 0, 8}});
  const Measure waits = measure_in(rates_->profile(), kWaiting);
  for (const Rate& row : rows) {
    const VertexId vertex = rates_->graph().vertex_of.translate(row.function);
    table.add(
        {measure_.knows_self(row) ? rate(measure_, row.self[measure_.id], row.self_estimated) : "?",
         rate(measure_, row.total[measure_.id], row.total_estimated),
         rate(waits, row.self[kWaiting], false), wait_kind_of(row),
         row.counted ? per_second(rates_->per_second(static_cast<double>(row.calls))) : "?",
         threads_of(row), vertex != kNone ? printable(names_[vertex].object) : "",
         name_of(row.function)});
  }
  return table.lines({.width = width_});
}

// Never in a pipe, whose columns programs read.
bool TopTable::shows_kinds() const { return width_ >= kLeastWidthForKinds; }

std::string TopTable::wait_kind_of(const Rate& row) const {
  const bool is_shown =
      shows_kinds() && rates_->per_second(row.self[kWaiting]) >= kLeastShownNsEachSecond;
  return std::string(is_shown ? analysis::label_of(analysis::main_wait_kind(row.self)) : "");
}

// Where room is short, the name alone if no other thread has it, or else the tid alone.
std::string TopTable::threads_of(const Rate& row) const {
  if (row.threads.size() != 1) return fmt::format("{} threads", row.threads.size());
  const auto& threads = rates_->profile().threads;
  const profile::Thread& thread = threads[row.threads.front()];
  std::string whole = fmt::format("{}/{}", printable(thread.name), thread.tid);
  if (width_ == 0 || columns_of(whole) <= std::max<std::size_t>(width_ / 8, 9)) return whole;
  const bool unique = std::ranges::count(threads, thread.name, &profile::Thread::name) == 1;
  return unique ? printable(thread.name) : std::to_string(thread.tid);
}

std::string TopTable::name_of(FunctionId function) const {
  if (function == kNone) return "[start of thread]";
  // One that was idle in this interval has no short name.
  const VertexId vertex = rates_->graph().vertex_of[function];
  return printable(vertex == kNone ? rates_->profile().functions[function].name
                                   : names_[vertex].name);
}

}  // namespace arcprof::formats
