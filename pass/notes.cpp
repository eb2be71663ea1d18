#include "pass/notes.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/MD5.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <string>

#include "arcprof/internal/abi.h"
#include "pass/descriptors.h"
#include "pass/module_link.h"

namespace arcprof::pass {
namespace {

constexpr std::size_t kNoteWord = 4;

// With its NUL, and padded to whole words.
llvm::Constant* note_string(llvm::LLVMContext& context, std::string text) {
  text.resize(llvm::alignTo(text.size() + 1, kNoteWord));
  return llvm::ConstantDataArray::getString(context, text, /*AddNull=*/false);
}

llvm::Constant* whole_note(const std::string& owner, std::uint32_t type, llvm::Constant* content,
                           std::size_t content_size) {
  llvm::IRBuilder<> builder(content->getContext());
  return llvm::ConstantStruct::getAnon({builder.getInt32(owner.size() + 1),
                                        builder.getInt32(content_size), builder.getInt32(type),
                                        note_string(content->getContext(), owner), content});
}

llvm::GlobalVariable* add_note(llvm::Module& module, const llvm::Twine& symbol,
                               llvm::Constant* value) {
  auto* note = new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                        llvm::GlobalValue::ExternalLinkage, value, symbol);
  note->setSection(".note.arcprof");
  note->setAlignment(llvm::Align(kNoteWord));
  keep_near_code(*note);
  return note;
}

// As the compiler would write it in the .comment section.
std::string compiler_identity(const llvm::Module& module) {
  const llvm::NamedMDNode* identities = module.getNamedMetadata("llvm.ident");
  if (identities == nullptr || identities->getNumOperands() == 0) {
    return "LLVM version " LLVM_VERSION_STRING;
  }
  return llvm::cast<llvm::MDString>(identities->getOperand(0)->getOperand(0))->getString().str();
}

}  // namespace

llvm::GlobalVariable* add_pointing_note(llvm::Module& module, const llvm::Twine& symbol,
                                        llvm::ArrayRef<llvm::Constant*> targets) {
  llvm::IRBuilder<> builder(module.getContext());
  auto* content_type = llvm::ArrayType::get(builder.getInt32Ty(), targets.size());
  const auto holding = [&](llvm::Constant* content) {
    return whole_note(abi::kNoteName, abi::kVersion, content, targets.size() * kNoteWord);
  };
  llvm::GlobalVariable* note =
      add_note(module, symbol, holding(llvm::Constant::getNullValue(content_type)));
  const std::size_t header_size = 3 * kNoteWord + llvm::alignTo(sizeof abi::kNoteName, kNoteWord);
  llvm::SmallVector<llvm::Constant*, 4> distances;
  for (llvm::Constant* target : targets) {
    distances.push_back(
        llvm::ConstantExpr::getSub(distance(note, target), builder.getInt32(header_size)));
  }
  note->setInitializer(holding(llvm::ConstantArray::get(content_type, distances)));
  llvm::appendToCompilerUsed(module, {note});
  return note;
}

void add_compiler_note(llvm::Module& module) {
  const std::string identity = compiler_identity(module);
  const std::string symbol = "__llvm_arcprof_compiler_" + std::to_string(llvm::MD5Hash(identity));
  if (module.getNamedValue(symbol) != nullptr) return;
  llvm::Constant* content = note_string(module.getContext(), identity);
  llvm::GlobalVariable* note =
      add_note(module, symbol, whole_note(abi::kCompilerNoteName, 0, content, identity.size() + 1));
  keep_one_copy(*note, symbol);
  llvm::appendToUsed(module, {note});  // nothing refers to it, and --gc-sections must keep it
}

}  // namespace arcprof::pass
