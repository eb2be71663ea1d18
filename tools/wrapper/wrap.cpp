#include "tools/wrapper/wrap.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <stdexcept>

#include "tools/wrapper/compiler.h"
#include "tools/wrapper/digest.h"
#include "tools/wrapper/flags.h"
#include "tools/wrapper/link_step.h"
#include "tools/wrapper/probe.h"
#include "tools/wrapper/process.h"

namespace arcprof::wrapper {
namespace {

namespace fs = std::filesystem;

// Set for the compiler, to end the loop if that is a script that calls a wrapper.
constexpr char kInsideVariable[] = "__ARCPROF_INSIDE_WRAPPER";

constexpr std::array kFilterNames = {"include",      "exclude",  "include-file",
                                     "exclude-file", "min-size", "list",
                                     "count-calls",  "light",    "work"};

void say(const std::string& message) {
  static_cast<void>(std::fprintf(stderr, "arcprof: %s\n", message.c_str()));
}

// Found from the executable, so that an installed tree can be moved.
fs::path own_folder() { return fs::read_symlink("/proc/self/exe").parent_path(); }

// Takes --arcprof-compiler out of the settings, which leaves the filters.
std::string take_chosen_compiler(std::vector<Setting>& settings) {
  std::string chosen;
  for (const Setting& setting : settings) {
    if (setting.name == "compiler") {
      chosen = setting.value;
    } else if (std::ranges::count(kFilterNames, setting.name) == 0) {
      std::string known = "compiler";
      for (const char* name : kFilterNames) known.append(", ") += name;
      throw std::runtime_error("there is no option --arcprof-" + setting.name +
                               ". There are: " + known);
    }
  }
  std::erase_if(settings, [](const Setting& setting) { return setting.name == "compiler"; });
  return chosen;
}

// ccache sets the variable for what it runs; older versions show only as the parent.
bool is_run_by_ccache() {
  std::error_code ignored;
  return std::getenv("CCACHE_DISABLE") != nullptr ||
         fs::read_symlink("/proc/" + std::to_string(getppid()) + "/exe", ignored).filename() ==
             "ccache";
}

// In front of a wrapper, ccache sees nothing of the plugin, the lists or the real compiler. It
// never trusts its record of a file that includes a device, and so has the file preprocessed each
// time. That output then carries a digest of the rest.
Words flags_for_ccache(const Job& job, const Invocation& invocation, const Words& hooks) {
  Words flags = {"-include", "/dev/null"};
  if (invocation.last_step != LastStep::kPreprocess) return flags;
  std::string state;
  for (const std::string& word : job.compiler) {
    state += word + "\n";
    for (const fs::path& program : find_programs(word)) {
      state += std::to_string(fs::file_size(program)) + " " +
               std::to_string(fs::last_write_time(program).time_since_epoch().count()) + "\n";
    }
  }
  for (const std::string& word : hooks) state += word + "\n";
  append(flags, {"-include", job.prefix / "lib/arcprof/include/arcprof-ccache.h",
                 "-D__ARCPROF_DIGEST=\"<arcprof " + digest_of_text(state) + ">\""});
  return flags;
}

// Why the command's code can have no hooks, or nothing.
std::string obstacle_to_hooks(const Job& job, const Invocation& invocation,
                              const std::optional<LinkStep>& step) {
  if (step && step->is_freestanding_program()) return "it is linked without the C library";
  const std::string machine = target_machine(job.compiler, invocation);
  if (machine == "x86_64" || machine == "aarch64") return {};
  return "it is for " + machine + ", and only x86-64 and aarch64 Linux are supported";
}

Words compiler_command(Language language, const Words& arguments) {
  if (std::getenv(kInsideVariable) != nullptr) {
    throw std::runtime_error(
        "the wrapper's compiler leads back to a wrapper. Name clang or GCC in ARCPROF_CC and "
        "ARCPROF_CXX");
  }
  setenv(kInsideVariable, "1", 1);
  Invocation invocation = read_invocation(arguments);
  Job job{.prefix = own_folder().parent_path()};
  job.compiler = choose_compiler(language, take_chosen_compiler(invocation.settings),
                                 job.prefix / "lib/arcprof");
  Words command = job.compiler;
  // A question, such as --version, or a call of clang's inner parts.
  if (invocation.inputs.empty() || invocation.expanded.front().starts_with("-cc1")) {
    append(command, invocation.words);
    return command;
  }
  job.clang = clang_version(job.compiler);

  bool is_recorded = !is_probe(invocation);
  const std::optional<LinkStep> step =
      is_recorded ? find_link_step(job.compiler, invocation) : std::nullopt;
  if (const std::string why = obstacle_to_hooks(job, invocation, step); !why.empty()) {
    if (is_recorded && (step || invocation.compiles()))
      say("this code will not be recorded: " + why);
    is_recorded = false;
  }
  const bool under_ccache = invocation.last_step != LastStep::kLink && is_run_by_ccache();
  const bool wants_hooks = invocation.compiles() || (under_ccache && invocation.has_sources);
  const Words hooks = is_recorded && wants_hooks ? hook_flags(job, invocation) : Words();
  const auto add_gently = [&](const Words& flags) {
    append(command, job.clang != 0 ? quietly(flags) : flags);
  };
  // First, so that the user's own flags have the last word.
  if (invocation.compiles()) append(command, hooks);
  if (invocation.has_sources) add_gently({"-idirafter", job.prefix / "lib/arcprof/include"});
  append(command, invocation.words);
  if (under_ccache) add_gently(flags_for_ccache(job, invocation, hooks));
  if (!is_recorded) return command;

  if (step && step->result != LinkStep::Result::kObject) {
    const Hooks kind = job.clang != 0 ? Hooks::kPlugin : Hooks::kPg;
    const LinkFlags link = link_flags(job, invocation, *step, kind);
    append(command, link.words);
    if (!link.complaint.empty()) {
      say(link.complaint);
    } else if (kind == Hooks::kPg) {
      say("GCC cannot load the plugin, so its -pg hooks are used: counts are exact, and times rest "
          "on samples");
    }
  }
  return command;
}

Words link_command(const Words& arguments) {
  if (arguments.size() < 2 || (arguments[0] != "plugin" && arguments[0] != "pg")) {
    throw std::runtime_error("usage: link plugin|pg COMPILER ARGUMENT...");
  }
  Words command(arguments.begin() + 1, arguments.end());
  // The compiler's own command may be several words, as in CC="ccache gcc".
  const auto options =
      std::find_if(command.begin() + 1, command.end(), [](const std::string& word) {
        return word.starts_with('-') || (find_programs(word).empty() && !is_wrapper(word));
      });
  // Another launcher, or a wrapper, may be further down the same command.
  const auto does_the_same = [](const std::string& word) {
    return is_wrapper(word) || word.ends_with("/lib/arcprof/link");
  };
  if (std::any_of(command.begin(), options, does_the_same)) return command;

  const Job job{.prefix = own_folder().parent_path().parent_path(),
                .compiler = Words(command.begin(), options)};
  const Hooks hooks = arguments[0] == "pg" ? Hooks::kPg : Hooks::kPlugin;
  const Invocation invocation = read_invocation(Words(options, command.end()));
  const std::optional<LinkStep> step = find_link_step(job.compiler, invocation);
  if (!step) {
    if (hooks == Hooks::kPg) {
      say("this program will not be recorded: '" + job.compiler.back() +
          "' does not link as GCC or clang would. Link it with libarcprof.so yourself");
    }
    return command;
  }
  const LinkFlags link = link_flags(job, invocation, *step, hooks);
  if (!link.complaint.empty()) say(link.complaint);
  append(command, link.words);
  return command;
}

}  // namespace

int wrap(Role role, int count, char** arguments) noexcept {
  try {
    const Words words(arguments + std::min(count, 1), arguments + count);
    if (role == Role::kLinkLauncher) become(link_command(words));
    become(compiler_command(role == Role::kCCompiler ? Language::kC : Language::kCxx, words));
  } catch (const std::exception& error) {
    say(error.what());
  }
  return 1;
}

}  // namespace arcprof::wrapper
