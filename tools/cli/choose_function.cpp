#include "tools/cli/choose_function.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "tools/analysis/views/find_function.h"
#include "tools/cli/output.h"
#include "tools/formats/common/text.h"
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

}  // namespace

VertexId choose_function(const formats::Results& results, const std::string& query,
                         const analysis::LineProfile* lines) {
  const auto names = formats::printable_names(results, analysis::NameLength::kShort);
  const std::vector<VertexId> found =
      analysis::find_functions(results.profile, results.graph, names, query);
  if (found.size() == 1) return found.front();
  if (!found.empty()) {
    list_candidates(results, names, found);
    throw Error(fmt::format("'{}' is ambiguous: it matches the {} functions above; name one", query,
                            found.size()));
  }
  const std::vector<VertexId> inliners =
      lines != nullptr ? analysis::find_inliners(results.profile, *lines, query)
                       : std::vector<VertexId>();
  if (!inliners.empty()) {
    list_candidates(results, names, inliners);
    throw Error(
        fmt::format("'{}' was inlined; to see its lines, annotate a function above", query));
  }
  throw Error(fmt::format(
      "no function in the profile matches '{}'; `arcprof report --flat` lists them", query));
}

}  // namespace arcprof::cli
