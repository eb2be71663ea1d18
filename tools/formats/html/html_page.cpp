#include "tools/formats/html/html_page.h"

#include <algorithm>

#include "tools/formats/common/text.h"

namespace arcprof::formats::page {

std::string with_data(std::string_view page, llvm::function_ref<void(Json&)> members) {
  constexpr std::string_view kOpening = R"(<script id="data" type="application/json">)";
  const std::size_t place = page.find(kOpening) + kOpening.size();
  return std::string(page.substr(0, place))
      .append(Json::document(members, Json::Place::kScriptElement))
      .append(page.substr(place));
}

void put_numbers(Json& json, std::string_view key, const std::vector<double>& numbers) {
  constexpr std::size_t kShortestRun = 6;
  const auto put_number = [&](double number) {
    // Integers are much quicker to write.
    const auto whole = static_cast<std::int64_t>(number);
    json.value(static_cast<double>(whole) == number ? llvm::json::Value(whole) : number);
  };
  json.attributeArray(key, [&] {
    for (std::size_t first = 0, end = 0; first < numbers.size(); first = end) {
      for (++end; end < numbers.size() && numbers[end] == numbers[first];) ++end;
      if (end - first < kShortestRun) {
        for (std::size_t each = first; each < end; ++each) put_number(numbers[each]);
        continue;
      }
      json.array([&] {
        put_number(numbers[first]);
        json.put(end - first);
      });
    }
  });
}

void put_group(Json& json, std::string_view key, llvm::function_ref<void(Json&)> members) {
  json.field(key, [&] { json.line(members); });
}

void put_texts(Json& json, std::string_view key, std::span<const std::string> texts) {
  json.attributeArray(key, [&] {
    for (const std::string& text : texts) json.put(printable(text));
  });
}

void put_metric_choice(Json& json, const profile::Metrics& all, std::vector<MetricId> shown,
                       MetricId chosen) {
  shown.insert(std::ranges::upper_bound(shown, kWaiting), kElapsed);
  put_metrics(json, all, shown);
  json.field("metric", all[chosen].name);
}

std::int64_t marks_of(const analysis::Tally& tally, bool outermost) {
  std::int64_t bits = 0;
  for (const bool bit : {tally.hides_tail_call, tally.below_resolution(), tally.total_estimated,
                         tally.self_estimated, outermost, tally.counted, /*present=*/true}) {
    bits = (2 * bits) + (bit ? 1 : 0);
  }
  return bits;
}

}  // namespace arcprof::formats::page
