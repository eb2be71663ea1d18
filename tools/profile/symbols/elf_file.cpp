#include "tools/profile/symbols/elf_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "tools/profile/file/records.h"

namespace arcprof::profile {
namespace {

void start_libelf() { [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT); }

// libelf refuses a note that is not padded to four bytes, as linkers write for --build-id=0x123456.
std::string_view build_id_in(std::string_view file, std::size_t offset, std::size_t size) {
  Cursor notes(file.substr(std::min(offset, file.size()), size));
  GElf_Nhdr head{};
  std::string_view owner;
  std::string_view content;
  while (notes.take(head) && notes.take_bytes((head.n_namesz + 3UL) & ~3UL, owner) &&
         notes.take_bytes(head.n_descsz, content)) {
    if (head.n_type == NT_GNU_BUILD_ID && owner.starts_with("GNU")) return content;
    notes.take_bytes(-head.n_descsz % 4, content);
  }
  return {};
}

}  // namespace

ElfFile::ElfFile(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!is_regular_file(path, ignored)) return;  // opening a device can have effects
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  start_libelf();
  elf_.reset(elf_begin(file, ELF_C_READ_MMAP, nullptr), elf_end);
  elf_cntl(get(), ELF_C_FDREAD);  // a profile can name more files than may be open at once
  close(file);
  path_ = path;
}

ElfFile ElfFile::in_memory(std::string& image) {
  start_libelf();
  ElfFile file;
  file.elf_.reset(elf_memory(image.data(), image.size()), elf_end);
  return file;
}

std::string_view ElfFile::bytes() const {
  std::size_t size = 0;
  const char* start = elf_rawfile(get(), &size);
  return {start, size};
}

// A binary may lack sections, and a debug file segments.
std::string_view ElfFile::build_id() const {
  std::string_view id;
  GElf_Shdr section;
  for (Elf_Scn* each = nullptr; id.empty() && (each = elf_nextscn(get(), each)) != nullptr;) {
    if (gelf_getshdr(each, &section) != nullptr && section.sh_type == SHT_NOTE)
      id = build_id_in(bytes(), section.sh_offset, section.sh_size);
  }
  GElf_Phdr segment;
  for (int index = 0; id.empty() && gelf_getphdr(get(), index, &segment) != nullptr; ++index) {
    if (segment.p_type == PT_NOTE) id = build_id_in(bytes(), segment.p_offset, segment.p_filesz);
  }
  return id;
}

}  // namespace arcprof::profile
