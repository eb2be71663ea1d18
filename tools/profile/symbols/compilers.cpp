#include "tools/profile/symbols/compilers.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/Regex.h>

#include "tools/support/limits.h"

namespace arcprof::profile {
namespace {

// Empty if it has neither of the usual forms.
std::string usual_compiler_name(llvm::StringRef identity) {
  static const llvm::Regex kLlvmForm("([A-Za-z-]+) version ([0-9][0-9.]*)");
  static const llvm::Regex kGccForm(R"(^(GCC): \([^)]*\) ([0-9.]+))");
  identity = identity.take_front(kLongestCompilerName);
  llvm::SmallVector<llvm::StringRef, 3> groups;
  if (!kGccForm.match(identity, &groups) && !kLlvmForm.match(identity, &groups)) return "";
  return (groups[1] + " " + groups[2]).str();
}

llvm::StringRef comment_section(std::string_view file) {
  const auto object = llvm::expectedToOptional(
      llvm::object::ObjectFile::createELFObjectFile({{file.data(), file.size()}, ""}));
  if (!object) return "";
  for (const llvm::object::SectionRef& section : (*object)->sections()) {
    const auto name = llvm::expectedToOptional(section.getName());
    if (!name || *name != ".comment") continue;
    if (const auto content = llvm::expectedToOptional(section.getContents())) return *content;
  }
  return "";
}

}  // namespace

std::string compiler_name(std::string_view identity) {
  const std::string name = usual_compiler_name({identity.data(), identity.size()});
  return name.empty() ? std::string(identity.substr(0, kLongestCompilerName)) : name;
}

std::set<std::string> compilers_in_comment(std::string_view file) {
  llvm::SmallVector<llvm::StringRef> identities;
  comment_section(file).split(identities, '\0', kMostCompilers, /*KeepEmpty=*/false);
  std::set<std::string> gcc;
  std::set<std::string> others;
  for (const llvm::StringRef identity : identities) {
    const std::string name = usual_compiler_name(identity);
    if (!name.empty()) (name.starts_with("GCC ") ? gcc : others).insert(name);
  }
  return others.empty() ? gcc : others;
}

}  // namespace arcprof::profile
