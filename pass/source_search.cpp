#include "pass/source_search.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <cstdlib>
#include <set>
#include <string>
#include <vector>

namespace arcprof::pass {
namespace {

using llvm::StringRef;

class Search {
 public:
  void add_folder(StringRef folder) { folders_.push_back(folder); }

  void add_file(const llvm::Twine& path) {
    llvm::sys::fs::file_status status;
    if (!llvm::sys::fs::status(path, status) && is_regular_file(status) &&
        seen_.insert(status.getUniqueID()).second) {
      pending_.push_back(path.str());
    }
  }

  // Takes every match, not just the first, which also covers #include_next.
  void add_header(StringRef name, StringRef own_folder) {
    add_file(llvm::sys::path::is_absolute(name) || own_folder.empty()
                 ? name.str()
                 : (own_folder + "/" + name).str());
    if (!looked_up_.insert(name).second) return;
    for (const StringRef folder : folders_) add_file(folder + "/" + name);
  }

  bool finds(StringRef word) {
    while (!pending_.empty()) {
      const std::string path = std::move(pending_.back());
      pending_.pop_back();
      const auto file = llvm::MemoryBuffer::getFile(path);
      if (!file) continue;
      if ((*file)->getBuffer().contains(word)) return true;
      add_includes((*file)->getBuffer(), llvm::sys::path::parent_path(path));
    }
    return false;
  }

 private:
  void add_includes(StringRef text, StringRef own_folder) {
    for (text = text.split('#').second; !text.empty(); text = text.split('#').second) {
      StringRef rest = text.ltrim(" \t");
      if (!rest.consume_front("include")) continue;
      rest.consume_front("_next");
      rest = rest.ltrim(" \t");
      if (rest.consume_front("\"") || rest.consume_front("<")) {
        add_header(rest.substr(0, rest.find_first_of("\">\n")), own_folder);
      }
    }
  }

  std::vector<StringRef> folders_;
  std::vector<std::string> pending_;
  std::set<llvm::sys::fs::UniqueID> seen_;
  llvm::StringSet<> looked_up_;
};

}  // namespace

bool source_may_mention(StringRef word, StringRef source, llvm::ArrayRef<const char*> arguments) {
  Search search;
  std::vector<StringRef> forced;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    StringRef argument = arguments[index];
    const auto value = [&] {
      if (argument.empty() && index + 1 < arguments.size()) argument = arguments[++index];
      if (argument == "-Xclang" && index + 1 < arguments.size()) argument = arguments[++index];
      return argument;
    };
    if (argument.consume_front("-D")) {
      if (value().contains(word)) return true;
    } else if (argument.consume_front("-I") || argument.consume_front("-isystem") ||
               argument.consume_front("-iquote") || argument.consume_front("-idirafter")) {
      search.add_folder(value());
    } else if (argument.consume_front("-fmodule-file=") ||
               argument.consume_front("-fprebuilt-module-path=") ||
               llvm::sys::path::extension(argument) == ".pcm") {
      return true;
    } else if (argument.consume_front("-include-pch") || argument.consume_front("--include=") ||
               argument.consume_front("-include") || argument.consume_front("-imacros")) {
      forced.push_back(value());
    } else if (const StringRef type = llvm::sys::path::extension(argument);
               type == ".i" || type == ".ii") {
      search.add_file(argument);  // preprocessed elsewhere, as by distcc
    }
  }
  search.add_folder("/usr/local/include");
  for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
    const char* value = std::getenv(variable);
    for (StringRef rest = value != nullptr ? value : ""; !rest.empty();
         rest = rest.split(':').second) {
      search.add_folder(rest.split(':').first);
    }
  }
  for (const StringRef header : forced) {
    search.add_header(header, "");
    // The driver takes one of these in the header's place.
    for (const char* type : {".pch", ".gch"}) search.add_file(header + type);
  }
  search.add_file(source);
  return search.finds(word);
}

}  // namespace arcprof::pass
