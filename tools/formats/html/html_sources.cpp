#include "tools/formats/html/html_sources.h"

#include <fmt/format.h>

#include <algorithm>

#include "tools/analysis/views/short_name.h"
#include "tools/formats/common/source_files.h"
#include "tools/formats/common/text.h"

namespace arcprof::formats::page {
namespace {

constexpr std::uint64_t kLinesBefore = 2;  // these two as in page/source_view.js
constexpr std::uint64_t kLinesAfter = 8;
constexpr std::uint64_t kLongestGapKept = 40;
constexpr std::size_t kLongestLine = 500;
constexpr std::size_t kInlinedNameWidth = 80;

std::string line_text(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  const std::string_view cut = line.size() > kLongestLine ? "..." : "";
  return text(std::string(line.substr(0, kLongestLine)).append(cut), /*keep_tabs=*/true);
}

// The members of a JSON object: the wanted lines, their neighbours, and short gaps between those.
std::string excerpts(const std::vector<std::string>& source,
                     const std::set<std::uint32_t>& wanted) {
  std::string members;
  std::uint64_t done = 0;
  for (const std::uint64_t number : wanted) {
    if (number == 0 || number > source.size()) continue;
    std::uint64_t first = number - std::min(kLinesBefore, number - 1);
    if (done != 0 && first <= done + kLongestGapKept) first = done + 1;
    done = std::min<std::uint64_t>(number + kLinesAfter, source.size());
    for (std::uint64_t each = first; each <= done; ++each) {
      members += fmt::format(R"({}"{}":{})", members.empty() ? "" : ",", each,
                             line_text(source[each - 1]));
    }
  }
  return members;
}

}  // namespace

std::int64_t Sources::start_of(const profile::Function& function) {
  if (function.file.empty()) return -1;
  return add({{.function = "", .file = function.file, .line = function.line}},
             function.instrumented);
}

std::int64_t Sources::place_in(const profile::Function& function, Id location) {
  if (location == kNone || profile_.locations[location].back().file.empty()) return -1;
  Id& known = index_of_[location];
  if (known == kNone) known = add(profile_.locations[location], function.instrumented);
  return known;
}

Id Sources::add(const profile::Location& frames, bool instrumented) {
  List list;
  for (const profile::SourceFrame& frame : frames) {
    std::string inlined;
    if (&frame != &frames.back()) {
      inlined = frame.function.empty() ? "[unnamed]" : frame.function;
      if (options_.names == analysis::NameLength::kShort)
        inlined = analysis::short_name(inlined, kInlinedNameWidth);
    }
    Id file_index = kNone;
    if (!frame.file.empty()) {
      const File fresh{.index = static_cast<Id>(files_.size())};
      File& file = files_.try_emplace(frame.file, fresh).first->second;
      file.lines.insert(frame.line);
      file.instrumented = file.instrumented || (instrumented && frame.line != 0);
      file_index = file.index;
    }
    list.add(fmt::format("[{},{},{}]", text(inlined), index(file_index), frame.line));
  }
  locations_.add(list.json());
  return location_count_++;
}

std::string Sources::json() const {
  const std::int64_t start_unix_ns =
      profile_.processes.empty() ? 0 : profile_.processes.front().start_unix_ns;
  std::vector<std::string> entries(files_.size());
  std::vector<std::string> doubts;
  for (const auto& [path, file] : files_) {
    std::string doubt;
    SourceFiles reader(options_.search_paths, start_unix_ns,
                       [&](const std::string& sentence) { doubt = sentence; });
    const std::string lines = excerpts(reader.lines(path), file.lines);
    entries[file.index] =
        fmt::format(R"({{"path":{},"doubt":{},"lines":{{{}}}}})", text(path), text(doubt), lines);
    if (file.instrumented && !doubt.empty()) doubts.push_back(doubt);
  }
  if (!doubts.empty()) options_.warn(doubts.front());
  if (doubts.size() > 1) {
    options_.warn(count_of(doubts.size() - 1, "more source file is", "more source files are") +
                  " missing or newer than the run; the page says so above their lines");
  }
  return fmt::format(R"({{"locations":{},"files":[{}]}})", locations_.json(),
                     fmt::join(entries, ",\n"));
}

}  // namespace arcprof::formats::page
