#include "pass/shim/load.h"

#include <dlfcn.h>

#include <filesystem>

namespace arcprof::pass {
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

std::string how_to_get_a_pass(unsigned major, const std::string& folder) {
  const std::string others = "compile with clang " ARCPROF_LLVM_VERSIONS ".";
  if (major == 0) return "this compiler is older than clang 14, the first with a pass: " + others;
  const std::string version = std::to_string(major);
  return "this compiler is based on LLVM " + version + ", and there is no pass for it in " +
         folder + ". To get one, install its LLVM's headers (llvm-" + version +
         "-dev on Debian) and build arcprof with -DARCPROF_LLVM_VERSIONS=" + version + ". Or " +
         others;
}

}  // namespace

std::string shim_path() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&shim_path), &self);
  std::error_code ignored;
  return std::filesystem::canonical(self.dli_fname, ignored);
}

void* find_in_pass(const char* symbol, std::string& fault) {
  const unsigned major = host_major_version();
  const std::filesystem::path folder = std::filesystem::path(shim_path()).parent_path();
  const std::filesystem::path plugin = folder / ("pass-" + std::to_string(major) + ".so");
  if (std::error_code ignored; !std::filesystem::exists(plugin, ignored)) {
    fault = how_to_get_a_pass(major, folder);
    return nullptr;
  }
  void* library = dlopen(plugin.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, symbol) : nullptr;
  if (entry == nullptr) {
    fault = std::string("the pass does not fit this compiler (") + dlerror() +
            "). Build arcprof again, with -DLLVM_DIR naming this compiler's LLVM.";
  }
  return entry;
}

}  // namespace arcprof::pass
