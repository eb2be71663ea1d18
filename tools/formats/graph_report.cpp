// The call graph, in gprof's layout to the letter: gprof2dot and others parse it. That leaves no
// room for units, marks or further columns.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <tuple>

#include "tools/formats/report_sections.h"
#include "tools/formats/text.h"

namespace arcprof::formats {
namespace {

using analysis::Arc;
using analysis::Vertex;

constexpr std::string_view kRule = "-----------------------------------------------\n";

// A function or a whole cycle.
struct Entry {
  Id vertex = kNone;
  Id cycle = kNone;
  double total_ns = 0;
};

// The column "called": a count, and what gprof puts after it, such as "/12" or "+3".
struct Called {
  std::string count;
  std::string rest;
};

class GraphWriter {
 public:
  GraphWriter(const Results& results, const Names& names, std::size_t top)
      : graph_(results.graph),
        names_(names),
        whole_ns_(graph_.running_ns + graph_.wait_ns),
        seconds_(whole_ns_),
        index_(graph_.vertices.size()) {
    choose_entries(top);
    time_width_ = std::max<std::size_t>(8, seconds_(whole_ns_).size());
    for (const Vertex& vertex : graph_.vertices) {
      count_width_ = std::max(count_width_, std::to_string(vertex.calls.value_or(0)).size());
    }
  }

  [[nodiscard]] std::string write() const {
    std::string text =
        fmt::format("index % time {:>{}} {:>{}} {:>{}}{:{}} name\n", "self", time_width_,
                    "children", time_width_, "called", count_width_ + 3, "", count_width_ - 2);
    for (std::size_t i = 0; i < shown_; ++i) {
      const Entry& entry = entries_[i];
      text += entry.cycle == kNone ? function_entry(entry.vertex) : cycle_entry(entry.cycle, i + 1);
      text += kRule;
    }
    return text + "\f\n";
  }

 private:
  void choose_entries(std::size_t top) {
    for (Id id = 0; id < graph_.cycles.size(); ++id) {
      double total_ns = graph_.cycles[id].total_ns;
      // A cycle stands before its members, whatever the rounding.
      for (const Id member : graph_.cycles[id].members) {
        total_ns = std::max(total_ns, graph_.vertices[member].total_ns);
      }
      entries_.push_back({.cycle = id, .total_ns = total_ns});
    }
    for (Id id = 0; id < graph_.vertices.size(); ++id) {
      entries_.push_back({.vertex = id, .total_ns = graph_.vertices[id].total_ns});
    }
    std::ranges::sort(entries_, {}, [](const Entry& entry) {
      return std::tuple(-entry.total_ns, entry.cycle, entry.vertex);
    });
    std::size_t functions = 0;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (entries_[i].vertex == kNone) continue;
      index_[entries_[i].vertex] = i + 1;
      if (++functions <= top) shown_ = i + 1;
    }
  }

  [[nodiscard]] std::string function_entry(Id id) const {
    const Vertex& vertex = graph_.vertices[id];
    std::string text;
    std::vector<Id> callers = by_falling_time(vertex.arcs_in);
    std::ranges::reverse(callers);  // the heaviest arcs stand next to the function
    for (const Id arc : callers) text += arc_line(graph_.arcs[arc], graph_.arcs[arc].caller);
    if (callers.empty()) text += spontaneous();

    Called called;
    if (vertex.calls) called = with_recursion(calls_from_others(vertex), vertex.calls_to_self);
    text += primary_line(index_[id], vertex.self_ns, vertex.total_ns, called, name(id));
    for (const Id arc : by_falling_time(vertex.arcs_out)) {
      text += arc_line(graph_.arcs[arc], graph_.arcs[arc].callee);
    }
    return text;
  }

  [[nodiscard]] std::string cycle_entry(Id id, std::size_t index) const {
    const analysis::Cycle& cycle = graph_.cycles[id];
    std::string text = primary_line(index, cycle.self_ns, cycle.total_ns,
                                    with_recursion(cycle.calls_from_outside, cycle.calls_inside),
                                    fmt::format("<cycle {} as a whole>", id + 1));
    std::vector<Id> members = cycle.members;
    std::ranges::sort(members, {}, [&](Id member) { return index_[member]; });
    for (const Id member : members) {
      if (index_[member] > shown_) break;
      const Vertex& vertex = graph_.vertices[member];
      text += side_line(times(vertex.self_ns, vertex.total_ns),
                        with_recursion(calls_from_others(vertex), vertex.calls_to_self),
                        reference(member, true));
    }
    return text;
  }

  [[nodiscard]] std::string arc_line(const Arc& arc, Id other) const {
    if (other == kNone) return spontaneous();
    const std::string measured = times(arc.self_ns, arc.total_ns);
    if (!arc.calls) return side_line(measured, {"?", ""}, reference(other, false));

    const Vertex& callee = graph_.vertices[arc.callee];
    const bool in_cycle =
        callee.cycle != kNone && callee.cycle == graph_.vertices[arc.caller].cycle;
    Called called{std::to_string(*arc.calls), ""};
    if (arc.caller != arc.callee) called.rest = fmt::format("/{}", calls_from_others(callee));
    const bool only_nested = (in_cycle || arc.caller == arc.callee) && arc.total_ns <= 0;
    return side_line(only_nested ? "" : measured, called, reference(other, true));
  }

  [[nodiscard]] std::string spontaneous() const { return side_line("", {}, "<spontaneous>"); }

  [[nodiscard]] std::string primary_line(std::size_t index, double self_ns, double total_ns,
                                         const Called& called, const std::string& title) const {
    return fmt::format("{:<6} {:5.1f} {} {} {} [{}]\n", fmt::format("[{}]", index),
                       percent(total_ns, whole_ns_), times(self_ns, total_ns), column(called),
                       title, index);
  }

  [[nodiscard]] std::string side_line(const std::string& measured, const Called& called,
                                      const std::string& title) const {
    return fmt::format("{:13}{:{}} {}     {}\n", "", measured, (2 * time_width_) + 1,
                       column(called), title);
  }

  [[nodiscard]] std::string times(double self_ns, double total_ns) const {
    return fmt::format("{:>{}} {:>{}}", seconds_(self_ns), time_width_,
                       seconds_(total_ns - self_ns), time_width_);
  }

  [[nodiscard]] std::string column(const Called& called) const {
    return fmt::format("{:>{}}{:<{}}", called.count, count_width_, called.rest, count_width_ + 1);
  }

  // Parsers skip a line that ends in "(n)", gprof's sign for a function that has no entry. It also
  // serves for an arc without a count, which they could only misread.
  [[nodiscard]] std::string reference(Id id, bool counted) const {
    return counted && index_[id] <= shown_ ? fmt::format("{} [{}]", name(id), index_[id])
                                           : fmt::format("{} ({})", name(id), index_[id]);
  }

  [[nodiscard]] std::string name(Id id) const {
    std::string text = names_[id].qualified;
    // A user's name must not pass for the mark of a cycle.
    const std::size_t mark = text.rfind(" <cycle ");
    if (mark != std::string::npos) text.replace(mark, 1, "\\x20");
    const Id cycle = graph_.vertices[id].cycle;
    return cycle == kNone ? text : fmt::format("{} <cycle {}>", text, cycle + 1);
  }

  [[nodiscard]] std::vector<Id> by_falling_time(std::vector<Id> arcs) const {
    std::ranges::sort(arcs, std::greater{}, [&](Id arc) {
      return std::pair(graph_.arcs[arc].total_ns, graph_.arcs[arc].calls.value_or(0));
    });
    return arcs;
  }

  static std::uint64_t calls_from_others(const Vertex& vertex) {
    return vertex.calls.value_or(0) - vertex.calls_to_self;
  }

  static Called with_recursion(std::uint64_t calls, std::uint64_t recursive) {
    return {std::to_string(calls), recursive == 0 ? "" : fmt::format("+{}", recursive)};
  }

  const analysis::CallGraph& graph_;
  const Names& names_;
  double whole_ns_;
  Seconds seconds_;
  std::vector<Entry> entries_;
  std::vector<std::size_t> index_;  // of each vertex's entry, from 1
  std::size_t shown_ = 0;
  std::size_t time_width_ = 0;
  std::size_t count_width_ = 7;
};

}  // namespace

std::string graph_report(const Results& results, const Names& names, std::size_t top) {
  return "Call graph:\n\n"
         "Callers stand above each function and callees below, with the seconds measured on that "
         "arc,\nwaiting included. The flat profile marks the functions whose times are "
         "estimates.\n\n" +
         GraphWriter(results, names, top).write();
}

}  // namespace arcprof::formats
