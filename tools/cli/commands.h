// The commands, each in a file of its own. They throw Error on failure. Only main.cpp knows the
// command line, because CLI11 is slow to compile.
#pragma once

#include <string>

#include "tools/cli/input.h"
#include "tools/cli/output.h"
#include "tools/formats/report.h"

namespace arcprof::cli {

struct Files {
  Input input;
  std::string output{kStandardOutput};
};

void run_flags();
void run_report(const Files& files, const formats::ReportOptions& options);
void run_export_json(const Files& files, analysis::NameLength length);
void run_export_callgrind(const Files& files, analysis::NameLength length);
void run_export_gmon(const Files& files, analysis::NameLength length);
void run_annotate(const Files& files, const std::string& function, analysis::NameLength length);

}  // namespace arcprof::cli
