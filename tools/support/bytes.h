#pragma once

#include <array>
#include <bit>
#include <string>

namespace arcprof {

// Appends an integer, or a struct without padding, in this machine's byte order.
template <typename Value>
void append_bytes(std::string& bytes, const Value& value) {
  const auto raw = std::bit_cast<std::array<char, sizeof(Value)>>(value);
  bytes.append(raw.data(), raw.size());
}

}  // namespace arcprof
