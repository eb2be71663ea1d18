// The pages of page/, and the JSON that goes into them. page/types.d.ts describes that data.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/formats/common/json_parts.h"

namespace arcprof::formats::page {

// Made at build time, with their scripts and styles inside.
extern const std::string_view kProfile;
extern const std::string_view kDiff;

// The page makes room for names of this length, so that no two rows read the same.
inline constexpr std::size_t kBriefName = 42;
inline constexpr std::size_t kInlinedName = 80;

std::string with_data(std::string_view page, llvm::function_ref<void(Json&)> members);

// -1 for none.
inline std::int64_t index(Id id) { return id == kNone ? -1 : std::int64_t{id}; }

// An array in which a long run of one number is written as [number, length]. Most columns of a
// large tree are little else.
void put_numbers(Json& json, std::string_view key, const std::vector<double>& numbers);

// Such an array of what `figure` gives for each item.
template <typename Items, typename Figure>
void put_column(Json& json, std::string_view key, const Items& items, Figure figure) {
  std::vector<double> numbers;
  if constexpr (requires { items.size(); }) numbers.reserve(items.size());
  for (const auto& item : items) numbers.push_back(static_cast<double>(figure(item)));
  put_numbers(json, key, numbers);
}

// A member whose own members stand on one line.
void put_group(Json& json, std::string_view key, llvm::function_ref<void(Json&)> members);

void put_texts(Json& json, std::string_view key, std::span<const std::string> texts);

// The metrics that a page offers, and the one that it starts with.
void put_metric_choice(Json& json, const profile::Metrics& all, std::vector<MetricId> shown,
                       MetricId chosen);

// A column for each metric.
template <typename Rows, typename Row>
void put_values(Json& json, const profile::Metrics& all, const std::vector<MetricId>& shown,
                const Rows& rows, const profile::Columns<Row>& values) {
  json.attributeObject("values", [&] {
    for (const MetricId metric : shown) {
      put_column(json, all[metric].name, rows,
                 [&](Row row) { return whole_number(values.at(row, metric)); });
    }
  });
}

// The bits of Mark in page/contexts.js.
std::int64_t marks_of(const analysis::Tally& tally, bool outermost);

}  // namespace arcprof::formats::page
