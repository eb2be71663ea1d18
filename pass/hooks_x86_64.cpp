#include "pass/hooks_machine.h"

namespace arcprof::pass {
namespace x86_64 {
namespace {

using std::to_string;

constexpr char kBoth[] = "~{r10},~{r11},~{flags}";

std::string in_slot(int offset) { return to_string(offset) + "($0,%r11)"; }
std::string call(std::size_t entry_point) {
  return "call *${1:c}+" + to_string(entry_point) + "(%rip)";
}

Assembly call_if_on(const std::string& arguments, std::size_t entry_point, const char* operands) {
  return {"testq $0, $0\n jz 1f\n" + arguments + "\n " + call(entry_point) + "\n1:", operands,
          kBoth};
}

// Jumps to label 1 while recording is off.
std::string count_call(const EntryOperands& with) {
  const std::string current = to_string(abi::kThreadCurrent) + "(%rax)";
  // clang-format off
  return "movq " + with.link + "(%rip), $0\n"
         "testq $0, $0\n"
         "jz 1f\n"
         "movq " + with.descriptor + "(%rip), %r10\n"
         "movq %fs:($0), %rax\n"
         "movq " + current + ", $0\n"
         "movl %r10d, %r11d\n"
         "addq %rax, %r10\n"
         "cmpq %r10, " + in_slot(abi::kSlotKey) + "\n"
         "jne " + with.slow + "\n"
         "incq " + in_slot(abi::kSlotCalls) + "\n"
         "movq " + in_slot(abi::kSlotNext) + ", " + with.context + "\n"
         "movq " + with.context + ", " + current + "\n";
  // clang-format on
}

Assembly enter() {
  return {count_call({"${1:c}", "${2:c}", "${3:l}", "%r11"}) + "1:", "=&r,i,i",
          std::string("~{rax},") + kBoth};
}

// The key is read first. It is 0 while recording is off, and then stands for the counters.
Assembly enter_with_cell() {
  // clang-format off
  return {"movq ${5:c}+" + to_string(offsetof(abi::WorkDescriptor, key)) + "(%rip), $2\n" +
          count_call({"${3:c}", "${4:c}", "${6:l}", "$1"}) +
          "testq $2, $2\n"
          "jz 1f\n"
          "shrq $$" + to_string(abi::kHandleShift) + ", $1\n"
          "addq $2, $1\n"
          "movq ($1), $2\n"
          "1:",
          "=&r,=&r,=&r,i,i,i", std::string("~{rax},") + kBoth};
  // clang-format on
}

Assembly exit() {
  // clang-format off
  return {"testq $0, $0\n"
          "js ${2:l}\n"
          "jz 1f\n"
          "movq ${1:c}(%rip), %r11\n"
          "movq %fs:(%r11), %r11\n"
          "movq $0, " + to_string(abi::kThreadCurrent) + "(%r11)\n"
          "1:",
          "r,i", "~{r11},~{flags}"};
  // clang-format on
}

Assembly library_call(abi::LibraryCall kind, bool has_argument) {
  std::string arguments = "movl $$" + to_string(static_cast<int>(kind)) + ", %r10d";
  if (has_argument) arguments += "\n movq $2, %r11";
  return call_if_on(arguments, offsetof(abi::Link, library_call), has_argument ? "r,i,r" : "r,i");
}

Assembly store_tail_base(const std::string& value) {
  return {
      "movq ${1:c}(%rip), %r11\n movq " + value + ", %fs:" + to_string(abi::kTailBase) + "(%r11)",
      "r,i", "~{r11}"};
}

Assembly check_jump_noted() {
  static_assert(abi::Descriptor::kHasJumped == 1U << 31);
  return {"cmpl $$0, ${1:c}+" + to_string(offsetof(abi::Descriptor, line)) + "(%rip)\n jns ${2:l}",
          "r,i", "~{flags}"};
}

MachineHooks hooks() {
  return {
      enter(),
      enter_with_cell(),
      {"leaq ${2:c}(%rip), %r10\n " + call(offsetof(abi::Link, enter)), "={r11},i,i,0",
       "~{r10},~{flags}"},
      exit(),
      {"movq $0, %r11\n " + call(offsetof(abi::Link, leave)), "r,i", kBoth},
      call_if_on("movq $0, %r11", offsetof(abi::Link, leave), "r,i"),
      call_if_on("movq $0, %r11\n leaq ${2:c}(%rip), %r10", offsetof(abi::Link, resume), "r,i,i"),
      library_call,
      {"movq ${1:c}(%rip), $0\n testq $0, $0\n jz 1f\n movq %fs:" + to_string(abi::kTailBase) +
           "($0), $0\n1:",
       "=r,i", "~{flags}"},
      store_tail_base("$0"),
      store_tail_base("%rsp"),
      {"movl $3, %r10d\n " + call(offsetof(abi::Link, may_keep_frame)), "={r11},i,0,i",
       "~{r10},~{flags}"},
      check_jump_noted(),
      call_if_on("leaq ${2:c}(%rip), %r10", offsetof(abi::Link, note_jump), "r,i,i")};
}

}  // namespace
}  // namespace x86_64

MachineHooks x86_64_hooks() { return x86_64::hooks(); }

}  // namespace arcprof::pass
