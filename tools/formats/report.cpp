#include "tools/formats/report.h"

#include "tools/formats/report_sections.h"
#include "tools/formats/text.h"

namespace arcprof::formats {

std::string report(const Results& results, const ReportOptions& options) {
  std::string text = heading(results);
  const Names names = printable_names(results, options.names);
  const bool all = !options.objects && !options.flat && !options.graph;
  if (names.empty()) {
    text += "\nNo function was recorded.\n";
  } else {
    if (all || options.objects) text += "\n" + objects_report(results, names);
    if (all || options.flat) text += "\n" + flat_profile(results, names, options.top);
  }
  // Even when it is empty, since programs that read the report look for it.
  if (all || options.graph) text += "\n" + graph_report(results, names, options.top);
  return text;
}

}  // namespace arcprof::formats
