#include "runtime/locks/places.h"

#include <algorithm>

#include "runtime/base/append_only_map.h"
#include "runtime/base/own_stack.h"
#include "runtime/base/settings.h"
#include "runtime/base/text.h"
#include "runtime/hooks/stale_frames.h"
#include "runtime/locks/memory_changes.h"
#include "runtime/modules/code_ranges.h"
#include "runtime/modules/objects.h"
#include "runtime/threads/current_context.h"

namespace arcprof::runtime {
namespace {

using format::LockPlace;

constexpr std::uint32_t kMarksInContext = 6;   // they only have to see through some wrappers
constexpr std::uint64_t kFarthestMark = 2048;  // in words
// Past the first, a new path gets no place of its own. Past the second, no place gets a stack.
constexpr std::uint64_t kMostPlacesByMarks = 8 << 10;
constexpr std::uint64_t kMostPlacesWithStacks = 16 << 10;
constexpr std::uint64_t kUnmarked = 1;  // in a key

AppendOnlyMap<LockPlace> places;
std::uint64_t places_made = 0;

LockPlace* place_of_key(std::uint64_t key) {
  return places.find(key, [key](const LockPlace& place) { return place.key == key; });
}

Node& node_of_call(Thread& thread, const CallRegisters& call) {
  Node* node =
      find_node(thread, close_stale_frames(thread, call.stack_pointer, call.return_address));
  return node != nullptr ? *node : at<Node>(thread.root);
}

// The part of the thread's own stack above the call. It is empty on any other stack.
struct StackAbove {
  explicit StackAbove(const CallRegisters& call)
      : words(reinterpret_cast<const std::uint64_t*>(call.stack_pointer)) {
    OwnStack& stack = own_stack();
    if (stack.holds(call.stack_pointer))
      depth = static_cast<std::uint32_t>((stack.top() - call.stack_pointer) / 8);
  }

  // 0 if it cannot be read.
  [[nodiscard]] std::uint64_t at(std::uint32_t word) const {
    if (word >= depth) return 0;
    if (const std::uint64_t next = address_of(words + word) / cpu::kPageSize; next != page) {
      page = next;
      is_page_readable = can_read_stack(address_of(words + word));
    }
    return is_page_readable ? cpu::without_signature(words[word]) : 0;
  }

  const std::uint64_t* words;
  std::uint32_t depth = 0;  // in words
  // The last that was read. The first is the one in which the call has left its return address.
  mutable std::uint64_t page = address_of(words - 1) / cpu::kPageSize;
  mutable bool is_page_readable = true;
};

// A new place takes over the first marks of the one that its stack has parted from, if there is
// one.
struct Marking {
  const LockPlace* earlier = nullptr;
  std::uint8_t shared = 0;
};

void add_marks(const GlobalLock& guard, LockPlace& place, const StackAbove& stack,
               const Marking& marking, std::uint32_t most) {
  for (; place.marks < marking.shared; ++place.marks) {
    place.mark_words[place.marks] = read_once(marking.earlier->mark_words[place.marks]);
    place.mark_values[place.marks] = read_once(marking.earlier->mark_values[place.marks]);
  }
  CodeFinder code(guard);
  const std::uint64_t end = std::min<std::uint64_t>(stack.depth, kFarthestMark);
  for (std::uint32_t word = marking.earlier != nullptr ? marking.earlier->mark_words[marking.shared]
                                                       : 0;
       word < end && place.marks < most; ++word) {
    const std::uint64_t value = stack.at(word);
    const Ref object = code.find(value).object;
    if (object == 0 || is_in_runtime(value)) continue;
    place.mark_words[place.marks] = static_cast<std::uint16_t>(word);
    place.mark_values[place.marks++] = static_cast<std::uint32_t>(stamped(value, if_late(object)));
  }
}

// Without `marking`, the place stands for any stack, and so keeps none.
LockPlace* add_place(const GlobalLock& guard, const Node& node, std::uint64_t key,
                     const CallRegisters& call, const Marking* marking) {
  if (budget_used() >= settings.max_memory) return nullptr;
  Loaded loaded{};
  const bool is_known = find_loaded(guard, call.return_address - 1, Hold::kRunning, loaded);
  const StackAbove stack(call);
  const bool keeps_stack =
      marking != nullptr && stack.depth != 0 && places_made < kMostPlacesWithStacks;
  const Ref sample = keeps_stack ? store_call_stack(guard, node, call) : 0;
  auto* place = allocate<LockPlace>(guard);
  if (place == nullptr) return nullptr;
  places_made += 1;
  place->node = ref_of(&node);
  place->key = key;
  place->stack = sample;
  if (is_known) {
    place->object = loaded.mapping.object;
    place->return_address = call.return_address - loaded.mapping.bias;
  }
  const Node& frame = frame_of(node);
  const bool has_context = frame.parent != 0;
  place->is_direct = has_context && code_of(frame.function).holds(call.return_address - 1);
  if (sample != 0) {
    place->depth = has_context ? 0 : stack.depth;
    add_marks(guard, *place, stack, *marking,
              has_context ? kMarksInContext : LockPlace::kMostMarks);
  }
  publish(guard);
  return places.insert(guard, place) ? place : nullptr;
}

[[gnu::noinline]] LockPlace* make_place(Thread& thread, std::uint64_t key,
                                        const CallRegisters& call, const Marking* marking) {
  Node& node = node_of_call(thread, call);
  LockPlace* place = nullptr;
  run_as_overhead(thread, node, [&](const GlobalLock& guard) {
    place = add_place(guard, node, key, call, marking);
  });
  return place;
}

LockPlace* unmarked_place(Thread& thread, std::uint64_t first_key, const CallRegisters& call) {
  const std::uint64_t key = mix(first_key, kUnmarked);
  LockPlace* known = place_of_key(key);
  return known != nullptr ? known : make_place(thread, key, call, nullptr);
}

[[gnu::noinline]] bool drop_mark_if_stale(LockPlace& place, std::uint32_t mark,
                                          std::uint64_t word) {
  const GlobalLock guard;
  if (CodeFinder(guard).find(word).object != 0 && !is_in_runtime(word)) return false;
  for (place.marks -= 1; mark < place.marks; ++mark) {
    place.mark_words[mark] = read_once(place.mark_words[mark + 1]);  // or it might call memmove
    place.mark_values[mark] = read_once(place.mark_values[mark + 1]);
  }
  return true;
}

// The number of marks if none differs.
std::uint32_t first_different_mark(const LockPlace& place, const StackAbove& stack) {
  std::uint32_t mark = 0;
  for (; mark < place.marks; ++mark) {
    const std::uint64_t word = stack.at(place.mark_words[mark]);
    // A mark without a stamp lies in a module that stays, which saves the look-up.
    if (static_cast<std::uint32_t>(word) != place.mark_values[mark] &&
        static_cast<std::uint32_t>(stamped(word)) != place.mark_values[mark]) {
      break;
    }
  }
  return mark;
}

LockPlace* follow_marks(Thread& thread, LockPlace* place, const CallRegisters& call) {
  const std::uint64_t first_key = place->key;
  const StackAbove stack(call);
  while (place != nullptr && stack.depth != 0) {
    const bool is_as_deep = place->depth == 0 || place->depth == stack.depth;
    const std::uint32_t mark = is_as_deep ? first_different_mark(*place, stack) : 0;
    if (is_as_deep && mark == place->marks) return place;
    const std::uint32_t word = place->mark_words[mark];
    const std::uint64_t key = is_as_deep ? mix(place->key + word, stamped(stack.at(word)))
                                         : mix(place->key, kUnmarked + stack.depth);
    if (LockPlace* known = place_of_key(key)) {
      place = known;
    } else if (places_made >= kMostPlacesByMarks) {
      break;
    } else if (!is_as_deep || !drop_mark_if_stale(*place, mark, stack.at(word))) {
      const Marking marking{is_as_deep ? place : nullptr, static_cast<std::uint8_t>(mark)};
      return make_place(thread, key, call, &marking);
    }
  }
  return unmarked_place(thread, first_key, call);
}

}  // namespace

// A forked child has threads of its own, so it never finds its parent's places.
LockPlace* find_place(Thread& thread, format::LockKind kind, const CallRegisters& call) {
  const Handle current = close_stale_frames(thread, call.stack_pointer, call.return_address);
  const std::uint64_t key = mix(mix(current, static_cast<std::uint64_t>(kind)) + thread.self,
                                stamped(call.return_address));
  LockPlace* place = place_of_key(key);
  if (place == nullptr) [[unlikely]] {
    const Marking marking;
    return make_place(thread, key, call, &marking);
  }
  return place->marks == 0 && place->depth == 0 ? place : follow_marks(thread, place, call);
}

void note_first_release(Thread& thread, LockPlace& place, const CallRegisters& call) {
  place.was_released = true;
  if (place.stack == 0) return;
  Node& node = node_of_call(thread, call);
  // If a function takes and releases the lock itself, its context tells all about its callers.
  const Node& frame = frame_of(node);
  if (place.is_direct && &frame == &frame_of(at<Node>(place.node)) &&
      code_of(frame.function).holds(call.return_address - 1)) {
    place.marks = 0;
  }
  run_as_overhead(thread, node, [&](const GlobalLock& guard) {
    place.release_stack = store_call_stack(guard, node, call);
  });
}

void forget_places(const GlobalLock& /*guard*/) { places_made = 0; }

}  // namespace arcprof::runtime
