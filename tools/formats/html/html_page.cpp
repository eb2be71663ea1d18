#include "tools/formats/html/html_page.h"

#include <fmt/format.h>

#include "tools/formats/common/text.h"

namespace arcprof::formats::page {
namespace {

void append_escaped(std::string& json, std::string_view bytes) {
  for (const char c : printable(bytes)) {
    if (c == '"' || c == '\\') json += '\\';
    json += c == '<' ? "\\u003c" : std::string_view(&c, 1);
  }
}

}  // namespace

std::string with_data(std::string_view page, std::string_view json) {
  constexpr std::string_view kOpening = R"(<script id="data" type="application/json">)";
  const std::size_t place = page.find(kOpening) + kOpening.size();
  return std::string(page.substr(0, place)).append(json).append(page.substr(place));
}

std::string text(std::string_view bytes, bool keep_tabs) {
  std::string json = "\"";
  while (keep_tabs) {
    const std::size_t tab = bytes.find('\t');
    if (tab == std::string_view::npos) break;
    append_escaped(json, bytes.substr(0, tab));
    json += "\\t";
    bytes.remove_prefix(tab + 1);
  }
  append_escaped(json, bytes);
  return json + '"';
}

void List::add(std::string_view json) {
  if (!items_.empty()) items_ += ',';
  items_ += json;
}

void List::add(std::int64_t number) { add(fmt::format_int(number).c_str()); }

void List::add_time(double ns) { add(static_cast<std::int64_t>(whole_ns(ns))); }

void List::add_texts(const std::vector<std::string>& texts) {
  for (const std::string& each : texts) add(text(each));
}

void FigureColumns::add(double self_ns, double wait_ns, double calls, const Marks& marks) {
  running_.add_time(self_ns - wait_ns);
  waiting_.add_time(wait_ns);
  calls_.add(fmt::to_string(calls));
  // The bits of Mark in page/contexts.js, the highest first.
  std::int64_t bits = 0;
  for (const bool bit : {marks.below_resolution, marks.total_estimated, marks.self_estimated,
                         marks.outermost, marks.counted, marks.present}) {
    bits = (2 * bits) + (bit ? 1 : 0);
  }
  marks_.add(marks.present ? bits : 0);
}

std::string FigureColumns::json() const {
  return fmt::format(R"({{"running":{},"waiting":{},"calls":{},"marks":{}}})", running_.json(),
                     waiting_.json(), calls_.json(), marks_.json());
}

}  // namespace arcprof::formats::page
