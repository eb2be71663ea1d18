// The call graph, in gprof's layout to the letter: gprof2dot and others parse it. That leaves no
// room for units, marks or further columns. Only on a terminal are names shortened to fit.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <tuple>

#include "tools/formats/common/text.h"
#include "tools/formats/report/report_sections.h"
#include "tools/support/fit_names.h"

namespace arcprof::formats {
namespace {

using analysis::Arc;
using analysis::CycleId;
using analysis::Vertex;

constexpr std::string_view kRule = "-----------------------------------------------";
constexpr std::size_t kReadableGraphName = 16;

// A function or a whole cycle.
struct Entry {
  VertexId vertex = kNone;
  CycleId cycle = kNone;
  double total = 0;
};

// The column "called": a count, and what gprof puts after it, such as "/12" or "+3".
struct Called {
  std::string count;
  std::string rest;
};

// A name, and what gprof puts after it, such as " <cycle 1> [3]".
struct Title {
  std::string name;
  std::string rest;
};

class GraphWriter {
 public:
  GraphWriter(const Results& results, const Names& names, const ReportOptions& options)
      : graph_(results.graph),
        names_(names),
        terminal_(options.terminal),
        measure_(results.chosen_or(kElapsed)),
        metric_(measure_.id),
        index_(graph_.vertices.size()) {
    choose_entries(options.top);
    if (terminal_.present()) count_width_ = 3;
    time_width_ = std::max<std::size_t>(8, figure(measure_.whole).size());
    for (const Vertex& vertex : graph_.vertices) {
      count_width_ =
          std::max(count_width_, std::max(std::to_string(vertex.calls).size(),
                                          std::to_string(vertex.library_calls).size() + 1));
    }
  }

  [[nodiscard]] std::string write() const {
    const std::string titles =
        fmt::format("index % time {:>{}} {:>{}} {:>{}}{:{}}", "self", time_width_, "children",
                    time_width_, "called", count_width_ + 3, "", count_width_ - 2);
    std::string text = line(titles + " ", {"name", ""}, Style::kFaint);
    const std::string rule =
        terminal_.paint(Style::kFaint,
                        terminal_.present() ? kRule.substr(0, terminal_.width) : kRule) +
        "\n";
    for (std::size_t i = 0; i < shown_; ++i) {
      const Entry& entry = entries_[i];
      text += entry.cycle == kNone ? function_entry(entry.vertex) : cycle_entry(entry.cycle, i + 1);
      text += rule;
    }
    return terminal_.present() ? text : text + "\f\n";
  }

 private:
  void choose_entries(std::size_t top) {
    for (const CycleId id : graph_.cycles.ids()) {
      double total = graph_.cycles[id].total[metric_];
      // A cycle stands before its members, whatever the rounding.
      for (const VertexId member : graph_.cycles[id].members) {
        total = std::max(total, graph_.vertices[member].total[metric_]);
      }
      entries_.push_back({.cycle = id, .total = total});
    }
    for (const VertexId id : graph_.vertices.ids()) {
      entries_.push_back({.vertex = id, .total = graph_.vertices[id].total[metric_]});
    }
    std::ranges::sort(entries_, {}, [](const Entry& entry) {
      return std::tuple(-entry.total, entry.cycle, entry.vertex);
    });
    std::size_t functions = 0;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (entries_[i].vertex == kNone) continue;
      index_[entries_[i].vertex] = i + 1;
      if (++functions <= top) shown_ = i + 1;
    }
  }

  [[nodiscard]] std::string function_entry(VertexId id) const {
    const Vertex& vertex = graph_.vertices[id];
    std::string text;
    std::vector<ArcId> callers = by_falling_time(vertex.arcs_in);
    std::ranges::reverse(callers);  // the heaviest arcs stand next to the function
    for (const ArcId arc : callers) text += arc_line(graph_.arcs[arc], graph_.arcs[arc].caller);
    if (callers.empty()) text += spontaneous();

    Called called;
    if (vertex.counted) called = with_recursion(calls_from_others(vertex), vertex.calls_to_self);
    text += primary_line(index_[id], vertex.self[metric_], vertex.total[metric_], called, name(id));
    for (const ArcId arc : by_falling_time(vertex.arcs_out)) {
      text += arc_line(graph_.arcs[arc], graph_.arcs[arc].callee);
    }
    return text;
  }

  [[nodiscard]] std::string cycle_entry(CycleId id, std::size_t index) const {
    const analysis::Cycle& cycle = graph_.cycles[id];
    std::string text = primary_line(index, cycle.self[metric_], cycle.total[metric_],
                                    with_recursion(cycle.calls_from_outside, cycle.calls_inside),
                                    {fmt::format("<cycle {} as a whole>", id + 1), ""});
    std::vector<VertexId> members = cycle.members;
    std::ranges::sort(members, {}, [&](VertexId member) { return index_[member]; });
    for (const VertexId member : members) {
      if (index_[member] > shown_) break;
      const Vertex& vertex = graph_.vertices[member];
      text += side_line(times(vertex.self[metric_], vertex.total[metric_]),
                        with_recursion(calls_from_others(vertex), vertex.calls_to_self),
                        reference(member, true));
    }
    return text;
  }

  [[nodiscard]] std::string arc_line(const Arc& arc, VertexId other) const {
    if (other == kNone) return spontaneous();
    const std::string measured = times(arc.self[metric_], arc.total[metric_]);
    if (arc.library_calls != 0)
      return side_line(measured, {"*" + std::to_string(arc.library_calls), ""},
                       reference(other, false));
    if (!arc.calls) return side_line(measured, {"?", ""}, reference(other, false));

    const Vertex& callee = graph_.vertices[arc.callee];
    const bool in_cycle =
        callee.cycle != kNone && callee.cycle == graph_.vertices[arc.caller].cycle;
    Called called{std::to_string(*arc.calls), ""};
    if (arc.caller != arc.callee) called.rest = fmt::format("/{}", calls_from_others(callee));
    const bool only_nested = (in_cycle || arc.caller == arc.callee) && arc.total[metric_] <= 0;
    return side_line(only_nested ? "" : measured, called, reference(other, true));
  }

  [[nodiscard]] std::string spontaneous() const { return side_line("", {}, {"<spontaneous>", ""}); }

  [[nodiscard]] std::string primary_line(std::size_t index, double self, double total,
                                         const Called& called, Title title) const {
    title.rest += fmt::format(" [{}]", index);
    return line(fmt::format("{:<6} {:5.1f} {} {} ", fmt::format("[{}]", index),
                            measure_.share(total), times(self, total), column(called)),
                title, Style::kTitle);
  }

  [[nodiscard]] std::string side_line(const std::string& measured, const Called& called,
                                      const Title& title) const {
    return line(fmt::format("{:13}{:{}} {} {:{}}", "", measured, (2 * time_width_) + 1,
                            column(called), "", terminal_.present() ? 2 : 4),
                title, Style::kPlain);
  }

  [[nodiscard]] std::string line(std::string figures, const Title& title, Style style) const {
    if (!terminal_.present()) return figures + title.name + title.rest + '\n';
    std::string above;
    const std::size_t least = std::min(columns_of(title.name), kReadableGraphName);
    if (figures.size() + least + title.rest.size() > terminal_.width) {
      figures.erase(figures.find_last_not_of(' ') + 1);
      if (!figures.empty()) above = terminal_.paragraph(figures);
      figures.assign(style == Style::kTitle ? 2 : 4, ' ');
    }
    const std::size_t used = std::min(figures.size() + title.rest.size(), terminal_.width);
    return above +
           terminal_.paint(style,
                           figures + fit_name(title.name, terminal_.width - used) + title.rest) +
           '\n';
  }

  // Parsers want a decimal point in every figure.
  [[nodiscard]] std::string figure(double value) const {
    return measure_.plain(value) + (measure_.metric.is_time() ? "" : ".0");
  }

  [[nodiscard]] std::string times(double self, double total) const {
    return fmt::format("{:>{}} {:>{}}", figure(self), time_width_, figure(total - self),
                       time_width_);
  }

  [[nodiscard]] std::string column(const Called& called) const {
    return fmt::format("{:>{}}{:<{}}", called.count, count_width_, called.rest, count_width_ + 1);
  }

  // Parsers skip a line that ends in "(n)", gprof's sign for a function that has no entry. It also
  // serves for an arc without a count, which they could only misread.
  [[nodiscard]] Title reference(VertexId id, bool counted) const {
    Title title = name(id);
    title.rest += counted && index_[id] <= shown_ ? fmt::format(" [{}]", index_[id])
                                                  : fmt::format(" ({})", index_[id]);
    return title;
  }

  [[nodiscard]] Title name(VertexId id) const {
    std::string text = names_[id].qualified;
    // A user's name must not pass for the mark of a cycle.
    const std::size_t mark = text.rfind(" <cycle ");
    if (mark != std::string::npos) text.replace(mark, 1, "\\x20");
    const CycleId cycle = graph_.vertices[id].cycle;
    return {text, cycle == kNone ? "" : fmt::format(" <cycle {}>", cycle + 1)};
  }

  [[nodiscard]] std::vector<ArcId> by_falling_time(std::vector<ArcId> arcs) const {
    std::ranges::sort(arcs, std::greater{}, [&](ArcId arc) {
      return std::pair(graph_.arcs[arc].total[metric_],
                       graph_.arcs[arc].calls.value_or(graph_.arcs[arc].library_calls));
    });
    return arcs;
  }

  static std::uint64_t calls_from_others(const Vertex& vertex) {
    return vertex.calls - vertex.calls_to_self;
  }

  static Called with_recursion(std::uint64_t calls, std::uint64_t recursive) {
    return {std::to_string(calls), recursive == 0 ? "" : fmt::format("+{}", recursive)};
  }

  const analysis::CallGraph& graph_;
  const Names& names_;
  const Terminal& terminal_;
  Measure measure_;
  MetricId metric_;
  std::vector<Entry> entries_;
  std::vector<std::size_t> index_;  // of each vertex's entry, from 1
  std::size_t shown_ = 0;
  std::size_t time_width_ = 0;
  std::size_t count_width_ = 7;
};

}  // namespace

std::string graph_report(const Results& results, const Names& names, const ReportOptions& options) {
  const Terminal& terminal = options.terminal;
  const Measure measure = results.chosen_or(kElapsed);
  const std::string guide = fmt::format(
      "Callers stand above each function and callees below, with the {} measured on that "
      "arc,{}{}. The flat profile marks the functions whose {} are estimates.",
      measure.unit(), terminal.present() ? ' ' : '\n',
      measure.id == kElapsed     ? "waiting included"
      : measure.metric.is_time() ? measure.noun() + " only"
                                 : "callees included",
      measure.metric.is_time() ? "times" : "figures");
  return terminal.paint(Style::kTitle, "Call graph:") + "\n\n" + terminal.paragraph(guide) + "\n" +
         GraphWriter(results, names, options).write();
}

}  // namespace arcprof::formats
