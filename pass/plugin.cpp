// Puts the pass at the end of clang's pipeline, after inlining, so that the counts describe the
// program that really runs.
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>

#include "pass/instrument.h"
#include "pass/opt_out.h"

namespace {

struct ArcprofPass : llvm::PassInfoMixin<ArcprofPass> {
  static llvm::PreservedAnalyses run(llvm::Module& module,
                                     llvm::ModuleAnalysisManager& /*unused*/) {
    return arcprof::pass::instrument(module) ? llvm::PreservedAnalyses::none()
                                             : llvm::PreservedAnalyses::all();
  }

  static bool isRequired() { return true; }  // also at -O0
};

struct OptOutPass : llvm::PassInfoMixin<OptOutPass> {
  static llvm::PreservedAnalyses run(llvm::Module& module,
                                     llvm::ModuleAnalysisManager& /*unused*/) {
    arcprof::pass::exclude_opted_out(module);
    return llvm::PreservedAnalyses::all();
  }

  static bool isRequired() { return true; }
};

void register_callbacks(llvm::PassBuilder& builder) {
  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager& passes, auto... /*level*/) { passes.addPass(OptOutPass()); });
  builder.registerOptimizerLastEPCallback(
      [](llvm::ModulePassManager& passes, auto... /*level*/) { passes.addPass(ArcprofPass()); });
}

}  // namespace

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "arcprof", ARCPROF_VERSION, register_callbacks};
}
