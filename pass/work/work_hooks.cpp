#include "pass/work/work_hooks.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cstddef>
#include <string>

#include "arcprof/internal/work_format.h"
#include "pass/assembly.h"
#include "pass/selection.h"
#include "pass/undo.h"

namespace arcprof::pass {
namespace {

// The operands are the cell (out), its counters (out) and the descriptor. A table's limit is read
// before its origin.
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
        "adrp x17, $2\n add x17, x17, :lo12:$2\n ldar $1, [x17]\n cbz $1, 1f\n"
        "ldr x17, [x17, #" + key + "]\n mrs x16, tpidr_el0\n ldr x16, [x16, $1]\n";
    return {start + (is_light(function)
                ? "ldr $1, [x16, #" + limit + "]\n cmp x17, $1\n mov $1, #0\n b.hs 1f\n"
                  "ldr x16, [x16, #" + origin + "]\n"
                : "ldr x16, [x16, #" + current + "]\n lsr x16, x16, #" + shift + "\n") +
                "add $0, x16, x17\n ldr $1, [$0]\n1:",
            "=r,=r,i", "~{x16},~{x17},~{cc}"};
  }
  return {"movq ${2:c}(%rip), $1\n testq $1, $1\n jz 1f\n" + (is_light(function)
              ? "movq %fs:($1), %r11\n movq ${2:c}+" + key + "(%rip), $0\n xorl ${1:k}, ${1:k}\n"
                "cmpq " + limit + "(%r11), $0\n jae 1f\n addq " + origin + "(%r11), $0\n"
              : "movq %fs:($1), $0\n movq " + current + "($0), $0\n shrq $$" + shift + ", $0\n"
                "addq ${2:c}+" + key + "(%rip), $0\n") +
              "movq ($0), $1\n1:",
          "=r,=r,i", "~{r11},~{flags}"};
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

llvm::CallBase* emit_marked(llvm::IRBuilder<>& builder, llvm::Type* result, llvm::Value* operand,
                            const Assembly& code) {
  auto* call = llvm::cast<llvm::CallBase>(emit_assembly(builder, result, {operand}, code));
  mark_as_hook(*call);
  return call;
}

// Returns `found` if it has counters. Else it returns what `search` emits before the instruction
// that it is given.
FoundCell or_else(const FoundCell& found, llvm::Instruction* before,
                  llvm::function_ref<FoundCell(llvm::Instruction*)> search) {
  llvm::IRBuilder<> builder(before);
  builder.SetCurrentDebugLocation({});
  llvm::BasicBlock* head = before->getParent();
  llvm::Instruction* rare = llvm::SplitBlockAndInsertIfThen(
      builder.CreateIsNull(found.counters), before, /*Unreachable=*/false,
      llvm::MDBuilder(before->getContext()).createBranchWeights(1, 2000));
  rare->setDebugLoc({});
  head->getTerminator()->setDebugLoc({});
  const FoundCell other = search(rare);

  builder.SetInsertPoint(before->getParent(), before->getParent()->begin());
  builder.SetCurrentDebugLocation({});
  const auto join = [&](llvm::Value* FoundCell::* part) {
    llvm::PHINode* phi = builder.CreatePHI(builder.getInt64Ty(), 2);
    phi->addIncoming(found.*part, head);
    phi->addIncoming(other.*part, rare->getParent());
    return phi;
  };
  return {join(&FoundCell::cell), join(&FoundCell::counters)};
}

}  // namespace

FoundCell emit_cell_search(llvm::Instruction* before, llvm::Constant* link,
                           llvm::Constant* descriptor, llvm::Constant* spare_cell,
                           const FoundCell& entered) {
  const Assembly code = cell_probe(*before->getFunction());
  llvm::Type* word = llvm::Type::getInt64Ty(before->getContext());
  llvm::CallBase* probe = nullptr;
  const auto look = [&](llvm::Instruction* place) {
    llvm::IRBuilder<> builder(place);
    builder.SetCurrentDebugLocation({});
    probe = emit_marked(builder, llvm::StructType::get(word, word), descriptor, code);
    return FoundCell{builder.CreateExtractValue(probe, 0), builder.CreateExtractValue(probe, 1)};
  };
  const auto ask_runtime = [&](llvm::Instruction* place) {
    Hooks(link, load_is_on(place, link))
        .library_call(place, *probe, abi::LibraryCall::kFindCell,
                      llvm::ConstantExpr::getPtrToInt(descriptor, word));
    mark_as_hook(*llvm::cast<llvm::CallBase>(place->getPrevNode()));
    const FoundCell made = look(place);
    llvm::IRBuilder<> builder(place);
    llvm::Value* cell =
        builder.CreateSelect(builder.CreateIsNull(made.counters),
                             llvm::ConstantExpr::getPtrToInt(spare_cell, word), made.cell);
    return FoundCell{cell, emit_cell_reading(place, cell)};
  };
  const auto search = [&](llvm::Instruction* place) {
    return or_else(look(place), place, ask_runtime);
  };
  return entered.cell != nullptr ? or_else(entered, before, search) : search(before);
}

llvm::Value* emit_cell_reading(llvm::Instruction* before, llvm::Value* cell) {
  llvm::IRBuilder<> builder(before);
  return emit_marked(builder, builder.getInt64Ty(), cell, cell_reader(*before->getFunction()));
}

void emit_counter(llvm::Instruction* before, llvm::Value* counters, unsigned index) {
  llvm::IRBuilder<> builder(before);
  emit_marked(builder, builder.getVoidTy(), counters, counter_code(*before->getFunction(), index));
}

}  // namespace arcprof::pass
