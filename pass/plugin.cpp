// Puts the pass at the end of the compiler's pipeline and of the linker's, after inlining, so that
// the counts describe the program that really runs.
#include <dlfcn.h>
#include <llvm/LTO/Config.h>
#include <llvm/Passes/PassBuilder.h>
#if LLVM_VERSION_MAJOR < 22
#include <llvm/Passes/PassPlugin.h>
#else
#include <llvm/Plugins/PassPlugin.h>
#endif
#if LLVM_VERSION_MAJOR >= 20
#include <llvm/Transforms/Coroutines/CoroCleanup.h>
#include <llvm/Transforms/Coroutines/CoroConditionalWrapper.h>
#endif

#include <memory>

#include "pass/inlined_functions.h"
#include "pass/instrument.h"
#include "pass/lto_notice.h"
#include "pass/opt_out.h"
#include "pass/selection.h"
#include "pass/settings/command_line.h"
#include "pass/undo.h"

namespace arcprof::pass {
namespace {

struct ArcprofPass : llvm::PassInfoMixin<ArcprofPass> {
  using Step = bool (*)(llvm::Module&);  // returns whether the module changed

  explicit ArcprofPass(Step work) : step(work) {}

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& /*unused*/) const {
    return step(module) ? llvm::PreservedAnalyses::none() : llvm::PreservedAnalyses::all();
  }

  static bool isRequired() { return true; }  // also at -O0

  Step step;
};

bool look_at_source(llvm::Module& module) {
  exclude_opted_out(module);
  note_direct_calls(module);
  return false;
}

// Hooks are inline assembly, for which flang does not prepare, as Fortran has none.
void enable_inline_assembly() {
  for (const char* name : {"LLVMInitializeX86AsmParser", "LLVMInitializeAArch64AsmParser"}) {
    if (void* initialize = dlsym(RTLD_DEFAULT, name)) reinterpret_cast<void (*)()>(initialize)();
  }
}

bool choose_and_instrument(llvm::Module& module) {
  enable_inline_assembly();
  const Filter filter(own_arguments());
  for (const std::string& warning : filter.warnings()) {
    llvm::errs() << "arcprof: warning: " << warning << "\n";
  }
  for (const std::string& error : filter.errors()) {
    module.getContext().emitError("arcprof: " + error);
  }
  mark_candidates(module, filter);
  if (!instrument(module, Stage::kCompiling)) return false;
  add_lto_notice(module, own_arguments());
  return true;
}

bool instrument_again(llvm::Module& module) { return instrument(module, Stage::kLinking); }

#if LLVM_VERSION_MAJOR < 20
void split_coroutines(llvm::PassBuilder& /*builder*/, llvm::ModulePassManager& /*passes*/,
                      llvm::OptimizationLevel /*level*/) {}
#else
// ThinLTO leaves that to the linker, which may not load the plugin. The inliner's pipeline also
// keeps their frames off the heap where it can.
void split_coroutines(llvm::PassBuilder& builder, llvm::ModulePassManager& passes,
                      llvm::OptimizationLevel level, llvm::ThinOrFullLTOPhase phase) {
  if (phase != llvm::ThinOrFullLTOPhase::ThinLTOPreLink || level == llvm::OptimizationLevel::O0) {
    return;
  }
  llvm::ModulePassManager splitting;
  splitting.addPass(builder.buildInlinerPipeline(level, llvm::ThinOrFullLTOPhase::None));
  splitting.addPass(llvm::CoroCleanupPass());
  passes.addPass(llvm::CoroConditionalWrapper(std::move(splitting)));
}
#endif

void register_callbacks(llvm::PassBuilder& builder) {
  // ThinLTO's half in the linker has the same end as a compiler's pipeline, but not its start.
  const auto compiling = std::make_shared<bool>(false);
  builder.registerPipelineStartEPCallback([=](llvm::ModulePassManager& passes, auto... /*level*/) {
    *compiling = true;
    passes.addPass(ArcprofPass(look_at_source));
  });
  builder.registerOptimizerLastEPCallback(
      [=, &builder](llvm::ModulePassManager& passes, auto... level) {
        split_coroutines(builder, passes, level...);
        passes.addPass(ArcprofPass(*compiling ? choose_and_instrument : instrument_again));
      });
#if LLVM_VERSION_MAJOR >= 15
  const auto adding = [](ArcprofPass::Step step) {
    return [=](llvm::ModulePassManager& passes, auto... /*level*/) {
      passes.addPass(ArcprofPass(step));
    };
  };
  for (const ArcprofPass::Step step : {remove_hooks, silence_lto_notice}) {
    builder.registerPipelineEarlySimplificationEPCallback(adding(step));
    builder.registerFullLinkTimeOptimizationEarlyEPCallback(adding(step));
  }
  builder.registerFullLinkTimeOptimizationLastEPCallback(adding(instrument_again));
#endif
}

}  // namespace
}  // namespace arcprof::pass

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "arcprof", ARCPROF_VERSION, arcprof::pass::register_callbacks};
}

#if LLVM_VERSION_MAJOR >= 15
// For shim/linker_plugin.cpp, which cannot know how this version lays out a Config.
extern "C" __attribute__((visibility("default"))) void arcprof_add_to_lto(llvm::lto::Config* config,
                                                                          const char* plugin) {
  config->PassPlugins.emplace_back(plugin);
}
#endif
