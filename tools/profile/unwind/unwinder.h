// Walks a stack that a sample kept, with the unwind tables of the binaries on disk.
#pragma once

#include <cstdint>
#include <functional>
#include <unordered_map>

#include "tools/profile/unwind/frame_rules.h"
#include "tools/profile/unwind/stack_view.h"

namespace arcprof::profile {

class Unwinder {
 public:
  static constexpr std::uint64_t kLastingSize = std::uint64_t{1} << 32;

  struct Frame {
    const StackView::Module& module;
    std::uint64_t offset;  // the module's own address of the call
    std::uint64_t stack_pointer;
    std::uint64_t frame_pointer;  // 0 if unknown
    bool interrupted;             // by a signal, so the frame before it was no function
  };
  // Returns whether to go on.
  using Visit = std::function<bool(const Frame&)>;

  // A place that no other binary ever has, for stacks that store offsets and not addresses.
  std::uint64_t lasting_bias(const Binary& binary);

  // Damaged tables can lead in a circle, so steps are rationed: by the walk, and by the words of
  // stack read.
  void allow_for_words(std::size_t count);

  // Visits the callers of the sampled frame, innermost first. Returns whether it reached the frame
  // that the tables call the outermost. Visits none if this tool cannot unwind for that machine.
  bool walk(const StackView& view, const Visit& visit);

 private:
  std::unordered_map<const Binary*, FrameRules> rules_;
  std::unordered_map<const Binary*, std::uint64_t> biases_;
  std::uint64_t steps_left_ = 0;
};

}  // namespace arcprof::profile
