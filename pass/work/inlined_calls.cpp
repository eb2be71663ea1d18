#include "pass/work/inlined_calls.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "pass/work/weights.h"

namespace arcprof::pass {
namespace {

// Copies of an instruction share this. So may different ones that one macro has made.
std::pair<const llvm::DILocation*, unsigned> origin_of(const llvm::Instruction& instruction) {
  return {instruction.getDebugLoc().get(), instruction.getOpcode()};
}

bool is_vectorised(const llvm::Loop* loop) {
  return loop != nullptr && llvm::getBooleanLoopAttribute(loop, "llvm.loop.isvectorized");
}

// Whether the loop was written in the inlined function, or in one that it calls.
bool is_own_loop(const llvm::Loop& loop, const InlinedCall& call) {
  for (const llvm::DILocation* at = loop.getStartLoc().get(); at != nullptr;
       at = at->getInlinedAt()) {
    if (at->getInlinedAt() == call.site) return true;
  }
  return false;
}

struct VariableNote {
  const llvm::DILocation* at;
  const llvm::DILocalVariable* variable;
  bool is_lost;  // the variable has no value from here on
};

// Adds those that stand right before the instruction, or that it is.
void add_notes(const llvm::Instruction& instruction, std::vector<VariableNote>& notes) {
  const auto take = [&](const auto& note) {
    if (!note.getDebugLoc()) return;
    notes.push_back({note.getDebugLoc().get(), note.getVariable(),
                     llvm::any_of(note.location_ops(), [](const llvm::Value* value) {
                       return llvm::isa<llvm::UndefValue>(value);
                     })});
  };
#if LLVM_VERSION_MAJOR >= 19
  for (const llvm::DbgVariableRecord& note : llvm::filterDbgVars(instruction.getDbgRecordRange()))
    take(note);
#else
  if (const auto* note = llvm::dyn_cast<llvm::DbgVariableIntrinsic>(&instruction)) take(*note);
#endif
}

// The notes of a deleted loop gather behind it, and among them its counter is lost.
bool is_sure(const VariableNote& note, const std::vector<VariableNote>& beside) {
  return !note.is_lost && llvm::none_of(beside, [&](const VariableNote& other) {
    for (const llvm::DILocation* site = note.at->getInlinedAt(); other.is_lost && site != nullptr;
         site = site->getInlinedAt()) {
      if (site->getInlinedAt() == other.at->getInlinedAt()) return true;
    }
    return false;
  });
}

// Other code may have been moved out of a loop, or before a branch.
bool stays_in_place(const llvm::Instruction& instruction) {
  return instruction.isVolatile() || instruction.isAtomic() ||
         instruction.getFunction()->hasOptNone() ||
         (llvm::isa<llvm::CallBase>(instruction) && instruction.mayHaveSideEffects());
}

bool is_confirmed(const InlinedCall& call, const llvm::BasicBlock* start,
                  const llvm::DominatorTree& dominators) {
  const auto is_at_start = [&](const llvm::Instruction* at) { return at->getParent() == start; };
  for (const llvm::Instruction* note : call.notes) {
    if (!dominators.dominates(start, note->getParent())) return false;
  }
  if (call.has_sure_note) return llvm::any_of(call.notes, is_at_start);
  return llvm::any_of(call.code, [&](const llvm::Instruction* at) {
    return is_at_start(at) && stays_in_place(*at);
  });
}

// The start must come before all the rest, and lie in just those loops that are around the call.
const llvm::Instruction* find_start(const InlinedCall& call, const llvm::DominatorTree& dominators,
                                    const llvm::LoopInfo& loops) {
  if (call.code.empty()) return nullptr;
  const llvm::Instruction* start = call.code.front();
  for (const llvm::Instruction* other : call.code) {
    if (dominators.properlyDominates(other->getParent(), start->getParent())) start = other;
  }
  const llvm::BasicBlock* block = start->getParent();
  if (!is_confirmed(call, block, dominators)) return nullptr;
  const llvm::Loop* around = loops.getLoopFor(block);
  if (is_vectorised(around) || (around != nullptr && is_own_loop(*around, call))) return nullptr;
  const llvm::BasicBlock* checked = block;
  for (const llvm::Instruction* other : call.code) {
    const llvm::Loop* loop = loops.getLoopFor(other->getParent());
    if (loop != nullptr && loop->contains(block)) loop = nullptr;
    if (loop == nullptr && other != start && origin_of(*other) == origin_of(*start)) return nullptr;
    if (std::exchange(checked, other->getParent()) == other->getParent()) continue;
    if (!dominators.dominates(block, checked)) return nullptr;
    for (; loop != nullptr && !loop->contains(block); loop = loop->getParentLoop()) {
      if (!is_own_loop(*loop, call)) return nullptr;
    }
  }
  return start;
}

}  // namespace

bool shows_line(const llvm::Instruction& instruction) {
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&instruction);
  return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0 &&
         !is_note(instruction) && !llvm::isa<llvm::PHINode, llvm::LandingPadInst>(instruction) &&
         (branch == nullptr || branch->isConditional());
}

llvm::DenseSet<const llvm::Instruction*> find_rewritten(const llvm::Function& function,
                                                        const llvm::LoopInfo& loops) {
  llvm::DenseSet<const llvm::Instruction*> rewritten;
  if (function.hasOptNone()) return rewritten;
  llvm::DenseMap<std::pair<const llvm::DILocation*, unsigned>, const llvm::Instruction*> firsts;
  for (const llvm::BasicBlock& block : function) {
    const bool is_vector = is_vectorised(loops.getLoopFor(&block));
    for (const llvm::Instruction& instruction : block) {
      // One expression often needs several addresses and conversions.
      if (!shows_line(instruction) ||
          llvm::isa<llvm::GetElementPtrInst, llvm::CastInst, llvm::ExtractValueInst,
                    llvm::InsertValueInst>(instruction))
        continue;
      const auto [first, is_new] = firsts.try_emplace(origin_of(instruction), &instruction);
      if (!is_new) rewritten.insert(first->second);
      if (!is_new || is_vector) rewritten.insert(&instruction);
    }
  }
  return rewritten;
}

llvm::DenseSet<const llvm::DILocation*> find_range_tests(const llvm::Function& function) {
  llvm::DenseSet<const llvm::DILocation*> tests;
  if (!function.hasOptNone()) return tests;
  llvm::DenseSet<const llvm::DIScope*> loops;
  std::vector<VariableNote> notes;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    add_notes(instruction, notes);
    for (const VariableNote& note : std::exchange(notes, {})) {
      if (note.variable->isArtificial() && note.variable->getName().substr(0, 5) == "__end")
        loops.insert(note.variable->getScope());
    }
    const llvm::DILocation* at = instruction.getDebugLoc().get();
    if (at != nullptr && llvm::isa<llvm::BranchInst>(instruction) && shows_line(instruction) &&
        loops.erase(at->getScope())) {
      tests.insert(at);
    }
  }
  return tests;
}

std::vector<InlinedCall> find_inlined_calls(const llvm::Function& function,
                                            const llvm::DominatorTree& dominators,
                                            const llvm::LoopInfo& loops) {
  std::vector<InlinedCall> calls;
  llvm::DenseMap<std::pair<const llvm::DISubprogram*, const llvm::DILocation*>, std::size_t> known;
  const auto call_at = [&](const llvm::DILocation* at) -> InlinedCall& {
    const llvm::DISubprogram* callee = at->getScope()->getSubprogram();
    const auto [place, is_new] = known.try_emplace({callee, at->getInlinedAt()}, calls.size());
    if (is_new) calls.push_back({callee, at->getInlinedAt(), {}, {}, false, nullptr});
    return calls[place->second];
  };
  std::vector<VariableNote> notes;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    add_notes(instruction, notes);
    if (is_note(instruction) && !instruction.isTerminator()) continue;
    for (const VariableNote& note : notes) {
      if (!note.variable->isParameter() || note.at->getInlinedAt() == nullptr) continue;
      InlinedCall& call = call_at(note.at);
      call.notes.push_back(&instruction);
      call.has_sure_note = call.has_sure_note || is_sure(note, notes);
    }
    notes.clear();
    if (!shows_line(instruction)) continue;
    for (const llvm::DILocation* at = instruction.getDebugLoc().get();
         at->getInlinedAt() != nullptr; at = at->getInlinedAt()) {
      call_at(at).code.push_back(&instruction);
    }
  }
  for (InlinedCall& call : calls) call.start = find_start(call, dominators, loops);
  return calls;
}

}  // namespace arcprof::pass
