#include "pass/arcs/library_names.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace arcprof::pass {
namespace {

// Namespace std and its abbreviations, the operators new and delete, and the language's support.
constexpr const char* kCxxPrefixes[] = {
    "_ZSt",   "_ZNS",  "_ZNKS", "_Znw",          "_Zna",   "_Zdl",          "_Zda",
    "__cxa_", "_ZNRS", "_ZNOS", "_ZN9__gnu_cxx", "_ZNKRS", "__dynamic_cast"};

// Each also stands for its variants that end in f and l.
constexpr const char* kInstructionsInDisguise[] = {
    "sqrt",    "fabs",  "copysign", "fmin",  "fmax",   "floor",     "ceil",
    "trunc",   "rint",  "round",    "fma",   "ldexp",  "roundeven", "lround",
    "llround", "lrint", "llrint",   "frexp", "sincos", "modf",      "nearbyint"};

constexpr const char* kCompilersOwnCalls[] = {
    "__stack_chk_fail", "__tls_get_addr",           "mcount",
    "_mcount",          "__cyg_profile_func_enter", "__cyg_profile_func_exit"};

// The compiler's own C library knows more names than any list would.
bool is_exported_by(void* library, llvm::StringRef symbol) {
  return library != nullptr && dlsym(library, symbol.str().c_str()) != nullptr;
}

bool is_in_libc(llvm::StringRef symbol) {
  static void* const libc = dlopen(LIBC_SO, RTLD_LAZY);
  return is_exported_by(libc, symbol);
}

}  // namespace

bool is_math_function(llvm::StringRef symbol) {
  static void* const libm = dlopen(LIBM_SO, RTLD_LAZY);
  return is_exported_by(libm, symbol) && !is_in_libc(symbol);
}

bool is_in_standard_library(llvm::StringRef symbol) {
  const auto starts = [&](llvm::StringRef prefix) {
    return symbol.take_front(prefix.size()) == prefix;
  };
  return llvm::any_of(kCxxPrefixes, starts) || is_in_libc(symbol) || is_math_function(symbol);
}

bool is_never_counted(llvm::StringRef symbol) {
  const auto is_variant = [&](llvm::StringRef name) {
    llvm::StringRef rest = symbol;
    return rest.consume_front(name) && (rest.empty() || rest == "f" || rest == "l");
  };
  return llvm::any_of(kInstructionsInDisguise, is_variant) ||
         llvm::is_contained(kCompilersOwnCalls, symbol);
}

int callback_argument(llvm::StringRef symbol) {
  symbol.consume_back("64");
  return llvm::StringSwitch<int>(symbol)
      .Case("dl_iterate_phdr", 0)
      .Cases("pthread_once", "call_once", "twalk", "twalk_r", "tdestroy", "ftw", "nftw", 1)
      .Cases("tsearch", "tfind", "tdelete", 2)
      .Cases("qsort", "qsort_r", 3)
      .Cases("bsearch", "lfind", "lsearch", 4)
      .Default(-1);
}

}  // namespace arcprof::pass
