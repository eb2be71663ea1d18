#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace arcprof::manual {

inline std::vector<std::string> split(std::string_view text, std::string_view separator) {
  std::vector<std::string> parts;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.emplace_back(text);
  return parts;
}

inline std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) text.append(&part == parts.data() ? "" : separator) += part;
  return text;
}

inline std::string replace(std::string_view text, std::string_view from, std::string_view to) {
  return join(split(text, from), to);
}

}  // namespace arcprof::manual
