#include "runtime/sampler/full_stacks.h"

#include <sys/uio.h>

#include <algorithm>
#include <iterator>

#include "arcprof/internal/stack_format.h"
#include "runtime/base/intern_table.h"
#include "runtime/base/own_stack.h"
#include "runtime/base/settings.h"
#include "runtime/base/text.h"
#include "runtime/modules/code_ranges.h"
#include "runtime/modules/light_functions.h"
#include "runtime/modules/objects.h"

namespace arcprof::runtime {
namespace {

using format::Sample;
using format::StackChunk;
using format::StackTip;
using format::StackWord;

constexpr std::uint64_t kLargestStack = 1 << 30;
// Unwind tables go on naming a register's slot after an epilogue has popped it.
constexpr std::uint64_t kPoppedBytes = 64;
// While a large frame is being probed, a register holds where it will end.
constexpr std::uint64_t kLargestProbedFrame = 16 << 20;
// The program runs at least ten times as long as it takes to read its stack.
constexpr std::uint64_t kRunNsForAByte = 2;
constexpr std::uint64_t kRunNsForAKeptWord = 150;
constexpr std::uint64_t kMostHalvings = 12;  // of the rate, before the room is gone
constexpr std::uint64_t kWholeCredit = 1 << 15;

struct ThreadStack {
  std::uint64_t top;
  std::uint32_t size;
  std::uint16_t credit;         // towards keeping a sample
  std::uint16_t ns_for_a_byte;  // by how many words the last stack had to keep

  [[nodiscard]] bool holds(std::uint64_t address) const { return top - address <= size; }
};

constinit thread_local ThreadStack own{0, 0, kWholeCredit / 2, kRunNsForAByte};

bool wanted = false;
std::uint64_t used_bytes = 0;
// Static, since the program may have given the handler a small stack.
StackWord pending[StackChunk::kWords + std::extent_v<Registers>];
std::uint64_t foreign_copy[(128 << 10) / 8];

std::uint64_t room() { return settings.max_memory / 4; }

// The first quarter of the room is filled at the full rate. Each further part lasts twice as long.
std::uint64_t halvings() {
  const std::uint64_t free_ride = room() / 4;
  if (used_bytes < free_ride) return 0;
  return std::min(1 + (used_bytes - free_ride) * kMostHalvings / (room() - free_ride),
                  kMostHalvings);
}

struct Span {
  std::uint64_t low;
  std::uint64_t top;
  const std::uint64_t* words;  // those at `low`, or a copy
};

bool are_pages_readable(std::uint64_t low, std::uint64_t top) {
  for (std::uint64_t page = round_up(low, cpu::kPageSize); page < top; page += cpu::kPageSize) {
    if (!is_readable(page)) return false;
  }
  return true;
}

// Only `arcprof record` is told a thread's stack. Otherwise it is found as the thread goes down it.
bool is_on_own_stack(std::uint64_t pointer) {
  if (own.holds(pointer)) return true;
  OwnStack& stack = own_stack();
  if (own.top > stack.top() || !stack.holds(pointer)) return false;
  set_stack_bounds(stack.top(), stack.top() - pointer + kPoppedBytes);
  return true;
}

Span find_span(std::uint64_t pointer) {
  std::uint64_t low = pointer / 8 * 8 - kPoppedBytes;
  if (!is_readable(low)) low += kPoppedBytes;
  if (is_on_own_stack(pointer) && is_readable(low) && are_pages_readable(low, own.top))
    return {low, own.top, reinterpret_cast<const std::uint64_t*>(low)};

  // A fiber's or an alternate stack. Its end is unknown, and what follows it may be unmapped at any
  // moment. A round end lets the samples of one fiber share their chunks.
  constexpr std::uint64_t kStep = sizeof foreign_copy / 2;
  const std::uint64_t size = sizeof foreign_copy - low % kStep;
  const iovec local{foreign_copy, size};
  const iovec remote{reinterpret_cast<void*>(low), size};
  const long copied = sys(SYS_process_vm_readv, sys(SYS_gettid), &local, 1, &remote, 1, 0);
  return {low, low + static_cast<std::uint64_t>(std::max(copied, 0L)), foreign_copy};
}

class StackWriter {
 public:
  StackWriter(const GlobalLock& guard, const Registers& registers)
      : guard_(guard),
        registers_(registers),
        code_(guard),
        span_(find_span(registers[cpu::kStackPointer])),
        origin_(round_up(span_.top + 1, 4096)) {}

  // Returns false if the room ran out.
  bool add_stack() {
    const std::uint64_t pointer = registers_[cpu::kStackPointer];
    std::uint64_t kept = 0;
    for (std::uint64_t index = (span_.top - span_.low) / 8; index-- != 0;) {
      const std::uint64_t address = span_.low + index * 8;
      const std::uint64_t word = span_.words[index];
      // A saved frame pointer points upwards. Other pointers would only make stacks differ.
      if (word > address && word <= span_.top) {
        if (word % 8 == 0) add({place_of(address), 0, place_of(word)});
      } else if (address >= pointer) {
        add_if_code(place_of(address), word);
      }
      if (count_ < StackChunk::kWords) continue;
      if (!end_chunk()) return false;
      kept += StackChunk::kWords;
    }
    own.ns_for_a_byte = static_cast<std::uint16_t>(kRunNsForAByte + kept * kRunNsForAKeptWord /
                                                                        (origin_ - span_.low));
    return true;
  }

  void add_registers() {
    const std::uint64_t pointer = registers_[cpu::kStackPointer];
    for (std::uint32_t index = 0; index < std::size(registers_); ++index) {
      const std::uint64_t word = registers_[index];
      const std::uint32_t place = StackWord::kFirstRegister + index;
      if (word % 8 == 0 && word + kLargestProbedFrame >= pointer && word <= span_.top) {
        add({place, 0, place_of(word)});
      } else if (index != cpu::kProgramCounter) {
        add_if_code(place, word);
      }
    }
  }

  Sample* finish(const Node& node, Ref object, std::uint64_t address) {
    const InternKey key{InternKind::kSample, ref_of(&node), mix(mix(hash_, object), address)};
    if (const Ref known = find_interned(guard_, key)) return &at<Sample>(known);
    import_light_functions(count_);
    import_light_function_at(guard_, registers_[cpu::kProgramCounter]);
    auto* sample = allocate<Sample>(guard_, sizeof(StackTip) + count_ * sizeof(StackWord));
    if (sample == nullptr) return nullptr;
    sample->node = ref_of(&node);
    sample->object = object;
    sample->address = address;
    sample->flags = StackTip::kFlag;
    auto& tip = *reinterpret_cast<StackTip*>(tail_of(*sample));
    tip = {outer_, count_};
    copy_bytes(tail_of(tip), pending, count_ * sizeof(StackWord));
    used_bytes += sample->record.size;
    intern(guard_, key, ref_of(sample));
    return sample;
  }

 private:
  [[nodiscard]] std::uint32_t place_of(std::uint64_t address) const {
    return static_cast<std::uint32_t>(origin_ - address);
  }

  void add(const StackWord& word) {
    pending[count_++] = word;
    hash_ = mix(hash_, mix(std::uint64_t{word.place} << 32, word.object) + word.value);
  }

  void add_if_code(std::uint32_t place, std::uint64_t word) {
    const CodePointer code = code_.find(cpu::without_signature(word));
    if (code.object != 0) add({place, code.object, code.address});
  }

  void import_light_functions(std::uint32_t words) const {
    for (const StackWord& word : std::span(pending, words)) {
      if (word.object != 0)
        import_light_function_at(guard_, at<format::Object>(word.object).bias + word.value - 1);
    }
  }

  // The chunks of a deep stack mostly lie in a row, and that is quicker to read than the index.
  [[nodiscard]] Ref following_chunk() const {
    const Ref next = outer_ + sizeof(StackChunk) / format::kUnit;
    if (outer_ == 0 || (next - header->first_ref) * format::kUnit >= header->end) return 0;
    const auto& chunk = at<StackChunk>(next);
    const auto same = [](const StackWord& a, const StackWord& b) {
      return a.place == b.place && a.object == b.object && a.value == b.value;
    };
    return chunk.record.kind == StackChunk::kKind && chunk.outer == outer_ &&
                   std::equal(std::begin(chunk.words), std::end(chunk.words), pending, same)
               ? next
               : 0;
  }

  bool end_chunk() {
    count_ = 0;
    const InternKey key{InternKind::kStackChunk, outer_, hash_};
    const Ref following = following_chunk();
    if (const Ref known = following != 0 ? following : find_interned(guard_, key)) {
      outer_ = known;
      return true;
    }
    import_light_functions(StackChunk::kWords);
    auto* chunk = has_room_for_stacks() ? allocate<StackChunk>(guard_) : nullptr;
    if (chunk == nullptr) return false;
    chunk->outer = outer_;
    copy_bytes(chunk->words, pending, sizeof chunk->words);
    used_bytes += sizeof *chunk;
    outer_ = ref_of(chunk);
    intern(guard_, key, outer_);
    return true;
  }

  const GlobalLock& guard_;
  const Registers& registers_;
  CodeFinder code_;
  Span span_;
  std::uint64_t origin_;
  Ref outer_ = 0;
  std::uint32_t count_ = 0;  // of pending words
  std::uint64_t hash_ = 1;   // of all words so far
};

}  // namespace

void keep_full_stacks() {
  list_first_modules(/*is_at_start=*/true);
  wanted = true;
}

void keep_stacks_of_light_code() { wanted = true; }

bool keeps_full_stacks() { return wanted; }

bool has_room_for_stacks() {
  if (used_bytes < room()) return true;
  header->flags |= format::Header::kSamplesCut;
  return false;
}

void set_stack_bounds(std::uint64_t top, std::uint64_t size) {
  own.top = top / 8 * 8;
  own.size = static_cast<std::uint32_t>(std::min(size, kLargestStack));
}

bool is_worth_full_stack(const Registers& registers) {
  return wanted || is_on_own_stack(registers[cpu::kStackPointer]);
}

// The share that is kept and the weight of those make up for each other, so no kind of stack gains.
std::uint64_t thin_out(const Registers& registers, std::uint64_t weight_ns) {
  const std::uint64_t pointer = registers[cpu::kStackPointer];
  const std::uint64_t size = is_on_own_stack(pointer) ? own.top - pointer : sizeof foreign_copy;
  std::uint64_t least_ns = size * own.ns_for_a_byte;
  if (const std::uint64_t times = halvings())
    least_ns = std::max<std::uint64_t>(least_ns, 1'000'000'000 / settings.sample_hz) << times;
  if (weight_ns >= least_ns) return weight_ns;
  own.credit += static_cast<std::uint16_t>(weight_ns * kWholeCredit / least_ns);
  if (own.credit < kWholeCredit) return 0;
  own.credit -= kWholeCredit;
  return least_ns;
}

std::uint64_t thin_out_wait(const Registers& registers, std::uint64_t wait_ns) {
  constexpr std::uint64_t kWaitNsForARunNs = 16;
  const std::uint64_t run_ns = wait_ns / kWaitNsForARunNs;
  const std::uint64_t kept_ns = settings.sample_hz != 0 ? thin_out(registers, run_ns) : run_ns;
  return kept_ns == run_ns ? wait_ns : kept_ns * kWaitNsForARunNs;
}

void store_wait(const GlobalLock& guard, const Node& site, const Registers& registers,
                std::uint64_t wait_ns) {
  Loaded loaded{};
  if (!has_room_for_stacks() ||
      !find_loaded(guard, registers[cpu::kProgramCounter], Hold::kRunning, loaded)) {
    return;
  }
  if (Sample* sample = sample_with_stack(guard, site, registers, loaded.mapping)) {
    sample->flags |= Sample::kBlocked;
    sample->count += 1;
    sample->weight_ns += wait_ns;
  }
  publish(guard);
}

Sample* sample_with_stack(const GlobalLock& guard, const Node& node, const Registers& registers,
                          const format::Mapping& running) {
  StackWriter writer(guard, registers);
  if (!writer.add_stack()) return nullptr;
  writer.add_registers();
  return writer.finish(node, running.object, registers[cpu::kProgramCounter] - running.bias);
}

Ref store_call_stack(const GlobalLock& guard, const Node& node, const CallRegisters& call) {
  static Registers registers;
  registers[cpu::kProgramCounter] = call.return_address - 1;
  registers[cpu::kStackPointer] = call.stack_pointer;
  registers[cpu::kFramePointer] = call.frame_pointer;
  Loaded loaded{};
  if (!has_room_for_stacks() ||
      !find_loaded(guard, registers[cpu::kProgramCounter], Hold::kRunning, loaded)) {
    return 0;
  }
  const Sample* sample = sample_with_stack(guard, node, registers, loaded.mapping);
  publish(guard);
  return sample != nullptr ? ref_of(sample) : 0;
}

void forget_stacks(const GlobalLock& guard) {
  used_bytes = 0;
  forget_first_objects(guard);
}

}  // namespace arcprof::runtime
