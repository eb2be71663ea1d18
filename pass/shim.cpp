// pass.so itself. A plugin fits one LLVM major version and crashes the others, so this file uses no
// LLVM symbol: it finds out which version has loaded it, and hands over to the matching build.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

// llvm::PassPluginLibraryInfo, whose size depends on the version. A value that cannot be copied is
// built in the place that the first caller gave, so it passes through here untouched.
struct __attribute__((visibility("default"))) PluginInfo {
  PluginInfo(const PluginInfo&) = delete;
  PluginInfo& operator=(const PluginInfo&) = delete;
  ~PluginInfo() = default;
};

namespace {

// 0 for a version before 14.
unsigned host_major_version() {
  using GetVersion = void (*)(unsigned*, unsigned*, unsigned*);
  if (auto get_version = reinterpret_cast<GetVersion>(dlsym(RTLD_DEFAULT, "LLVMGetVersion"))) {
    unsigned major = 0;
    get_version(&major, nullptr, nullptr);
    return major;
  }
  // Before 16 the version shows only in which functions exist.
  if (dlsym(RTLD_DEFAULT, "LLVMContextSetOpaquePointers") != nullptr) return 15;
  return dlsym(RTLD_DEFAULT, "LLVMAddAlias2") != nullptr ? 14 : 0;
}

std::filesystem::path own_folder() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&own_folder), &self);
  std::error_code ignored;
  return std::filesystem::canonical(self.dli_fname, ignored).parent_path();
}

[[noreturn]] void fail(const std::string& message) {
  static_cast<void>(std::fprintf(stderr, "arcprof: %s\n", message.c_str()));
  std::_Exit(1);
}

}  // namespace

__attribute__((visibility("default"))) PluginInfo plugin_info() asm("llvmGetPassPluginInfo");

PluginInfo plugin_info() {
  const unsigned major = host_major_version();
  const std::filesystem::path plugin = own_folder() / ("pass-" + std::to_string(major) + ".so");
  std::error_code ignored;
  if (!std::filesystem::exists(plugin, ignored)) {
    fail("this compiler is based on LLVM " + (major != 0 ? std::to_string(major) : "13 or older") +
         ", and there is no pass for it in " + own_folder().string() +
         ". This arcprof was built for clang " ARCPROF_LLVM_VERSIONS ": compile with that.");
  }
  void* library = dlopen(plugin.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "llvmGetPassPluginInfo") : nullptr;
  if (entry == nullptr) {
    fail(std::string("the pass does not fit this compiler (") + dlerror() +
         "). Rebuild arcprof against this compiler's LLVM.");
  }
  return reinterpret_cast<PluginInfo (*)()>(entry)();
}
