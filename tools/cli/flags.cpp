#include "tools/cli/command.h"
#include "tools/cli/installation.h"
#include "tools/cli/output.h"

namespace arcprof::cli {
namespace {

class Flags : public Command {
  [[nodiscard]] std::string name() const override { return "flags"; }
  [[nodiscard]] std::string summary() const override { return "Print the compiler flag"; }

  int run() override {
    const std::string plugin = installed_file("the compiler plugin", "lib/arcprof/pass.so");
    write_output(kStandardOutput, "-fpass-plugin=" + plugin + "\n");
    return kSuccess;
  }
};

const Registered<Flags> registered(10);

}  // namespace
}  // namespace arcprof::cli
