// What clang and lld call in pass.so.
#include <cstdio>
#include <cstdlib>
#include <string>

#include "pass/shim/load.h"

// llvm::PassPluginLibraryInfo, whose size depends on the version. A value that cannot be copied is
// built in the place that the first caller gave, so it passes through here untouched.
struct __attribute__((visibility("default"))) PluginInfo {
  PluginInfo(const PluginInfo&) = delete;
  PluginInfo& operator=(const PluginInfo&) = delete;
  ~PluginInfo() = default;
};

__attribute__((visibility("default"))) PluginInfo plugin_info() asm("llvmGetPassPluginInfo");

PluginInfo plugin_info() {
  std::string fault;
  void* entry = arcprof::pass::find_in_pass("llvmGetPassPluginInfo", fault);
  if (entry == nullptr) {
    static_cast<void>(std::fprintf(stderr, "arcprof: %s\n", fault.c_str()));
    std::_Exit(1);
  }
  return reinterpret_cast<PluginInfo (*)()>(entry)();
}
