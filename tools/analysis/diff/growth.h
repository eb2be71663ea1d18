// Why a function's figure has changed, and whether it really has.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/analysis/diff/comparison.h"

namespace arcprof::analysis {

// The two add up to the change. Either may be negative.
struct Growth {
  double more_calls;    // the added calls, at the old cost of one
  double dearer_calls;  // the new calls, times the change in that cost
};

// None unless both sides have counted calls of the function, or library calls.
std::optional<Growth> split_growth(const RunFigures& before, const RunFigures& after,
                                   MetricId metric, Figure figure = &RunFigures::self);

// The caller that has added most calls of the function, other than itself; or kNone.
FunctionId busier_caller(const Comparison& comparison, FunctionId function);

// False if the error bars or the spread of the runs could explain the change.
bool is_sure_change(const Comparison& comparison, const ComparedFunction& function, MetricId metric,
                    Figure figure);

// The same for one of kPercentiles. It is also false for a function that takes hardly any time,
// since among thousands of those, some always change by chance.
bool is_sure_percentile_change(const Comparison& comparison, const ComparedFunction& function,
                               std::size_t percentile);

// The few lines of the new build that have grown most.
std::vector<std::string> grown_lines(const RunFigures& before, const RunFigures& after,
                                     MetricId metric);

}  // namespace arcprof::analysis
