#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "tools/formats/common/text.h"
#include "tools/formats/export/writers.h"

namespace arcprof::formats {
namespace {

using analysis::Arc;
using analysis::Vertex;

constexpr std::size_t kArcsPerFunction = 3;  // Graphviz can take minutes over a dense graph
constexpr std::size_t kLongestLine = 100;

// Graphviz reads entities and backslashes in a label, and refuses a very long string.
std::string label(const std::vector<std::string>& lines) {
  std::string text = "\"";
  for (const std::string& line : lines) {
    if (line.empty()) continue;
    if (text.size() > 1) text += "\\n";
    std::size_t length = 0;
    for (const char c : line) {
      const bool starts_character = (static_cast<unsigned char>(c) & 0xc0U) != 0x80;
      if (starts_character && ++length > kLongestLine) {
        text += R"(\n" + ")";
        length = 1;
      }
      if (c == '"' || c == '\\') text += '\\';
      text += c;
      if (c == '&') text += "amp;";
    }
  }
  return text + '"';
}

class Drawing {
 public:
  Drawing(const Results& results, std::size_t top)
      : results_(results),
        graph_(results.graph),
        measure_(results.chosen_or(kElapsed)),
        vertices_(graph_.vertices.size()) {
    std::iota(vertices_.begin(), vertices_.end(), Id{0});
    std::ranges::sort(vertices_, {}, [&](Id id) {
      return std::pair(-graph_.vertices[id].total[measure_.id], id);
    });
    vertices_.resize(std::min(vertices_.size(), top));
    choose_arcs(std::min(top, graph_.arcs.size()) * kArcsPerFunction);
  }

  [[nodiscard]] std::string write(analysis::NameLength length) const {
    std::string text = fmt::format(
        "digraph arcprof {{\n"
        "  graph [fontname=Helvetica, labelloc=t, label={}];\n"
        "  node [fontname=Helvetica, shape=box, style=filled];\n"
        "  edge [fontname=Helvetica, fontsize=11];\n",
        title());
    const auto names = printable_names(results_, length);
    for (const Id id : vertices_) text += box(id, names[id]);
    for (const Id id : arcs_) text += arrow(graph_.arcs[id]);
    return text + "}\n";
  }

 private:
  // Each function's heaviest way in comes first, so that none floats free.
  void choose_arcs(std::size_t limit) {
    std::vector<bool> drawn(graph_.vertices.size());
    for (const Id id : vertices_) drawn[id] = true;
    std::vector<Id> all;
    for (Id id = 0; id < graph_.arcs.size(); ++id) {
      const Arc& arc = graph_.arcs[id];
      if (arc.caller != kNone && drawn[arc.caller] && drawn[arc.callee]) all.push_back(id);
    }
    std::ranges::sort(all, {},
                      [&](Id id) { return std::pair(-graph_.arcs[id].total[measure_.id], id); });
    std::vector<bool> reached(graph_.vertices.size());
    std::vector<Id> others;
    for (const Id id : all) {
      (reached[graph_.arcs[id].callee] ? others : arcs_).push_back(id);
      reached[graph_.arcs[id].callee] = true;
    }
    arcs_.insert(arcs_.end(), others.begin(), others.end());
    arcs_.resize(std::min(arcs_.size(), limit));
    arcs_left_out_ = all.size() - arcs_.size();
  }

  [[nodiscard]] std::string title() const {
    const std::vector<profile::Process>& processes = results_.profile.processes;
    std::vector<std::string> lines{
        processes.empty() ? "" : printable(analysis::base_name(processes.front().program)),
        fmt::format(
            "{} running, {} waiting. {}; ~ is estimated from samples.",
            duration(graph_.whole[kRunning]), duration(graph_.whole[kWaiting]),
            measure_.id == kElapsed ? "Times include waiting" : "Figures are " + measure_.noun())};
    for (const std::string& note : results_.filtered.notes) lines.push_back(printable(note));
    if (vertices_.size() < graph_.vertices.size()) {
      lines.push_back(fmt::format("The heaviest {} of {} functions.", vertices_.size(),
                                  graph_.vertices.size()));
    }
    if (arcs_left_out_ > 0) {
      lines.push_back(count_of(arcs_left_out_, "light arc is", "light arcs are") + " left out.");
    }
    return label(lines);
  }

  [[nodiscard]] std::string figure(const char* kind, double value, const std::string& marks,
                                   const std::string& error) const {
    return fmt::format("{} {} {}{} ({:.1f}%){}{}", measure_.metric.name, kind, marks,
                       measure_.brief(value), measure_.share(value), error.empty() ? "" : " ",
                       error);
  }

  // The more it runs itself, or has of the chosen metric, the redder.
  [[nodiscard]] std::string box(Id id, const analysis::FunctionName& name) const {
    const Vertex& vertex = graph_.vertices[id];
    const Measure hot = results_.chosen_or(kRunning);
    const double heat = std::min(hot.share(vertex.self[hot.id]) / 50, 1.0);
    const double self = vertex.self[measure_.id];
    const bool waits = measure_.id == kElapsed && vertex.self[kWaiting] > self / 10;
    return fmt::format(
        "  f{} [label={}, fillcolor=\"{:.3f} {:.3f} 1\"{}];\n", id,
        label({name.name, name.object,
               figure("total", vertex.total[measure_.id], measure_.total_marks(vertex),
                      measure_.total_error(vertex)),
               measure_.knows_self(vertex)
                   ? figure("self", self, measure_.self_marks(vertex), measure_.self_error(vertex))
                   : "",
               waits ? duration(vertex.self[kWaiting]) + " of it waiting" : "",
               vertex.counted ? count_of(vertex.calls, "call", "calls") : "calls not counted"}),
        0.12 * (1 - heat), 0.04 + 0.56 * heat, vertex.counted ? "" : ", style=\"filled,dashed\"");
  }

  [[nodiscard]] std::string arrow(const Arc& arc) const {
    const bool estimated = graph_.vertices[arc.callee].total_estimated && measure_.metric.sampled;
    const char* mark = estimated ? "~" : "";
    return fmt::format(
        "  f{} -> f{} [label={}, penwidth={:.2f}{}];\n", Id{arc.caller}, Id{arc.callee},
        label({arc.calls ? count_of(*arc.calls, "call", "calls") : "",
               arc.total[measure_.id] > 0 ? mark + measure_.brief(arc.total[measure_.id]) : ""}),
        1 + measure_.share(arc.total[measure_.id]) / 20, arc.calls ? "" : ", style=dashed");
  }

  const Results& results_;
  const analysis::CallGraph& graph_;
  Measure measure_;
  std::vector<Id> vertices_;
  std::vector<Id> arcs_;
  std::size_t arcs_left_out_ = 0;
};

}  // namespace

std::string dot(const Results& results, const ExportOptions& options) {
  return Drawing(results, options.top).write(options.names);
}

}  // namespace arcprof::formats
