// Calls to the runtime go through x30, which they overwrite anyway. Being indirect they need no
// veneer, which could overwrite the arguments in x16 and x17.
#include "pass/hooks_machine.h"

namespace arcprof::pass {
namespace aarch64 {
namespace {

using std::to_string;

constexpr char kByCall[] = "~{x16},~{x17},~{lr},~{cc}";

std::string at(const char* base, int offset) {
  return std::string("[") + base + ", #" + to_string(offset) + "]\n";
}

std::string call(std::size_t entry_point) {
  const std::string place = "$1+" + to_string(entry_point);
  return "adrp x30, " + place + "\n ldr x30, [x30, :lo12:" + place + "]\n blr x30\n";
}

Assembly call_if_on(const std::string& arguments, std::size_t entry_point, const char* operands) {
  return {"cbz $0, 1f\n" + arguments + call(entry_point) + "1:", operands, kByCall};
}

constexpr char kPassDescriptor[] = "adrp x16, $2\n add x16, x16, :lo12:$2\n";

// The compiler lengthens its own branches where it must, but not those in assembly.
std::string branch(Aarch64Function function, const std::string& condition,
                   const std::string& opposite, const std::string& label) {
  return function.is_huge ? "b." + opposite + " 3f\n b " + label + "\n3:\n"
                          : "b." + condition + " " + label + "\n";
}

// Adds 1 at x17. A signal handler that runs between ldxr and stxr makes the store fail.
std::string count(Aarch64Function function) {
  return function.has_atomic_add
             ? ".arch_extension lse\n mov x14, #1\n stadd x14, [x17]\n"
             : "2: ldxr x14, [x17]\n add x14, x14, #1\n stxr w15, x14, [x17]\n cbnz w15, 2b\n";
}

// Jumps to label 1 while recording is off. The slot's address depends on the key, so the key is
// read first on a weakly ordered machine too.
std::string count_call(Aarch64Function function, const EntryOperands& with) {
  static_assert(abi::kSlotKey == 0);
  // clang-format off
  return "adrp x16, " + with.link + "\n"
         "ldr $0, [x16, :lo12:" + with.link + "]\n"
         "cbz $0, 1f\n"
         "mrs x16, tpidr_el0\n"
         "adrp x17, " + with.descriptor + "\n"
         "ldr x16, [x16, $0]\n"
         "ldr x15, [x17, :lo12:" + with.descriptor + "]\n"
         "ldr $0, " + at("x16", abi::kThreadCurrent) +
         "add x17, $0, w15, uxtw\n"
         "add x15, x15, x16\n"
         "ldr x14, [x17], #" + to_string(abi::kSlotCalls) + "\n"
         "cmp x14, x15\n" +
         branch(function, "ne", "eq", with.slow) +
         count(function) +
         "ldr " + with.context + ", " + at("x17", abi::kSlotNext - abi::kSlotCalls) +
         "str " + with.context + ", " + at("x16", abi::kThreadCurrent);
  // clang-format on
}

constexpr char kByEntry[] = "~{x14},~{x15},~{x16},~{x17},~{cc}";

Assembly enter(Aarch64Function function) {
  return {count_call(function, {"$1", "$2", "${3:l}", "x14"}) + "1:", "=&r,i,i", kByEntry};
}

// The key is read first. It is 0 while recording is off, and then stands for the counters.
Assembly enter_with_cell(Aarch64Function function) {
  const std::string key = "$5+" + to_string(offsetof(abi::WorkDescriptor, key));
  // clang-format off
  return {"adrp $2, " + key + "\n"
          "add $2, $2, :lo12:" + key + "\n"
          "ldar $2, [$2]\n" +
          count_call(function, {"$3", "$4", "${6:l}", "$1"}) +
          "cbz $2, 1f\n"
          "add $1, $2, $1, lsr #" + to_string(abi::kHandleShift) + "\n"
          "ldr $2, [$1]\n"
          "1:",
          "=&r,=&r,=&r,i,i,i", kByEntry};
  // clang-format on
}

// Another thread may have filled the Link just now: ldar makes its entry points visible. Every
// other use of them follows one of this. Bit 0 of the descriptor's address asks the runtime to keep
// the SVE registers from now on.
Assembly enter_slowly(Aarch64Function function) {
  return {std::string("adrp x30, $1\n add x30, x30, :lo12:$1\n ldar x16, [x30]\n") +
              kPassDescriptor + (function.has_sve ? "orr x16, x16, #1\n" : "") + "ldr x30, " +
              at("x30", offsetof(abi::Link, enter)) + "blr x30",
          "={x17},i,i,0", "~{x16},~{lr},~{cc}"};
}

Assembly exit(Aarch64Function function) {
  // clang-format off
  return {"cmp $0, #0\n" +
          branch(function, "lt", "ge", "${2:l}") +
          "cbz $0, 1f\n"
          "mrs x16, tpidr_el0\n"
          "adrp x17, $1\n"
          "ldr x17, [x17, :lo12:$1]\n"
          "ldr x16, [x16, x17]\n"
          "str $0, " + at("x16", abi::kThreadCurrent) +
          "1:",
          "r,i", "~{x16},~{x17},~{cc}"};
  // clang-format on
}

Assembly library_call(abi::LibraryCall kind, bool has_argument) {
  std::string arguments = "mov x16, #" + to_string(static_cast<int>(kind)) + "\n";
  if (has_argument) arguments += "mov x17, $2\n";
  return call_if_on(arguments, offsetof(abi::Link, library_call), has_argument ? "r,i,r" : "r,i");
}

Assembly load_tail_base() {
  return {
      "adrp x16, $1\n ldr $0, [x16, :lo12:$1]\n cbz $0, 1f\n"
      "mrs x16, tpidr_el0\n add x16, x16, $0\n ldr $0, " +
          at("x16", abi::kTailBase) + "1:",
      "=r,i", "~{x16}"};
}

Assembly store_tail_base(const std::string& value) {
  return {
      "mrs x16, tpidr_el0\n adrp x17, $1\n ldr x17, [x17, :lo12:$1]\n add x16, x16, x17\n"
      "mov x17, " +
          value + "\n str x17, " + at("x16", abi::kTailBase),
      "r,i", "~{x16},~{x17}"};
}

Assembly check_jump_noted(Aarch64Function function) {
  static_assert(abi::Descriptor::kHasJumped == 1U << 31);
  const std::string line = "$1+" + to_string(offsetof(abi::Descriptor, line));
  return {"adrp x16, " + line + "\n ldr w16, [x16, :lo12:" + line + "]\n cmp w16, #0\n" +
              branch(function, "ge", "lt", "${2:l}"),
          "r,i", "~{x16},~{cc}"};
}

MachineHooks hooks(Aarch64Function function) {
  const std::string pass_token = "mov x17, $0\n";
  return {enter(function),
          enter_with_cell(function),
          enter_slowly(function),
          exit(function),
          {pass_token + call(offsetof(abi::Link, leave)), "r,i", kByCall},
          call_if_on(pass_token, offsetof(abi::Link, leave), "r,i"),
          call_if_on(pass_token + kPassDescriptor, offsetof(abi::Link, resume), "r,i,i"),
          library_call,
          load_tail_base(),
          store_tail_base("$0"),
          store_tail_base("sp"),
          {"mov x16, $3\n" + call(offsetof(abi::Link, may_keep_frame)), "={x17},i,0,i",
           "~{x16},~{lr},~{cc}"},
          check_jump_noted(function),
          call_if_on(kPassDescriptor, offsetof(abi::Link, note_jump), "r,i,i")};
}

}  // namespace
}  // namespace aarch64

MachineHooks aarch64_hooks(Aarch64Function function) { return aarch64::hooks(function); }

}  // namespace arcprof::pass
