#include "pass/arcs/arc_hooks.h"

#include <cstddef>
#include <string>

#include "arcprof/internal/abi.h"
#include "pass/assembly.h"
#include "pass/hooks.h"

namespace arcprof::pass {
namespace {

// In all of this assembly, operand 1 is the Link and operand 2 the descriptor.
struct ArcAssembly {
  Assembly count;         // scratch (out), link, descriptor, return address, slow
  Assembly count_slowly;  // scratch (out), link, descriptor, place of the return address
};

std::string number(std::size_t value) { return std::to_string(value); }

namespace arcs_x86_64 {

// With the key, less the descriptor's part, in r10. Leaves the table in r11, and a place in rax.
std::string probe() {
  return "addq ${2:c}(%rip), %r10\n movl %r10d, %eax\n andl %fs:" + number(abi::kArcMask) +
         "(%r11), %eax\n movq %fs:" + number(abi::kArcTable) + "(%r11), %r11\n cmpq %r10, " +
         number(abi::kArcTableCounters) + "(%r11,%rax,8)\n";
}

std::string increment() { return "incq " + number(abi::kArcTableCounters + 8) + "(%r11,%rax,8)\n"; }
std::string test_link() { return "movq ${1:c}(%rip), %r11\n testq %r11, %r11\n jz 1f\n"; }

std::string call_runtime() {
  return "leaq ${2:c}(%rip), %r10\n call *${1:c}+" + number(offsetof(abi::Link, count)) +
         "(%rip)\n";
}

ArcAssembly hook() {
  return {{test_link() + probe() + "jne ${4:l}\n" + increment() + "1:", "={r10},i,i,0",
           "~{rax},~{r11},~{flags}"},
          {call_runtime(), "={r11},i,i,0", "~{r10},~{flags}"}};
}

// A variadic function takes an argument in rax, which waits in the red zone.
std::string stub(const llvm::Function& target, bool by_context) {
  const std::string name = target.getName().str();
  const std::string jump = target.hasFnAttribute(llvm::Attribute::NonLazyBind)
                               ? "jmp *" + name + "@GOTPCREL(%rip)\n"
                               : "jmp " + name + "@PLT\n";
  const std::string origin =
      by_context ? "movq %fs:(%r11), %r10\n imulq $$" + number(abi::kContextFactor) + ", " +
                       number(abi::kThreadCurrent) + "(%r10), %r10\n addq (%rsp), %r10\n"
                 : "movq (%rsp), %r10\n";
  return test_link() + origin + "movq %rax, -8(%rsp)\n" + probe() + "jne 2f\n" + increment() +
         "movq -8(%rsp), %rax\n1:" + jump + "2: movq -8(%rsp), %rax\n movq %rsp, %r11\n" +
         call_runtime() + "jmp 1b";
}

}  // namespace arcs_x86_64

namespace arcs_aarch64 {

// Leaves the offset of the thread-local words in x16, and the thread pointer in x15.
std::string test_link() {
  return "adrp x16, $1\n ldr x16, [x16, :lo12:$1]\n cbz x16, 1f\n mrs x15, tpidr_el0\n";
}

// With the key, less the descriptor's part, in x17. Falls through if the counter is another's. A
// signal handler that runs between ldxr and stxr makes the store fail.
std::string count_if_found() {
  return "add x16, x15, x16\n adrp x15, $2\n ldr x15, [x15, :lo12:$2]\n add x17, x17, x15\n"
         "ldr w15, [x16, #" +
         number(abi::kArcMask) + "]\n ldr x16, [x16, #" + number(abi::kArcTable) +
         "]\n and w15, w15, w17\n add x16, x16, x15, lsl #3\n ldr x15, [x16, #" +
         number(abi::kArcTableCounters) + "]\n cmp x15, x17\n b.ne 3f\n add x16, x16, #" +
         number(abi::kArcTableCounters + 8) +
         "\n2: ldxr x17, [x16]\n add x17, x17, #1\n stxr w15, x17, [x16]\n cbz w15, 1f\n b "
         "2b\n3:\n";
}

// Another thread may have filled the Link just now: ldar makes its entry points visible.
std::string call_runtime(bool has_sve) {
  return std::string("adrp x30, $1\n add x30, x30, :lo12:$1\n ldar x16, [x30]\n") +
         "adrp x16, $2\n add x16, x16, :lo12:$2\n" + (has_sve ? "orr x16, x16, #1\n" : "") +
         "ldr x30, [x30, #" + number(offsetof(abi::Link, count)) + "]\n blr x30\n";
}

ArcAssembly hook(const llvm::Function& function) {
  const bool has_sve =
      function.getFnAttribute("target-features").getValueAsString().contains("+sve");
  return {{test_link() + count_if_found() + "b ${4:l}\n1:", "={x17},i,i,0", "~{x15},~{x16},~{cc}"},
          {call_runtime(has_sve), "={x17},i,i,0", "~{x16},~{lr},~{cc}"}};
}

std::string stub(const llvm::Function& target, bool by_context) {
  const std::string origin =
      by_context ? "ldr x17, [x15, x16]\n ldr x17, [x17, #" + number(abi::kThreadCurrent) +
                       "]\n mov w14, #" + number(abi::kContextFactor & 0xffff) + "\n movk w14, #" +
                       number(abi::kContextFactor >> 16) + ", lsl #16\n madd x17, x17, x14, x30\n"
                 : "mov x17, x30\n";
  return test_link() + origin + count_if_found() +
         "stp x29, x30, [sp, #-16]!\n .cfi_def_cfa_offset 16\n .cfi_offset x30, -8\n"
         "add x17, sp, #8\n" +
         call_runtime(false) +
         "ldp x29, x30, [sp], #16\n .cfi_def_cfa_offset 0\n .cfi_restore x30\n1: b " +
         target.getName().str();
}

}  // namespace arcs_aarch64
}  // namespace

void emit_arc_hook(llvm::Instruction* before, llvm::Constant* link, llvm::Constant* descriptor) {
  llvm::Function& function = *before->getFunction();
  // The compiler cannot see the call inside the assembly, which would overwrite the red zone.
  function.addFnAttr(llvm::Attribute::NoRedZone);
  const ArcAssembly code =
      is_aarch64(*function.getParent()) ? arcs_aarch64::hook(function) : arcs_x86_64::hook();

  llvm::IRBuilder<> builder(before);
  builder.SetCurrentDebugLocation({});
  llvm::Type* word = builder.getInt64Ty();
  llvm::Type* pointer = llvm::PointerType::getUnqual(builder.getInt8Ty());
  llvm::Value* from = builder.CreateIntrinsic(llvm::Intrinsic::returnaddress,
                                              llvm::ArrayRef<llvm::Type*>(), {builder.getInt32(0)});
  const Fork fork =
      emit_fork(before, word, {link, descriptor, builder.CreatePtrToInt(from, word)}, code.count);

  builder.SetInsertPoint(fork.slow->getTerminator());
  llvm::Value* place =
      builder.CreateIntrinsic(llvm::Intrinsic::addressofreturnaddress, {pointer}, {});
  emit_assembly(builder, word, {link, descriptor, builder.CreatePtrToInt(place, word)},
                code.count_slowly);
}

void emit_stub_body(llvm::Function& stub, const llvm::Function& target, llvm::Constant* link,
                    llvm::Constant* descriptor, bool by_context) {
  const std::string text = is_aarch64(*stub.getParent()) ? arcs_aarch64::stub(target, by_context)
                                                         : arcs_x86_64::stub(target, by_context);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(stub.getContext(), "", &stub));
  // The first operand only keeps the numbers of the others as they are in the hook.
  emit_assembly(builder, builder.getVoidTy(), {builder.getInt32(0), link, descriptor},
                {text, "i,i,i", "~{memory}"});
  builder.CreateUnreachable();
}

}  // namespace arcprof::pass
