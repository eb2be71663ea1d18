#include "tools/formats/report/annotate_asm.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "names/names.h"
#include "tools/formats/common/text.h"
#include "tools/profile/model/work_metrics.h"
#include "tools/support/error.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

using profile::Instruction;

// A longer function is shown only around the instructions that have figures.
constexpr std::size_t kInstructionsShownWhole = 150;
constexpr std::size_t kNeighbourInstructions = 6;

using ValuesByAddress = std::map<std::uint64_t, double>;

// Turns "jmp 11a0 <_ZN2ns1fEi+0x20>" into "jmp 11a0 <+0x20>", and demangles other symbols.
std::string readable(std::string text, const std::string& own_symbol) {
  const std::size_t open = text.rfind('<');
  if (open == std::string::npos) return printable(text);
  const std::size_t size = text.find_first_of("+@>", open) - open - 1;
  const std::string symbol = text.substr(open + 1, size);
  const bool is_inside = symbol == own_symbol && text.find('+', open) != std::string::npos;
  return printable(text.replace(
      open + 1, size, is_inside ? "" : names::short_name(symbol, analysis::kUsualNameWidth)));
}

class AsmWriter {
 public:
  AsmWriter(Measure measure, const ReadSource& read_source)
      : measure_(std::move(measure)), read_source_(read_source) {}

  [[nodiscard]] std::string listing(const std::vector<Instruction>& instructions,
                                    const ValuesByAddress& by_address,
                                    const std::string& symbol) const {
    std::vector<double> values(instructions.size());
    std::vector<bool> shown(instructions.size(), instructions.size() <= kInstructionsShownWhole);
    for (const auto& [address, value] : by_address) {
      const auto after = std::ranges::upper_bound(instructions, address, {}, &Instruction::address);
      const std::size_t index = std::max<std::size_t>(after - instructions.begin(), 1) - 1;
      values[index] += value;
      const std::size_t end = std::min(index + kNeighbourInstructions + 1, shown.size());
      for (std::size_t i = index - std::min(index, kNeighbourInstructions); i < end; ++i)
        shown[i] = true;
    }
    Table table(
        {{"", "%"}, {"", measure_.metric.name}, {"", "address"}, {"", "instruction", kLeft}});
    std::string previous;
    for (std::size_t i = 0; i < instructions.size(); ++i) {
      if (!shown[i]) {
        if (i == 0 || shown[i - 1]) table.add({"", "", "...", ""});
        previous.clear();
        continue;
      }
      if (std::string line = source_of(instructions[i]); !line.empty() && line != previous)
        table.add({"", "", "", previous = std::move(line)});
      table.add({values[i] > 0 ? fmt::format("{:.1f}", measure_.share(values[i])) : "",
                 values[i] > 0 ? figure(values[i]) : "",
                 fmt::format("{:x}", instructions[i].address),
                 "    " + readable(instructions[i].text, symbol)});
    }
    return table.text();
  }

  // Only samples can tell one instruction's time from another's.
  [[nodiscard]] std::string figure(double value) const {
    return (measure_.metric.sampled ? "~" : "") + measure_.brief(value);
  }

 private:
  [[nodiscard]] std::string source_of(const Instruction& instruction) const {
    if (instruction.source.empty() || instruction.source.front().line == 0) return "";
    const profile::SourceFrame& frame = instruction.source.front();
    const std::vector<std::string>& lines = read_source_(frame.file);
    std::string text = frame.line <= lines.size() ? lines[frame.line - 1] : "";
    std::ranges::replace_if(text, [](char c) { return c == '\t' || c == '\r'; }, ' ');
    text.erase(0, text.find_first_not_of(' '));
    return printable(fmt::format("{}:{}  {}", analysis::base_name(frame.file), frame.line, text));
  }

  Measure measure_;  // its whole is the function's
  const ReadSource& read_source_;
};

}  // namespace

std::string annotate_asm(const Results& results, VertexId vertex, profile::MachineCode& code,
                         analysis::NameLength length, const ReadSource& read_source) {
  const std::string name = printable_names(results, length)[vertex].qualified;
  const Measure of_run = results.chosen_or(kRunning);
  if (of_run.metric.name == profile::kWork)
    throw Error("work is counted for each line, and not for each instruction; leave out --asm");
  Measure measure = of_run;
  const analysis::Vertex& sum = results.graph.vertices[vertex];
  measure.whole = sum.self[measure.id];

  std::map<profile::CodeRange, ValuesByAddress> ranges;
  double unplaced = 0;
  for (const LineId id : results.tree.lines.ids()) {
    const analysis::Line& line = results.tree.lines[id];
    const double value = results.tree.line_values.at(id, measure.id);
    if (value <= 0 || results.tree.nodes[line.node].function != sum.function) continue;
    const auto [range, address] = code.find(line.location);
    (range.symbol != nullptr ? ranges[range][address] : unplaced) += value;
  }
  if (ranges.empty()) {
    throw Error(fmt::format(
        "no instruction of {} has any {}. --asm needs samples in the function, the binary that "
        "ran, and the recorded files rather than a merged one",
        name, measure.noun()));
  }

  const AsmWriter writer(measure, read_source);
  std::string text =
      fmt::format("{}\nself {}{} ({:.1f}% of all {})\n", name, measure.self_marks(sum),
                  measure.brief(measure.whole), of_run.share(measure.whole), measure.noun());
  // The compiler may have split the function, or made several copies of it.
  std::map<std::pair<std::string, std::uint64_t>, std::string> listings;
  for (const auto& [range, values] : ranges) {
    const std::string binary = printable(range.binary->found_at().string());
    listings[{binary, range.symbol->start}] =
        fmt::format("\n{} in {}:\n{}",
                    printable(names::short_name(range.symbol->name, analysis::kUsualNameWidth)),
                    binary, writer.listing(code.disassemble(range), values, range.symbol->name));
  }
  for (const auto& [place, listing] : listings) text += listing;
  if (unplaced > 0) {
    text += fmt::format("\n({}, or {:.1f}%, is at no known instruction)\n", writer.figure(unplaced),
                        measure.share(unplaced));
  }
  return text;
}

}  // namespace arcprof::formats
