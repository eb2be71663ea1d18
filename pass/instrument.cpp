// Decides where each hook goes.
#include "pass/instrument.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <utility>
#include <vector>

#include "pass/arcs/library_names.h"
#include "pass/arcs/library_stubs.h"
#include "pass/arcs/light.h"
#include "pass/context_swap.h"
#include "pass/descriptors.h"
#include "pass/hooks.h"
#include "pass/inlined_functions.h"
#include "pass/library_calls.h"
#include "pass/lto_notice.h"
#include "pass/module_link.h"
#include "pass/openmp.h"
#include "pass/selection.h"
#include "pass/tail_call_hooks.h"
#include "pass/tail_calls.h"
#include "pass/thread_starts.h"
#include "pass/undo.h"
#include "pass/unwinding.h"
#include "pass/work/work_counters.h"

namespace arcprof::pass {
namespace {

using llvm::Attribute;
using llvm::BasicBlock;
using llvm::Instruction;

// What the optimiser inferred before the hooks went in, also about their functions' callers.
// Link-time optimisation would trust it, and delete calls.
constexpr Attribute::AttrKind kStaleAttributes[] = {
#if LLVM_VERSION_MAJOR < 16
    Attribute::ReadNone,
    Attribute::ReadOnly,
    Attribute::WriteOnly,
    Attribute::ArgMemOnly,
    Attribute::InaccessibleMemOnly,
    Attribute::InaccessibleMemOrArgMemOnly,
#else
    Attribute::Memory,
#endif
    Attribute::Speculatable,
    Attribute::NoSync,
    Attribute::NoFree,
    Attribute::WillReturn};

void drop_stale_attributes(llvm::Function& function) {
  for (const Attribute::AttrKind kind : kStaleAttributes) {
    function.removeFnAttr(kind);
    for (llvm::User* user : function.users()) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      if (call != nullptr && call->getCalledOperand() == &function) call->removeFnAttr(kind);
    }
  }
}

// The first instruction that runs when the call has returned, and at no other time.
Instruction* after(llvm::CallBase& call) {
  auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&call);
  if (invoke == nullptr) return call.getNextNode();
  BasicBlock* next = invoke->getNormalDest();
  if (next->getSinglePredecessor() == nullptr) next = llvm::SplitEdge(invoke->getParent(), next);
  return &*next->getFirstInsertionPt();
}

// pthread_setname_np is given a pthread_t. prctl begins with an int, and can name only its caller.
llvm::Value* named_thread(llvm::CallBase& call) {
  llvm::Type* word = llvm::Type::getInt64Ty(call.getContext());
  const bool is_given = call.arg_size() != 0 && call.getArgOperand(0)->getType() == word;
  return is_given ? call.getArgOperand(0) : llvm::ConstantInt::get(word, 0);
}

// Where a call such as setjmp has come back by a jump.
Instruction* after_jump(llvm::CallBase& call, Instruction* next) {
  llvm::Value* jumped = llvm::IRBuilder<>(next).CreateIsNotNull(&call);
  llvm::MDNode* rarely = llvm::MDBuilder(call.getContext()).createBranchWeights(1, 1000);
  return llvm::SplitBlockAndInsertIfThen(jumped, next, /*Unreachable=*/false, rarely);
}

void surround(llvm::CallBase& call, const CallNeeds& needs, const Hooks& hooks) {
  llvm::Value* wait = needs.wait == abi::Wait::kUnknown
                          ? nullptr
                          : llvm::ConstantInt::get(llvm::Type::getInt64Ty(call.getContext()),
                                                   abi::kWaitArgument + std::uint64_t(needs.wait));
  if (needs.before == abi::LibraryCall::kSignalAction) {
    if (call.arg_size() == 0 || !call.getArgOperand(0)->getType()->isIntegerTy()) return;
    hooks.library_call(&call, call, needs.before, call.getArgOperand(0));
  } else if (needs.before != abi::LibraryCall::kNone) {
    hooks.library_call(&call, call, needs.before, wait);
  }
  if (call.doesNotReturn()) return;

  Instruction* next = after(call);
  if (needs.after == abi::LibraryCall::kThreadNamed) {
    hooks.library_call(next, call, needs.after, named_thread(call));
  } else if (needs.after != abi::LibraryCall::kNone) {
    hooks.library_call(next, call, needs.after,
                       needs.after == abi::LibraryCall::kMayHaveWaited ? wait : nullptr);
  }
  if (needs.resume == CallNeeds::Resume::kIfNonZero) next = after_jump(call, next);
  if (needs.resume != CallNeeds::Resume::kNever) hooks.resume(next);
}

// Found before any hook splits a block.
struct Places {
  std::vector<Instruction*> exits;
  std::vector<BasicBlock*> landing_pads;
  std::vector<std::pair<llvm::CallBase*, CallNeeds>> calls;
};

Places find_places(llvm::Function& function, const TailCalls& tail_calls) {
  Places places;
  for (BasicBlock& block : function) {
    if (block.isLandingPad()) places.landing_pads.push_back(&block);
    if (tail_calls.count(llvm::dyn_cast<llvm::CallInst>(&block.front())) != 0) continue;
    if (llvm::isa<llvm::ReturnInst>(block.getTerminator()))
      places.exits.push_back(block.getTerminator());
    for (Instruction& instruction : block) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr) continue;
      if (const CallNeeds needs = needs_of(*call); needs.any())
        places.calls.emplace_back(call, needs);
    }
  }
  return places;
}

void add_all_hooks(llvm::Function& function, llvm::Constant* link, llvm::Constant* descriptor,
                   const FunctionSet& counted, const TailCalls& tail_calls,
                   const WorkCounters& work) {
  llvm::EliminateUnreachableBlocks(function);  // tail calls that were copied
  const UndoNotes notes(function);
  prevent_inlining(function);

  const Places places = find_places(function, tail_calls);
  const TailCallHooks tail_call_hooks(function, tail_calls);
  Instruction* first = gather_allocas(function.getEntryBlock());
  const Hooks hooks(first, link, descriptor, work.for_entry_hook(function));
  tail_call_hooks.emit(hooks, first);
  work.find_cell(function, &hooks);
  for (const auto& [call, needs] : places.calls) surround(*call, needs, hooks);
  for (BasicBlock* pad : places.landing_pads) hooks.resume(&*pad->getFirstInsertionPt());
  for (Instruction* exit : places.exits) hooks.exit(exit);
  if (may_unwind_into_foreign_code(function, counted, tail_calls)) {
    if (Instruction* resume = funnel_exceptions(function, tail_calls))
      hooks.exit_out_of_line(resume);
  }
}

// Those of a function that has no context to resume.
Places find_library_calls(llvm::Function& function) {
  Places places = find_places(function, TailCalls());
  for (auto& call : places.calls) call.second.resume = CallNeeds::Resume::kNever;
  llvm::erase_if(places.calls, [](const auto& call) { return !call.second.any(); });
  return places;
}

Hooks hooks_without_context(Instruction* before, llvm::Constant* link) {
  before->getFunction()->addFnAttr(Attribute::NoRedZone);
  return {link, load_is_on(before, link)};
}

// A function that is not counted must still keep the sampler away from its waits, execs and signal
// settings, and have its thread sampled.
void add_library_call_hooks(llvm::Function& function, llvm::Constant* link) {
  const Places places = find_library_calls(function);
  const bool starts_thread = may_start_thread(function);
  if (places.calls.empty() && !starts_thread) return;

  const UndoNotes notes(function);
  prevent_inlining(function);
  Instruction* first = gather_allocas(function.getEntryBlock());
  const Hooks hooks = hooks_without_context(first, link);
  if (starts_thread) {
    // A library-call hook takes its source position from a call, so it is lent one.
    llvm::CallInst* nothing = llvm::IRBuilder<>(first).CreateIntrinsic(
        llvm::Intrinsic::donothing, llvm::ArrayRef<llvm::Type*>(), llvm::ArrayRef<llvm::Value*>());
    hooks.library_call(first, *nothing, abi::LibraryCall::kNone);
    nothing->eraseFromParent();
  }
  for (const auto& [call, needs] : places.calls) surround(*call, needs, hooks);
}

// The function that a call such as qsort is given; null for any other call.
llvm::Value* lent_function(const llvm::CallBase& call) {
  const llvm::Function* callee = direct_callee(call);
  const int place = callee != nullptr && callee->isDeclarationForLinker() && !call.isMustTailCall()
                        ? callback_argument(callee->getName())
                        : -1;
  llvm::Value* lent =
      static_cast<unsigned>(place) < call.arg_size() ? call.getArgOperand(place) : nullptr;
  return lent != nullptr && lent->getType()->isPointerTy() ? lent : nullptr;
}

// A callback's return address does not tell on whose behalf the library calls it.
void announce_callbacks(llvm::Function& function, llvm::Constant* link) {
  std::vector<llvm::CallBase*> calls;
  for (Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call != nullptr && lent_function(*call) != nullptr) calls.push_back(call);
  }
  for (llvm::CallBase* call : calls) {
    llvm::IRBuilder<> builder(call);
    llvm::Value* lent = builder.CreatePtrToInt(lent_function(*call), builder.getInt64Ty());
    const Hooks hooks = hooks_without_context(call, link);
    hooks.library_call(call, *call, abi::LibraryCall::kLend, lent);
    hooks.library_call(after(*call), *call, abi::LibraryCall::kLend, builder.getInt64(0));
  }
}

// A jump or a switch to light code may leave frames with the default hooks behind.
void keep_context_across(llvm::CallBase& call, CallNeeds::Resume resume, llvm::Constant* link) {
  if (resume == CallNeeds::Resume::kNever || call.doesNotReturn() || call.isMustTailCall()) return;
  llvm::IRBuilder<> builder(&call);
  const Hooks hooks(link, swap_context(builder, link, builder.getInt64(0)));
  if (resume == CallNeeds::Resume::kIfNonZero) {
    hooks.exit_out_of_line(after_jump(call, after(call)));
  } else {
    hooks.exit(after(call));
  }
}

void instrument_lightly(llvm::Function& function, llvm::Constant* link, const Jumps& jumps,
                        Descriptors& descriptors) {
  const UndoNotes notes(function);
  prevent_inlining(function);
  const Places places = find_places(function, TailCalls());
  const std::uint32_t flags =
      prepare_light_function(function, jumps) | library_call_flags(function);
  add_light_hooks(gather_allocas(function.getEntryBlock()), link,
                  descriptors.describe(function, flags), jumps, descriptors);
  for (const auto& [call, needs] : places.calls) {
    keep_context_across(*call, needs.resume, link);
    if (const CallNeeds rest{needs.before, needs.after, CallNeeds::Resume::kNever, needs.wait};
        rest.any())
      surround(*call, rest, hooks_without_context(call, link));
  }
  announce_callbacks(function, link);
}

}  // namespace

bool instrument(llvm::Module& module, Stage stage) {
  const Selection selection = select_functions(module);
  if (selection.counted.empty() && selection.filtered.empty()) return false;
  if (!is_supported_target(module)) {
    module.getContext().emitError(
        "arcprof: cannot instrument code for " + target_of(module) +
        ". Only x86-64 and aarch64 Linux are supported: drop -fpass-plugin here.");
    return false;
  }

  llvm::Constant* link = stage == Stage::kCompiling ? emit_link(module) : declare_link(module);
  if (stage == Stage::kCompiling && llvm::none_of(selection.counted, [](llvm::Function* function) {
        return is_light(*function);
      })) {
    hand_contexts_to_openmp(module, link);
  }
  // One part of a link does not know what the others have inlined.
  const bool is_whole = stage == Stage::kCompiling && !is_for_lto(module);
  Descriptors descriptors(module, is_whole ? find_inlined_functions(module) : selection.counted);
  const WorkCounters work(selection, link);
  const Jumps jumps = find_jumps(selection);
  const TailCalls tail_calls = keep_tail_calls(jumps);
  for (llvm::Function* function : selection.counted) {
    if (is_light(*function)) {
      instrument_lightly(*function, link, jumps, descriptors);
      work.find_cell(*function, nullptr);
    } else {
      add_all_hooks(*function, link, descriptors.describe(*function, library_call_flags(*function)),
                    selection.counted, tail_calls, work);
    }
    count_library_calls(*function, link, descriptors);
  }
  work.describe(descriptors);
  for (llvm::Function* function : selection.filtered) add_library_call_hooks(*function, link);
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) drop_stale_attributes(function);
  }
  return true;
}

}  // namespace arcprof::pass
