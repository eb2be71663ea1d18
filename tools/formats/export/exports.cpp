#include "tools/formats/export/exports.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "tools/formats/export/writers.h"
#include "tools/formats/html/html.h"
#include "tools/support/error.h"
#include "tools/support/output.h"

namespace arcprof::formats {

namespace fs = std::filesystem;
using Contents = std::vector<std::string>;

std::span<const Export> exports() {
  static const Export kAll[] = {
      // name, lines, timeline, files, writers
      {"json", false, false, {}, {json}},
      {"callgrind", true, false, {}, {callgrind}},
      {"html", true, false, {}, {html}},
      {"gmon", false, false, {"gmon.out", "symbols.elf"}, {gmon, gmon_symbols}},
      {"pprof", true, false, {}, {pprof}, /*binary=*/true},
      {"folded", false, false, {}, {folded}},
      {"dot", false, false, {}, {dot}},
      {"trace", false, true, {}, {trace}},
      {"order", false, false, {}, {order}},
      {"order-call-graph", false, false, {}, {call_graph_order}},
  };
  return kAll;
}

const Export* find_export(std::string_view name) {
  const auto found = std::ranges::find(exports(), name, &Export::name);
  return found != exports().end() ? &*found : nullptr;
}

Contents Export::write(const Results& results, const ExportOptions& options) const {
  Contents contents;
  for (const auto writer : writers) contents.push_back(writer(results, options));
  return contents;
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
