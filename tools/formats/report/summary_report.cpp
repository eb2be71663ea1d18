// One screen for someone who has asked for nothing in particular: what to look at, and how.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <iterator>

#include "tools/formats/common/text.h"
#include "tools/formats/report/findings.h"
#include "tools/formats/report/report_rows.h"
#include "tools/profile/model/heap_metrics.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

constexpr std::string_view kNoLabel = "          ";
constexpr Terminal kWindowOfFile{.width = 100, .height = 36};
constexpr std::size_t kPathsListed = 3;
constexpr double kNotablePathPercent = 1;
constexpr std::size_t kFewestSummaryRows = 5;
constexpr std::size_t kMostSummaryRows = 20;
constexpr std::size_t kLinesAroundTable = 5;  // its titles, its note, and the shell's prompt
constexpr std::size_t kCallerInPath = 24;
constexpr std::string_view kSameArguments = "...";

std::string for_shell(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=/.,:@%").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : printable(word)) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

class SummaryWriter {
 public:
  SummaryWriter(const Results& results, const Names& names, const ReportOptions& options)
      : results_(results),
        names_(names),
        options_(options),
        terminal_(options.terminal.present() ? options.terminal : kWindowOfFile),
        measure_(results.chosen_or(kRunning)) {
    std::ranges::transform(options.arguments, std::back_inserter(arguments_), for_shell);
    const std::string all = fmt::format("{}", fmt::join(arguments_, " "));
    if (options.terminal.present() && columns_of(all) > terminal_.width / 2)
      arguments_ = {std::string(kSameArguments)};
  }

  [[nodiscard]] std::string write(std::size_t lines_above) const {
    const std::string above = findings() + hottest_paths();
    const std::string below = further_commands();
    const std::size_t used =
        lines_above + std::ranges::count(above + below, '\n') + kLinesAroundTable;
    const std::size_t rows = std::clamp(terminal_.height - std::min(terminal_.height, used),
                                        kFewestSummaryRows, kMostSummaryRows);
    return above + functions(options_.top == ReportOptions::kUnlimited ? rows : options_.top) +
           below;
  }

 private:
  // Its lines end in backslashes, so that it can be pasted into a shell.
  [[nodiscard]] std::string command(const ReportFinding& finding) const {
    std::vector<std::string> words;
    std::ranges::transform(finding.command, std::back_inserter(words), for_shell);
    if (finding.reads_profile) words.insert(words.end(), arguments_.begin(), arguments_.end());
    const std::string indent = std::string(kNoLabel) + "  ";
    std::string text;
    std::string line = "arcprof";
    for (const std::string& word : words) {
      if (columns_of(indent + line + word) + 3 > terminal_.width)
        text += indent + terminal_.paint(Style::kCommand, std::exchange(line, " ") + " \\") + "\n";
      line += " " + word;
    }
    return text + indent + terminal_.paint(Style::kCommand, line) + "\n";
  }

  [[nodiscard]] std::string findings() const {
    std::string text;
    for (const ReportFinding& finding : find_findings(results_, names_)) {
      text += terminal_.paragraph(finding.sentence, text.empty() ? "Findings: " : kNoLabel);
      text += command(finding);
    }
    return text.empty() ? "" : text + "\n";
  }

  // The innermost callers say the most, so the outer ones give way.
  [[nodiscard]] std::string path(const analysis::Tree& tree, NodeId id, std::size_t room) const {
    constexpr std::string_view kCut = "... > ";
    const auto name_of = [&](NodeId node) {
      return names_[results_.graph.vertex_of[tree.nodes[node].function]].name;
    };
    std::string text = fit_name(name_of(id), room / 2);
    for (id = tree.nodes[id].parent; id != kNone; id = tree.nodes[id].parent) {
      const std::string caller = fit_name(name_of(id), kCallerInPath) + " > ";
      if (columns_of(caller + text) + (tree.nodes[id].parent != kNone ? kCut.size() : 0) > room)
        return std::string(kCut) + text;
      text.insert(0, caller);
    }
    return text;
  }

  [[nodiscard]] std::string hottest_paths() const {
    if (!measure_.has_totals) return "";
    const analysis::Tree tree = analysis::merge_threads(results_.tree);
    const auto self = [&](NodeId id) { return tree.self.at(id, measure_.id); };
    std::vector<NodeId> ids;
    for (const NodeId id : tree.nodes.ids()) {
      if (measure_.share(self(id)) >= kNotablePathPercent) ids.push_back(id);
    }
    std::ranges::sort(ids, {}, [&](NodeId id) { return std::pair(-self(id), id); });
    ids.resize(std::min(ids.size(), kPathsListed));
    std::string text;
    for (const NodeId id : ids) {
      const double share = measure_.share(self(id));
      const std::string figure = fmt::format(
          "{:>6}  ", fmt::format("{}{:.1f}%", measure_.self_marks(tree.nodes[id]), share));
      const std::size_t used = std::min(terminal_.width, kNoLabel.size() + figure.size());
      text += terminal_.paint(Style::kTitle, text.empty() ? "Hottest:  " : kNoLabel) +
              terminal_.paint(heat(share), figure) + path(tree, id, terminal_.width - used) + "\n";
    }
    return text.empty() ? "" : text + "\n";
  }

  [[nodiscard]] std::string functions(std::size_t limit) const {
    const std::vector<std::string> names = distinct_names(results_, options_.names);
    const bool by_value = options_.sort == SortKey::kUsual || options_.sort == SortKey::kSelf;
    std::vector<RowFigures> rows;
    for (const VertexId id : results_.graph.vertices.ids()) {
      const analysis::Vertex& vertex = results_.graph.vertices[id];
      if (by_value && is_negligible(measure_, vertex)) continue;
      rows.emplace_back(id, vertex, names[id], measure_.id, measure_.id);
    }
    Table table({{"", "%"},
                 {"", "self"},
                 {"", "total", kRight, 1},
                 {"", "calls"},
                 {"", "waiting"},
                 {"", "function", kLeft}},
                Table::Dropped::kSilently);
    Marks marks;
    for (const Id id : rank(std::move(rows), options_.sort, limit)) {
      const analysis::Vertex& vertex = results_.graph.vertices[id];
      const double share = measure_.share(vertex.self[measure_.id]);
      table.add({fmt::format("{:.1f}", share), marks.self(measure_, vertex, &Measure::brief),
                 marks.total(measure_, vertex, &Measure::brief),
                 measure_.id == kCalls ? "" : marks.calls(vertex),
                 options_.sort == SortKey::kWait ? waiting(vertex.self[kWaiting]) : "", names[id]},
                heat(share));
    }
    const std::string text = table.text(terminal_);
    if (text.empty()) return "No function has any " + measure_.noun() + ".\n\n";
    std::string title = marks.title("Functions:", terminal_, {measure_.noun()});
    title.pop_back();
    return title + text + "\n";
  }

  [[nodiscard]] std::string further_commands() const {
    std::string text = "arcprof report --flat, --tree, --bottom-up, --graph, --objects";
    const profile::Profile& profile = results_.profile;
    if (profile.threads.size() > 1) text += ", --threads";
    if (profile.processes.size() > 1 && profile.processes.front().rank) text += ", --ranks";
    if (profile.metrics.find(profile::kAllocations) != kNone) text += ", --heap";
    text += ", --metric NAME; arcprof export html -o profile.html";
    if (arguments_ == std::vector{std::string(kSameArguments)})
      text += ". In a command, ... stands for the profiles and filters that you gave.";
    return terminal_.paragraph(text, "More:     ");
  }

  const Results& results_;
  const Names& names_;
  const ReportOptions& options_;
  Terminal terminal_;
  Measure measure_;
  std::vector<std::string> arguments_;  // quoted
};

}  // namespace

std::string summary_report(const Results& results, const Names& names, const ReportOptions& options,
                           std::size_t lines_above) {
  return SummaryWriter(results, names, options).write(lines_above);
}

}  // namespace arcprof::formats
