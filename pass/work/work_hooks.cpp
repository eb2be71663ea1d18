#include "pass/work/work_hooks.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cstddef>
#include <string>

#include "arcprof/internal/work_format.h"
#include "pass/assembly.h"
#include "pass/hooks.h"
#include "pass/selection.h"
#include "pass/undo.h"

namespace arcprof::pass {
namespace {

// The operands are the cell (out) and the descriptor. A table's limit is read before its origin.
Assembly cell_probe(const llvm::Function& function) {
  using std::to_string;
  const std::string key = to_string(offsetof(abi::WorkDescriptor, key));
  const std::string current = to_string(abi::kThreadCurrent);
  const std::string shift = to_string(abi::kHandleShift);
  const std::string limit = to_string(abi::kThreadLightCells + offsetof(abi::CellTable, limit));
  const std::string origin = to_string(abi::kThreadLightCells + offsetof(abi::CellTable, origin));
  // clang-format off
  if (is_aarch64(*function.getParent())) {
    const std::string start =
        "adrp x17, $1\n add x17, x17, :lo12:$1\n ldar $0, [x17]\n cbz $0, 1f\n"
        "ldr x17, [x17, #" + key + "]\n mrs x16, tpidr_el0\n ldr x16, [x16, $0]\n";
    return {start + (is_light(function)
                ? "ldr $0, [x16, #" + limit + "]\n cmp x17, $0\n mov $0, #0\n b.hs 1f\n"
                  "ldr x16, [x16, #" + origin + "]\n"
                : "ldr x16, [x16, #" + current + "]\n lsr x16, x16, #" + shift + "\n") +
                "ldr $0, [x16, x17]\n1:",
            "=r,i", "~{x16},~{x17},~{cc}"};
  }
  const std::string start = "movq ${1:c}(%rip), $0\n testq $0, $0\n jz 1f\n";
  if (is_light(function)) {
    return {start + "movq %fs:($0), %r11\n movq ${1:c}+" + key + "(%rip), %r10\n"
                    "xorl ${0:k}, ${0:k}\n cmpq " + limit + "(%r11), %r10\n jae 1f\n"
                    "addq " + origin + "(%r11), %r10\n movq (%r10), $0\n1:",
            "=r,i", "~{r10},~{r11},~{flags}"};
  }
  return {start + "movq %fs:($0), $0\n movq " + current + "($0), $0\n shrq $$" + shift + ", $0\n"
                  "addq ${1:c}+" + key + "(%rip), $0\n movq ($0), $0\n1:",
          "=r,i", "~{flags}"};
  // clang-format on
}

// The operands are the counters (out) and the cell.
Assembly cell_reader(const llvm::Function& function) {
  return {is_aarch64(*function.getParent()) ? "ldr $0, [$1]" : "movq ($1), $0", "=r,r", "~{cc}"};
}

// The operand is the counters. A signal handler cannot split the count.
Assembly counter_code(const llvm::Function& function, unsigned index) {
  const std::uint64_t offset = std::uint64_t{index} * 8;
  if (!is_aarch64(*function.getParent()))
    return {"addq $$1, " + std::to_string(offset) + "($0)", "r", "~{flags}"};
  std::string code = "mov x15, #" + std::to_string(offset & 0xffff) + "\n";
  if (offset > 0xffff) code += "movk x15, #" + std::to_string(offset >> 16) + ", lsl #16\n";
  return {code +
              "add x15, x15, $0\n"
              "1: ldxr x16, [x15]\n add x16, x16, #1\n stxr w17, x16, [x15]\n cbnz w17, 1b",
          "r", "~{x15},~{x16},~{x17}"};
}

llvm::CallBase* emit_marked(llvm::IRBuilder<>& builder, llvm::Value* operand,
                            const Assembly& code) {
  auto* call =
      llvm::cast<llvm::CallBase>(emit_assembly(builder, builder.getInt64Ty(), {operand}, code));
  mark_as_hook(*call);
  return call;
}

}  // namespace

llvm::Value* emit_cell_search(llvm::Instruction* before, llvm::Constant* link,
                              llvm::Constant* descriptor, llvm::Constant* spare_cell) {
  const Assembly probe = cell_probe(*before->getFunction());
  llvm::IRBuilder<> builder(before);
  builder.SetCurrentDebugLocation({});
  llvm::Type* word = builder.getInt64Ty();
  llvm::CallBase* found = emit_marked(builder, descriptor, probe);
  llvm::Instruction* slow = llvm::SplitBlockAndInsertIfThen(
      builder.CreateIsNull(found), before, /*Unreachable=*/false,
      llvm::MDBuilder(before->getContext()).createBranchWeights(1, 2000));
  slow->setDebugLoc({});
  found->getParent()->getTerminator()->setDebugLoc({});

  Hooks(link, load_is_on(slow, link))
      .library_call(slow, *found, abi::LibraryCall::kFindCell,
                    llvm::ConstantExpr::getPtrToInt(descriptor, word));
  mark_as_hook(*llvm::cast<llvm::CallBase>(slow->getPrevNode()));
  builder.SetInsertPoint(slow);
  llvm::Value* made = emit_marked(builder, descriptor, probe);
  made = builder.CreateSelect(builder.CreateIsNull(made),
                              llvm::ConstantExpr::getPtrToInt(spare_cell, word), made);

  builder.SetInsertPoint(before->getParent(), before->getParent()->begin());
  llvm::PHINode* cell = builder.CreatePHI(word, 2);
  cell->addIncoming(found, found->getParent());
  cell->addIncoming(made, slow->getParent());
  return cell;
}

llvm::Value* emit_cell_reading(llvm::Instruction* before, llvm::Value* cell) {
  llvm::IRBuilder<> builder(before);
  return emit_marked(builder, cell, cell_reader(*before->getFunction()));
}

void emit_counter(llvm::Instruction* before, llvm::Value* counters, unsigned index) {
  llvm::IRBuilder<> builder(before);
  mark_as_hook(*llvm::cast<llvm::CallBase>(emit_assembly(
      builder, builder.getVoidTy(), {counters}, counter_code(*before->getFunction(), index))));
}

}  // namespace arcprof::pass
