#include "tools/profile/symbols/binary.h"

#include <elfutils/libdwelf.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CRC.h>
#include <sys/stat.h>

#include <tuple>

#include "tools/profile/file/records.h"

namespace arcprof::profile {

using std::filesystem::path;

bool BinaryIdentity::operator<(const BinaryIdentity& other) const {
  return std::tie(path, build_id, size, modified_ns, image) <
         std::tie(other.path, other.build_id, other.size, other.modified_ns, other.image);
}

Binary::Binary(BinaryIdentity identity, std::vector<path> search_paths)
    : identity_(std::move(identity)), search_paths_(std::move(search_paths)) {
  if (identity_.image.empty()) {
    const path recorded = identity_.path;
    Paths places{recorded};
    for (const path& folder : search_paths_)
      places.insert(places.end(),
                    {folder / recorded.filename(), folder / recorded.relative_path()});
    for (path& cached : debuginfod_places(identity_.build_id, "executable"))
      places.push_back(std::move(cached));
    for (const path& place : places) {
      const ElfFile file(place);
      if (!file) continue;
      changed_ = !is_same(file);
      if (changed_) continue;
      file_ = file;
      break;
    }
  } else {
    file_ = ElfFile::in_memory(identity_.image);
  }
  const std::string_view bytes = file_.bytes();
  GElf_Phdr segment;
  for (int index = 0; gelf_getphdr(file_.get(), index, &segment) != nullptr; ++index) {
    if (segment.p_type == PT_GNU_EH_FRAME) unwind_index_ = segment.p_vaddr;
    if (segment.p_type == PT_LOAD && segment.p_offset < bytes.size())
      segments_.push_back({segment.p_vaddr, bytes.substr(segment.p_offset, segment.p_filesz)});
  }
}

bool Binary::is_same(const ElfFile& file) const {
  if (!identity_.build_id.empty()) return file.build_id() == identity_.build_id;
  struct stat status{};
  return stat(file.path().c_str(), &status) == 0 && file.bytes().size() == identity_.size &&
         status.st_mtim.tv_sec == identity_.modified_ns / 1'000'000'000 &&
         status.st_mtim.tv_nsec == identity_.modified_ns % 1'000'000'000;
}

const ElfFile& Binary::debug_file() {
  if (debug_file_) return *debug_file_;
  GElf_Word crc = 0;
  const char* link = dwelf_elf_gnu_debuglink(file_.get(), &crc);
  const path name = link != nullptr ? link : path(identity_.path).filename().string() + ".debug";
  const auto belongs = [&](const ElfFile& file) {
    if (!identity_.build_id.empty()) return is_same(file);
    const llvm::StringRef bytes(file.bytes().data(), file.bytes().size());
    return link != nullptr && llvm::crc32(llvm::arrayRefFromStringRef(bytes)) == crc;
  };
  for (const path& place :
       debug_file_places(identity_.build_id, name, found_at().parent_path(), search_paths_)) {
    if (const ElfFile file(place); file && place != found_at() && belongs(file))
      return debug_file_.emplace(file);
  }
  return debug_file_.emplace();
}

const Symbol* Binary::symbol_at(std::uint64_t address) {
  if (!symbols_) symbols_.emplace(file_, debug_file());
  return symbols_->find(address);
}

std::optional<std::uint64_t> Binary::exported(const std::string& function) {
  if (!file_) return std::nullopt;
  if (!symbols_) symbols_.emplace(file_, debug_file());
  return symbols_->exported(function);
}

std::string_view Binary::memory_at(std::uint64_t address) const {
  for (const Segment& segment : segments_) {
    if (address - segment.address < segment.bytes.size())
      return segment.bytes.substr(address - segment.address);
  }
  return {};
}

// libdw does not tell where a function starts. This reads the one encoding that linkers write.
std::optional<std::uint64_t> Binary::function_start(std::uint64_t address) const {
  struct {
    std::uint32_t version_and_encodings;
    std::int32_t eh_frame;
    std::uint32_t rows;
  } head{};
  if (!has_unwind_index() || !Cursor(memory_at(unwind_index_)).take(head) ||
      head.version_and_encodings != 0x3b031b01 || head.rows == 0) {
    return std::nullopt;
  }
  struct Row {
    std::int32_t start;
    std::int32_t description;
  };
  const auto row_at = [&](std::uint64_t number) {
    Row row{};
    Cursor(memory_at(unwind_index_ + sizeof head + number * sizeof row)).take(row);
    return row;
  };
  const auto plus = [&](std::int64_t distance) {
    return unwind_index_ + static_cast<std::uint64_t>(distance);
  };
  std::uint64_t number = 0;
  for (std::uint64_t count = head.rows; count > 1; count -= count / 2) {
    if (plus(row_at(number + count / 2).start) <= address) number += count / 2;
  }
  struct {
    std::uint32_t length;
    std::uint32_t common_part;
    std::int32_t start;
    std::uint32_t size;
  } description{};
  Cursor(memory_at(plus(row_at(number).description))).take(description);
  const std::uint64_t start = plus(row_at(number).start);
  return address - start < description.size ? std::optional(start) : std::nullopt;
}

std::string Binary::warning() const {
  const bool needed = debug_file_.has_value() && !*debug_file_;
  if (file_ || !(changed_ || needed) || !identity_.path.starts_with('/')) return {};
  return fmt::format(
      "{} {}, so it gives no source lines and no names for uninstrumented code. "
      "Name a folder with the original by --search-path.",
      identity_.path, changed_ ? "has changed since the run" : "is missing");
}

Binary& Binaries::get(const BinaryIdentity& identity) {
  Binary& binary = binaries_.try_emplace(identity, identity, search_paths_).first->second;
  // However many names a file goes by, its symbols are read once.
  std::error_code error;
  const path real = std::filesystem::canonical(binary.found_at(), error);
  return error ? binary : *by_real_path_.try_emplace(real, &binary).first->second;
}

std::vector<std::string> Binaries::warnings() const {
  std::vector<std::string> warnings;
  for (const auto& [identity, binary] : binaries_) {
    std::string warning = binary.warning();
    if (!warning.empty() && (warnings.empty() || warnings.back() != warning))
      warnings.push_back(std::move(warning));
  }
  return warnings;
}

}  // namespace arcprof::profile
