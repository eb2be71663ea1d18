#include <fmt/core.h>

#include "tools/cli/commands.h"
#include "tools/formats/callgrind.h"
#include "tools/formats/gmon.h"
#include "tools/formats/json.h"
#include "tools/profile/error.h"

namespace arcprof::cli {

namespace fs = std::filesystem;

void run_export_json(const Files& files, analysis::NameLength /*always full*/) {
  const formats::Results results = read_input(files.input, Detail::kFunctions, {files.output});
  print_warnings(results);
  write_output(files.output, formats::json(results));
}

void run_export_callgrind(const Files& files, analysis::NameLength length) {
  const formats::Results results = read_input(files.input, Detail::kLines, {files.output});
  print_warnings(results);
  write_output(files.output, formats::callgrind(results, length));
}

void run_export_gmon(const Files& files, analysis::NameLength length) {
  const fs::path folder = files.output;
  const fs::path data_path = folder / "gmon.out";
  const fs::path symbols_path = folder / "symbols.elf";
  const formats::Results results =
      read_input(files.input, Detail::kFunctions, {data_path, symbols_path});
  print_warnings(results);
  const formats::GmonFiles gmon = formats::gmon(results, length);

  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    throw Error(fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
  }
  // Both are written before either is replaced, since a mixed pair would give wrong names.
  StagedOutput data(data_path, gmon.gmon_out);
  StagedOutput symbols(symbols_path, gmon.symbols_elf);
  data.commit();
  symbols.commit();
}

}  // namespace arcprof::cli
