#include "tools/profile/file/merged_records.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CRC.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "tools/support/error.h"

namespace arcprof::profile {
namespace {

constexpr std::uint8_t kEnd = 0;
constexpr std::size_t kHeadSize = 5;  // a kind and a size
constexpr std::size_t kLargestRecord = 16 << 20;
constexpr std::size_t kBlockSize = 64 << 10;
constexpr int kMostNumberBits = 126;

std::string bytes_of(std::uint32_t value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::uint32_t word_at(std::string_view bytes, std::size_t offset) {
  std::uint32_t value = 0;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

std::uint32_t extend(std::uint32_t checksum, std::string_view bytes) {
  return llvm::crc32(checksum, llvm::arrayRefFromStringRef(llvm::StringRef(bytes)));
}

}  // namespace

bool is_merged(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!is_regular_file(file, ignored)) return false;  // opening a pipe would wait
  std::string start(kMergedMagic.size(), '\0');
  return std::ifstream(file).read(start.data(), std::ssize(start)) && start == kMergedMagic;
}

Fields& Fields::number(Wide value) {
  for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
  bytes_ += static_cast<char>(value);
  return *this;
}

Fields& Fields::text(std::string_view value) {
  number(value.size());
  bytes_ += value;
  return *this;
}

RecordWriter::RecordWriter(Sink sink) : sink_(std::move(sink)), pending_(kMergedMagic) {
  pending_ += bytes_of(kMergedVersion);
}

void RecordWriter::write(std::uint8_t kind, const Fields& fields) {
  if (fields.bytes().size() > kLargestRecord)
    throw Error("cannot merge: a name, or the figures of one rank, would take more than 16 MB.");
  append(kind, fields.bytes());
  if (pending_.size() >= kBlockSize) flush();
}

void RecordWriter::finish() {
  flush();
  append(kEnd, bytes_of(checksum_));
  flush();
}

void RecordWriter::append(std::uint8_t kind, std::string_view content) {
  pending_ += static_cast<char>(kind);
  pending_ += bytes_of(static_cast<std::uint32_t>(content.size()));
  pending_ += content;
}

void RecordWriter::flush() {
  checksum_ = extend(checksum_, pending_);
  sink_(pending_);
  pending_.clear();
}

RecordReader::RecordReader(const std::filesystem::path& file) : name_(file), stream_(file) {
  if (!stream_)
    throw Error(fmt::format("cannot read {}: {}.", name_, std::generic_category().message(errno)));
  rewind();
}

void RecordReader::rewind() {
  stream_.clear();
  stream_.seekg(0);
  buffer_.clear();
  next_ = checksum_ = 0;
  const std::string_view start = peek(kMergedMagic.size() + sizeof kMergedVersion);
  const std::uint32_t version = word_at(start, kMergedMagic.size());
  require(start.starts_with(kMergedMagic) && version != 0);
  if (version > kMergedVersion) {
    throw Error(
        fmt::format("{} was merged by a newer arcprof: its format version is {}, and this one "
                    "reads up to {}. Upgrade arcprof.",
                    name_, version, kMergedVersion));
  }
  next_ = start.size();
}

bool RecordReader::next() {
  const std::size_t size = word_at(peek(kHeadSize), 1);
  require(size <= kLargestRecord);
  const std::string_view record = peek(kHeadSize + size);
  kind_ = static_cast<std::uint8_t>(record[0]);
  content_ = record.substr(kHeadSize);
  taken_ = 0;
  if (kind_ == kEnd) {
    require(content_ == bytes_of(extend(checksum_, {buffer_.data(), next_})) &&
            next_ + record.size() == buffer_.size() &&
            stream_.peek() == std::ifstream::traits_type::eof());
    return false;
  }
  next_ += record.size();
  return true;
}

std::string_view RecordReader::peek(std::size_t size) {
  if (buffer_.size() - next_ < size) {
    checksum_ = extend(checksum_, {buffer_.data(), next_});
    buffer_.erase(0, std::exchange(next_, 0));
    const std::size_t kept = buffer_.size();
    buffer_.resize(std::max(size, kBlockSize));
    stream_.read(buffer_.data() + kept, static_cast<std::streamsize>(buffer_.size() - kept));
    buffer_.resize(kept + stream_.gcount());
    if (buffer_.size() < size)
      throw Error(fmt::format("{} is cut short or damaged. Copy or merge it again.", name_));
  }
  return {buffer_.data() + next_, size};
}

Wide RecordReader::wide(Wide most) {
  Wide value = 0;
  for (int shift = 0;; shift += 7) {
    require(shift < kMostNumberBits && taken_ < content_.size());
    const auto byte = static_cast<std::uint8_t>(content_[taken_++]);
    value |= static_cast<Wide>(byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  require(value <= most);
  return value;
}

std::string RecordReader::text() {
  const std::size_t size = number(kLargestRecord);
  require(size <= content_.size() - taken_);
  taken_ += size;
  return std::string(content_.substr(taken_ - size, size));
}

void RecordReader::require(bool holds) const {
  if (!holds) throw Error(fmt::format("{} is damaged. Copy or merge it again.", name_));
}

}  // namespace arcprof::profile
