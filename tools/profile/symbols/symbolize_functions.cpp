#include "tools/profile/symbols/symbolize_functions.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace arcprof::profile {
namespace {

// A call of one of GCC's specialised copies is a call of the function. That of a part is not: the
// function itself may have made it.
std::string_view without_copy_suffixes(std::string_view symbol) {
  for (;;) {
    const std::string_view head = symbol.substr(0, symbol.find_last_not_of("0123456789") + 1);
    const auto suffixes = {".constprop.", ".isra.", ".lto_priv."};
    const auto* suffix =
        std::ranges::find_if(suffixes, [&](const char* each) { return head.ends_with(each); });
    if (suffix == suffixes.end() || head == *suffix) return symbol;
    symbol = head.substr(0, head.size() - std::string_view(*suffix).size());
  }
}

}  // namespace

bool leads_to_hook(Binary& binary, std::uint64_t address) {
  const Symbol* symbol = binary.symbol_at(address);
  const auto entries = {"mcount@plt", "_mcount@plt", "__fentry__@plt",
                        "__cyg_profile_func_enter@plt", "__cyg_profile_func_exit@plt"};
  return symbol != nullptr && std::ranges::find(entries, symbol->name) != entries.end();
}

void FunctionSymbolizer::describe(Binary& binary, std::uint64_t start, Function& function,
                                  Profile& profile) {
  const SourceFrame& place = place_of(binary, start);
  function.file = place.file;
  function.line = place.line;
  if (const Symbol* symbol = binary.symbol_at(start)) {
    function.symbol = without_copy_suffixes(symbol->name);
    return;
  }
  const std::filesystem::path path = profile.objects[function.object].path;
  function.symbol = fmt::format("{}+{:#x}", path.filename().string(), start);
  if (!nameless_.insert(&binary).second) return;
  profile.warnings.emplace_back(fmt::format(
      "Functions of {} that were counted through -pg or -finstrument-functions are named by their "
      "addresses, because it {}. Name a folder with {} by --search-path.",
      path.string(), binary.found_at().empty() ? "is missing or has changed" : "is stripped",
      binary.found_at().empty() ? "the original" : "its debug file"));
}

const SourceFrame& FunctionSymbolizer::place_of(Binary& binary, std::uint64_t start) {
  const auto [place, fresh] = places_.try_emplace({&binary, start});
  if (fresh) {
    if (!lines_) lines_.emplace();
    const Location location = lines_->locate(binary, start);
    if (!location.empty()) place->second = location.back();
  }
  return place->second;
}

}  // namespace arcprof::profile
