#include "tools/profile/symbols/machine_code.h"

#include <fmt/core.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>

#include <fstream>

#include "tools/support/error.h"

namespace arcprof::profile {
namespace {

// Takes the lines such as "    1139:\tpush   %rbp".
std::vector<Instruction> read_listing(const std::string& path) {
  std::vector<Instruction> instructions;
  std::ifstream listing(path);
  for (std::string line; std::getline(listing, line);) {
    const auto [address, text] = llvm::StringRef(line).split(':');
    Instruction instruction;
    if (address.ltrim().getAsInteger(16, instruction.address) || text.trim().empty()) continue;
    for (const char c : text.trim()) instruction.text += c == '\t' ? ' ' : c;
    instructions.push_back(std::move(instruction));
  }
  return instructions;
}

// Empty if the program is missing, or does not know the binary's processor.
std::vector<Instruction> run_objdump(const char* name, const CodeRange& range) {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName(name);
  if (!program) return {};
  llvm::SmallString<128> listing;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("arcprof", "s", listing)) {
    throw Error(
        fmt::format("cannot make a file for objdump's output: {}; set TMPDIR to a folder "
                    "that you can write to",
                    error.message()));
  }
  const llvm::FileRemover remover(listing);
  const std::string start = fmt::format("--start-address={:#x}", range.symbol->start);
  const std::string stop =
      fmt::format("--stop-address={:#x}", range.symbol->start + range.symbol->size);
  const std::string binary = std::filesystem::absolute(range.binary->found_at());
  const llvm::StringRef nowhere;
  const int status =
      llvm::sys::ExecuteAndWait(*program, {name, "-d", "--no-show-raw-insn", start, stop, binary},
                                /*Env=*/{}, {nowhere, listing.str(), nowhere});
  return status == 0 ? read_listing(std::string(listing)) : std::vector<Instruction>();
}

}  // namespace

void MachineCode::add(LocationId location, const Binary& binary, std::uint64_t address) {
  if (binary.found_at().empty()) return;
  places_[location] = {&binaries_.try_emplace(binary.found_at(), binary).first->second, address};
}

MachineCode::Place MachineCode::find(LocationId location) {
  const auto found = places_.find(location);
  if (found == places_.end()) return {};
  const auto [binary, address] = found->second;
  return {{binary, binary->symbol_at(address)}, address};
}

std::vector<Instruction> MachineCode::disassemble(const CodeRange& range) {
  for (const char* name :
       {"objdump", "llvm-objdump", "aarch64-linux-gnu-objdump", "x86_64-linux-gnu-objdump"}) {
    std::vector<Instruction> instructions = run_objdump(name, range);
    for (Instruction& each : instructions) each.source = lines_.locate(*range.binary, each.address);
    if (!instructions.empty()) return instructions;
  }
  throw Error(fmt::format(
      "no objdump on PATH can read {}; install binutils for its processor, or llvm-objdump",
      range.binary->found_at().string()));
}

}  // namespace arcprof::profile
