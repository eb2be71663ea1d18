// LLVM's ELF reader, with its errors turned into empty answers.
#pragma once

#include <llvm/Object/ELF.h>

#include <optional>
#include <string_view>
#include <utility>

namespace arcprof::profile {

using Elf = llvm::object::ELF64LEFile;

template <typename T>
T or_empty(llvm::Expected<T> answer) {
  if (answer) return std::move(*answer);
  llvm::consumeError(answer.takeError());
  return {};
}

inline std::optional<Elf> open_elf(std::string_view bytes) {
  if (!bytes.starts_with("\177ELF\2\1")) return std::nullopt;
  auto elf = Elf::create({bytes.data(), bytes.size()});
  if (elf) return std::move(*elf);
  llvm::consumeError(elf.takeError());
  return std::nullopt;
}

inline std::string_view contents(const Elf& elf, const Elf::Elf_Shdr& section) {
  if (section.sh_type == llvm::ELF::SHT_NOBITS) return {};
  const auto bytes = or_empty(elf.getSectionContents(section));
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace arcprof::profile
