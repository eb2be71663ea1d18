#include "tools/formats/html/html_sources.h"

#include <algorithm>

#include "tools/formats/common/source_files.h"
#include "tools/formats/common/text.h"

namespace arcprof::formats::page {
namespace {

constexpr std::uint64_t kLinesBefore = 2;  // these two as in page/source_view.js
constexpr std::uint64_t kLinesAfter = 8;
constexpr std::uint64_t kLongestGapKept = 40;
constexpr std::size_t kLongestLine = 500;

// Tabs stay, for the browser to lay out.
std::string line_text(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  const std::string_view cut = line.size() > kLongestLine ? "..." : "";
  line = line.substr(0, kLongestLine);
  std::string text;
  for (std::size_t tab = 0; (tab = line.find('\t')) != std::string_view::npos;) {
    text += printable(line.substr(0, tab)) + '\t';
    line.remove_prefix(tab + 1);
  }
  return text.append(printable(line)).append(cut);
}

// The wanted lines, their neighbours, and short gaps between those.
void put_excerpts(Json& json, const std::vector<std::string>& source,
                  const std::set<std::uint32_t>& wanted) {
  std::uint64_t done = 0;
  for (const std::uint64_t number : wanted) {
    if (number == 0 || number > source.size()) continue;
    std::uint64_t first = number - std::min(kLinesBefore, number - 1);
    if (done != 0 && first <= done + kLongestGapKept) first = done + 1;
    done = std::min<std::uint64_t>(number + kLinesAfter, source.size());
    for (std::uint64_t each = first; each <= done; ++each)
      json.field(std::to_string(each), line_text(source[each - 1]));
  }
}

}  // namespace

std::int64_t Sources::start_of(const profile::Function& function) {
  if (function.file.empty()) return -1;
  return add({{.function = "", .file = function.file, .line = function.line}},
             function.instrumented);
}

std::int64_t Sources::place_in(const profile::Function& function, LocationId location) {
  if (location == kNone || profile_.locations[location].back().file.empty()) return -1;
  Id& known = index_of_[location];
  if (known == kNone) known = add(profile_.locations[location], function.instrumented);
  return known;
}

Id Sources::add(const profile::Location& frames, bool instrumented) {
  std::vector<Frame>& added = locations_.emplace_back();
  for (const profile::SourceFrame& frame : frames) {
    std::string inlined;
    if (&frame != &frames.back())
      inlined = analysis::name_inlined(frame.function, options_.names, kInlinedName);
    Id file_index = kNone;
    if (!frame.file.empty()) {
      const File fresh{.index = static_cast<Id>(files_.size())};
      File& file = files_.try_emplace(frame.file, fresh).first->second;
      file.lines.insert(frame.line);
      file.instrumented = file.instrumented || (instrumented && frame.line != 0);
      file_index = file.index;
    }
    added.push_back({printable(inlined), file_index, frame.line});
  }
  return static_cast<Id>(locations_.size() - 1);
}

void Sources::write(Json& json) const {
  json.attributeArray("locations", [&] {
    for (const std::vector<Frame>& frames : locations_) {
      json.array([&] {
        for (const Frame& frame : frames)
          json.value(llvm::json::Array{frame.inlined, index(frame.file), frame.line});
      });
    }
  });
  const std::int64_t start_unix_ns =
      profile_.processes.empty() ? 0 : profile_.processes.front().start_unix_ns;
  std::vector<const decltype(files_)::value_type*> in_order(files_.size());
  for (const auto& entry : files_) in_order[entry.second.index] = &entry;
  std::vector<std::string> doubts;
  json.lines("files", in_order, [&](Json& line, const auto* entry) {
    const File& file = entry->second;
    std::string doubt;
    SourceFiles reader(options_.search_paths, start_unix_ns,
                       [&](const std::string& sentence) { doubt = sentence; });
    line.field("path", printable(entry->first));
    line.attributeObject("lines",
                         [&] { put_excerpts(line, reader.lines(entry->first), file.lines); });
    line.field("doubt", printable(doubt));
    if (file.instrumented && !doubt.empty()) doubts.push_back(doubt);
  });
  if (!doubts.empty()) options_.warn(doubts.front());
  if (doubts.size() > 1) {
    options_.warn(count_of(doubts.size() - 1, "more source file is", "more source files are") +
                  " missing or newer than the run; the page says so above their lines");
  }
}

}  // namespace arcprof::formats::page
