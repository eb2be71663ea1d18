// The argument FUNCTION of a command.
#pragma once

#include <string>

#include "tools/analysis/views/line_profile.h"
#include "tools/formats/common/results.h"

namespace arcprof::cli {

// Unless just one function fits, lists the candidates and throws Error. Given `lines`, those
// include the functions into which it was inlined.
analysis::VertexId choose_function(const formats::Results& results, const std::string& query,
                                   const analysis::LineProfile* lines = nullptr);

}  // namespace arcprof::cli
