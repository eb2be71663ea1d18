#include <algorithm>

#include "tools/formats/common/text.h"
#include "tools/formats/export/symbols_elf.h"
#include "tools/formats/export/writers.h"
#include "tools/support/bytes.h"
#include "tools/support/error.h"

namespace arcprof::formats {
namespace {

constexpr std::uint32_t kVersion = 1;
constexpr std::uint8_t kHistogramTag = 0;
constexpr std::uint8_t kArcTag = 1;
constexpr std::uint64_t kTicksPerRecord = UINT16_MAX;
constexpr std::uint64_t kCallsPerRecord = UINT32_MAX;

// gprof's sums wrap at 2^32 ticks, and it slows down with the number of records.
constexpr double kMostTicks = 1e9;
// Days of calls on a thousand cores. More can only come from a damaged profile.
constexpr std::uint64_t kMostArcRecords = 10'000'000;

// Symbol 0 stands for the threads' roots, since gprof drops an arc whose caller has no symbol.
std::uint64_t address_of(VertexId vertex) {
  return symbol_address(vertex == kNone ? 0 : std::size_t{vertex} + 1);
}

// gprof divides the ticks by `rate`, and heads its columns with `unit`.
struct Dimension {
  explicit Dimension(const Measure& measure) : size(measure.metric.is_time() ? 1e9 : 1) {
    std::string name = measure.unit();
    if (measure.metric.is_time()) {
      for (rate = 1'000'000; rate > 1 && measure.whole / size * rate > kMostTicks;) rate /= 10;
    } else {
      for (const char* prefix : {"k", "M", "G", "T"}) {
        if (measure.whole / size <= kMostTicks) break;
        size *= 1000;
        name = prefix + measure.unit();
      }
    }
    name.copy(unit.data(), unit.size() - 1);
  }

  double size;  // of the unit, in the metric's own
  std::uint32_t rate = 1;
  std::array<char, 15> unit{};
};

// A histogram of one bin. Records for the same address add up.
void append_ticks(std::string& bytes, std::uint64_t address, const Dimension& dimension,
                  std::uint64_t ticks) {
  append_bytes(bytes, kHistogramTag);
  append_bytes(bytes, address);
  append_bytes(bytes, address + 2);
  append_bytes(bytes, std::uint32_t{1});
  append_bytes(bytes, dimension.rate);
  append_bytes(bytes, dimension.unit);
  append_bytes(bytes, dimension.unit[0]);
  append_bytes(bytes, static_cast<std::uint16_t>(ticks));
}

void append_calls(std::string& bytes, VertexId caller, VertexId callee, std::uint64_t calls) {
  append_bytes(bytes, kArcTag);
  append_bytes(bytes, address_of(caller));
  append_bytes(bytes, address_of(callee));
  append_bytes(bytes, static_cast<std::uint32_t>(calls));
}

void append_histograms(std::string& bytes, const analysis::CallGraph& graph,
                       const Measure& measure) {
  const Dimension dimension(measure);
  append_ticks(bytes, address_of(kNone), dimension, 0);  // gprof refuses a file without a histogram
  for (const VertexId id : graph.vertices.ids()) {
    std::uint64_t ticks = whole_number(std::min(
        graph.vertices[id].self[measure.id] / dimension.size * dimension.rate, kMostTicks));
    for (; ticks > 0; ticks -= std::min(ticks, kTicksPerRecord)) {
      append_ticks(bytes, address_of(id), dimension, std::min(ticks, kTicksPerRecord));
    }
  }
}

// Sampled arcs are left out, so that gprof shows the callee's count as unknown.
void append_arcs(std::string& bytes, const analysis::CallGraph& graph) {
  const std::size_t start = bytes.size();
  std::uint64_t extra_records = 0;
  for (const analysis::Arc& arc : graph.arcs) {
    std::uint64_t calls = arc.calls.value_or(0);
    extra_records += calls / kCallsPerRecord;
    if (extra_records > kMostArcRecords) {
      throw Error("the call counts are too large for gmon.out; choose another format");
    }
    for (; calls > 0; calls -= std::min(calls, kCallsPerRecord)) {
      append_calls(bytes, arc.caller, arc.callee, std::min(calls, kCallsPerRecord));
    }
  }
  if (bytes.size() == start) append_calls(bytes, kNone, kNone, 0);  // gprof insists on an arc
}

}  // namespace

std::string gmon(const Results& results, const ExportOptions& /*it has no names*/) {
  std::string bytes = "gmon";
  append_bytes(bytes, kVersion);
  append_bytes(bytes, std::array<char, 12>{});
  append_histograms(bytes, results.graph, results.chosen_or(kRunning));
  append_arcs(bytes, results.graph);
  return bytes;
}

std::string gmon_symbols(const Results& results, const ExportOptions& options) {
  std::vector<std::string> symbols{"[root]"};
  for (analysis::FunctionName& name : printable_names(results, options.names)) {
    symbols.push_back(std::move(name.qualified));
  }
  symbols.emplace_back("[end]");  // gprof loses the time of the last symbol
  return symbols_elf(symbols);
}

}  // namespace arcprof::formats
