#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <optional>

#include "tools/cli/common_options.h"
#include "tools/cli/output.h"
#include "tools/cli/top_screen.h"
#include "tools/formats/report/top_table.h"
#include "tools/profile/file/live_process.h"
#include "tools/profile/load/watch.h"

namespace arcprof::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kShortestInterval = 0.05;
constexpr double kLongestInterval = 86'400;

// False if the reader of standard output has left.
bool wait_for_reader(Clock::time_point until) {
  for (;;) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - Clock::now()).count();
    pollfd output{.fd = STDOUT_FILENO, .events = 0, .revents = 0};
    if (poll(&output, 1, static_cast<int>(std::max<std::int64_t>(left, 0))) > 0) return false;
    if (Clock::now() >= until) return true;
  }
}

class Top : public Command {
  [[nodiscard]] std::string name() const override { return "top"; }
  [[nodiscard]] std::string summary() const override {
    return "Watch the hottest functions of a running process";
  }

  std::vector<Option> options() override {
    return {
        {"PROFILE_OR_PID", "", "The process, its profile, or a folder in which it alone is writing",
         store(target_), /*required=*/true},
        {"-b,--batch", "", "Print one table after another; the default without a terminal",
         set_true(batch_)},
        {"-d,--interval", "SECONDS", "The time that each table covers; by default 1",
         store_number(interval_)},
        {"-n,--count", "N", "End after N tables", store_positive(count_)},
        {"--top", "N", "Print N functions in batch mode; by default 20", store_positive(top_)},
        metric_option(view_.metric, "running time"),
        sort_option(view_.order, /*by_name=*/false, "The column to sort by; by default self"),
        {"--threads", "", "Give each thread of a function its own row", set_true(view_.by_thread)},
        full_names_option(view_.names),
        search_path_option(search_paths_)};
  }

  int run() override {
    if (interval_ < kShortestInterval || interval_ > kLongestInterval)
      throw UsageError(
          fmt::format("--interval: use {} to {} seconds", kShortestInterval, kLongestInterval));
    const std::filesystem::path file = profile::find_live_profile(target_);
    profile::Watch watch(file, {.search_paths = {search_paths_.begin(), search_paths_.end()}});
    const bool interactive = !batch_ && isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
    if (!(interactive ? show(watch) : print(watch)))
      tell(fmt::format("the process has ended. `arcprof report {}` reads its profile.",
                       file.string()));
    return kSuccess;
  }

  [[nodiscard]] Clock::time_point next_time() const {
    return Clock::now() +
           std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(interval_));
  }

  // These two return whether the process still runs.
  bool show(profile::Watch& watch) const {
    TopScreen full_screen(view_);
    std::optional<analysis::Rates> rates;
    for (std::size_t shown = 0;
         full_screen.show(rates ? &*rates : nullptr, next_time()) && shown < count_; ++shown) {
      profile::Profile* interval = watch.next();
      if (interval == nullptr) return false;
      rates.emplace(*interval);
    }
    return true;
  }

  bool print(profile::Watch& watch) const {
    for (std::size_t printed = 0; printed < count_ && wait_for_reader(next_time()); ++printed) {
      profile::Profile* interval = watch.next();
      if (interval == nullptr) return false;
      write_output(kStandardOutput,
                   (printed != 0 ? "\n" : "") + text_of(analysis::Rates(*interval)));
    }
    return true;
  }

  [[nodiscard]] std::string text_of(const analysis::Rates& rates) const {
    const formats::TopTable table(rates, view_, 0);
    std::string text;
    for (const std::string& line : table.heading()) text += line + '\n';
    if (rates.profile().processes.at(0).paused) return text;
    std::vector<analysis::Rate> rows = table.in_order(rates.functions(view_.by_thread));
    rows.resize(std::min(rows.size(), top_));
    for (const std::string& line : table.lines(rows)) text += line + '\n';
    return text;
  }

  std::string target_;
  bool batch_ = false;
  double interval_ = 1;
  std::size_t count_ = std::numeric_limits<std::size_t>::max();
  std::size_t top_ = 20;
  formats::TopView view_;
  std::vector<std::string> search_paths_;
};

const Registered<Top> top_command(80);

}  // namespace
}  // namespace arcprof::cli
