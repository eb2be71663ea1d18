#include "tools/formats/report/top_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/formats/common/text.h"
#include "tools/support/terminal.h"

namespace arcprof::formats {
namespace {

using analysis::RateOrder;
using analysis::Rates;

constexpr char kFigures[] = "{:>6} {:>7} {:>6} {:>8}";
constexpr std::size_t kLeastNameColumns = 12;

std::string percent_of_cpu(double cpus, bool estimated) {
  return cpus < 0.0005 ? "." : fmt::format("{}{:.1f}", estimated ? "~" : "", 100 * cpus);
}

std::string per_second(const std::optional<double>& rate) {
  if (!rate) return "?";
  if (*rate == 0) return "0";
  if (*rate >= 999.5e6) return fmt::format("{:.2f}G", *rate / 1e9);
  if (*rate >= 999.5e3) return fmt::format("{:.1f}M", *rate / 1e6);
  if (*rate >= 9999.5) return fmt::format("{:.1f}k", *rate / 1e3);
  return fmt::format("{:.{}f}", *rate, *rate < 10 ? 1 : 0);
}

// Where room is short, the name alone if no other thread has it, or else the tid alone.
std::string label_of(const profile::Profile& profile, const profile::Thread& thread,
                     std::size_t columns) {
  const std::string name = printable(thread.name);
  std::string whole = fmt::format("{}/{}", name, thread.tid);
  if (columns_of(whole) <= columns) return whole;
  const bool unique = std::ranges::count(profile.threads, thread.name, &profile::Thread::name) == 1;
  return unique ? name : std::to_string(thread.tid);
}

std::string padded(const std::string& text, std::size_t columns) {
  const std::string fitted = fit_name(text, columns);
  return fitted + std::string(columns - std::min(columns_of(fitted), columns), ' ');
}

}  // namespace

TopTable::TopTable(const analysis::Activity& activity, analysis::NameLength length,
                   std::size_t width)
    : activity_(&activity), names_(activity.profile().functions.size()), width_(width) {
  const profile::Profile& profile = activity.profile();
  const analysis::CallGraph graph = analysis::build_call_graph(profile, activity.tree());
  const std::vector<analysis::FunctionName> names =
      analysis::name_functions(profile, graph, length);
  object_columns_ = columns_of("object");
  thread_columns_ = columns_of("99 threads");
  for (Id vertex = 0; vertex < names.size(); ++vertex) {
    analysis::FunctionName& name = names_[graph.vertices[vertex].function];
    name = {printable(names[vertex].name), printable(names[vertex].object), ""};
    object_columns_ = std::max(object_columns_, columns_of(name.object));
  }
  for (const profile::Thread& thread : profile.threads)
    thread_columns_ = std::max(thread_columns_, columns_of(label_of(profile, thread, SIZE_MAX)));
  if (width == 0) return;
  object_columns_ = std::min(object_columns_, std::max<std::size_t>(width / 6, 6));
  thread_columns_ = std::min(thread_columns_, std::max<std::size_t>(width / 8, 9));
}

std::vector<std::string> TopTable::heading() const {
  const profile::Profile& profile = activity_->profile();
  const profile::Process& process = profile.processes.at(0);
  const std::string name =
      fmt::format("{} (pid {})", printable(analysis::base_name(process.program)), process.pid);
  if (process.paused)
    return {fmt::format("{} is paused. `arcprof control start {}` starts it.", name, process.pid)};

  const Rates whole = activity_->whole_process();
  std::vector<std::string> lines{fmt::format(
      "{}, {}: {}, {:.0f}% running, {:.0f}% waiting, {} calls/s", name,
      duration(process.elapsed_ns), count_of(profile.threads.size(), "thread", "threads"),
      100 * whole.self, 100 * whole.wait, per_second(whole.calls_per_second))};
  for (const std::string& warning : profile.warnings)
    lines.push_back("Warning: " + printable(warning));
  return lines;
}

std::string TopTable::line(const std::string& figures, const std::string& thread,
                           const std::string& object, const std::string& function) const {
  const std::string start = fmt::format("{}  {}  {}  ", figures, padded(thread, thread_columns_),
                                        padded(object, object_columns_));
  if (width_ == 0) return start + function;
  return start + fit_name(function, std::max(width_, columns_of(start) + kLeastNameColumns) -
                                        columns_of(start));
}

std::string TopTable::titles(RateOrder order) const {
  const auto title = [order](const char* text, RateOrder own) {
    return (own == order ? "*" : "") + std::string(text);
  };
  return line(
      fmt::format(kFigures, title("self%", RateOrder::kSelf), title("total%", RateOrder::kTotal),
                  title("wait%", RateOrder::kWait), title("calls/s", RateOrder::kCalls)),
      "thread", "object", "function");
}

std::string TopTable::threads_of(const Rates& rates) const {
  const profile::Profile& profile = activity_->profile();
  if (rates.threads.size() != 1) return fmt::format("{} threads", rates.threads.size());
  return label_of(profile, profile.threads[rates.threads.front()], thread_columns_);
}

std::string TopTable::name_of(Id function) const {
  if (function == kNone) return "[start of thread]";
  // One that was idle in this interval has no short name.
  return names_[function].name.empty() ? printable(activity_->profile().functions[function].name)
                                       : names_[function].name;
}

std::string TopTable::row(const Rates& rates) const {
  return line(fmt::format(kFigures, percent_of_cpu(rates.self, rates.self_estimated),
                          percent_of_cpu(rates.total, rates.total_estimated),
                          percent_of_cpu(rates.wait, false), per_second(rates.calls_per_second)),
              threads_of(rates), rates.function != kNone ? names_[rates.function].object : "",
              name_of(rates.function));
}

}  // namespace arcprof::formats
