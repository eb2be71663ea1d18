#include "runtime/arcs/arcs.h"

#include "runtime/arcs/arc_table.h"
#include "runtime/base/intern_table.h"
#include "runtime/modules/light_functions.h"
#include "runtime/modules/objects.h"
#include "runtime/sampler/full_stacks.h"
#include "runtime/threads/current_context.h"

namespace arcprof::runtime {

bool has_light_code = false;

namespace {

using format::Arc;

struct ArcCall {
  abi::Descriptor& descriptor;
  std::uint64_t return_address;
  std::uint64_t code;
  std::uint64_t origin;  // the handle of its context, if that is part of its key; else 0
  bool from_root;
};

bool has_flag(const abi::Descriptor& descriptor, std::uint32_t flag) {
  return (read_once(descriptor.line) & flag) != 0;
}

bool is_light_function(const abi::Descriptor& descriptor) {
  return has_flag(descriptor, abi::Descriptor::kLight) &&
         !has_flag(descriptor, abi::Descriptor::kLibrary | abi::Descriptor::kJump);
}

// The multiples of this number lie so far apart that no two return addresses bridge the gap.
std::uint64_t key_of(const abi::Descriptor& descriptor) {
  return read_once(descriptor.number) * 0x9e3779b97f4a7c15;
}

std::uint64_t key_of(const ArcCall& call) {
  return key_of(call.descriptor) + call.return_address + call.origin * abi::kContextFactor;
}

// No inline hook finds this key, so each such callback comes here, where the lender is known.
std::uint64_t lent_key(const Thread& thread, const ArcCall& call) {
  return mix(mix(key_of(call), thread.lent_function), thread.lender);
}

// The last call from the root is open as long as its return address is in its place.
bool is_outermost(Thread& thread, const std::uint64_t& return_address) {
  const std::uint64_t place = tls.root_call;
  const bool is_open = place > address_of(&return_address) && is_readable(place) &&
                       *reinterpret_cast<const std::uint64_t*>(place) == tls.root_return_address;
  if (is_open) return false;
  tls.root_call = address_of(&return_address);
  tls.root_return_address = return_address;
  return thread.current == handle_of(at<Node>(thread.root));
}

void set_place(const GlobalLock& guard, std::uint64_t address, Ref& object, std::uint64_t& offset) {
  Loaded loaded{};
  if (!find_loaded(guard, address - 1, Hold::kRunning, loaded)) return;
  object = loaded.mapping.object;
  offset = address - loaded.mapping.bias;
  import_light_function_at(guard, address - 1);
}

Ref intern_arc(const GlobalLock& guard, const Arc& arc) {
  const std::uint64_t place = mix(mix(mix(arc.record.flags, arc.object), arc.address), arc.node);
  const InternKey key{InternKind::kArc, arc.callee,
                      mix(mix(place, arc.lender_object), arc.lender_address)};
  if (const Ref known = find_interned(guard, key)) return known;
  auto* record = allocate<Arc>(guard);
  if (record == nullptr) return 0;
  record->record.flags = arc.record.flags;
  copy_bytes(&record->callee, &arc.callee, sizeof arc - offsetof(Arc, callee));
  publish(guard);
  intern(guard, key, ref_of(record));
  return ref_of(record);
}

void note_light_code(const GlobalLock& guard, Thread& thread, const Node& context) {
  has_light_code = true;
  keep_stacks_of_light_code();
  const Ref function = frame_of(context).function;
  const InternKey key{InternKind::kCallsLight, thread.self, function};
  if (find_interned(guard, key) != 0) return;
  intern(guard, key, 1);
  if (function != 0) at<format::Function>(function).record.flags |= format::Function::kCallsLight;
  thread.edge_cache = nullptr;
  if (thread.contexts > 1) stop_counting_inline(guard, thread, function);
}

format::ArcCounter* make_counter(const GlobalLock& guard, Thread& thread, Node& context,
                                 const ArcCall& call) {
  Arc arc{{Arc::kKind, call.from_root ? Arc::kFromRoot : std::uint16_t{0}, 0}, 0, 0, 0, 0, 0, 0};
  arc.callee = register_function(guard, call.descriptor, call.code);
  if (arc.callee == 0) return nullptr;
  if (has_flag(call.descriptor, abi::Descriptor::kLight | abi::Descriptor::kLibrary))
    call.descriptor.key = key_of(call.descriptor);
  set_place(guard, call.return_address, arc.object, arc.address);
  if (call.origin != 0) arc.node = ref_of(&context);

  std::uint64_t key = key_of(call);
  if (is_light_function(call.descriptor)) {
    note_light_code(guard, thread, context);
    if (thread.lent_function != 0 && thread.lent_function == code_of(arc.callee).start) {
      set_place(guard, thread.lender, arc.lender_object, arc.lender_address);
      key = lent_key(thread, call);
    }
  }
  const Ref ref = intern_arc(guard, arc);
  return ref != 0 ? add_counter(guard, thread, key, ref) : nullptr;
}

// Returns false if the call is lost.
[[gnu::noinline]] bool count_new(Thread& thread, const ArcCall& call) {
  Node* context = find_node(thread, call.origin != 0 ? call.origin : thread.current);
  if (context == nullptr) return false;
  format::ArcCounter* counter = nullptr;
  run_as_overhead(thread, *context, [&](const GlobalLock& guard) {
    counter = make_counter(guard, thread, *context, call);
  });
  if (counter != nullptr) cpu::add(counter->calls, 1);
  return counter != nullptr;
}

// Returns false if the thread has no counter for it yet.
bool count_known(Thread& thread, const ArcCall& call, bool is_inline) {
  if (call.descriptor.number == 0) return false;
  if (format::ArcCounter* counter = find_counter(key_of(call))) {
    cpu::add(counter->calls, 1);
    if (is_inline) note_miss(thread);
    return true;
  }
  format::ArcCounter* lent =
      thread.lent_function != 0 ? find_counter(lent_key(thread, call)) : nullptr;
  if (lent != nullptr) cpu::add(lent->calls, 1);
  return lent != nullptr;
}

// A new thread may have got the record of one that has ended.
bool take_over_table(const Thread& thread) {
  if (tls.arcs != &no_arcs.table) return false;
  if (thread.arcs != nullptr) use_arc_table(*thread.arcs);
  return true;
}

}  // namespace

void count_call_in_context(Thread& thread, Node& context, abi::Descriptor& descriptor,
                           std::uint64_t return_address, std::uint64_t code) {
  const ArcCall call{descriptor, cpu::without_signature(return_address), code, address_of(&context),
                     false};
  take_over_table(thread);
  if (!count_known(thread, call, /*is_inline=*/false)) count_new(thread, call);
}

extern "C" void arcprof_count(abi::Descriptor& descriptor, const std::uint64_t& return_address,
                              std::uint64_t code) {
  bool is_counted = false;
  if (Thread* thread = find_thread()) {
    const bool by_context = !has_flag(descriptor, abi::Descriptor::kLight);
    ArcCall call{descriptor, cpu::without_signature(return_address), code,
                 by_context ? thread->current : 0, false};
    const bool is_first = take_over_table(*thread);
    if (!is_first && count_known(*thread, call, /*is_inline=*/true)) return;
    call.from_root = is_light_function(descriptor) && is_outermost(*thread, return_address);
    is_counted = (is_first && count_known(*thread, call, /*is_inline=*/false)) ||
                 (!is_out_of_space() && count_new(*thread, call));
  }
  if (!is_counted && header != nullptr && !tls.in_libc && is_light_function(descriptor))
    __atomic_fetch_add(&header->lost_calls, 1, __ATOMIC_RELAXED);
}

}  // namespace arcprof::runtime
