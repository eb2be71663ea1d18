#include "tools/wrapper/flags.h"

#include <stdexcept>
#include <vector>

#include "tools/wrapper/compiler.h"
#include "tools/wrapper/digest.h"

namespace arcprof::wrapper {
namespace {

namespace fs = std::filesystem;

fs::path library_folder(const Job& job, const std::string& machine) {
  return machine == host_machine() ? job.prefix / "lib"
                                   : job.prefix / "lib" / (machine + "-linux-gnu");
}

// -p is -pg, except that GCC takes it together with -fomit-frame-pointer.
Words pg_flags(const std::string& machine) {
  return machine == "x86_64" ? Words{"-p", "-mfentry"} : Words{"-p"};
}

Words plugin_flags(const Job& job, const Invocation& invocation) {
  const fs::path plugins = job.prefix / "lib/arcprof";
  if (!fs::exists(plugins / "pass.so")) {
    throw std::runtime_error("the compiler plugin " + (plugins / "pass.so").string() +
                             " is missing; keep bin/ and lib/ side by side");
  }
  Words flags = {"-fpass-plugin=" + (plugins / "pass.so").string()};
  std::vector<fs::path> lists;
  for (const auto& [name, value] : invocation.settings) {
    if (name == "light" || name == "work") {
      flags.emplace_back(name == "light" ? kLightFlag : kWorkFlag);
      continue;
    }
    if (name != "list") {
      flags.push_back(std::string("-fplugin-arg-arcprof-").append(name).append("=").append(value));
      continue;
    }
    const fs::path& list = lists.emplace_back(fs::absolute(value));
    flags.push_back("-fplugin-arg-arcprof-list=" + list.string());
    // Make would go on asking for a mistyped one, even after the option was corrected.
    if (std::error_code error; fs::exists(list, error))
      append(flags, {"-Xclang", "-fdepfile-entry=" + list.string()});
  }
  flags.push_back(stamp_flag(plugins, lists));
  return quietly(flags);
}

// It makes GCC run the assembler that removes the hooks of unwanted functions.
std::string assembler_flag(const Job& job) {
  return "-B" + (job.prefix / "lib/arcprof/gcc/").string();
}

Words gcc_flags(const Job& job, const Invocation& invocation, const std::string& machine) {
  Words flags = pg_flags(machine);
  if (invocation.settings.empty()) return flags;
  if (const fs::path assembler = job.prefix / "lib/arcprof/gcc/as"; !fs::exists(assembler)) {
    throw std::runtime_error(assembler.string() +
                             " is missing, which choosing functions with GCC takes; keep bin/ and "
                             "lib/ side by side");
  }
  flags.push_back(assembler_flag(job));
  std::vector<fs::path> lists;
  for (const auto& [name, value] : invocation.settings) {
    std::string flag = "-I-fplugin-arg-arcprof-" + name;
    if (!value.empty())
      flag.append("=") += name == "list" ? lists.emplace_back(fs::absolute(value)).string() : value;
    append(flags, {"-Xassembler", flag});
  }
  append(flags, {"-Xassembler", "-I" + stamp_flag(job.prefix / "lib/arcprof", lists)});
  return flags;
}

// Unlike -Wl, this leaves a path's commas alone.
Words for_linker(const Words& words) {
  Words flags;
  for (const std::string& word : words) append(flags, {"-Xlinker", word});
  return flags;
}

}  // namespace

Words hook_flags(const Job& job, const Invocation& invocation) {
  if (job.clang != 0) return plugin_flags(job, invocation);
  const std::string machine = target_machine(job.compiler, invocation);
  return fs::exists(library_folder(job, machine) / "libarcprof.so")
             ? gcc_flags(job, invocation, machine)
             : Words();
}

LinkFlags link_flags(const Job& job, const Invocation& invocation, const LinkStep& step,
                     Hooks hooks) {
  LinkFlags link;
  if (step.result == LinkStep::Result::kObject || step.is_freestanding_program()) return link;
  const fs::path plugins = job.prefix / "lib/arcprof";
  if (fs::exists(plugins / ("pass-" + std::to_string(step.llvm) + ".so"))) {
    const std::string option = prepare_to_load_pass(step);
    if (!option.empty()) link.words = for_linker({option + (plugins / "pass.so").string()});
  }
  const bool is_static = step.result == LinkStep::Result::kStaticExecutable;
  if (hooks == Hooks::kPlugin && !is_static) return link;

  const std::string machine = target_machine(job.compiler, invocation);
  const fs::path folder = library_folder(job, machine);
  const fs::path runtime = folder / (is_static ? "libarcprof.a" : "libarcprof.so");
  if (!fs::exists(runtime)) {
    link.complaint =
        "this program will not be recorded: there is no runtime at " + runtime.string();
    return link;
  }
  // Under LTO, GCC puts the hooks in at this step.
  if (hooks == Hooks::kPg && step.llvm == 0) {
    append(link.words, pg_flags(machine));
    link.words.push_back(assembler_flag(job));
  }
  if (is_static) {
    // Hooks that LTO adds would find the C library's mcount. And GCC leaves out the table that
    // gives the runtime each function's extent.
    if (hooks == Hooks::kPg) {
      append(link.words, {"-u", machine == "x86_64" ? "mcount" : "_mcount", "-Wl,--eh-frame-hdr"});
    }
    append(link.words, for_linker({runtime}));
  } else {
    append(link.words, for_linker({"--push-state", "--no-as-needed", "-Bdynamic", runtime,
                                   "--pop-state", "-rpath", folder}));
  }
  return link;
}

Words quietly(const Words& flags) {
  if (flags.empty()) return {};
  Words words = {"--start-no-unused-arguments"};
  append(words, flags);
  words.emplace_back("--end-no-unused-arguments");
  return words;
}

}  // namespace arcprof::wrapper
