// Makes exactly nested calls of one thread's events. A call may lack either end: the ring has lost
// it, or a throw, a jump or a stack switch has passed the frame by.
#pragma once

#include <cstdint>
#include <unordered_set>
#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::profile {

class SliceBuilder {
 public:
  SliceBuilder(const Profile& profile, std::uint32_t tid, std::uint64_t first_ns)
      : profile_(profile),
        tid_(tid),
        first_ns_(first_ns),
        now_ns_(first_ns),
        levels_{{kNone, 0, first_ns}} {}

  // The events that follow happen then; never earlier than the last.
  void advance(std::uint64_t ns);

  // `name` tells a call from others along its edge.
  void begin(const Edge& edge, std::uint32_t name);
  void end(const Edge& edge, std::uint32_t name);
  void move_to(ContextId context, std::uint32_t name);

  // Adds a frame that was open all along, outside all that have been added.
  void enclose(ContextId context);
  // The context from which the outermost open call was made; `otherwise` if none is open.
  [[nodiscard]] ContextId outermost_caller(ContextId otherwise) const;

  // Appends the calls in the order of their starts.
  void finish(std::vector<TimedCall>& timeline);

 private:
  struct Level {
    Id call;  // kNone for the thread's root
    std::uint32_t name;
    std::uint64_t since_ns;  // when a call in it that has no beginning is taken to start
  };

  // 0 if it is not open.
  [[nodiscard]] std::size_t level_of(ContextId callee, std::uint32_t name) const;
  [[nodiscard]] bool is_on_stack(ContextId callee, ContextId context) const;
  void abandon_above(std::size_t level);
  void abandon_until(ContextId context);

  const Profile& profile_;
  std::uint32_t tid_;
  std::uint64_t first_ns_;
  std::uint64_t now_ns_;
  std::vector<Level> levels_;
  std::vector<TimedCall> calls_;
  std::vector<TimedCall> unbegun_;  // innermost first
  std::unordered_set<std::uint64_t> abandoned_;
};

}  // namespace arcprof::profile
