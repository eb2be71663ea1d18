#include "pass/work/weights.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace arcprof::pass {
namespace {

constexpr unsigned kVectorBytes = 16;
constexpr unsigned kMostBytesCopiedInline = 128;
constexpr unsigned kLibraryCallWeight = 4;
constexpr unsigned kJumpTableWeight = 5;
constexpr unsigned kMostSavedRegisters = 6;
constexpr unsigned kInstructionsForARegister = 8;

bool is_only_an_address(const llvm::Instruction& instruction) {
  return llvm::all_of(instruction.users(), [&](const llvm::User* user) {
    return llvm::getLoadStorePointerOperand(user) == &instruction ||
           llvm::isa<llvm::GetElementPtrInst, llvm::BitCastInst>(user);
  });
}

unsigned call_weight(const llvm::CallBase& call) {
  if (const auto* memory = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) {
    const auto* size = llvm::dyn_cast<llvm::ConstantInt>(memory->getLength());
    if (size == nullptr || size->getZExtValue() > kMostBytesCopiedInline) return kLibraryCallWeight;
    return llvm::divideCeil(size->getZExtValue(), kVectorBytes) *
           (llvm::isa<llvm::MemSetInst>(memory) ? 1 : 2);
  }
  if (call.isInlineAsm() || llvm::isa<llvm::IntrinsicInst>(call)) return 2;
  return 1 + call.arg_size();
}

// A value that changes from one way into a block to another mostly needs a move.
unsigned phi_weight(const llvm::PHINode& phi) {
  return llvm::any_of(phi.incoming_values(),
                      [](const llvm::Use& value) { return llvm::isa<llvm::PHINode>(value.get()); })
             ? 1
             : 0;
}

}  // namespace

bool is_note(const llvm::Instruction& instruction) {
  if (const auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
    return alloca->isStaticAlloca();
  const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return intrinsic != nullptr ? intrinsic->isAssumeLikeIntrinsic()
                              : llvm::isa<llvm::UnreachableInst>(instruction);
}

unsigned weight_of(const llvm::Instruction& instruction) {
  using llvm::Instruction;
  if (is_note(instruction)) return 0;
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) return call_weight(*call);
  switch (instruction.getOpcode()) {
    case Instruction::BitCast:
    case Instruction::ExtractValue:
    case Instruction::Freeze:
    case Instruction::InsertValue:
    case Instruction::IntToPtr:
    case Instruction::LandingPad:
    case Instruction::PtrToInt:
    case Instruction::Trunc:
      return 0;
    case Instruction::PHI:
      return phi_weight(llvm::cast<llvm::PHINode>(instruction));
    case Instruction::SExt:
    case Instruction::ZExt:
      return llvm::isa<llvm::LoadInst>(instruction.getOperand(0)) ? 0 : 1;
    case Instruction::GetElementPtr:
      return is_only_an_address(instruction) ? 0 : 1;
    case Instruction::Br: {
      const llvm::BasicBlock* next = instruction.getParent()->getNextNode();
      return instruction.getNumSuccessors() == 1 && instruction.getSuccessor(0) == next ? 0 : 1;
    }
    case Instruction::Switch:
      return std::min(2 * llvm::cast<llvm::SwitchInst>(instruction).getNumCases(),
                      kJumpTableWeight);
    case Instruction::Select:
      return 2;
    default:
      return 1;
  }
}

// A function that calls others saves and restores registers: the longer it is, the more.
unsigned frame_weight(const llvm::Function& function) {
  unsigned size = 0;
  bool calls = false;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (is_note(instruction)) continue;
    ++size;
    calls |= llvm::isa<llvm::CallBase>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction);
  }
  return calls ? 2 + 2 * std::min(size / kInstructionsForARegister, kMostSavedRegisters) : 1;
}

}  // namespace arcprof::pass
