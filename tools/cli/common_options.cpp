#include "tools/cli/common_options.h"

namespace arcprof::cli {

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

}  // namespace arcprof::cli
