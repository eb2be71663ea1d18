#include "runtime/sampler/stack_excerpts.h"

#include <algorithm>

#include "runtime/base/intern_table.h"
#include "runtime/base/settings.h"
#include "runtime/modules/objects.h"
#include "runtime/sampler/full_stacks.h"
#include "runtime/tree/callbacks.h"
#include "runtime/tree/node_samples.h"

namespace arcprof::runtime {
namespace {

using format::Excerpt;
using format::Mapping;
using format::Sample;

constexpr std::uint64_t kMostExcerptBytes = 3 << 20;
constexpr std::uint64_t kMostSharedBytes = 48 << 20;  // the tool unwinds each use
constexpr std::uint64_t kMostSampleBytes = 24 << 20;
constexpr std::uint64_t kFarthestFrame = 16 << 10;  // how far up the stack to look for the caller
constexpr std::uint64_t kBlindExcerpt = 2 << 10;    // kept when it is not found
constexpr std::uint64_t kBeyondMatch = 4 << 10;
constexpr int kMostMatches = 6;
constexpr std::uint32_t kMostMappings = 12;

std::uint64_t excerpt_bytes = 0;
std::uint64_t shared_bytes = 0;
std::uint64_t sample_bytes = 0;
// Static, since the program may have given the handler a small stack.
Excerpt excerpt;
Mapping mappings[kMostMappings];

void invert(char* bytes, std::size_t size) {
  for (std::size_t at = 0; at < size; ++at) bytes[at] = static_cast<char>(~bytes[at]);
}

struct Stack {
  std::uint64_t size = 0;
  std::uint64_t way = 0;  // a hash of the return addresses into the caller, and their depths
};

// The stack from its top to the return address into `caller`. A buffer on the way may hold stale
// copies of one, so the search goes on a little; the tool stops at the true one.
Stack measure_stack(std::uint64_t top, const CodeRange& caller) {
  Stack stack;
  std::uint64_t limit = caller.end != caller.start ? kFarthestFrame : kBlindExcerpt;
  std::uint64_t size = 0;
  for (int matches = 0; size < limit && matches < kMostMatches && top % 8 == 0; size += 8) {
    if ((size == 0 || (top + size) % cpu::kPageSize == 0) && !is_readable(top + size)) break;
    const std::uint64_t word = *reinterpret_cast<const std::uint64_t*>(top + size);
    if (!caller.holds_return(word)) continue;
    ++matches;
    stack = {size + 8, mix(mix(stack.way, word - caller.start), size)};
    limit = std::min(size + kBeyondMatch, kFarthestFrame);
  }
  if (stack.size == 0) stack = {std::min(size, kBlindExcerpt), top % cpu::kPageSize};
  stack.way = mix(stack.way, cpu::link_register(excerpt.registers));
  return stack;
}

// Any word may be a return address, and its library may be gone by the time that the tool runs.
// Returns whether the word points into a module.
bool collect_mapping(const GlobalLock& guard, std::uint64_t word) {
  const auto holds = [word](const Mapping& known) {
    return word >= known.start && word < known.end;
  };
  if (std::any_of(mappings, mappings + excerpt.mappings, holds)) return true;
  Loaded loaded{};
  if (word < cpu::kPageSize || !find_loaded(guard, word, Hold::kNone, loaded)) return false;
  if (excerpt.mappings < kMostMappings) mappings[excerpt.mappings++] = loaded.mapping;
  return true;
}

// Returns a hash of the words that may be return addresses, with their places.
std::uint64_t collect_mappings(const GlobalLock& guard, const Loaded& loaded, const Stack& stack) {
  const auto* words = reinterpret_cast<const std::uint64_t*>(excerpt.registers[cpu::kStackPointer]);
  mappings[0] = loaded.mapping;
  excerpt.mappings = 1;
  collect_mapping(guard, cpu::without_signature(cpu::link_register(excerpt.registers)));
  std::uint64_t hash = stack.way;
  for (std::uint64_t place = 0; place < stack.size / 8; ++place) {
    const std::uint64_t word = cpu::without_signature(words[place]);
    if (collect_mapping(guard, word)) hash = mix(mix(hash, place), word);
  }
  return hash;
}

Sample* make_sample_with_excerpt(const GlobalLock& guard, const Stack& stack) {
  const std::uint64_t top = excerpt.registers[cpu::kStackPointer];
  excerpt.stack_size = static_cast<std::uint32_t>(stack.size);
  const std::size_t mappings_size = excerpt.mappings * sizeof(Mapping);
  auto* sample = allocate<Sample>(guard, sizeof excerpt + mappings_size + stack.size);
  if (sample == nullptr) return nullptr;
  char* rest = copy_bytes(tail_of(*sample), &excerpt, sizeof excerpt);
  rest = copy_bytes(rest, mappings, mappings_size);
  copy_bytes(rest, reinterpret_cast<void*>(top), stack.size);
  invert(tail_of(*sample), sizeof excerpt.registers);
  invert(rest, stack.size);
  sample->flags = Sample::kHasExcerpt;
  excerpt_bytes += sample->record.size;
  return sample;
}

Sample* find_sample(const GlobalLock& guard, const InternKey& key) {
  const Ref known = find_interned(guard, key);
  return known != 0 ? &at<Sample>(known) : nullptr;
}

bool has_room(std::uint64_t used, std::uint64_t most) {
  if (used < std::min(most, settings.max_memory / 8)) return true;
  header->flags |= format::Header::kSamplesCut;
  return false;
}

// Other places in one function, under the same return addresses, have the same callers. Sharing
// their excerpt is what lets a server's profile stop growing.
Sample* make_sample_with_callers(const GlobalLock& guard, const Node& node, const Loaded& loaded,
                                 const CodeRange& function, const Stack& stack) {
  const std::uint64_t callers = collect_mappings(guard, loaded, stack);
  const InternKey key{InternKind::kExcerpt, ref_of(&node),
                      mix(mix(callers, function.start), loaded.mapping.object)};
  const Sample* first = function.end != 0 ? find_sample(guard, key) : nullptr;
  if (first != nullptr && shared_bytes < kMostSharedBytes) {
    auto* sample = allocate<Sample>(guard);
    if (sample != nullptr) sample->excerpt = ref_of(first);
    shared_bytes += stack.size;
    return sample;
  }
  if (!has_room(excerpt_bytes, kMostExcerptBytes)) return allocate<Sample>(guard);
  Sample* sample = make_sample_with_excerpt(guard, stack);
  if (sample != nullptr && first == nullptr && function.end != 0)
    intern(guard, key, ref_of(sample));
  return sample;
}

// May raise the weight, to stand for samples that were passed over.
Sample* sample_for(const GlobalLock& guard, const Node& node, bool in_kernel,
                   std::uint64_t& weight_ns) {
  const std::uint64_t pc = excerpt.registers[cpu::kProgramCounter];
  if (is_in_runtime(pc)) {
    // One that arrives as signals are unblocked stands for time that is counted as overhead
    // already.
    return cpu::follows_system_call(pc) ? nullptr
                                        : sample_without_address(guard, node, Sample::kInRuntime);
  }
  const CodeRange own = code_of(frame_of(node).function);
  Loaded loaded{};
  const bool in_module = find_loaded(guard, pc, Hold::kRunning, loaded);
  // A hook runs partly before its function is current, and partly after.
  const CodeRange around = function_around(loaded.unwind_index, pc);
  // A fault names its own instruction, and the kernel's time for it is never a hook's.
  const bool in_hook =
      !in_kernel && around.holds(pc) && cpu::is_in_hook(pc, around.start, around.end);

  const std::uint32_t arc_hook_flag =
      !in_kernel && around.holds(pc) && cpu::is_in_arc_hook(pc, around.start, around.end)
          ? Sample::kInArcHook
          : 0;

  const bool needs_stack = in_module && !in_hook && !own.holds(pc);
  const bool shows_callbacks = in_module && !in_hook && is_below_callback(*tls.thread, node) &&
                               is_worth_full_stack(excerpt.registers);
  if (shows_callbacks || (needs_stack && keeps_full_stacks())) {
    if (has_room_for_stacks()) {
      weight_ns = thin_out(excerpt.registers, weight_ns);
      Sample* sample = weight_ns != 0
                           ? sample_with_stack(guard, node, excerpt.registers, loaded.mapping)
                           : nullptr;
      if (sample != nullptr && shows_callbacks) sample->flags |= Sample::kShowsCallbacks;
      if (sample != nullptr) sample->flags |= arc_hook_flag;
      return sample;
    }
    if (node.parent == 0) return nullptr;  // an excerpt would pass for all of the stack
  }
  const Stack stack =
      needs_stack ? measure_stack(excerpt.registers[cpu::kStackPointer], own) : Stack{};
  // The same address, depth and call site make the frames between the same too, nearly always.
  const std::uint64_t address = in_module ? pc - loaded.mapping.bias : Sample::kGeneratedCode;
  const InternKey key{
      InternKind::kSample, ref_of(&node),
      mix(mix(mix(in_kernel ? 1 : 0, address << 1), loaded.mapping.object), stack.way)};
  if (Sample* known = find_sample(guard, key)) return known;
  if (!has_room(sample_bytes, kMostSampleBytes)) return sample_without_address(guard, node, 0);

  Sample* sample = needs_stack ? make_sample_with_callers(guard, node, loaded, around, stack)
                               : allocate<Sample>(guard);
  if (sample == nullptr) return nullptr;
  sample->node = ref_of(&node);
  sample->object = loaded.mapping.object;
  sample->address = address;
  if (in_hook) sample->flags = Sample::kInHook;
  sample->flags |= arc_hook_flag;
  if (in_kernel) sample->flags |= Sample::kInKernel;
  sample_bytes += format::kUnit;
  intern(guard, key, ref_of(sample));
  return sample;
}

}  // namespace

void store_sample(const GlobalLock& guard, const Node& node, const ucontext_t& context,
                  std::uint64_t weight_ns, bool in_kernel) {
  cpu::read_registers(context, excerpt.registers);
  if (Sample* sample = sample_for(guard, node, in_kernel, weight_ns)) {
    sample->count += 1;
    sample->weight_ns += weight_ns;
  }
  publish(guard);
}

void forget_samples(const GlobalLock& guard) {
  excerpt_bytes = shared_bytes = sample_bytes = 0;
  forget_stacks(guard);
}

}  // namespace arcprof::runtime
