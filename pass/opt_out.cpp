#include "pass/opt_out.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/raw_ostream.h>
#include <unistd.h>

#include <memory>

#include "pass/selection.h"
#include "pass/settings/command_line.h"
#include "pass/source_search.h"

namespace arcprof::pass {
namespace {

// Later options win, so the new command writes bitcode to its standard output, and none of the
// build's files.
Arguments probe_arguments(const Arguments& own) {
  Arguments probe;
  const auto* inputs = llvm::find(own, llvm::StringRef("--"));
  for (const auto* word = own.begin(); word < inputs; ++word) {
    llvm::StringRef option = *word;
    if (option == "-MJ") {
      ++word;
    } else if (!option.consume_front("-fmodule-output")) {
      probe.push_back(*word);
    }
  }
  for (const char* option : {"-pg", "-emit-llvm-bc", "-disable-llvm-passes", "-dependency-file",
                             "/dev/null", "-MT", "unused"}) {
    if (is_driver(own)) probe.push_back("-Xclang");
    probe.push_back(option);
  }
  probe.append({"-w", "-o", "-"});
  probe.append(inputs, own.end());
  return probe;
}

// Returns whether the front end could be asked.
bool ask_front_end(llvm::Module& module, const Arguments& own) {
  const std::unique_ptr<llvm::MemoryBuffer> bitcode =
      run_compiler(probe_arguments(own), STDOUT_FILENO);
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
  const Arguments& own = own_arguments();
  if (!source_may_mention("no_instrument_function", module.getSourceFileName(), own)) return;
  if (!ask_front_end(module, own)) {
    llvm::errs() << "arcprof: warning: no_instrument_function has no effect in "
                 << module.getSourceFileName()
                 << ", which cannot be parsed a second time. Compile it straight from its source "
                    "file, or use no_profile_instrument_function.\n";
  }
}

}  // namespace arcprof::pass
