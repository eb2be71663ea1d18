#include "tests/fuzz/pipeline.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <stdexcept>
#include <system_error>

#include "tools/formats/annotate.h"
#include "tools/formats/callgrind.h"
#include "tools/formats/gmon.h"
#include "tools/formats/json.h"
#include "tools/formats/report.h"
#include "tools/profile/error.h"
#include "tools/profile/load.h"

namespace arcprof::test {
namespace {

using analysis::NameLength;

void require(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}

void check_times(const formats::Results& results) {
  double elapsed_ns = 0;
  for (const analysis::ThreadTime& thread : results.tree.threads) {
    require(thread.elapsed_ns <= 5 * results.profile.processes[0].elapsed_ns + 5e9,
            "a thread does not far outlast its process");
    elapsed_ns += thread.elapsed_ns;
  }
  const analysis::CallGraph& graph = results.graph;
  const double rounding_ns = 1 + elapsed_ns * 1e-9;
  require(std::abs(graph.running_ns + graph.wait_ns + graph.overhead_ns - elapsed_ns) < rounding_ns,
          "self times and overhead add up to the threads' time");
  for (const analysis::Vertex& vertex : graph.vertices) {
    require(vertex.self_ns >= 0 && vertex.total_ns <= elapsed_ns + rounding_ns,
            "a function's time lies between none and all");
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

void write_outputs(const formats::Results& results) {
  formats::report(results, {});
  formats::json(results);
  formats::callgrind(results, NameLength::kFull);
  is_refused([&] { formats::gmon(results, NameLength::kShort); });
  if (results.graph.vertices.empty()) return;

  const auto lines = analysis::sum_source_lines(results.profile, results.tree, results.graph);
  const std::vector<std::string> source(40, "\tline");
  is_refused([&] {
    formats::annotate(results, 0, lines.of_vertex[0], NameLength::kShort,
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
  profile::Profile profile =
      profile::load({MemoryFile(bytes).path()}, {.lines = true, .search_paths = {}});
  analysis::CallTree tree = analysis::attribute_time(profile);
  formats::Results results(std::move(profile), std::move(tree));
  check_times(results);
  write_outputs(results);
  return results;
}

}  // namespace arcprof::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace arcprof::test;
  is_refused([&] { run_pipeline({reinterpret_cast<const char*>(data), size}); });
  return 0;
}
