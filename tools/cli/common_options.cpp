#include "tools/cli/common_options.h"

#include "tools/analysis/filter/patterns.h"

namespace arcprof::cli {
namespace {

Option pattern_option(const char* name, const char* help, std::vector<std::string>& patterns) {
  const auto take = [&patterns](const std::string& pattern) {
    try {
      analysis::check_function_pattern(pattern);
    } catch (const analysis::PatternError& error) {
      throw UsageError(error.what());
    }
    patterns.push_back(pattern);
  };
  return {.names = name, .value = "RE", .help = help, .take = take, .repeatable = true};
}

}  // namespace

Option function_option(std::string& function) {
  return {"FUNCTION", "", "A name or a symbol; add @OBJECT or @FILE to choose among namesakes",
          store(function), /*required=*/true};
}

Option profiles_option(std::vector<std::string>& profiles) {
  return {.names = "PROFILE",
          .value = "",
          .help =
              "Files or folders, merged; by default the newest run in $ARCPROF_DIR or "
              "./arcprof.data",
          .take = append_to(profiles),
          .repeatable = true};
}

Option search_path_option(std::vector<std::string>& folders) {
  return {.names = "--search-path",
          .value = "DIR",
          .help = "Also look here for binaries, debug files and sources; repeatable",
          .take = append_to(folders),
          .repeatable = true};
}

Option output_option(std::string& output, const std::string& help) {
  return {"-o,--output", "OUT", help, store(output)};
}

Option full_names_option(analysis::NameLength& length) {
  return {"--full-names", "", "Do not shorten C++ names",
          [&length](const std::string& /*none*/) { length = analysis::NameLength::kFull; }};
}

Option inlined_option(bool& inlined) {
  return {"--inlined", "", "Give inlined functions frames of their own; needs a build with -g",
          set_true(inlined)};
}

Option metric_option(std::string& metric, const std::string& usual) {
  return {"--metric", "NAME",
          "What to show and sort by: running, waiting, elapsed, calls or another metric of the "
          "profile; by default " +
              usual,
          store(metric)};
}

Option sort_option(formats::SortKey& key, bool by_name, const std::string& help) {
  using enum formats::SortKey;
  static const std::vector<std::pair<std::string, formats::SortKey>> kKeys{
      {"self", kSelf}, {"total", kTotal}, {"calls", kCallCount}, {"wait", kWait}, {"name", kName}};
  Option option{"--sort", "KEY", help, [&key](const std::string& given) {
                  for (const auto& [name, each] : kKeys) {
                    if (name == given) key = each;
                  }
                }};
  for (const auto& [name, each] : kKeys) {
    if (each != kName || by_name) option.choices.push_back(name);
  }
  return option;
}

std::vector<Option> with_filter_options(std::vector<Option> options, analysis::Filter& filter) {
  options.push_back(
      {.names = "--thread",
       .value = "THREAD",
       .help = "Only threads with this id or name, or whose name matches; repeatable",
       .take = [&filter](const std::string& given) { store(filter.threads.emplace_back())(given); },
       .repeatable = true});
  options.push_back(pattern_option(
      "--focus", "Only stacks through functions that match; repeatable", filter.focus));
  options.push_back(pattern_option(
      "--hide", "Give matching functions' time and callees to their callers; repeatable",
      filter.hide));
  return options;
}

}  // namespace arcprof::cli
