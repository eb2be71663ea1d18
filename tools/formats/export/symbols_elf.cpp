#include "tools/formats/export/symbols_elf.h"

#include <elf.h>

#include "tools/support/bytes.h"

namespace arcprof::formats {
namespace {

constexpr std::uint64_t kFirstAddress = 0x10000;
constexpr std::uint64_t kSymbolSize = 16;

// The gprof that reads the file is most likely this machine's.
#if defined(__aarch64__)
constexpr Elf64_Half kMachine = EM_AARCH64;
#else
constexpr Elf64_Half kMachine = EM_X86_64;
#endif
static_assert(std::endian::native == std::endian::little);

enum Section : std::uint8_t { kNull, kText, kSymbols, kStrings, kSectionCount };

Elf64_Word add_string(std::string& table, const std::string& text) {
  const auto offset = static_cast<Elf64_Word>(table.size());
  table += text;
  table += '\0';
  return offset;
}

Elf64_Ehdr file_header() {
  return {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
          .e_type = ET_EXEC,
          .e_machine = kMachine,
          .e_version = EV_CURRENT,
          .e_entry = kFirstAddress,
          .e_phoff = 0,
          .e_shoff = sizeof(Elf64_Ehdr),
          .e_flags = 0,
          .e_ehsize = sizeof(Elf64_Ehdr),
          .e_phentsize = 0,
          .e_phnum = 0,
          .e_shentsize = sizeof(Elf64_Shdr),
          .e_shnum = kSectionCount,
          .e_shstrndx = kStrings};
}

}  // namespace

std::uint64_t symbol_address(std::size_t index) { return kFirstAddress + (index * kSymbolSize); }

std::string symbols_elf(const std::vector<std::string>& names) {
  std::string strings(1, '\0');
  std::string symbols;
  append_bytes(symbols, Elf64_Sym{});
  for (std::size_t i = 0; i < names.size(); ++i) {
    // Global, because gprof ignores local symbols with unusual names.
    append_bytes(symbols, Elf64_Sym{.st_name = add_string(strings, names[i]),
                                    .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                                    .st_other = STV_DEFAULT,
                                    .st_shndx = kText,
                                    .st_value = symbol_address(i),
                                    .st_size = kSymbolSize});
  }

  std::array<Elf64_Shdr, kSectionCount> sections{};
  Elf64_Shdr& text = sections[kText];
  text.sh_name = add_string(strings, ".text");
  text.sh_type = SHT_NOBITS;
  text.sh_flags = SHF_ALLOC | SHF_EXECINSTR;
  text.sh_addr = kFirstAddress;
  text.sh_size = names.size() * kSymbolSize;

  Elf64_Shdr& symbol_table = sections[kSymbols];
  symbol_table.sh_name = add_string(strings, ".symtab");
  symbol_table.sh_type = SHT_SYMTAB;
  symbol_table.sh_offset = sizeof(Elf64_Ehdr) + sizeof(sections);
  symbol_table.sh_size = symbols.size();
  symbol_table.sh_link = kStrings;
  symbol_table.sh_info = 1;  // the first global symbol
  symbol_table.sh_entsize = sizeof(Elf64_Sym);

  Elf64_Shdr& string_table = sections[kStrings];
  string_table.sh_name = add_string(strings, ".strtab");
  string_table.sh_type = SHT_STRTAB;
  string_table.sh_offset = symbol_table.sh_offset + symbols.size();
  string_table.sh_size = strings.size();

  std::string bytes;
  append_bytes(bytes, file_header());
  append_bytes(bytes, sections);
  return bytes + symbols + strings;
}

}  // namespace arcprof::formats
