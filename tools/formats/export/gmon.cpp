#include "tools/formats/export/gmon.h"

#include <algorithm>

#include "tools/formats/common/text.h"
#include "tools/formats/export/symbols_elf.h"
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
std::uint64_t address_of(Id vertex) {
  return symbol_address(vertex == kNone ? 0 : std::size_t{vertex} + 1);
}

std::uint32_t ticks_per_second(double running_ns) {
  std::uint32_t rate = 1'000'000;
  while (rate > 1 && running_ns / 1e9 * rate > kMostTicks) rate /= 10;
  return rate;
}

// A histogram of one bin. Records for the same address add up.
void append_ticks(std::string& bytes, std::uint64_t address, std::uint32_t rate,
                  std::uint64_t ticks) {
  append_bytes(bytes, kHistogramTag);
  append_bytes(bytes, address);
  append_bytes(bytes, address + 2);
  append_bytes(bytes, std::uint32_t{1});
  append_bytes(bytes, rate);
  append_bytes(bytes, std::array<char, 15>{"seconds"});
  append_bytes(bytes, 's');
  append_bytes(bytes, static_cast<std::uint16_t>(ticks));
}

void append_calls(std::string& bytes, Id caller, Id callee, std::uint64_t calls) {
  append_bytes(bytes, kArcTag);
  append_bytes(bytes, address_of(caller));
  append_bytes(bytes, address_of(callee));
  append_bytes(bytes, static_cast<std::uint32_t>(calls));
}

void append_times(std::string& bytes, const analysis::CallGraph& graph) {
  const std::uint32_t rate = ticks_per_second(graph.running_ns);
  append_ticks(bytes, address_of(kNone), rate, 0);  // gprof refuses a file without a histogram
  for (Id id = 0; id < graph.vertices.size(); ++id) {
    std::uint64_t ticks =
        whole_ns(std::min(graph.vertices[id].running_ns() / 1e9 * rate, kMostTicks));
    for (; ticks > 0; ticks -= std::min(ticks, kTicksPerRecord)) {
      append_ticks(bytes, address_of(id), rate, std::min(ticks, kTicksPerRecord));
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

GmonFiles gmon(const Results& results, analysis::NameLength length) {
  std::string bytes = "gmon";
  append_bytes(bytes, kVersion);
  append_bytes(bytes, std::array<char, 12>{});
  append_times(bytes, results.graph);
  append_arcs(bytes, results.graph);

  std::vector<std::string> symbols{"[root]"};
  for (analysis::FunctionName& name : printable_names(results, length)) {
    symbols.push_back(std::move(name.qualified));
  }
  symbols.emplace_back("[end]");  // gprof loses the time of the last symbol
  return {.gmon_out = std::move(bytes), .symbols_elf = symbols_elf(symbols)};
}

}  // namespace arcprof::formats
