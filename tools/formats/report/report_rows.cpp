#include "tools/formats/report/report_rows.h"

#include <algorithm>
#include <tuple>

#include "tools/formats/common/text.h"

namespace arcprof::formats {
namespace {

bool comes_before(const RowFigures& a, const RowFigures& b, SortKey key) {
  if (key == SortKey::kName && a.name != b.name) return a.name < b.name;
  if (key == SortKey::kCalls && a.calls != b.calls) return a.calls > b.calls;
  if (key == SortKey::kTotal && a.total_ns != b.total_ns) return a.total_ns > b.total_ns;
  if (key == SortKey::kWait && a.wait_ns != b.wait_ns) return a.wait_ns > b.wait_ns;
  return std::tie(b.self_ns, b.calls, a.name, a.id) < std::tie(a.self_ns, a.calls, b.name, b.id);
}

}  // namespace

std::vector<Id> rank(std::vector<RowFigures> rows, SortKey key, std::size_t limit) {
  std::vector<Id> ids(std::min(rows.size(), limit));
  std::partial_sort(rows.begin(), rows.begin() + std::ssize(ids), rows.end(),
                    [key](const auto& a, const auto& b) { return comes_before(a, b, key); });
  for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = rows[i].id;
  return ids;
}

std::string Marks::time(bool estimated, bool below_resolution) {
  estimated_ = estimated_ || estimated;
  below_resolution_ = below_resolution_ || below_resolution;
  return std::string(below_resolution ? "!" : "") + (estimated ? "~" : "");
}

std::string Marks::calls(std::optional<std::uint64_t> count) {
  uncounted_ = uncounted_ || !count;
  return count ? std::to_string(*count) : "?";
}

std::string Marks::title(std::string_view text, const Terminal& terminal) const {
  std::string lines = terminal.paint(Style::kTitle, text);
  std::size_t column = text.size();
  const auto explain = [&](std::string_view mark) {
    if (terminal.present() && column + mark.size() > terminal.width) {
      lines += '\n';
      column = 0;
    }
    lines += mark;
    column += mark.size();
  };
  if (estimated_) explain("  ~ estimated from samples");
  if (uncounted_) explain("  ? not counted");
  if (below_resolution_) explain("  ! calls too short for the clock");
  return lines + "\n\n";
}

std::string waiting(double wait_ns) { return wait_ns > 0 ? duration(wait_ns) : ""; }

}  // namespace arcprof::formats
