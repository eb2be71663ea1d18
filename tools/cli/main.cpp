// The command line. Every name here is public, and docs/reports.md describes it.
#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>
#include <cstdint>
#include <map>
#include <sstream>

#include "tools/cli/commands.h"

namespace arcprof::cli {
namespace {

enum ExitStatus : std::uint8_t { kSuccess = 0, kFailure = 1, kWrongUsage = 2 };

struct Arguments {
  Files files;
  formats::ReportOptions report;
  analysis::NameLength names = analysis::NameLength::kShort;
  std::string format;
  std::string function;
};

// CLI11's own check would quote the whole range of a double.
std::string check_positive(const std::string& text) {
  std::size_t value = 0;
  const char* end = text.data() + text.size();
  const bool valid = std::from_chars(text.data(), end, value).ptr == end && value > 0;
  return valid && !text.starts_with('0') ? "" : "'" + text + "' is not a positive whole number";
}

std::string check_not_empty(const std::string& text) {
  return text.empty() ? "the name is empty" : "";
}

void add_files(CLI::App& command, Files& files, const std::string& output_help) {
  command
      .add_option("PROFILE", files.input.profiles,
                  "Files or folders, merged; by default the newest run in $ARCPROF_DIR or "
                  "./arcprof.data")
      ->type_name("");
  command.add_option("-o,--output", files.output, output_help)
      ->type_name("OUT")
      ->check(check_not_empty);
  command
      .add_option("--search-path", files.input.search_paths,
                  "Also look here for binaries, debug files and sources; repeatable")
      ->type_name("DIR")
      ->allow_extra_args(false);
}

void add_full_names(CLI::App& command, Arguments& arguments) {
  command.add_flag_callback(
      "--full-names", [&] { arguments.names = analysis::NameLength::kFull; },
      "Do not shorten C++ names");
}

void add_report(CLI::App& app, Arguments& arguments) {
  CLI::App& command = *app.add_subcommand(
      "report", "Print the summary by object, the flat profile and the call graph");
  formats::ReportOptions& options = arguments.report;
  command.add_flag("--objects", options.objects, "Print the summary by object");
  command.add_flag("--flat", options.flat, "Print the flat profile");
  command.add_flag("--graph", options.graph, "Print the call graph");
  command.add_option("--top", options.top, "Print only the first N functions of each part")
      ->type_name("N")
      ->check(check_positive);
  add_full_names(command, arguments);
  add_files(command, arguments.files, "Write to this file instead of standard output");
  command.callback([&] {
    options.names = arguments.names;
    run_report(arguments.files, options);
  });
}

void add_export(CLI::App& app, Arguments& arguments) {
  static const std::map<std::string, void (*)(const Files&, analysis::NameLength)> kFormats{
      {"json", run_export_json}, {"callgrind", run_export_callgrind}, {"gmon", run_export_gmon}};
  CLI::App& command = *app.add_subcommand("export", "Write the profile for another program");
  command.add_option("FORMAT", arguments.format, "For scripts, KCachegrind or gprof")
      ->type_name("")
      ->required()
      ->check(CLI::IsMember(kFormats));
  add_full_names(command, arguments);
  add_files(command, arguments.files,
            "Write to this file instead of standard output; for gmon, a folder");
  command.callback([&] {
    if (arguments.format == "gmon" && arguments.files.output == kStandardOutput) {
      throw CLI::ValidationError("export gmon writes two files: name their folder with -o");
    }
    kFormats.at(arguments.format)(arguments.files, arguments.names);
  });
}

void add_annotate(CLI::App& app, Arguments& arguments) {
  CLI::App& command =
      *app.add_subcommand("annotate", "Print a function's source lines with their time");
  command
      .add_option("FUNCTION", arguments.function,
                  "A name or a symbol; add @OBJECT or @FILE to choose among namesakes")
      ->type_name("")
      ->required();
  add_full_names(command, arguments);
  add_files(command, arguments.files, "Write to this file instead of standard output");
  command.callback([&] { run_annotate(arguments.files, arguments.function, arguments.names); });
}

int run(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("Reads the profiles of programs that were built with arcprof's compiler flag.",
               "arcprof");
  app.set_version_flag("--version", "arcprof " ARCPROF_VERSION, "Print the version");
  app.require_subcommand(0, 1);  // a stricter rule would hide the name of a mistyped command
  app.add_subcommand("flags", "Print the compiler flag")->callback(run_flags);
  add_report(app, arguments);
  add_export(app, arguments);
  add_annotate(app, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    write_output(kStandardOutput, text.str());
    return kSuccess;
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    tell(error.what());
    tell("see `arcprof " + (chosen.empty() ? "" : chosen.front()->get_name() + " ") + "--help`");
    return kWrongUsage;
  }
  if (!app.get_subcommands().empty()) return kSuccess;
  std::cerr << app.help();
  return kWrongUsage;
}

}  // namespace
}  // namespace arcprof::cli

int main(int argc, char** argv) {
  // Both become errors of write(), so that no half-written file is left behind.
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));
  try {
    return arcprof::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    arcprof::cli::tell("out of memory");
  } catch (const std::exception& error) {
    arcprof::cli::tell(error.what());
  }
  return arcprof::cli::kFailure;
}
