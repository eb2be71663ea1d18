// Tells whether a word from a stack points into code, and into which object's. Such words may be
// return addresses, so a sample keeps them. Only the sampler's signal handler may use this, since
// it calls libc without saving vector registers.
#pragma once

#include <iterator>

#include "runtime/storage/profile_file.h"

namespace arcprof::runtime {

struct CodePointer {
  Ref object = 0;             // none if the word points into no code
  std::uint32_t address = 0;  // the object's own
};

// Notes the modules that the program started with, which are the quickest to look up.
// Later than the start, those that dlopen may have loaded are left out.
void list_first_modules(bool is_at_start);
void forget_first_objects(const GlobalLock& guard);  // in a forked child

// Make one for each sample: between two, dlopen may put another library at the same address.
class CodeFinder {
 public:
  explicit CodeFinder(const GlobalLock& guard);

  CodePointer find(std::uint64_t word) {
    constexpr std::uint64_t kLowest = 64 << 10;
    constexpr std::uint64_t kHighest = std::uint64_t{1} << 48;
    if (word - kLowest >= kHighest) return {};
    // A deep stack repeats a few words over and over.
    Answer& answer = recent_[(word ^ word >> 4 ^ word >> 8) % std::size(recent_)];
    if (answer.word != word) answer = {word, search(word)};
    return answer.code;
  }

 private:
  struct Answer {
    std::uint64_t word;
    CodePointer code;
  };

  CodePointer search(std::uint64_t word);

  const GlobalLock& guard_;
  static Answer recent_[64];
};

}  // namespace arcprof::runtime
