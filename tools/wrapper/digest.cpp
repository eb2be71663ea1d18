#include "tools/wrapper/digest.h"

#include <algorithm>
#include <fstream>
#include <functional>

namespace arcprof::wrapper {

namespace fs = std::filesystem;

std::string digest_of_text(const std::string& text) {
  return std::to_string(std::hash<std::string>()(text));
}

std::string stamp_flag(const fs::path& plugins, const std::vector<fs::path>& lists) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(plugins, error)) {
    if (entry.path().filename().string().starts_with("pass")) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  files.insert(files.end(), lists.begin(), lists.end());

  std::string digests;
  for (const fs::path& path : files) {
    const auto size = fs::file_size(path, error);
    std::string content(error ? 0 : size, '\0');
    std::ifstream(path).read(content.data(), static_cast<std::streamsize>(content.size()));
    digests += (error ? "missing" : digest_of_text(content)) + " ";
  }
  return "-fplugin-arg-arcprof-stamp=" + digest_of_text(digests);
}

}  // namespace arcprof::wrapper
