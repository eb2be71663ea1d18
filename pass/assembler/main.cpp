// Stands in for GCC's assembler, which -B makes it, and applies the settings that choose functions.
// GCC's own options cannot leave out a -pg hook, so this removes it from the assembly.
//
// A setting comes as -I and then the plugin's spelling. The real assembler takes that for a folder
// and does not mind, so objects for link-time optimisation, which keep these options, link
// anywhere.
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "pass/assembler/hook_calls.h"
#include "pass/settings/command_line.h"

namespace arcprof::pass {
namespace {

using llvm::StringRef;

constexpr StringRef kSettingPrefix = "-I-fplugin-arg-arcprof-";

int fail(const llvm::Twine& message) {
  llvm::errs() << "arcprof: " << message << "\n";
  return 1;
}

void warn(const llvm::Twine& message) { llvm::errs() << "arcprof: warning: " << message << "\n"; }

// The one that GCC would have run without this program's folder. Empty if it does not say.
std::string real_assembler(llvm::StringSaver& saver) {
  const char* driver = std::getenv("COLLECT_GCC");
  const char* options = std::getenv("COLLECT_GCC_OPTIONS");
  if (driver == nullptr || options == nullptr) return {};
  const auto is_this_program = [](const llvm::Twine& path) {
    return llvm::sys::fs::equivalent(path, "/proc/self/exe");
  };
  Arguments given;
  llvm::cl::TokenizeGNUCommandLine(options, saver, given);
  Arguments question{driver, "-print-prog-name=as"};
  for (std::size_t index = 1; index < given.size(); ++index) {
    if (StringRef(given[index - 1]) == "-B" && !is_this_program(llvm::Twine(given[index]) + "/as"))
      question.append({"-B", given[index]});
  }
  unsetenv("COMPILER_PATH");  // at link time, GCC passes on the folders of -B there too
  const auto answer = output_of(driver, question, STDOUT_FILENO);
  const StringRef path = answer != nullptr ? answer->getBuffer().trim() : "";
  return path.contains('/') && is_this_program(path) ? "" : path.str();
}

// Without -g the assembly has only the file's name, but the driver's arguments have its path.
std::string source_path(const std::string& name, llvm::StringSaver& saver) {
  const auto line =
      llvm::MemoryBuffer::getFileAsStream("/proc/" + llvm::Twine(getppid()) + "/cmdline");
  Arguments arguments;
  for (StringRef rest = line ? (*line)->getBuffer() : ""; !rest.empty();
       rest = rest.split('\0').second) {
    arguments.push_back(rest.begin());
  }
  llvm::cl::ExpandResponseFiles(saver, llvm::cl::TokenizeGNUCommandLine, arguments);
  for (const char* argument : arguments) {
    if (llvm::sys::path::filename(argument) == name) return argument;
  }
  return name;
}

bool replace_standard_input(StringRef text) {
  const int file = memfd_create("assembly", MFD_CLOEXEC);
  if (file < 0) return false;
  llvm::raw_fd_ostream out(file, /*shouldClose=*/false, /*unbuffered=*/true);
  out << text;
  const bool is_written = !out.has_error();
  out.clear_error();
  return is_written && lseek(file, 0, SEEK_SET) == 0 && dup2(file, STDIN_FILENO) == STDIN_FILENO;
}

// Makes the command read the filtered assembly. Returns the exit status if that fails, or else 0.
int apply(const Filter& filter, Arguments& command, llvm::StringSaver& saver) {
  for (const std::string& warning : filter.warnings()) warn(warning);
  if (filter.counts_work()) warn("only clang makes a work build, so GCC counts no work.");
  if (filter.is_light()) warn("only clang makes a light build, so GCC adds its usual hooks.");
  if (filter.names_libraries())
    warn("only clang counts library calls, so GCC ignores count-calls.");
  for (const std::string& error : filter.errors()) fail(error);
  if (!filter.errors().empty()) return 1;

  // GCC ends the command with "-o OUTPUT", and then with the input unless that is piped.
  const bool has_input = command.size() > 2 && StringRef(command[command.size() - 2]) != "-o";
  const StringRef path = has_input ? command.back() : "-";
  const auto input = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!input) return fail("cannot read " + path + ": " + input.getError().message() + ".");
  const StringRef assembly = (*input)->getBuffer();
  const std::string filtered =
      without_unwanted_hooks(assembly, filter, source_path(source_name(assembly), saver));
  if (path != "-" && filtered == assembly) return 0;  // its name stays in debug information
  if (has_input) command.pop_back();
  if (replace_standard_input(filtered)) return 0;
  return fail(llvm::Twine("cannot pass on the assembly: ") + std::strerror(errno) + ".");
}

int assemble(Arguments given) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  const std::string assembler = real_assembler(saver);
  if (assembler.empty())
    return fail("this stand-in for an assembler works only when GCC runs it, through -B.");
  llvm::cl::ExpandResponseFiles(saver, llvm::cl::TokenizeGNUCommandLine, given);
  Arguments command{assembler.c_str()};
  Arguments settings;
  for (const StringRef argument : llvm::drop_begin(given)) {
    if (argument.take_front(kSettingPrefix.size()) == kSettingPrefix) {
      settings.push_back(argument.drop_front(2).begin());
    } else {
      command.push_back(argument.begin());
    }
  }
  if (const int status = settings.empty() ? 0 : apply(Filter(settings), command, saver))
    return status;
  command.push_back(nullptr);
  execvp(command.front(), const_cast<char* const*>(command.data()));
  return fail("cannot run " + assembler + ": " + std::strerror(errno) + ". Install binutils.");
}

}  // namespace
}  // namespace arcprof::pass

int main(int count, char** arguments) {
  return arcprof::pass::assemble({arguments, arguments + count});
}
