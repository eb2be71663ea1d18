#include "tools/formats/report/annotate.h"

#include <functional>

#include "tools/cli/choose_function.h"
#include "tools/cli/common_options.h"
#include "tools/cli/input.h"
#include "tools/cli/output.h"
#include "tools/cli/output_name.h"
#include "tools/formats/common/source_files.h"
#include "tools/formats/report/annotate_asm.h"

namespace arcprof::cli {
namespace {

using analysis::VertexId;

class Annotate : public Command {
  [[nodiscard]] std::string name() const override { return "annotate"; }
  [[nodiscard]] std::string summary() const override {
    return "Print a function's source lines with their time";
  }

  std::vector<Option> options() override {
    return with_filter_options(
        {function_option(function_),
         {"--asm", "", "Print its instructions instead, by running time; needs objdump",
          set_true(asm_)},
         metric_option(input_.metric, "elapsed time"),
         full_names_option(names_),
         profiles_option(input_.profiles),
         output_option(output_),
         search_path_option(input_.search_paths)},
        input_.filter);
  }

  int run() override {
    if (asm_) input_.code = &code_;
    const formats::Results results = read_input(input_, Detail::kLines, {output_});
    print_warnings(results);
    const auto lines = analysis::sum_by_line(results.profile, results.tree, results.graph);
    const VertexId vertex = choose_function(results, function_, &lines);

    formats::SourceFiles sources(input_.search_paths, results.profile.processes.at(0).start_unix_ns,
                                 print_warning);
    const formats::ReadSource read = std::bind_front(&formats::SourceFiles::lines, &sources);
    write_output(output_,
                 asm_ ? formats::annotate_asm(results, vertex, code_, names_, read)
                      : formats::annotate(results, vertex, lines.of_vertex[vertex], names_, read));
    check_output_name(output_, "text");
    return kSuccess;
  }

  std::string function_;
  bool asm_ = false;
  profile::MachineCode code_;
  Input input_;
  std::string output_{kStandardOutput};
  analysis::NameLength names_ = analysis::NameLength::kShort;
};

const Registered<Annotate> annotate_command(40);

}  // namespace
}  // namespace arcprof::cli
