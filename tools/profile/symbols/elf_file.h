// An ELF file, as libelf has opened it. One that is missing or malformed gives empty answers.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct Elf;

namespace arcprof::profile {

class ElfFile {
 public:
  ElfFile() = default;
  explicit ElfFile(const std::filesystem::path& path);
  // The image must outlive it.
  static ElfFile in_memory(std::string& image);

  explicit operator bool() const { return elf_ != nullptr; }
  [[nodiscard]] Elf* get() const { return elf_.get(); }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::string_view bytes() const;
  [[nodiscard]] std::string_view build_id() const;

 private:
  std::filesystem::path path_;
  std::shared_ptr<Elf> elf_;
};

}  // namespace arcprof::profile
