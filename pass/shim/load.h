// pass.so itself is only a shim. A plugin fits one LLVM major version and crashes the others, so
// the shim uses no LLVM symbol: it finds out which version has loaded it, and hands over to the
// matching build, pass-VERSION.so.
#pragma once

#include <string>

namespace arcprof::pass {

// Where pass.so really lies.
std::string shim_path();

// A function of the build that fits this process's LLVM. If there is none, gives null and says in
// `fault` what to do about it.
void* find_in_pass(const char* symbol, std::string& fault);

}  // namespace arcprof::pass
