// Becomes the program, so its signals, terminal and exit status need no passing on.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <random>

#include "tools/cli/command.h"
#include "tools/cli/output.h"
#include "tools/cli/preloading.h"

namespace arcprof::cli {
namespace {

namespace fs = std::filesystem;

// As a shell has them.
constexpr int kCannotRun = 126;
constexpr int kNotFound = 127;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Children may start in other folders.
void fix_folder() {
  fs::path folder = variable("ARCPROF_DIR");
  std::error_code error;
  if (folder.empty()) {
    folder = "arcprof.data";
    if (is_symlink(folder, error)) return;  // the runtime refuses it only under the default name
  }
  folder = absolute(folder, error);
  if (!error) setenv("ARCPROF_DIR", folder.c_str(), 1);
}

void start_run(const std::string& libraries) {
  std::random_device source;
  const auto run = std::uniform_int_distribution<std::uint64_t>(1, (1ULL << 56) - 1)(source);
  setenv("ARCPROF_RUN", std::to_string(run).c_str(), 1);
  // The user's own come first, since a sanitizer or an allocator may depend on that.
  const std::string own = variable("LD_PRELOAD");
  setenv("LD_PRELOAD", (own.empty() ? libraries : own + ":" + libraries).c_str(), 1);
  // preload.so says the same, but loses to a program's own __asan_default_options.
  const std::string asan = variable("ASAN_OPTIONS");
  setenv("ASAN_OPTIONS", ("verify_asan_link_order=0" + (asan.empty() ? "" : ":" + asan)).c_str(),
         1);
}

enum class Place : std::uint8_t { kFirst, kLast };

// An outer `arcprof record` may have put it there already.
void preload(const std::string& library, Place place) {
  const std::string others = variable("LD_PRELOAD");
  const bool is_first = place == Place::kFirst;
  if (is_first ? others.starts_with(library) : others.find(library) != std::string::npos) return;
  setenv("LD_PRELOAD", (is_first ? library + ":" + others : others + ":" + library).c_str(), 1);
}

class Record : public Command {
  [[nodiscard]] std::string name() const override { return "record"; }
  [[nodiscard]] std::string summary() const override {
    return "Run any program and sample it, rebuilt or not";
  }

  std::vector<Option> options() override {
    return {{"--heap", "", "Also record who allocates; see `arcprof report --heap`",
             set_true(wrapped_.heap)},
            {"--locks", "", "Also record who holds and awaits locks; see `arcprof report --locks`",
             set_true(wrapped_.locks)},
            {.names = "COMMAND",
             .value = "",
             .help = "The program and its arguments, after --",
             .take = append_to(words_),
             .repeatable = true}};
  }

  bool take_trailing_words(const std::vector<std::string>& words) override {
    trailing_words_ = words;
    return true;
  }

  int run() override {
    if (words_.empty() == trailing_words_.empty())
      throw UsageError("give the whole command after --, as in `arcprof record -- ./app input`");
    std::vector<std::string>& words = words_.empty() ? trailing_words_ : words_;
    fix_folder();
    const std::string libraries = libraries_to_preload();
    const bool nested = variable("LD_PRELOAD").find(libraries) != std::string::npos &&
                        !variable("ARCPROF_RUN").empty();
    if (!nested) start_run(libraries);
    // It has to wrap a preloaded allocator too.
    if (wrapped_.heap) preload(wrapper_library("heap"), Place::kFirst);
    if (wrapped_.locks) preload(wrapper_library("locks"), Place::kLast);
    if (const std::string warning = why_not_preloaded(words[0], wrapped_); !warning.empty())
      tell("warning: " + warning);

    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    execvp(arguments[0], arguments.data());
    const int error = errno;
    std::error_code ignored;
    const bool has_path = words[0].find('/') != std::string::npos;
    const bool exists = fs::is_regular_file(words[0], ignored);
    tell(fmt::format("cannot run {}: {}", words[0],
                     error != ENOENT ? std::strerror(error)
                     : !exists       ? "command not found"
                     : has_path      ? "its interpreter is missing"
                                     : "it is not on PATH; write ./" + words[0]));
    return error == ENOENT ? kNotFound : kCannotRun;
  }

  Wrapped wrapped_;
  std::vector<std::string> words_;
  std::vector<std::string> trailing_words_;
};

const Registered<Record> record_command(15);

}  // namespace
}  // namespace arcprof::cli
