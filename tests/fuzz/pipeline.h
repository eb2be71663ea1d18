// Takes any bytes through everything that the tool does with a profile.
#pragma once

#include <filesystem>
#include <string_view>

#include "tools/formats/common/results.h"

namespace arcprof::test {

// A file that lives in memory.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes);
  ~MemoryFile();
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  [[nodiscard]] std::filesystem::path path() const;

 private:
  int descriptor_;
};

// Loads, analyses and writes every output. Throws Error if the file is refused, and
// std::logic_error if the results contradict themselves.
formats::Results run_pipeline(std::string_view bytes);

}  // namespace arcprof::test
