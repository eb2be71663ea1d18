#include "tools/profile/file/records.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/profile/file/merged_records.h"
#include "tools/support/error.h"
#include "tools/support/limits.h"

namespace arcprof::profile {

bool Cursor::take_bytes(std::size_t size, std::string_view& bytes) {
  if (rest_.size() < size) return false;
  bytes = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return true;
}

bool Cursor::take_text(std::string& text) {
  const std::size_t end = rest_.find('\0');
  if (end == std::string_view::npos) return false;
  text = rest_.substr(0, end);
  rest_.remove_prefix(end + 1);
  return true;
}

format::Header read_header(std::string_view bytes, const std::string& name) {
  const std::string_view magic(format::kMagic, sizeof format::kMagic);
  if (bytes.empty()) {
    throw Error(fmt::format("{} is empty. Run the program again to record a profile.", name));
  }
  if (bytes.starts_with(kMergedMagic)) {
    throw Error(fmt::format("{} is a merged file. Name the profile of one process.", name));
  }
  if (!bytes.starts_with(magic) && !magic.starts_with(bytes)) {
    throw Error(fmt::format("{} is not an arcprof profile. Name a *{} file, or a folder of them.",
                            name, format::kExtension));
  }
  std::uint32_t version = 0;
  if (Cursor(bytes.substr(std::min(magic.size(), bytes.size()))).take(version) &&
      version > format::kVersion) {
    throw Error(
        fmt::format("{} is from a newer arcprof: its format version is {}, and this one "
                    "reads up to {}. Upgrade arcprof.",
                    name, version, format::kVersion));
  }
  format::Header header{};
  const std::size_t size = version == 1 ? format::kShortestHeader : sizeof header;
  if (bytes.copy(reinterpret_cast<char*>(&header), size) != size) {
    throw Error(fmt::format("{} is cut short inside its header. Copy or record it again.", name));
  }
  if (version == 0 || header.size < size || header.size % format::kUnit != 0 ||
      header.first_ref > kLargestFile / format::kUnit || header.latest > 1 ||
      header.mode > format::Mode::kExact || header.clock > format::Clock::kMonotonic ||
      header.ending > format::Ending::kSnapshot) {
    throw Error(fmt::format("{} has a damaged header. Copy or record it again.", name));
  }
  return header;
}

RecordStream::RecordStream(std::string_view bytes, const format::Header& header)
    : bytes_(bytes.substr(0, std::min(header.end, kLargestFile))),
      first_ref_(header.first_ref),
      offset_(header.size),
      promised_(header.end) {}

std::optional<RawRecord> RecordStream::next() {
  format::Record record{};
  if (offset_ > bytes_.size() || !Cursor(bytes_.substr(offset_)).take(record) || record.size == 0 ||
      record.size % format::kUnit != 0 || record.size > bytes_.size() - offset_) {
    return std::nullopt;
  }
  const RawRecord raw{record.kind, static_cast<format::Ref>(first_ref_ + offset_ / format::kUnit),
                      bytes_.substr(offset_, record.size)};
  offset_ += record.size;
  // Each size leads to the next, so the processor cannot run ahead by itself.
  __builtin_prefetch(bytes_.data() +
                     std::min<std::uint64_t>(offset_ + format::kReadAhead, bytes_.size()));
  return raw;
}

}  // namespace arcprof::profile
