#include "tools/formats/export/exports.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <utility>

#include "tools/formats/export/callgrind.h"
#include "tools/formats/export/dot.h"
#include "tools/formats/export/folded.h"
#include "tools/formats/export/gmon.h"
#include "tools/formats/export/json.h"
#include "tools/formats/export/pprof.h"
#include "tools/formats/export/trace.h"
#include "tools/formats/html/html.h"
#include "tools/support/error.h"
#include "tools/support/output.h"

namespace arcprof::formats {
namespace {

namespace fs = std::filesystem;
using Contents = std::vector<std::string>;

// A braced list would copy it.
Contents one_file(std::string content) {
  Contents contents;
  contents.push_back(std::move(content));
  return contents;
}

Contents write_json(const Results& results, const ExportOptions& /*names are always full*/) {
  return one_file(json(results));
}

Contents write_callgrind(const Results& results, const ExportOptions& options) {
  return one_file(callgrind(results, options.names));
}

Contents write_html(const Results& results, const ExportOptions& options) {
  return one_file(html(results, options));
}

Contents write_gmon(const Results& results, const ExportOptions& options) {
  const GmonFiles files = gmon(results, options.names);
  return {files.gmon_out, files.symbols_elf};
}

Contents write_pprof(const Results& results, const ExportOptions& options) {
  return one_file(pprof(results, options.names));
}

Contents write_folded(const Results& results, const ExportOptions& options) {
  return one_file(folded(results, options.names));
}

Contents write_dot(const Results& results, const ExportOptions& options) {
  return one_file(dot(results, options.names, options.top));
}

Contents write_trace(const Results& results, const ExportOptions& options) {
  return one_file(trace(results, options.names, options.warn));
}

}  // namespace

std::span<const Export> exports() {
  static const Export kAll[] = {
      // name, lines, timeline, files
      {"json", false, false, {}, write_json},
      {"callgrind", true, false, {}, write_callgrind},
      {"html", true, false, {}, write_html},
      {"gmon", false, false, {"gmon.out", "symbols.elf"}, write_gmon},
      {"pprof", true, false, {}, write_pprof, /*binary=*/true},
      {"folded", false, false, {}, write_folded},
      {"dot", false, false, {}, write_dot},
      {"trace", false, true, {}, write_trace},
  };
  return kAll;
}

const Export* find_export(std::string_view name) {
  const auto found = std::ranges::find(exports(), name, &Export::name);
  return found != exports().end() ? &*found : nullptr;
}

std::vector<fs::path> Export::paths(const fs::path& output) const {
  if (file_names.empty()) return {output};
  std::vector<fs::path> all;
  all.reserve(file_names.size());
  for (const std::string& file : file_names) all.push_back(output / file);
  return all;
}

void save_export(const Export& format, const Contents& contents, const fs::path& output) {
  std::error_code error;
  if (!format.file_names.empty()) fs::create_directories(output, error);
  if (error) {
    throw Error(fmt::format("cannot make the folder {}: {}", output.string(), error.message()),
                error.value());
  }
  // All are written before any is replaced, since a mixed set would give wrong names.
  std::list<StagedOutput> staged;
  for (const fs::path& path : format.paths(output))
    staged.emplace_back(path, contents[staged.size()]);
  for (StagedOutput& each : staged) each.commit();
}

void write_export(const Export& format, const Results& results, const ExportOptions& options,
                  const fs::path& output) {
  save_export(format, format.write(results, options), output);
}

}  // namespace arcprof::formats
