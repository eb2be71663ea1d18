#include "tools/profile/file/control.h"

#include <fmt/format.h>

#include "arcprof/internal/timed_names.h"
#include "tools/cli/command.h"
#include "tools/cli/input.h"
#include "tools/cli/output.h"
#include "tools/profile/file/live_process.h"
#include "tools/profile/load/loader.h"
#include "tools/profile/model/unmatched_names.h"

namespace arcprof::cli {
namespace {

class Control : public Command {
  [[nodiscard]] std::string name() const override { return "control"; }
  [[nodiscard]] std::string summary() const override {
    return "Start, stop or reset the recording of a running process, or time a function in it";
  }

  std::vector<Option> options() override {
    return {
        {.names = "ACTION",
         .value = "",
         .help = "Go on recording, pause, forget what has been recorded, or time every call of a "
                 "function",
         .take = store(action_),
         .required = true,
         .choices = {"start", "stop", "reset", "time"}},
        {"PROFILE_OR_PID", "", "The process, its profile, or a folder in which it alone is writing",
         store(target_), /*required=*/true},
        {.names = "FUNCTION",
         .value = "",
         .help = "For `time`: a name, as in ARCPROF_TIME",
         .take = append_to(functions_),
         .repeatable = true}};
  }

  int run() override {
    if (action_ == "time") return time_functions();
    if (!functions_.empty())
      throw UsageError(fmt::format("only `time` takes a function, and '{}' is one word too many",
                                   functions_.front()));
    using format::Change;
    const Change change = action_ == "start"  ? Change::kStart
                          : action_ == "stop" ? Change::kStop
                                              : Change::kReset;
    const std::filesystem::path file = profile::find_live_profile(target_);
    const profile::Steered steered = profile::steer(file, change);
    tell(fmt::format(
        "process {} {}is {}{}: {}", steered.pid, change == Change::kReset ? "was reset, and " : "",
        steered.changed ? "" : "already ", steered.paused ? "paused" : "recording", file.string()));
    return kSuccess;
  }

  int time_functions() {
    // The other actions have the process last, and no function's name is a number or a path.
    const auto is_target = [](const std::string& word) {
      return word.find_first_not_of("0123456789") == std::string::npos ||
             std::filesystem::exists(word);
    };
    if (!functions_.empty() && !is_target(target_) && is_target(functions_.back()))
      std::swap(target_, functions_.back());
    std::set<std::string> names;
    for (const std::string& list : functions_) {
      timed_names::for_each({list.data(), list.data() + list.size()},
                            [&](timed_names::Name name) { names.emplace(name.begin, name.end); });
    }
    if (names.empty())
      throw UsageError("`time` needs a process and a function: arcprof control time PID NAME");
    const std::filesystem::path file = profile::find_live_profile(target_);
    const std::uint32_t pid = profile::add_timed_names(file, names);
    tell(fmt::format("process {} will time every call of {}: {}", pid, fmt::join(names, ", "),
                     file.string()));
    profile::Loader loader({});
    loader.add(file);
    for (const std::string& sentence : profile::describe_unmatched(names, loader.profile()))
      print_warning(sentence);
    return kSuccess;
  }

  std::string action_;
  std::string target_;
  std::vector<std::string> functions_;
};

const Registered<Control> control_command(85);

}  // namespace
}  // namespace arcprof::cli
