// Reasons to doubt a profile's figures.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tools/profile/model/ids.h"

namespace arcprof::profile {

struct Warning {
  // A merged file stores the first five by their numbers.
  enum class Kind : std::uint8_t {
    kDamagedFile,
    kRefusedFile,  // the text is the error that reading it gave
    kMissingBinary,
    kCountedTwice,
    kOther,
    kEnding,  // of `process`; a later image of it may show that it only called exec
  };

  Warning(std::string sentences) : text(std::move(sentences)) {}
  Warning(Kind what, std::string sentences, ProcessId about = kNone)
      : kind(what), text(std::move(sentences)), process(about) {}

  [[nodiscard]] std::string sentence() const {
    return kind == Kind::kRefusedFile ? "A file is left out: " + text : text;
  }

  Kind kind = Kind::kOther;
  std::string text;
  std::string general;  // if set, the text without this run's figures, to say once of many runs
  ProcessId process = kNone;
};

// Faults of files come first and missing binaries last. Of each such kind only a few are given, and
// the rest are counted.
std::vector<std::string> sentences_of(const std::vector<Warning>& warnings);

// The first few of `sentences`, and the number of the others. `rest` completes "N more ...".
std::vector<std::string> first_few(std::vector<std::string> sentences, const char* rest);

}  // namespace arcprof::profile
