#include "tools/wrapper/flags.h"
#include "tools/cli/command.h"
#include "tools/cli/installation.h"
#include "tools/cli/output.h"
#include "tools/wrapper/digest.h"

namespace arcprof::cli {
namespace {

class Flags : public Command {
  [[nodiscard]] std::string name() const override { return "flags"; }
  [[nodiscard]] std::string summary() const override { return "Print the compiler flag"; }

  std::vector<Option> options() override {
    return {{"--light", "", "For a light build, which counts calls by caller and samples all time",
             set_true(light_)},
            {"--work", "", "For a work build, which also counts instructions and lines",
             set_true(work_)},
            {"--ccache", "", "Add a digest of the plugin, so that ccache notices a new one",
             set_true(with_stamp_)}};
  }

  int run() override {
    const auto plugin = installed_file("the compiler plugin", "lib/arcprof/pass.so");
    std::string flags = "-fpass-plugin=" + plugin.string();
    wrapper::Words settings;
    if (light_) settings.emplace_back(wrapper::kLightFlag);
    if (work_) settings.emplace_back(wrapper::kWorkFlag);
    if (with_stamp_) settings.push_back(wrapper::stamp_flag(plugin.parent_path()));
    for (const std::string& word : wrapper::quietly(settings)) flags += " " + word;
    write_output(kStandardOutput, flags + "\n");
    return kSuccess;
  }

  bool light_ = false;
  bool work_ = false;
  bool with_stamp_ = false;
};

const Registered<Flags> flags_command(10);

}  // namespace
}  // namespace arcprof::cli
