#include "tools/profile/symbols/descriptors.h"

#include <llvm/Object/ELFObjectFile.h>

#include <algorithm>
#include <map>

#include "arcprof/internal/abi.h"
#include "tools/profile/file/records.h"
#include "tools/profile/symbols/elf_file.h"

namespace arcprof::profile {
namespace {

std::string_view content_of(const llvm::object::SectionRef& section) {
  const auto content = llvm::expectedToOptional(section.getContents());
  return content ? std::string_view(content->data(), content->size()) : "";
}

// From there to the end of its section.
std::string_view bytes_at(const llvm::object::ObjectFile& object, std::uint64_t address) {
  for (const llvm::object::SectionRef& section : object.sections()) {
    const std::uint64_t offset = address - section.getAddress();
    if (section.getAddress() == 0 || section.isBSS() || offset >= section.getSize()) continue;
    if (const std::string_view content = content_of(section); offset < content.size())
      return content.substr(offset);
  }
  return "";
}

std::string text_at(const llvm::object::ObjectFile& object, std::uint64_t address) {
  std::string text;
  Cursor(bytes_at(object, address)).take_text(text);
  return text;
}

std::unique_ptr<llvm::object::ObjectFile> open_object(const ElfFile& file) {
  auto object = llvm::expectedToOptional(llvm::object::ObjectFile::createELFObjectFile(
      {{file.bytes().data(), file.bytes().size()}, ""}));
  return object ? std::move(*object) : nullptr;
}

// Where the calls near a function's start lead, in their order. Some are only bytes that look so.
std::vector<std::uint64_t> first_calls(const llvm::object::ObjectFile& object, std::uint64_t start,
                                       std::uint64_t size) {
  constexpr std::uint64_t kLongestPrologue = 512;
  const std::string_view code = bytes_at(object, start).substr(0, std::min(size, kLongestPrologue));
  const bool is_arm = object.getArch() == llvm::Triple::aarch64;
  std::vector<std::uint64_t> targets;
  std::int32_t word = 0;
  for (std::size_t at = 0; Cursor(code.substr(at)).take(word); at += is_arm ? sizeof word : 1) {
    const std::string_view before = code.substr(0, at);
    if (is_arm && (word >> 26 & 0x3f) == 0x25) {  // bl
      targets.push_back(start + at + 4 * llvm::SignExtend64<26>(word));
    } else if (!is_arm && (before.ends_with("\xe8") || before.ends_with("\xff\x15"))) {
      targets.push_back(start + at + sizeof word + word);
    }
  }
  std::erase_if(targets, [&](std::uint64_t target) { return bytes_at(object, target).empty(); });
  return targets;
}

}  // namespace

std::vector<Function> read_descriptors(const std::filesystem::path& binary) {
  const ElfFile file(binary);
  const auto object = open_object(file);
  std::vector<Function> functions;
  if (!object) return functions;
  for (const llvm::object::SectionRef& section : object->sections()) {
    const auto name = llvm::expectedToOptional(section.getName());
    if (!name || (*name != abi::kFunctionsSection && *name != abi::kInlinedSection)) continue;
    Cursor rest(content_of(section));
    std::uint64_t address = section.getAddress();
    for (abi::Descriptor descriptor{}; rest.take(descriptor); address += sizeof descriptor) {
      Function& function = functions.emplace_back();
      function.symbol = text_at(*object, address + descriptor.symbol);
      function.file = text_at(*object, address + descriptor.file);
      function.line = descriptor.line & abi::Descriptor::kLineMask;
      function.instrumented = true;
      function.inlined = *name == abi::kInlinedSection;
    }
  }
  return functions;
}

std::vector<Function> find_hooked_functions(const std::filesystem::path& binary,
                                            const std::set<std::string_view>& have_run) {
  struct Code {
    std::string symbol;
    std::vector<std::uint64_t> calls;
    bool has_run = false;
  };
  const ElfFile file(binary);
  const auto object = open_object(file);
  if (!object) return {};
  std::map<std::uint64_t, Code> all;  // by address, since a function may have several names
  for (const llvm::object::ELFSymbolRef symbol : object->symbols()) {
    const auto name = llvm::expectedToOptional(symbol.getName());
    const auto address = llvm::expectedToOptional(symbol.getAddress());
    if (!name || !address || symbol.getELFType() != llvm::ELF::STT_FUNC) continue;
    Code& code = all[*address];
    if (code.has_run) continue;
    code = {name->str(), first_calls(*object, *address, symbol.getSize()),
            have_run.contains({name->data(), name->size()})};
  }
  // The hook is a function's first call.
  std::map<std::uint64_t, std::size_t> votes;
  for (const auto& [address, code] : all) {
    if (code.has_run && !code.calls.empty()) ++votes[code.calls.front()];
  }
  if (votes.empty()) return {};
  const std::uint64_t hook =
      std::ranges::max_element(votes, {}, [](auto vote) { return vote.second; })->first;
  std::vector<Function> functions;
  for (const auto& [address, code] : all) {
    if (!code.has_run && std::ranges::count(code.calls, hook) == 0) continue;
    Function& function = functions.emplace_back();
    function.symbol = code.symbol;
    function.instrumented = function.inlined = true;
  }
  return functions;
}

}  // namespace arcprof::profile
