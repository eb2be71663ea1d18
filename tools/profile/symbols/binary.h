// The executables and libraries of a run, as they are on disk today. Only a file that is provably
// the one that ran is ever used.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/profile/symbols/symbols.h"
#include "tools/support/mapped_file.h"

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
  // The file with its DWARF, if any has; empty if there is no file to try.
  std::filesystem::path debug_path();
  // The bytes from this address to the end of its segment; empty if unknown.
  [[nodiscard]] std::string_view memory_at(std::uint64_t address) const;

  // The sorted table in .eh_frame_hdr.
  struct UnwindIndex {
    std::uint64_t address;
    std::uint64_t first_row;
    std::uint32_t rows;
  };
  [[nodiscard]] std::optional<UnwindIndex> unwind_index() const;
  // By the unwind tables, which even a stripped binary has.
  [[nodiscard]] std::optional<std::uint64_t> function_start(std::uint64_t address) const;

  // Where it was found; empty if nowhere.
  [[nodiscard]] const std::filesystem::path& found_at() const { return file_.path; }

  void expect_changes() { changed_ = false; }
  // Empty unless it has changed, or is missing and was needed.
  [[nodiscard]] std::string warning() const;

 private:
  struct File {
    std::filesystem::path path;
    std::optional<MappedFile> mapped;
    [[nodiscard]] std::string_view bytes() const { return mapped ? mapped->bytes() : ""; }
  };
  struct Segment {
    std::uint64_t address;
    std::string_view bytes;
  };

  static File open(const std::filesystem::path& path);
  [[nodiscard]] bool is_same(const File& file) const;
  [[nodiscard]] std::string_view bytes() const;
  const File& debug_file();

  BinaryIdentity identity_;
  std::vector<std::filesystem::path> search_paths_;
  File file_;
  std::vector<Segment> segments_;
  std::uint64_t unwind_index_ = 0;
  std::optional<File> debug_file_;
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
