#include "pass/module_link.h"

#include <dlfcn.h>
#include <elf.h>
#include <gnu/lib-names.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <sys/mman.h>
#include <unistd.h>

#include <string>

#include "arcprof/internal/abi.h"
#include "pass/descriptors.h"
#include "pass/hooks.h"
#include "pass/notes.h"
#include "pass/selection.h"

namespace arcprof::pass {
namespace {

using llvm::BasicBlock;
using llvm::Value;

constexpr int kConstructorPriority = 0;  // before any of the user's

// Without a runtime the modules share no variable, so the first to map this page reports for all.
std::uint64_t reported_page(const llvm::Module& module) {
  return is_aarch64(module) ? 0x20000 : 0x1a000;  // its pages may be of 64 KB
}

// Below lib/, for a machine other than the plugin's own.
const char* runtime_folder(const llvm::Module& module) {
#ifdef __aarch64__
  return is_aarch64(module) ? "/" : "/x86_64-linux-gnu/";
#else
  return is_aarch64(module) ? "/aarch64-linux-gnu/" : "/";
#endif
}

// The runtime that was installed with this plugin.
std::string runtime_path(const llvm::Module& module) {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&runtime_path), &self);
  llvm::SmallString<128> plugin;
  if (llvm::sys::fs::real_path(self.dli_fname, plugin)) return abi::kRuntimeName;
  using llvm::sys::path::parent_path;
  return (parent_path(parent_path(plugin)) + runtime_folder(module) + abi::kRuntimeName).str();
}

// The version is part of every name, so that objects from different releases can be linked
// together.
std::string name_of(const char* part) {
  return "__llvm_arcprof" + std::to_string(abi::kVersion) + "_" + part;
}

void join_comdat(llvm::GlobalObject& member) { keep_one_copy(member, name_of("start")); }

llvm::GlobalVariable* add_variable(llvm::Module& module, const char* name, llvm::Constant* value,
                                   bool constant) {
  auto* variable = new llvm::GlobalVariable(
      module, value->getType(), constant, llvm::GlobalValue::ExternalLinkage, value, name_of(name));
  join_comdat(*variable);
  return variable;
}

llvm::Type* link_type(llvm::LLVMContext& context) {
  return llvm::ArrayType::get(llvm::Type::getInt64Ty(context), sizeof(abi::Link) / 8);
}

// A name that is an identifier makes the linker define __start_NAME and __stop_NAME.
std::string links_section() { return "arcprof" + std::to_string(abi::kVersion) + "_links"; }

llvm::GlobalVariable* declare_hidden(llvm::Module& module, const std::string& name) {
  if (llvm::GlobalVariable* existing = module.getNamedGlobal(name)) return existing;
  auto* variable =
      new llvm::GlobalVariable(module, link_type(module.getContext()), /*isConstant=*/false,
                               llvm::GlobalValue::ExternalLinkage, nullptr, name);
  variable->setVisibility(llvm::GlobalValue::HiddenVisibility);
  keep_near_code(*variable);
  return variable;
}

void emit_note(llvm::Module& module, llvm::GlobalVariable* link) {
  join_comdat(*add_pointing_note(module, name_of("note"),
                                 {link, declare_hidden(module, "__start_" + links_section()),
                                  declare_hidden(module, "__stop_" + links_section())}));
}

// A weak reference takes no member from an archive, and a strong one to arcprof_attach would fail
// every link without the runtime. This symbol is in libarcprof.a, and otherwise in libc. It is
// none of the hooks, since a program may define those itself.
void ask_for_static_runtime(llvm::Module& module) {
  const std::string symbol = "__monstartup";
  if (module.getNamedValue(symbol) == nullptr) module.appendModuleInlineAsm(".globl " + symbol);
}

// Builds, with errno kept:
//
//   if (link.tls_offset != 0 || the program is setuid) return;
//   attach = the one that is linked in or loaded, or else from ARCPROF_RUNTIME if not empty, or
//            else from the plugin's own installation, or else from the loader's search path;
//   if (attach) attach(&link, version); else, unless ARCPROF_MODE is "off", say so once;
class ConstructorBuilder {
 public:
  explicit ConstructorBuilder(llvm::Function& function)
      : function_(&function),
        builder_(BasicBlock::Create(function.getContext(), "", &function)),
        pointer_(llvm::PointerType::getUnqual(builder_.getInt8Ty())),
        int_(builder_.getInt32Ty()),
        long_(builder_.getInt64Ty()) {}

  void build(llvm::Constant* link) {
    BasicBlock* done = block();
    Value* errno_address = call(llvm::PointerType::getUnqual(int_), "__errno_location", {});
    Value* saved_errno = builder_.CreateLoad(int_, errno_address);
    Value* tls_offset = builder_.CreateLoad(
        long_, builder_.CreatePointerCast(link, llvm::PointerType::getUnqual(long_)));
    leave_if(builder_.CreateIsNotNull(tls_offset), done);
    // A privileged program must not load a library from wherever the plugin once lay.
    Value* secure = call(long_, "getauxval", {builder_.getInt64(AT_SECURE)});
    leave_if(builder_.CreateIsNotNull(secure), done);

    BasicBlock* found = block();
    llvm::PHINode* attach = llvm::PHINode::Create(pointer_, 4, "", found);
    BasicBlock* missing = block();
    llvm::PHINode* is_static = llvm::PHINode::Create(builder_.getInt1Ty(), 2, "", missing);
    look_for_runtime(attach, is_static, done);
    builder_.SetInsertPoint(missing);
    report_missing_runtime(is_static, done);

    builder_.SetInsertPoint(found);
    builder_.CreateCall(
        attach_type(),
        builder_.CreatePointerCast(attach, llvm::PointerType::getUnqual(attach_type())),
        {builder_.CreatePointerCast(link, pointer_), builder_.getInt32(abi::kVersion)});
    builder_.CreateBr(done);

    builder_.SetInsertPoint(done);
    builder_.CreateStore(saved_errno, errno_address);
    builder_.CreateRetVoid();
  }

 private:
  // Empty if it is not set.
  Value* variable(Value* name) {
    if (empty_ == nullptr) empty_ = text("none", "");
    Value* value = call(pointer_, "secure_getenv", {name});
    return builder_.CreateSelect(builder_.CreateIsNull(value), empty_, value);
  }

  Value* mode_is_off() {
    Value* mode = variable(text("mode", "ARCPROF_MODE"));
    return builder_.CreateIsNull(call(int_, "strcmp", {mode, text("off", "off")}));
  }

  // Ends in the block of `attach`, or else of `is_static`, or in `too_early`.
  void look_for_runtime(llvm::PHINode* attach, llvm::PHINode* is_static, BasicBlock* too_early) {
    const auto try_entry = [&](Value* entry) {
      attach->addIncoming(entry, builder_.GetInsertBlock());
      leave_if(builder_.CreateIsNotNull(entry), attach->getParent());
    };
    Value* symbol = text("attach", abi::kAttachSymbol);
    Value* anywhere = llvm::ConstantPointerNull::get(pointer_);  // RTLD_DEFAULT
    try_entry(linked_attach());
    is_static->addIncoming(builder_.getTrue(), builder_.GetInsertBlock());
    leave_if(is_absent("dlsym", {pointer_, pointer_}), is_static->getParent());
    try_entry(call(pointer_, "dlsym", {anywhere, symbol}));

    // Naming dlmopen would bring a warning to every static link.
    Value* open = call(pointer_, "dlsym", {anywhere, text("dlmopen", "dlmopen")});
    is_static->addIncoming(builder_.getTrue(), builder_.GetInsertBlock());
    leave_if(builder_.CreateIsNull(open), is_static->getParent());
    auto* open_type = llvm::FunctionType::get(pointer_, {long_, pointer_, int_}, false);
    open = builder_.CreatePointerCast(open, llvm::PointerType::getUnqual(open_type));

    // An LD_AUDIT library starts before the program has its libc, and nothing can be loaded then.
    Value* libc = builder_.CreateCall(open_type, open,
                                      {builder_.getInt64(LM_ID_BASE), text("libc", LIBC_SO),
                                       builder_.getInt32(RTLD_LAZY | RTLD_NOLOAD)});
    leave_if(builder_.CreateIsNull(libc), too_early);

    // This module may be in a namespace of dlmopen's. The process's one runtime belongs in the main
    // one, and glibc crashes on RTLD_GLOBAL in any other.
    const auto try_library = [&](Value* path) {
      Value* handle = builder_.CreateCall(
          open_type, open,
          {builder_.getInt64(LM_ID_BASE), path, builder_.getInt32(RTLD_NOW | RTLD_GLOBAL)});
      try_entry(call(pointer_, "dlsym", {handle, symbol}));
    };
    try_library(anywhere);  // what that namespace has already

    Value* chosen = variable(text("variable", "ARCPROF_RUNTIME"));
    Value* unset = builder_.CreateIsNull(builder_.CreateLoad(builder_.getInt8Ty(), chosen));
    for (Value* path :
         {text("path", runtime_path(*function_->getParent())), text("soname", abi::kRuntimeName)}) {
      try_library(builder_.CreateSelect(unset, path, chosen));
    }
    is_static->addIncoming(builder_.getFalse(), builder_.GetInsertBlock());
    builder_.CreateBr(is_static->getParent());
  }

  // Null unless the runtime was on the link line.
  Value* linked_attach() {
    llvm::Module& module = *function_->getParent();
    llvm::Constant* attach = module.getNamedValue(abi::kAttachSymbol);
    if (attach == nullptr) {
      attach = llvm::Function::Create(attach_type(), llvm::GlobalValue::ExternalWeakLinkage,
                                      abi::kAttachSymbol, module);
    }
    return builder_.CreatePointerCast(attach, pointer_);
  }

  llvm::FunctionType* attach_type() {
    return llvm::FunctionType::get(builder_.getVoidTy(), {pointer_, int_}, false);
  }

  void report_missing_runtime(Value* is_static, BasicBlock* done) {
    BasicBlock* cleared = block();
    leave_if(is_absent("dlerror", {}), cleared);
    call(pointer_, "dlerror", {});  // or the program would find our error
    builder_.CreateBr(cleared);
    builder_.SetInsertPoint(cleared);
    leave_if(mode_is_off(), done);
    Value* page = builder_.CreateIntToPtr(builder_.getInt64(reported_page(*function_->getParent())),
                                          pointer_);
    Value* mapped = call(pointer_, "mmap",
                         {page, builder_.getInt64(1), builder_.getInt32(PROT_NONE),
                          builder_.getInt32(MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE),
                          builder_.getInt32(-1), builder_.getInt64(0)});
    leave_if(builder_.CreateICmpNE(mapped, page), done);
    leave_if(stderr_is_broken(), done);
    const llvm::StringRef unlinked =
        "arcprof: not recording: the executable is fully static. Add libarcprof.a at the end of "
        "its link line, or set ARCPROF_MODE=off.\n";
    const llvm::StringRef unloaded =
        "arcprof: not recording: cannot load the runtime. Set ARCPROF_RUNTIME to the path of "
        "libarcprof.so, or ARCPROF_MODE=off.\n";
    Value* message =
        builder_.CreateSelect(is_static, text("static", unlinked), text("message", unloaded));
    Value* size = builder_.CreateSelect(is_static, builder_.getInt64(unlinked.size()),
                                        builder_.getInt64(unloaded.size()));
    call(long_, "write", {builder_.getInt32(STDERR_FILENO), message, size});
    builder_.CreateBr(done);
  }

  // Writing to a closed pipe would end the program. With no events asked for, poll reports only
  // errors; a pollfd fits one word, the descriptor first.
  Value* stderr_is_broken() {
    Value* request = builder_.CreateAlloca(long_);
    builder_.CreateStore(builder_.getInt64(STDERR_FILENO), request);
    return builder_.CreateIsNotNull(call(int_, "poll",
                                         {builder_.CreatePointerCast(request, pointer_),
                                          builder_.getInt64(1), builder_.getInt32(0)}));
  }

  BasicBlock* block() { return BasicBlock::Create(function_->getContext(), "", function_); }

  void leave_if(Value* condition, BasicBlock* target) {
    BasicBlock* next = block();
    builder_.CreateCondBr(condition, target, next);
    builder_.SetInsertPoint(next);
  }

  Value* text(const char* name, llvm::StringRef content) {
    llvm::Constant* bytes = llvm::ConstantDataArray::getString(function_->getContext(), content);
    return builder_.CreatePointerCast(add_variable(*function_->getParent(), name, bytes, true),
                                      pointer_);
  }

  llvm::FunctionCallee declare(llvm::Type* result, llvm::StringRef name,
                               llvm::ArrayRef<llvm::Type*> parameters) {
    llvm::Module& module = *function_->getParent();
    // The file may have a static `write` of its own.
    llvm::GlobalValue* namesake = module.getNamedValue(name);
    if (namesake != nullptr && namesake->hasLocalLinkage()) namesake->setName(name + ".local");
    return module.getOrInsertFunction(name, llvm::FunctionType::get(result, parameters, false));
  }

  Value* call(llvm::Type* result, llvm::StringRef name, llvm::ArrayRef<Value*> arguments) {
    llvm::SmallVector<llvm::Type*, 6> types;
    for (const Value* argument : arguments) types.push_back(argument->getType());
    return builder_.CreateCall(declare(result, name, types), arguments);
  }

  // Declares a function of libdl as weak. A compiler with an old sysroot, as conda's may be, would
  // otherwise need -ldl, though the C library that the program runs with has the function itself.
  Value* is_absent(llvm::StringRef name, llvm::ArrayRef<llvm::Type*> parameters) {
    const bool is_new = function_->getParent()->getNamedValue(name) == nullptr;
    Value* callee = declare(pointer_, name, parameters).getCallee();
    if (is_new)
      llvm::cast<llvm::Function>(callee)->setLinkage(llvm::GlobalValue::ExternalWeakLinkage);
    return builder_.CreateIsNull(callee);
  }

  llvm::Function* function_;
  llvm::IRBuilder<> builder_;
  llvm::PointerType* pointer_;
  llvm::Type* int_;
  llvm::Type* long_;
  Value* empty_ = nullptr;
};

}  // namespace

// ThinLTO needs every member of a comdat to be linkonce_odr.
void keep_one_copy(llvm::GlobalObject& member, llvm::StringRef comdat) {
  member.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
  member.setVisibility(llvm::GlobalValue::HiddenVisibility);
  member.setComdat(member.getParent()->getOrInsertComdat(comdat));
}

llvm::Constant* declare_link(llvm::Module& module) {
  return declare_hidden(module, name_of("link"));
}

llvm::Constant* emit_link(llvm::Module& module) {
  if (llvm::GlobalVariable* existing = module.getNamedGlobal(name_of("link"))) return existing;

  llvm::LLVMContext& context = module.getContext();
  llvm::GlobalVariable* link = declare_hidden(module, name_of("link"));
  link->setLinkage(llvm::GlobalValue::WeakAnyLinkage);
  link->setInitializer(llvm::Constant::getNullValue(link->getValueType()));
  link->setSection(links_section());  // being initialised data, it comes before any huge .bss
  link->setAlignment(llvm::Align(alignof(abi::Link)));
  llvm::appendToCompilerUsed(module, {link});  // hooks that the linker adds need it by this name
  add_compiler_note(module);
  emit_note(module, link);
  ask_for_static_runtime(module);

  llvm::Function* constructor = llvm::Function::createWithDefaultAttr(
      llvm::FunctionType::get(llvm::Type::getVoidTy(context), false),
      llvm::GlobalValue::ExternalLinkage, 0, name_of("start"), &module);
  join_comdat(*constructor);
  exclude(*constructor);
  // Every file carries a copy, so it should take little time to compile.
  for (const auto attribute :
       {llvm::Attribute::OptimizeNone, llvm::Attribute::NoInline, llvm::Attribute::NoUnwind,
        llvm::Attribute::DisableSanitizerInstrumentation}) {
    constructor->addFnAttr(attribute);
  }
  ConstructorBuilder(*constructor).build(link);
  llvm::appendToGlobalCtors(module, constructor, kConstructorPriority, constructor);
  return link;
}

}  // namespace arcprof::pass
