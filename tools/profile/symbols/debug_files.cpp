#include "tools/profile/symbols/debug_files.h"

#include <llvm/ADT/StringExtras.h>

#include <cstdlib>
#include <utility>

namespace arcprof::profile {
namespace {

using std::filesystem::path;

std::string hex(std::string_view bytes) {
  return llvm::toHex(llvm::StringRef(bytes.data(), bytes.size()), /*LowerCase=*/true);
}

}  // namespace

Paths debug_file_places(std::string_view build_id, const path& name, const path& folder,
                        Paths search_paths) {
  search_paths.emplace_back("/usr/lib/debug");
  Paths places;
  if (const std::string id = hex(build_id); id.size() > 2) {
    for (const path& root : search_paths)
      places.push_back(root / ".build-id" / id.substr(0, 2) / (id.substr(2) + ".debug"));
  }
  const path beside = folder / name;
  places.insert(places.end(), {beside, folder / ".debug" / name});
  for (const path& root : search_paths)
    places.insert(places.end(), {root / name.filename(), root / beside.relative_path()});
  for (path& cached : debuginfod_places(build_id, "debuginfo")) places.push_back(std::move(cached));
  return places;
}

Paths debuginfod_places(std::string_view build_id, const char* kind) {
  Paths places;
  for (const auto& [variable, cache] :
       {std::pair("DEBUGINFOD_CACHE_PATH", ""), std::pair("HOME", ".debuginfod_client_cache"),
        std::pair("XDG_CACHE_HOME", "debuginfod_client"),
        std::pair("HOME", ".cache/debuginfod_client")}) {
    if (const char* folder = std::getenv(variable); folder != nullptr && !build_id.empty())
      places.push_back(path(folder) / cache / hex(build_id) / kind);
  }
  return places;
}

}  // namespace arcprof::profile
