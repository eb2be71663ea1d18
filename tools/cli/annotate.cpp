#include "tools/formats/annotate.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "tools/analysis/find_function.h"
#include "tools/cli/commands.h"
#include "tools/cli/source_files.h"
#include "tools/formats/text.h"
#include "tools/profile/error.h"

namespace arcprof::cli {
namespace {

using analysis::FunctionName;
using profile::Id;

constexpr std::size_t kCandidatesListed = 20;

// Each is spelled so that it can be given as FUNCTION.
void list_candidates(const formats::Results& results, const std::vector<FunctionName>& names,
                     std::vector<Id> ids) {
  const auto self_ns = [&](Id id) { return results.graph.vertices[id].self_ns; };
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

Id choose_function(const formats::Results& results, const analysis::SourceLines& lines,
                   const std::string& query) {
  const auto names = formats::printable_names(results, analysis::NameLength::kShort);
  const std::vector<Id> found =
      analysis::find_functions(results.profile, results.graph, names, query);
  if (found.size() == 1) return found.front();
  if (!found.empty()) {
    list_candidates(results, names, found);
    throw Error(fmt::format("'{}' is ambiguous: it matches the {} functions above; name one", query,
                            found.size()));
  }
  const std::vector<Id> inliners = analysis::find_inliners(results.profile, lines, query);
  if (!inliners.empty()) {
    list_candidates(results, names, inliners);
    throw Error(
        fmt::format("'{}' was inlined; to see its lines, annotate a function above", query));
  }
  throw Error(fmt::format(
      "no function in the profile matches '{}'; `arcprof report --flat` lists them", query));
}

}  // namespace

void run_annotate(const Files& files, const std::string& function, analysis::NameLength length) {
  const formats::Results results = read_input(files.input, Detail::kLines, {files.output});
  print_warnings(results);
  const auto lines = analysis::sum_source_lines(results.profile, results.tree, results.graph);
  const Id vertex = choose_function(results, lines, function);

  SourceFiles sources(files.input.search_paths, results.profile.processes.at(0).start_unix_ns);
  write_output(files.output, formats::annotate(results, vertex, lines.of_vertex[vertex], length,
                                               std::bind_front(&SourceFiles::lines, &sources)));
}

}  // namespace arcprof::cli
