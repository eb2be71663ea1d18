#include "tools/formats/report.h"

#include "tools/cli/commands.h"

namespace arcprof::cli {

void run_report(const Files& files, const formats::ReportOptions& options) {
  const formats::Results results = read_input(files.input, Detail::kFunctions, {files.output});
  // The report's heading has the warnings, but nobody sees that when it goes to a file.
  if (files.output != kStandardOutput) print_warnings(results);
  write_output(files.output, formats::report(results, options));
}

}  // namespace arcprof::cli
