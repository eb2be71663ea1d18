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

struct TableFields {
  explicit TableFields(bool is_light, int table)
      : limit(std::to_string(table + offsetof(abi::CellTable, limit))),
        origin(std::to_string(table + offsetof(abi::CellTable, origin))),
        key(std::to_string(is_light ? offsetof(abi::WorkDescriptor, key) : abi::kThreadCurrent)) {}

  std::string limit;
  std::string origin;
  std::string key;
  std::string shift = std::to_string(abi::CellTable::kKeyShift);
};

// The operands are the cell (out) and the descriptor. The limit is read before the origin.
Assembly cell_probe(const llvm::Function& function) {
  const bool light = is_light(function);
  const TableFields at(light, light ? abi::kThreadLightCells : abi::kThreadContextCells);
  if (is_aarch64(*function.getParent())) {
    const std::string key = light ? "adrp x17, $1+" + at.key + "\n ldr x17, [x17, :lo12:$1+" + at.key + "]\n"
                                  : "ldr x17, [x16, #" + at.key + "]\n";
    return {"adrp x16, $1\n ldr $0, [x16, :lo12:$1]\n cbz $0, 1f\n mrs x16, tpidr_el0\n"
            "ldr x16, [x16, $0]\n" + key + "ldr $0, [x16, #" + at.limit +
                "]\n cmp x17, $0\n mov $0, #0\n b.hs 1f\n ldr x16, [x16, #" + at.origin +
                "]\n lsr x17, x17, #" + at.shift + "\n ldr $0, [x16, x17]\n1:",
            "=r,i", "~{x16},~{x17},~{cc}"};
  }
  const std::string key = light ? "${1:c}+" + at.key + "(%rip)" : at.key + "(%r11)";
  return {"movq ${1:c}(%rip), $0\n testq $0, $0\n jz 1f\n movq %fs:($0), %r11\n movq " + key +
              ", %r10\n xorl ${0:k}, ${0:k}\n cmpq " + at.limit + "(%r11), %r10\n jae 1f\n shrq $$" +
              at.shift + ", %r10\n addq " + at.origin + "(%r11), %r10\n movq (%r10), $0\n1:",
          "=r,i", "~{r10},~{r11},~{flags}"};
}

// The operands are a scratch register (out) and the cell. A signal handler cannot split the count.
Assembly counter_code(const llvm::Function& function, unsigned index) {
  const std::uint64_t offset = std::uint64_t{index} * 8;
  if (!is_aarch64(*function.getParent()))
    return {"movq ($1), $0\n incq " + std::to_string(offset) + "($0)", "=r,r", "~{flags}"};
  return {"ldr $0, [$1]\n mov x16, #" + std::to_string(offset & 0xffff) + "\n" +
              (offset > 0xffff ? "movk x16, #" + std::to_string(offset >> 16) + ", lsl #16\n" : "") +
              "add $0, $0, x16\n"
              "1: ldxr x16, [$0]\n add x16, x16, #1\n stxr w17, x16, [$0]\n cbnz w17, 1b",
          "=r,r", "~{x16},~{x17}"};
}

llvm::CallBase* emit_marked(llvm::IRBuilder<>& builder, llvm::Value* operand, const Assembly& code) {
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

void emit_counter(llvm::Instruction* before, llvm::Value* cell, unsigned index) {
  llvm::IRBuilder<> builder(before);
  emit_marked(builder, cell, counter_code(*before->getFunction(), index));
}

}  // namespace arcprof::pass
