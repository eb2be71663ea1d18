#include "pass/opt_out.h"

#include <fcntl.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

#include "pass/command_line.h"
#include "pass/selection.h"
#include "pass/source_search.h"

namespace arcprof::pass {
namespace {

// Later options win, so the new command writes bitcode to its standard output, and none of the
// build's files.
Arguments probe_arguments(const Arguments& own) {
  Arguments probe;
  for (std::size_t index = 0; index < own.size(); ++index) {
    if (llvm::StringRef(own[index]) == "-MJ") {
      ++index;
    } else {
      probe.push_back(own[index]);
    }
  }
  const bool driver = own.size() < 2 || llvm::StringRef(own[1]) != "-cc1";
  for (const char* option : {"-pg", "-emit-llvm-bc", "-disable-llvm-passes", "-dependency-file",
                             "/dev/null", "-MT", "unused"}) {
    if (driver) probe.push_back("-Xclang");
    probe.push_back(option);
  }
  probe.append({"-w", "-o", "-", nullptr});
  return probe;
}

// Null if it fails.
std::unique_ptr<llvm::MemoryBuffer> output_of(const Arguments& arguments) {
  const int output = memfd_create("arcprof", MFD_CLOEXEC);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  int status = -1;
  if (posix_spawn(&child, "/proc/self/exe", &files, nullptr,
                  const_cast<char* const*>(arguments.data()), environ) == 0) {
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
  }
  posix_spawn_file_actions_destroy(&files);
  auto bytes = llvm::MemoryBuffer::getOpenFile(output, "probe", -1, false);
  close(output);
  return status == 0 && bytes ? std::move(*bytes) : nullptr;
}

// Returns whether the front end could be asked.
bool ask_front_end(llvm::Module& module, const Arguments& own) {
  const std::unique_ptr<llvm::MemoryBuffer> bitcode = output_of(probe_arguments(own));
  if (bitcode == nullptr) return false;
  llvm::LLVMContext context;
  auto probe = llvm::getLazyBitcodeModule(bitcode->getMemBufferRef(), context);
  if (!probe) {
    llvm::consumeError(probe.takeError());
    return false;
  }
  llvm::SmallVector<llvm::Function*, 8> left_out;
  bool any_hooked = false;
  for (const llvm::Function& probed : **probe) {
    llvm::Function* function = module.getFunction(probed.getName());
    if (probed.isDeclaration() || function == nullptr) continue;
    if (probed.hasFnAttribute("instrument-function-entry-inlined") ||
        probed.hasFnAttribute("fentry-call")) {
      any_hooked = true;
    } else {
      left_out.push_back(function);
    }
  }
  // Input that was IR already, as under -save-temps, has been through no front end.
  const bool from_ir = llvm::any_of(own, [](llvm::StringRef word) {
    return word == "ir" || word.take_back(3) == ".bc" || word.take_back(3) == ".ll";
  });
  if (!any_hooked && from_ir) return false;
  for (llvm::Function* function : left_out) exclude(*function);
  return true;
}

}  // namespace

void exclude_opted_out(llvm::Module& module) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  const Arguments own = own_arguments(saver);
  if (!source_mentions("no_instrument_function", module.getSourceFileName(), own)) return;
  if (!ask_front_end(module, own)) {
    llvm::errs() << "arcprof: warning: no_instrument_function has no effect in "
                 << module.getSourceFileName()
                 << ", which cannot be parsed a second time. Compile it straight from its source "
                    "file, or use no_profile_instrument_function.\n";
  }
}

}  // namespace arcprof::pass
