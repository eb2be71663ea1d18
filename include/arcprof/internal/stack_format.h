// The whole stacks that samples have under `arcprof record`. docs/format.md explains them.
//
// Only the words that unwinding can need are kept: those that point into code, or up the stack. A
// word's place is its distance below an origin, which is a multiple of 4096 above the stack's top.
// The words are cut into chunks from the outermost frame inwards, so stacks that begin alike share
// their outer chunks:
//
//   StackChunk <--outer-- StackChunk <--outer-- | Sample | StackTip | words | registers |
//   (main's end)              ^--------outer-- | Sample | StackTip | words | registers |
#pragma once

#include "arcprof/internal/format.h"

namespace arcprof::format {

struct StackWord {
  static constexpr std::uint32_t kFirstRegister = 0xffffff00;  // then as in Excerpt::registers

  std::uint32_t place;
  Ref object;           // none for a pointer into the stack
  std::uint32_t value;  // the object's own address, or a place
};

// Part of any number of stacks. Words run from the outermost inwards.
struct StackChunk {
  static constexpr Kind kKind = Kind{16};
  static constexpr std::uint32_t kWords = 15;

  Record record;
  Ref outer;  // an earlier record; none at the top of the stack
  StackWord words[kWords];
};

// Follows a Sample that has kFlag. Followed by the words after the last chunk, then the registers.
struct StackTip {
  static constexpr std::uint32_t kFlag = 8;

  Ref outer;
  std::uint32_t words;
};

static_assert(sizeof(StackChunk) % kUnit == 0);

}  // namespace arcprof::format
