#include "tools/profile/symbols/binary.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CRC.h>
#include <sys/stat.h>

#include <algorithm>
#include <tuple>

#include "tools/profile/file/records.h"
#include "tools/profile/symbols/elf_file.h"
#include "tools/support/error.h"

namespace arcprof::profile {
namespace {

namespace ELF = llvm::ELF;
using std::filesystem::path;

constexpr char kSystemDebugFolder[] = "/usr/lib/debug";

std::string_view section_named(std::string_view file, std::string_view name) {
  const auto elf = open_elf(file);
  if (!elf) return {};
  for (const auto& section : or_empty(elf->sections())) {
    if (std::string_view(or_empty(elf->getSectionName(section))) == name)
      return contents(*elf, section);
  }
  return {};
}

std::string_view build_id_of(std::string_view file) {
  Cursor note(section_named(file, ".note.gnu.build-id"));
  ELF::Elf64_Nhdr head{};
  std::string_view owner;
  std::string_view id;
  return note.take(head) && note.take_bytes(4, owner) && note.take_bytes(head.n_descsz, id) ? id
                                                                                            : "";
}

struct DebugLink {
  std::string name;
  std::uint32_t crc = 0;
};

DebugLink debug_link_of(std::string_view file) {
  const std::string_view section = section_named(file, ".gnu_debuglink");
  DebugLink link;
  if (section.size() > 4 && Cursor(section).take_text(link.name)) {
    Cursor(section.substr(section.size() - 4)).take(link.crc);
  }
  return link;
}

}  // namespace

bool BinaryIdentity::operator<(const BinaryIdentity& other) const {
  return std::tie(path, build_id, size, modified_ns, image) <
         std::tie(other.path, other.build_id, other.size, other.modified_ns, other.image);
}

Binary::Binary(BinaryIdentity identity, std::vector<path> search_paths)
    : identity_(std::move(identity)), search_paths_(std::move(search_paths)) {
  if (identity_.image.empty()) {
    const path recorded = identity_.path;
    std::vector<path> candidates{recorded};
    for (const path& folder : search_paths_) {
      candidates.push_back(folder / recorded.filename());
      candidates.push_back(folder / recorded.relative_path());
    }
    for (const path& candidate : candidates) {
      File file = open(candidate);
      if (!file.mapped) continue;
      changed_ = !is_same(file);
      if (changed_) continue;
      file_ = std::move(file);
      break;
    }
  }
  const auto elf = open_elf(bytes());
  if (!elf) return;
  for (const auto& segment : or_empty(elf->program_headers())) {
    if (segment.p_type == ELF::PT_GNU_EH_FRAME) unwind_index_ = segment.p_vaddr;
    if (segment.p_type == ELF::PT_LOAD && segment.p_offset < bytes().size()) {
      segments_.push_back({segment.p_vaddr, bytes().substr(segment.p_offset, segment.p_filesz)});
    }
  }
}

Binary::File Binary::open(const path& path) {
  std::error_code ignored;
  if (!is_regular_file(path, ignored)) return {};  // opening a device can have effects
  try {
    return {path, MappedFile(path)};
  } catch (const Error&) {
    return {};
  }
}

bool Binary::is_same(const File& file) const {
  if (!identity_.build_id.empty()) return build_id_of(file.bytes()) == identity_.build_id;
  struct stat status{};
  return stat(file.path.c_str(), &status) == 0 && file.bytes().size() == identity_.size &&
         status.st_mtim.tv_sec == identity_.modified_ns / 1'000'000'000 &&
         status.st_mtim.tv_nsec == identity_.modified_ns % 1'000'000'000;
}

std::string_view Binary::bytes() const {
  return identity_.image.empty() ? file_.bytes() : identity_.image;
}

const Binary::File& Binary::debug_file() {
  if (debug_file_) return *debug_file_;
  std::vector<path> roots = search_paths_;
  roots.emplace_back(kSystemDebugFolder);
  std::vector<path> candidates;
  if (const std::string id = llvm::toHex(identity_.build_id, /*LowerCase=*/true); id.size() > 2) {
    for (const path& root : roots) {
      candidates.push_back(root / ".build-id" / id.substr(0, 2) / (id.substr(2) + ".debug"));
    }
  }
  const DebugLink link = debug_link_of(bytes());
  const path folder = file_.path.parent_path();
  const std::string name =
      link.name.empty() ? path(identity_.path).filename().string() + ".debug" : link.name;
  candidates.insert(candidates.end(), {folder / name, folder / ".debug" / name});
  for (const path& root : roots) {
    candidates.insert(candidates.end(), {root / name, root / folder.relative_path() / name});
  }
  for (const path& candidate : candidates) {
    File file = open(candidate);
    if (!file.mapped || candidate == file_.path) continue;
    const bool belongs =
        !identity_.build_id.empty()
            ? is_same(file)
            : !link.name.empty() &&
                  llvm::crc32(llvm::arrayRefFromStringRef(llvm::StringRef(file.bytes()))) ==
                      link.crc;
    if (belongs) return debug_file_.emplace(std::move(file));
  }
  return debug_file_.emplace();
}

const Symbol* Binary::symbol_at(std::uint64_t address) {
  if (!symbols_) symbols_.emplace(bytes(), debug_file().bytes());
  return symbols_->find(address);
}

path Binary::debug_path() { return debug_file().mapped ? debug_file().path : file_.path; }

std::string_view Binary::memory_at(std::uint64_t address) const {
  for (const Segment& segment : segments_) {
    if (address - segment.address < segment.bytes.size())
      return segment.bytes.substr(address - segment.address);
  }
  return {};
}

// Reads the one encoding that linkers write.
std::optional<Binary::UnwindIndex> Binary::unwind_index() const {
  struct {
    std::uint32_t version_and_encodings;
    std::int32_t eh_frame;
    std::uint32_t rows;
  } head{};
  if (unwind_index_ == 0 || !Cursor(memory_at(unwind_index_)).take(head) ||
      head.version_and_encodings != 0x3b031b01) {
    return std::nullopt;
  }
  return UnwindIndex{unwind_index_, unwind_index_ + sizeof head, head.rows};
}

std::optional<std::uint64_t> Binary::function_start(std::uint64_t address) const {
  const std::optional<UnwindIndex> index = unwind_index();
  if (!index || index->rows == 0) return std::nullopt;
  struct Row {
    std::int32_t start;
    std::int32_t description;
  };
  const auto row_at = [&](std::uint64_t number) {
    Row row{};
    Cursor(memory_at(index->first_row + number * sizeof row)).take(row);
    return row;
  };
  const auto plus = [&](std::int64_t distance) {
    return index->address + static_cast<std::uint64_t>(distance);
  };
  std::uint64_t number = 0;
  for (std::uint64_t count = index->rows; count > 1; count -= count / 2) {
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
  const bool needed = debug_file_.has_value() && !debug_file_->mapped;
  if (!bytes().empty() || !(changed_ || needed) || !identity_.path.starts_with('/')) return {};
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
