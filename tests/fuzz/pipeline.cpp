#include "tests/fuzz/pipeline.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <map>
#include <stdexcept>
#include <system_error>

#include "tools/analysis/budget/findings.h"
#include "tools/analysis/merge/read_profiles.h"
#include "tools/formats/common/text.h"
#include "tools/formats/export/exports.h"
#include "tools/formats/report/annotate.h"
#include "tools/formats/report/budget_report.h"
#include "tools/formats/report/latency_report.h"
#include "tools/formats/report/report.h"
#include "tools/support/error.h"

namespace arcprof::test {
namespace {

using analysis::NameLength;

void require(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}

void check_times(const formats::Results& results) {
  // A merged file sums threads, and a window's length is a figure of its own.
  const bool is_whole_run =
      !results.profile.contexts.empty() && !results.profile.processes[0].windowed;
  const profile::Profile& profile = results.profile;
  std::vector<double> thread_ns(profile.threads.size());
  for (const profile::Context& context : profile.contexts)
    thread_ns[context.thread] += context.measured_ns;
  double elapsed_ns = 0;
  for (const profile::ThreadId id : profile.threads.ids()) {
    thread_ns[id] += profile.threads[id].overhead_ns;
    require(!is_whole_run || thread_ns[id] <= 5 * profile.processes[0].elapsed_ns + 5e9,
            "a thread does not far outlast its process");
    elapsed_ns += thread_ns[id];
  }
  const analysis::CallGraph& graph = results.graph;
  const double shared_ns = graph.whole[profile::kElapsed] + graph.overhead_ns;
  const double rounding_ns = 1 + shared_ns * 1e-9;
  require(profile.contexts.empty() || std::abs(shared_ns - elapsed_ns) < rounding_ns,
          "self times and overhead add up to the threads' time");
  for (const analysis::Vertex& vertex : graph.vertices) {
    require(vertex.self[profile::kRunning] >= 0 && vertex.self[profile::kWaiting] >= 0 &&
                vertex.total[profile::kElapsed] <= shared_ns + rounding_ns,
            "a function's time lies between none and all");
    require(std::isfinite(vertex.self_error_ns + vertex.total_error_ns), "error bars are numbers");
  }
}

void check_nesting(const profile::Profile& profile) {
  std::map<std::pair<profile::Id, std::uint32_t>, std::vector<std::uint64_t>> open_ends;
  for (const profile::TimedCall& call : profile.timeline) {
    auto& ends = open_ends[{profile.contexts.at(call.callee).thread, call.tid}];
    while (!ends.empty() && ends.back() <= call.start_ns) ends.pop_back();
    require(call.start_ns <= call.end_ns && (ends.empty() || call.end_ns <= ends.back()),
            "calls nest");
    ends.push_back(call.end_ns);
  }
}

// Some outputs may refuse a profile that the others take.
template <typename Write>
bool is_refused(Write write) {
  try {
    write();
    return false;
  } catch (const Error&) {
    return true;
  }
}

void check_budget(const formats::Results& results) {
  const auto names = formats::printable_names(results, NameLength::kShort);
  for (const analysis::Rule& rule :
       {analysis::Rule{.metric = "allocations"}, {.metric = "calls", .subject = "main"}}) {
    is_refused([&] {
      const analysis::Finding finding =
          analysis::check_rule(rule, results.profile, results.tree, results.graph, names);
      require(std::isfinite(finding.value), "a rule finds a number");
      formats::finding_text("budget", rule, finding, results, names);
    });
  }
}

void write_outputs(const formats::Results& results) {
  formats::report(results, {});
  formats::report(results, {.tree = true, .threads = true});
  is_refused([&] { formats::report(results, {.heap = true}); });
  formats::report(results, {.waits = true});
  is_refused([&] { formats::report(results, {.locks = true}); });
  for (const auto& [vertex, latency] :
       analysis::summarize_latency(results.profile, results.tree, results.graph))
    formats::latency_report(results, latency, NameLength::kShort, {});
  check_budget(results);
  for (const formats::Export& format : formats::exports()) {
    const bool refused = is_refused([&] { return format.write(results, {}); });
    require(!refused || (format.name != "json" && format.name != "callgrind"),
            "these take any profile");
  }
  if (results.graph.vertices.empty()) return;

  const auto lines = analysis::sum_by_line(results.profile, results.tree, results.graph);
  const std::vector<std::string> source(40, "\tline");
  is_refused([&] {
    formats::annotate(results, analysis::VertexId{0}, lines.of_vertex[0], NameLength::kShort,
                      [&](const std::string&) -> const auto& { return source; });
  });
}

}  // namespace

MemoryFile::MemoryFile(std::string_view bytes) : descriptor_(memfd_create("profile", MFD_CLOEXEC)) {
  if (descriptor_ < 0 || write(descriptor_, bytes.data(), bytes.size()) != std::ssize(bytes))
    throw std::system_error(errno, std::generic_category());
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::filesystem::path MemoryFile::path() const {
  return "/proc/self/fd/" + std::to_string(descriptor_);
}

formats::Results run_pipeline(std::string_view bytes) {
  analysis::Reading reading = analysis::read_profiles(
      {MemoryFile(bytes).path()}, {.lines = true, .timeline = true, .search_paths = {}});
  formats::Results results(std::move(reading.profile), std::move(reading.tree));
  check_times(results);
  check_nesting(results.profile);
  write_outputs(results);
  return results;
}

}  // namespace arcprof::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace arcprof::test;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  is_refused([&] { run_pipeline(bytes); });
  is_refused([&] { arcprof::analysis::parse_budget(bytes, "budget"); });
  return 0;
}
