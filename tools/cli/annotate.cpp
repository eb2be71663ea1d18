#include "tools/formats/report/annotate.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "tools/analysis/views/find_function.h"
#include "tools/cli/common_options.h"
#include "tools/cli/input.h"
#include "tools/cli/output.h"
#include "tools/cli/output_name.h"
#include "tools/formats/common/source_files.h"
#include "tools/formats/common/text.h"
#include "tools/formats/report/annotate_asm.h"
#include "tools/support/error.h"

namespace arcprof::cli {
namespace {

using analysis::FunctionName;
using analysis::VertexId;

constexpr std::size_t kCandidatesListed = 20;

// Each is spelled so that it can be given as FUNCTION.
void list_candidates(const formats::Results& results, const std::vector<FunctionName>& names,
                     std::vector<VertexId> ids) {
  const auto self_ns = [&](VertexId id) {
    return results.graph.vertices[id].self[profile::kElapsed];
  };
  std::ranges::sort(ids, std::greater{}, self_ns);
  for (std::size_t i = 0; i < std::min(ids.size(), kCandidatesListed); ++i) {
    const FunctionName& name = names[ids[i]];
    tell(fmt::format("{:>8}  {}{}{}", formats::duration(self_ns(ids[i])), name.name,
                     name.object.empty() ? "" : "@", name.object));
  }
  if (ids.size() > kCandidatesListed) {
    tell(fmt::format("{:>8}  and {} more", "", ids.size() - kCandidatesListed));
  }
}

VertexId choose_function(const formats::Results& results, const analysis::LineProfile& lines,
                         const std::string& query) {
  const auto names = formats::printable_names(results, analysis::NameLength::kShort);
  const std::vector<VertexId> found =
      analysis::find_functions(results.profile, results.graph, names, query);
  if (found.size() == 1) return found.front();
  if (!found.empty()) {
    list_candidates(results, names, found);
    throw Error(fmt::format("'{}' is ambiguous: it matches the {} functions above; name one", query,
                            found.size()));
  }
  const std::vector<VertexId> inliners = analysis::find_inliners(results.profile, lines, query);
  if (!inliners.empty()) {
    list_candidates(results, names, inliners);
    throw Error(
        fmt::format("'{}' was inlined; to see its lines, annotate a function above", query));
  }
  throw Error(fmt::format(
      "no function in the profile matches '{}'; `arcprof report --flat` lists them", query));
}

class Annotate : public Command {
  [[nodiscard]] std::string name() const override { return "annotate"; }
  [[nodiscard]] std::string summary() const override {
    return "Print a function's source lines with their time";
  }

  std::vector<Option> options() override {
    return with_filter_options(
        {{"FUNCTION", "", "A name or a symbol; add @OBJECT or @FILE to choose among namesakes",
          store(function_), /*required=*/true},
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
    const VertexId vertex = choose_function(results, lines, function_);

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
