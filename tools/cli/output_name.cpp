#include "tools/cli/output_name.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "tools/cli/input.h"

namespace arcprof::cli {
namespace {

struct KnownExtension {
  std::string_view extension;
  std::string_view format;  // the export that writes it; empty for a picture
};

constexpr std::array<KnownExtension, 17> kKnownExtensions{{{"html", "html"},
                                                           {"md", "markdown"},
                                                           {"markdown", "markdown"},
                                                           {"htm", "html"},
                                                           {"json", "json"},
                                                           {"json", "trace"},
                                                           {"dot", "dot"},
                                                           {"gv", "dot"},
                                                           {"folded", "folded"},
                                                           {"callgrind", "callgrind"},
                                                           {"pprof", "pprof"},
                                                           {"gz", "pprof"},
                                                           {"svg", ""},
                                                           {"png", ""},
                                                           {"pdf", ""},
                                                           {"jpg", ""},
                                                           {"jpeg", ""}}};

std::string remedy(const KnownExtension& known, std::string_view written) {
  if (known.extension == "gz") return "Pipe it through gzip for that";
  if (known.format == "markdown") return "Only `arcprof diff` writes that";
  if (!known.format.empty()) return fmt::format("`arcprof export {}` writes that", known.format);
  if (written == "folded") return "flamegraph.pl draws it";
  return fmt::format("For a picture, use `arcprof export dot | dot -T{} -o FILE`", known.extension);
}

std::string extension_of(const std::string& output) {
  const std::string extension = std::filesystem::path(output).extension();
  return llvm::StringRef(extension).substr(1).lower();
}

}  // namespace

std::string format_named_by(const std::string& output,
                            std::initializer_list<std::string_view> formats) {
  const auto* known =
      std::ranges::find(kKnownExtensions, extension_of(output), &KnownExtension::extension);
  const bool is_offered =
      known != kKnownExtensions.end() && std::ranges::count(formats, known->format) != 0;
  return std::string(is_offered ? known->format : "text");
}

void check_output_name(const std::string& output, std::string_view format) {
  const std::string extension = extension_of(output);
  const auto* known = std::ranges::find(kKnownExtensions, extension, &KnownExtension::extension);
  const auto suits = [&](const KnownExtension& each) {
    return each.extension == extension && each.format == format;
  };
  if (known == kKnownExtensions.end() || std::ranges::any_of(kKnownExtensions, suits)) return;
  print_warning(fmt::format("{} was written as {}, though its name suggests {}. {}.", output,
                            format, extension, remedy(*known, format)));
}

}  // namespace arcprof::cli
