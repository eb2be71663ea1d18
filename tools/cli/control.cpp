#include "tools/profile/file/control.h"

#include <fmt/core.h>

#include "tools/cli/command.h"
#include "tools/cli/output.h"
#include "tools/profile/file/live_process.h"

namespace arcprof::cli {
namespace {

class Control : public Command {
  [[nodiscard]] std::string name() const override { return "control"; }
  [[nodiscard]] std::string summary() const override {
    return "Start, stop or reset the recording of a running process";
  }

  std::vector<Option> options() override {
    return {
        {.names = "ACTION",
         .value = "",
         .help = "Go on recording, pause, or forget what has been recorded",
         .take = store(action_),
         .required = true,
         .choices = {"start", "stop", "reset"}},
        {"PROFILE_OR_PID", "", "The process, its profile, or a folder in which it alone is writing",
         store(target_), /*required=*/true}};
  }

  int run() override {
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

  std::string action_;
  std::string target_;
};

const Registered<Control> control_command(85);

}  // namespace
}  // namespace arcprof::cli
