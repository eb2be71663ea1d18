// The outer layer of a profile file. Nothing in it is trusted, and a running process may be
// changing it, so every struct is copied out before it is checked.
#pragma once

#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "arcprof/internal/format.h"

namespace arcprof::profile {

// Takes pieces from the front of some bytes.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  template <typename T>
  bool take(T& value) {
    if (rest_.size() < sizeof value) return false;
    rest_.copy(reinterpret_cast<char*>(&value), sizeof value);
    rest_.remove_prefix(sizeof value);
    return true;
  }

  bool take_bytes(std::size_t size, std::string_view& bytes);
  bool take_text(std::string& text);  // up to a NUL

 private:
  std::string_view rest_;
};

// Throws Error, which names `name`, if this is not a profile that this release can read.
format::Header read_header(std::string_view bytes, const std::string& name);

struct RawRecord {
  format::Kind kind;
  format::Ref ref;
  std::string_view bytes;
  Cursor content{bytes};  // what has not been taken yet
};

class RecordStream {
 public:
  RecordStream(std::string_view bytes, const format::Header& header);

  std::optional<RawRecord> next();

  // After the last record: whether that was all that the header promised.
  [[nodiscard]] bool is_whole() const { return offset_ == promised_; }
  [[nodiscard]] std::uint64_t offset() const { return offset_; }

 private:
  std::string_view bytes_;
  format::Ref first_ref_;
  std::uint64_t offset_;
  std::uint64_t promised_;
};

// A fixed-size field that need not end in NUL.
template <std::size_t Size>
std::string text_of(const char (&field)[Size]) {
  return {field, strnlen(field, Size)};
}

}  // namespace arcprof::profile
