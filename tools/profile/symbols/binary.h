// The executables and libraries of a run, as they are on disk today. Only a file that is provably
// the one that ran is ever used.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/profile/symbols/debug_files.h"
#include "tools/profile/symbols/elf_file.h"
#include "tools/profile/symbols/symbols.h"

namespace arcprof::profile {

struct BinaryIdentity {
  std::string path;
  std::string build_id;  // without one, the size and time identify it
  std::uint64_t size = 0;
  std::int64_t modified_ns = 0;
  std::string image;  // the file itself, if the profile holds it

  bool operator<(const BinaryIdentity& other) const;
};

class Binary {
 public:
  Binary(BinaryIdentity identity, std::vector<std::filesystem::path> search_paths);

  // Null if unknown.
  const Symbol* symbol_at(std::uint64_t address);
  std::optional<std::uint64_t> exported(const std::string& function);
  // The file with its DWARF, if any has.
  const ElfFile& dwarf_file() { return debug_file() ? debug_file() : file_; }
  // The bytes from this address to the end of its segment; empty if unknown.
  [[nodiscard]] std::string_view memory_at(std::uint64_t address) const;

  [[nodiscard]] bool has_unwind_index() const { return unwind_index_ != 0; }
  // By the unwind tables, which even a stripped binary has.
  [[nodiscard]] std::optional<std::uint64_t> function_start(std::uint64_t address) const;

  // Where it was found; empty if nowhere.
  [[nodiscard]] const std::filesystem::path& found_at() const { return file_.path(); }
  [[nodiscard]] const ElfFile& file() const { return file_; }
  [[nodiscard]] const Paths& search_paths() const { return search_paths_; }

  void expect_changes() { changed_ = false; }
  // Empty unless it has changed, or is missing and was needed.
  [[nodiscard]] std::string warning() const;

 private:
  struct Segment {
    std::uint64_t address;
    std::string_view bytes;
  };

  [[nodiscard]] bool is_same(const ElfFile& file) const;
  const ElfFile& debug_file();

  BinaryIdentity identity_;
  std::vector<std::filesystem::path> search_paths_;
  ElfFile file_;
  std::vector<Segment> segments_;
  std::uint64_t unwind_index_ = 0;  // the address of .eh_frame_hdr
  std::optional<ElfFile> debug_file_;
  std::optional<SymbolTable> symbols_;
  bool changed_ = false;
};

class Binaries {
 public:
  explicit Binaries(std::vector<std::filesystem::path> search_paths)
      : search_paths_(std::move(search_paths)) {}

  Binary& get(const BinaryIdentity& identity);
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  std::vector<std::filesystem::path> search_paths_;
  std::map<BinaryIdentity, Binary> binaries_;
  std::map<std::filesystem::path, Binary*> by_real_path_;
};

}  // namespace arcprof::profile
