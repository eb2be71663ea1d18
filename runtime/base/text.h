// The little string handling that the runtime needs. It cannot use libc's, which changes vector
// registers that the program may be using when a hook runs.
#pragma once

#include <cstddef>
#include <cstdint>

namespace arcprof::runtime {

inline std::size_t length_of(const char* text) {
  std::size_t length = 0;
  while (text[length] != '\0') ++length;
  return length;
}

constexpr bool starts_with(const char* text, const char* prefix) {
  while (*prefix != '\0' && *text == *prefix) ++text, ++prefix;
  return *prefix == '\0';
}

constexpr bool equal(const char* a, const char* b) {
  return starts_with(a, b) && starts_with(b, a);
}

// Returns the end of the copy.
inline char* copy_bytes(void* to, const void* from, std::size_t size) {
  auto* out = static_cast<char*>(to);
  const auto* in = static_cast<const char*>(from);
  for (std::size_t index = 0; index < size; ++index) out[index] = in[index];
  return out + size;
}

// Reads the digits at `text` and moves past them. Saturates.
constexpr std::uint64_t read_number(const char*& text) {
  constexpr std::uint64_t kLargest = std::uint64_t{1} << 56;
  std::uint64_t value = 0;
  for (; *text >= '0' && *text <= '9'; ++text) {
    if (value < kLargest) value = value * 10 + static_cast<std::uint64_t>(*text - '0');
  }
  return value;
}

inline const char* file_name_of(const char* path) {
  for (const char* next = path; *next != '\0'; ++next) {
    if (*next == '/') path = next + 1;
  }
  return path;
}

inline std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29;
}

inline std::uint64_t mix(std::uint64_t hash, const char* text) {
  for (; *text != '\0'; ++text) hash = mix(hash, static_cast<unsigned char>(*text));
  return hash;
}

// A string of bounded length. What does not fit is cut off. It has no constructor, since a hook may
// run before the runtime's constructors would: a static one starts empty, a local one needs
// clear().
template <std::size_t Capacity>
class Text {
 public:
  Text& clear() { return cut_to(0); }

  Text& cut_to(std::size_t size) {
    size_ = size;
    bytes_[size] = '\0';
    return *this;
  }

  Text& add(char byte) {
    if (full()) return *this;
    bytes_[size_] = byte;
    return cut_to(size_ + 1);
  }

  Text& add(const char* text) {
    for (; *text != '\0'; ++text) add(*text);
    return *this;
  }

  Text& add_number(std::uint64_t value, std::uint64_t base = 10) {
    std::uint64_t place = 1;
    while (value / place >= base) place *= base;
    for (; place != 0; place /= base) add("0123456789abcdef"[value / place % base]);
    return *this;
  }

  // Takes the result of a system call that has written into data().
  bool take(long size) {
    cut_to(size > 0 ? static_cast<std::size_t>(size) : 0);
    return size > 0;
  }

  [[nodiscard]] char* data() { return bytes_; }
  [[nodiscard]] const char* c_str() const { return bytes_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool full() const { return size_ == Capacity; }
  static constexpr std::size_t capacity() { return Capacity; }

 private:
  std::size_t size_;
  char bytes_[Capacity + 1];
};

using Path = Text<4095>;

}  // namespace arcprof::runtime
