// The kinds of field in a merged file's records, and their limits.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "tools/analysis/merge/tree_sum.h"
#include "tools/profile/file/merged_records.h"

namespace arcprof::analysis {

using profile::Fields;
using profile::RecordReader;
using profile::Wide;

inline constexpr Wide kLargestAmount = Wide{1} << 92;  // as a time, two million years
inline constexpr std::uint64_t kMostEvents = std::uint64_t{1} << 63;
inline constexpr std::size_t kMostMetrics = 64;
inline constexpr std::size_t kLongestMetricName = 40;

// Flags are the bits of one number, the first lowest.
template <typename... Flags>
unsigned pack(Flags... flags) {
  unsigned bits = 0;
  unsigned next = 0;
  ((bits |= unsigned{flags} << next++), ...);
  return bits;
}

template <typename Number>
void take(RecordReader& in, Number& number) {
  number = in.number(std::numeric_limits<Number>::max());
}

template <typename... Flags>
void take_flags(RecordReader& in, Flags&... flags) {
  std::uint64_t bits = 0;
  take(in, bits);
  ((flags = (bits & 1) != 0, bits >>= 1), ...);
}

inline Id plus_one(Id id) { return id + 1; }  // which makes 0 of kNone

template <typename ItemId>
ItemId take_id_or_none(RecordReader& in, std::size_t count) {
  return ItemId(static_cast<Id>(in.number(count)) - 1);
}

template <typename ItemId>
ItemId take_id(RecordReader& in, std::size_t count) {
  const auto id = take_id_or_none<ItemId>(in, count);
  in.require(id != kNone);
  return id;
}

// A time, or the value of any other metric.
inline Wide amount_of(double value) {
  const double steps =
      std::min(std::round(value * kStepsInOne), static_cast<double>(kLargestAmount));
  return steps > 0 ? static_cast<Wide>(steps) : 0;
}

inline double take_amount(RecordReader& in) {
  return static_cast<double>(in.wide(kLargestAmount)) / kStepsInOne;
}

// Outputs use it as a key or a title, so it must be a plain word.
inline std::string take_metric_name(RecordReader& in) {
  std::string name = in.text();
  in.require(!name.empty() && name.size() <= kLongestMetricName &&
             name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos);
  return name;
}

}  // namespace arcprof::analysis
