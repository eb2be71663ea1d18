// The runtime's settings, which it reads from the environment once, at its start.
// arcprof/internal/variables.h has the variables with their valid values and defaults.
#pragma once

#include <cstdint>
#include <optional>

#include "arcprof/internal/format.h"
#include "arcprof/internal/variables.h"
#include "runtime/base/text.h"

namespace arcprof::runtime {

// A whole number, or for Type::kSize a size in bytes. None if the text is neither.
constexpr std::optional<std::uint64_t> parse_amount(variables::Type type, const char* text) {
  const char* digits = text;
  const std::uint64_t number = read_number(text);
  if (text == digits) return std::nullopt;
  if (*text == '\0') return number;
  if (type != variables::Type::kSize || number >> 32 != 0) return std::nullopt;
  const char unit = static_cast<char>(*text | ' ');
  const int shift = unit == 'k' ? 10 : unit == 'm' ? 20 : unit == 'g' ? 30 : 0;
  if (shift != 0) ++text;
  const bool ends = *text == '\0' || equal(text, "B") || equal(text, "b") || equal(text, "iB");
  return ends ? std::optional(number << shift) : std::nullopt;
}

consteval std::uint64_t default_amount(const variables::Variable& setting) noexcept {
  return parse_amount(setting.type, setting.fallback).value_or(0);
}

struct Settings {
  format::Mode mode = format::Mode::kAuto;
  bool force_monotonic_clock = false;
  bool sample_hz_given = false;
  std::uint32_t sample_hz = 500;  // unless it was given, only a typical rate
  std::uint64_t max_memory = default_amount(variables::kMaxMemory);
  std::uint64_t timeline_size = 0;  // for each thread
  bool start_paused = false;
  std::uint64_t run = 0;
  std::uint64_t job = 0;
  std::uint32_t rank_plus_one = 0;
  std::uint32_t ranks = 0;
  const char* folder = nullptr;       // null for the default; valid only during start-up
  const char* timed_names = nullptr;  // the same
};

extern Settings settings;

// Returns whether to record. Warns of a bad value, and goes on with the default unless the
// value might have meant `off`.
bool read_settings();

}  // namespace arcprof::runtime
