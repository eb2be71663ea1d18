// One screen for someone who has asked for nothing in particular: what to look at, and how.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <span>

#include "tools/formats/common/text.h"
#include "tools/formats/report/findings.h"
#include "tools/formats/report/hot_paths.h"
#include "tools/formats/report/report_rows.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

constexpr std::string_view kNoLabel = "          ";
constexpr Terminal kWindowOfFile{.width = 100, .height = 36};
constexpr std::size_t kPathFigureWidth = 9;
constexpr std::size_t kFewestSummaryRows = 3;
constexpr std::size_t kMostSummaryRows = 20;
constexpr std::size_t kPromptLines = 1;
constexpr std::size_t kArgumentIndent = 16;         // with the backslash at the end of their line
constexpr std::string_view kSameArguments = "...";  // for those that would not fit on a line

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
        measure_(results.chosen_or(kRunning)),
        distinct_(distinct_names(results, options.names)),
        ranked_(ranked_functions()) {
    std::ranges::transform(options.arguments, std::back_inserter(arguments_), for_shell);
    const std::string all = fmt::format("{}", fmt::join(arguments_, " "));
    if (options.terminal.present() && columns_of(all) + kArgumentIndent > terminal_.width)
      arguments_ = {std::string(kSameArguments)};
  }

  [[nodiscard]] std::string write(std::size_t lines_above) const {
    std::vector<ReportFinding> found = find_findings(results_, names_);
    const std::string paths = hottest_paths();
    const std::string below = further_commands();
    const auto spare_lines = [&](std::size_t rows) {
      const std::string text = findings(found) + paths + functions(rows) + below;
      return static_cast<std::ptrdiff_t>(terminal_.height - lines_above - kPromptLines) -
             std::ranges::count(text, '\n');
    };
    // What scrolls off the top is not read, so the last findings and functions give way.
    for (std::size_t i = found.size(); i-- > 0;) {
      if (found[i].is_minor && spare_lines(kFewestSummaryRows) < 0)
        found.erase(found.begin() + static_cast<std::ptrdiff_t>(i));
    }
    std::size_t rows = kMostSummaryRows;
    while (rows > kFewestSummaryRows && spare_lines(rows) < 0) --rows;
    if (options_.top != ReportOptions::kUnlimited) {
      rows = options_.top;
    } else if (spare_lines(rows) < 0 && !paths.empty() && found.size() > 1) {
      // The findings of several metrics say more than three functions would.
      return findings(found) + paths + below;
    }
    return findings(found) + paths + functions(rows) + below;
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
    for (std::size_t i = 0; i < words.size(); ++i) {
      std::string word = words[i];
      // An option stays on one line with its value, if they fit.
      if (word.starts_with("--") && i + 1 < words.size() && !words[i + 1].starts_with("--") &&
          word.size() + columns_of(words[i + 1]) + kArgumentIndent < terminal_.width) {
        word += " " + words[++i];
      }
      if (indent.size() + columns_of(line) + columns_of(word) + 3 > terminal_.width)
        text += indent + terminal_.paint(Style::kCommand, std::exchange(line, " ") + " \\") + "\n";
      line += " " + word;
    }
    return text + indent + terminal_.paint(Style::kCommand, line) + "\n";
  }

  [[nodiscard]] std::string findings(const std::vector<ReportFinding>& found) const {
    std::string text;
    for (std::size_t i = 0; i < found.size(); ++i) {
      text += terminal_.paragraph(found[i].sentence, i == 0 ? "Findings: " : kNoLabel);
      if (i + 1 == found.size() || found[i + 1].command != found[i].command)
        text += command(found[i]);
    }
    return text.empty() ? "" : text + "\n";
  }

  [[nodiscard]] std::string hottest_paths() const {
    const std::size_t used = std::min(terminal_.width, kNoLabel.size() + kPathFigureWidth);
    std::string text;
    for (const HotPath& path : find_hot_paths(results_, options_.names, terminal_.width - used)) {
      const double share = measure_.share(path.value);
      const std::string figure = fmt::format("{}{:.1f}%  ", path.estimated ? "~" : "", share);
      text += terminal_.paint(Style::kTitle, text.empty() ? "Hottest:  " : kNoLabel) +
              terminal_.paint(heat(share), fmt::format("{:>{}}", figure, kPathFigureWidth)) +
              path.text + "\n";
    }
    return text.empty() ? "" : text + command({"", {"report", "--tree"}}) + "\n";
  }

  [[nodiscard]] std::vector<Id> ranked_functions() const {
    const bool by_value = options_.sort == SortKey::kUsual || options_.sort == SortKey::kSelf;
    std::vector<RowFigures> rows;
    for (const VertexId id : results_.graph.vertices.ids()) {
      const analysis::Vertex& vertex = results_.graph.vertices[id];
      if (by_value && is_negligible(measure_, vertex)) continue;
      rows.emplace_back(id, vertex, distinct_[id], measure_.id, measure_.id);
    }
    return rank(std::move(rows), options_.sort);
  }

  [[nodiscard]] std::string functions(std::size_t limit) const {
    Table table({{"", "%"},
                 {"", "self"},
                 {"", "total", kRight, 1},
                 {"", "calls"},
                 {"", "waiting"},
                 {"", "function", kLeft}},
                Table::Dropped::kSilently);
    Marks marks;
    for (const Id id : std::span(ranked_).first(std::min(limit, ranked_.size()))) {
      const analysis::Vertex& vertex = results_.graph.vertices[id];
      const double share = measure_.share(vertex.self[measure_.id]);
      table.add(
          {fmt::format("{:.1f}", share), marks.self(measure_, vertex, &Measure::brief),
           marks.total(measure_, vertex, &Measure::brief),
           measure_.id == kCalls ? "" : marks.calls(vertex),
           options_.sort == SortKey::kWait ? waiting(vertex.self[kWaiting]) : "", distinct_[id]},
          heat(share));
    }
    const std::string text = table.text(terminal_);
    if (text.empty()) return "No function has any " + measure_.noun() + ".\n\n";
    std::string title = marks.title("Functions:", terminal_, {measure_.noun()});
    title.pop_back();
    return title + text + "\n";
  }

  [[nodiscard]] std::string further_commands() const {
    std::string text = "arcprof report --flat, --bottom-up, --graph, --waits";
    const profile::Profile& profile = results_.profile;
    if (profile.threads.size() > 1) text += ", --threads";
    if (profile.processes.size() > 1 && profile.processes.front().rank) text += ", --ranks";
    text = terminal_.paragraph(text, "More:     ") +
           terminal_.paragraph("arcprof export html -o profile.html", kNoLabel);
    if (arguments_ != std::vector{std::string(kSameArguments)}) return text;
    return text +
           terminal_.paragraph("In a command, ... stands for your profiles and filters.", kNoLabel);
  }

  const Results& results_;
  const Names& names_;
  const ReportOptions& options_;
  Terminal terminal_;
  Measure measure_;
  std::vector<std::string> distinct_;
  std::vector<Id> ranked_;
  std::vector<std::string> arguments_;  // quoted
};

}  // namespace

std::string summary_report(const Results& results, const Names& names, const ReportOptions& options,
                           std::size_t lines_above) {
  return SummaryWriter(results, names, options).write(lines_above);
}

}  // namespace arcprof::formats
