// Finds the function that a user named on the command line.
#pragma once

#include <string>
#include <vector>

#include "tools/analysis/views/call_graph.h"
#include "tools/analysis/views/line_profile.h"
#include "tools/analysis/views/names.h"

namespace arcprof::analysis {

// The vertices that `query` spells exactly: as in `names`, in full, or as a symbol. Failing that,
// those that it names without parameters, template arguments or leading scopes. "@" and the base
// name of an object or a source file may follow.
std::vector<VertexId> find_functions(const profile::Profile& profile, const CallGraph& graph,
                                     const std::vector<FunctionName>& names,
                                     const std::string& query);

// Whether the place is in an inlined copy of the function.
bool is_inlined_in(const profile::Location& frames, const std::string& query);

// The vertices that spent time in an inlined copy of the function.
std::vector<VertexId> find_inliners(const profile::Profile& profile, const LineProfile& lines,
                                    const std::string& query);

}  // namespace arcprof::analysis
