// The outer layer of a merged file: a signature, records of numbers and texts, and a checksum.
// docs/merged-format.md describes it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <string_view>

namespace arcprof::profile {

inline constexpr std::string_view kMergedMagic = "\211ARCMRG\n";
inline constexpr std::uint32_t kMergedVersion = 1;

__extension__ using Wide = unsigned __int128;

// Whether the file starts as a merged one does.
bool is_merged(const std::filesystem::path& file);

using Sink = std::function<void(std::string_view)>;

// The content of one record.
class Fields {
 public:
  Fields& number(Wide value);
  Fields& text(std::string_view value);
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

class RecordWriter {
 public:
  explicit RecordWriter(Sink sink);

  // Throws Error for a record that no reader would take.
  void write(std::uint8_t kind, const Fields& fields);
  void finish();

 private:
  void append(std::uint8_t kind, std::string_view content);
  void flush();

  Sink sink_;
  std::string pending_;
  std::uint32_t checksum_ = 0;
};

// Holds one record at a time. Everything throws Error, which names the file, if it is damaged.
class RecordReader {
 public:
  explicit RecordReader(const std::filesystem::path& file);

  // Moves to the next record. False at the end, which is when the checksum is known to hold.
  bool next();
  void rewind();

  [[nodiscard]] std::uint8_t kind() const { return kind_; }
  Wide wide(Wide most);
  template <typename Number>
  Number number(Number most) {
    return static_cast<Number>(wide(static_cast<Wide>(most)));
  }
  std::string text();

  // Refuses the file unless this holds.
  void require(bool holds) const;

 private:
  // The bytes from `next_` on, which last until the next call.
  std::string_view peek(std::size_t size);

  std::string name_;
  std::ifstream stream_;
  std::string buffer_;
  std::size_t next_ = 0;        // in the buffer
  std::uint32_t checksum_ = 0;  // of all before the buffer
  std::uint8_t kind_ = 0;
  std::string_view content_;
  std::size_t taken_ = 0;
};

}  // namespace arcprof::profile
