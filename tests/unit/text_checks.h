#pragma once

#include <boost/test/unit_test.hpp>
#include <string>

namespace arcprof::test {

// Each run of blanks becomes one, and none starts a line, so that tests ignore column widths.
inline std::string squeezed(const std::string& text) {
  std::string result;
  for (const char c : text) {
    const bool extra =
        c == ' ' && (result.empty() || result.back() == ' ' || result.back() == '\n');
    if (!extra) result += c;
  }
  return result;
}

inline boost::test_tools::predicate_result has(const std::string& text, const std::string& part) {
  boost::test_tools::predicate_result found(squeezed(text).find(part) != std::string::npos);
  found.message() << "looked for\n" << part << "\nin\n" << text;
  return found;
}

}  // namespace arcprof::test
