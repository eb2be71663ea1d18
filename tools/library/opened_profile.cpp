#include "tools/library/opened_profile.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <numeric>
#include <system_error>

#include "arcprof/arcprof.h"
#include "tools/analysis/merge/read_profiles.h"
#include "tools/formats/common/text.h"
#include "tools/profile/file/locate.h"
#include "tools/support/error.h"

namespace arcprof::library {
namespace {

using formats::whole_number;
using profile::Id;
using profile::kNone;

std::int64_t count_or_unknown(const std::optional<std::uint64_t>& calls) {
  return calls ? static_cast<std::int64_t>(*calls) : -1;
}

}  // namespace

Source::Source(const std::vector<std::filesystem::path>& paths) : files_(profile::expand(paths)) {}

Source::Source() : snapshot_(memfd_create("arcprof snapshot", MFD_CLOEXEC)) {
  const std::string path = fmt::format("/proc/thread-self/fd/{}", snapshot_);
  if (const int error = snapshot_ < 0 ? errno : -arcprof_snapshot(path.c_str()); error != 0) {
    if (snapshot_ >= 0) close(snapshot_);
    throw Error("cannot take a snapshot: " + std::generic_category().message(error), error);
  }
  if (lseek(snapshot_, 0, SEEK_END) > 0) files_.emplace_back(path);
}

Source::~Source() {
  if (snapshot_ >= 0) close(snapshot_);
}

formats::Results Source::read(bool lines, bool timeline) const {
  analysis::Reading reading =
      analysis::read_profiles(files_, {.lines = lines, .timeline = timeline, .search_paths = {}});
  return {std::move(reading.profile), std::move(reading.tree)};
}

void Source::write(const formats::Export& format, const std::filesystem::path& output) const {
  for (const std::filesystem::path& file : files_) {
    std::error_code missing;
    if (std::filesystem::equivalent(file, output, missing))
      throw Error(fmt::format("{} is the profile that is being read; choose another output",
                              output.string()));
  }
  formats::write_export(format, read(format.needs_lines, format.needs_timeline), {}, output);
}

Figures::Figures(formats::Results read) : results(std::move(read)) {
  const analysis::CallGraph& graph = results.graph;
  std::vector<Id> order(graph.vertices.size());
  std::iota(order.begin(), order.end(), Id{0});
  std::ranges::sort(
      order, {}, [&](Id id) { return std::pair(-graph.vertices[id].self[profile::kElapsed], id); });
  std::vector<const arcprof_function*> function_of(order.size());
  functions.reserve(order.size());
  for (const Id id : order) {
    const analysis::Vertex& vertex = graph.vertices[id];
    const profile::Function& function = results.function(analysis::VertexId(id));
    functions.push_back(
        {function.name.c_str(), function.symbol.c_str(),
         function.object == kNone ? "" : results.profile.objects[function.object].path.c_str(),
         function.file.c_str(), function.line, vertex.total_estimated ? 1 : 0,
         count_or_unknown(vertex.count()), whole_number(vertex.self[profile::kElapsed]),
         whole_number(vertex.self[profile::kWaiting]),
         whole_number(vertex.total[profile::kElapsed])});
    function_of[id] = &functions.back();
  }
  for (const analysis::Arc& arc : graph.arcs) {
    arcs.push_back({arc.caller == kNone ? nullptr : function_of[arc.caller],
                    function_of[arc.callee], count_or_unknown(arc.calls),
                    whole_number(arc.total[profile::kElapsed])});
  }
}

}  // namespace arcprof::library
