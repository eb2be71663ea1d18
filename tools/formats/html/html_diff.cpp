#include "tools/formats/html/html_diff.h"

#include <fmt/core.h>

#include "tools/formats/html/html_page.h"

namespace arcprof::formats {
namespace {

using page::List;
using page::text;

void add_frame(page::FigureColumns& columns, const analysis::FrameFigures& frame,
               const std::optional<analysis::RunFigures>& function) {
  const bool estimated = function && function->estimated;
  columns.add(frame.self_ns, frame.wait_ns, frame.calls,
              {.present = function && (frame.calls > 0 || frame.total_ns > 0),
               .counted = function && function->calls,
               .self_estimated = estimated,
               .total_estimated = estimated});
}

std::string nodes(const analysis::Comparison& comparison) {
  List parent;
  List function;
  page::FigureColumns before;
  page::FigureColumns after;
  for (const analysis::ComparedFrame& frame : comparison.frames) {
    parent.add(page::index(frame.parent));
    function.add(frame.function);
    add_frame(before, frame.before, comparison.functions[frame.function].before);
    add_frame(after, frame.after, comparison.functions[frame.function].after);
  }
  return fmt::format(R"({{"parent":{},"fn":{},"before":{},"after":{}}})", parent.json(),
                     function.json(), before.json(), after.json());
}

std::string side(const analysis::ComparedSide& compared) {
  return fmt::format(R"({{"path":{},"runs":{}}})", text(compared.path), compared.runs);
}

}  // namespace

std::string html_diff(const analysis::Comparison& comparison) {
  List warnings;
  warnings.add_texts(comparison.obstacles);
  warnings.add_texts(comparison.warnings);
  List functions;
  for (const analysis::ComparedFunction& function : comparison.functions) {
    functions.add(
        fmt::format(R"({{"name":{},"object":{}}})", text(function.name), text(function.object)));
  }
  List notes;
  notes.add_texts(comparison.time_obstacles);
  return page::with_data(
      page::kDiff,
      fmt::format(
          R"({{"warnings":{},"notes":{},"before":{},"after":{},"functions":{},"nodes":{}}})",
          warnings.json(), notes.json(), side(comparison.before), side(comparison.after),
          functions.json(), nodes(comparison)));
}

}  // namespace arcprof::formats
