// One function for each format. Those with source lines have them only if the profile has.
#pragma once

#include <string>

#include "tools/formats/common/results.h"

namespace arcprof::formats {

// Schema 1, as docs/json.md describes it. Fields may be added, but never changed or removed.
std::string json(const Results& results, const ExportOptions& options = {});

// For KCachegrind, callgrind_annotate and gprof2dot.
std::string callgrind(const Results& results, const ExportOptions& options = {});

// A gzipped profile.proto.
std::string pprof(const Results& results, const ExportOptions& options = {});

// Stacks for flame graphs, one a line, with their nanoseconds or the chosen metric.
std::string folded(const Results& results, const ExportOptions& options = {});

// The call graph of the heaviest functions, for Graphviz.
std::string dot(const Results& results, const ExportOptions& options = {});

// The timeline as Chrome's trace JSON, for Perfetto. Throws Error if none was recorded.
std::string trace(const Results& results, const ExportOptions& options = {});

// For lld's --symbol-ordering-file, and for its --call-graph-ordering-file. Both throw Error if
// they would be empty.
std::string order(const Results& results, const ExportOptions& options = {});
std::string call_graph_order(const Results& results, const ExportOptions& options = {});

// gprof reads one executable. So every function of every object gets an address in an invented
// one, which holds nothing but symbols.
std::string gmon(const Results& results, const ExportOptions& options = {});
std::string gmon_symbols(const Results& results, const ExportOptions& options = {});

}  // namespace arcprof::formats
