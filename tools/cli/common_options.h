// The options that several commands share.
#pragma once

#include <string>
#include <vector>

#include "tools/analysis/filter/filter.h"
#include "tools/analysis/views/names.h"
#include "tools/cli/command.h"
#include "tools/formats/report/report.h"

namespace arcprof::cli {

Option function_option(std::string& function);
Option profiles_option(std::vector<std::string>& profiles);
Option search_path_option(std::vector<std::string>& folders);
Option output_option(std::string& output,
                     const std::string& help = "Write to this file instead of standard output");
Option full_names_option(analysis::NameLength& length);
Option inlined_option(bool& inlined);
Option metric_option(std::string& metric, const std::string& usual);
Option sort_option(formats::SortKey& key, bool by_name, const std::string& help);

// `options`, then --thread, --focus and --hide.
std::vector<Option> with_filter_options(std::vector<Option> options, analysis::Filter& filter);

}  // namespace arcprof::cli
