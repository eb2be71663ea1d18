// lib/arcprof/heap.so, which `arcprof record --heap` preloads in front of any allocator. Each
// wrapper passes its call on unchanged, and tells the runtime of the block.
//
// An operator new mostly calls malloc, which then reports the block under the operator's size and
// caller. Only that of an allocator such as tcmalloc has to report it itself.
#include <malloc.h>

#include <cstdlib>
#include <new>

#include "runtime/preload/next.h"
#include "runtime/preload/symbol_tables.h"
#include "runtime/preload/this_call.h"
#include "runtime/preload/unseen_allocators.h"
#include "runtime/process/preload_hooks.h"

namespace arcprof::preload {
namespace {

using runtime::address_of;
using runtime::CallRegisters;
using std::size_t;

// What an operator new on this thread has been asked for.
struct Request {
  enum class State : std::uint8_t { kNone, kOpen, kServed };
  State state;
  size_t size;
  size_t padded_size;
  CallRegisters call;
};

constexpr std::uint64_t kDeepestAllocator = 32 << 10;  // in bytes of stack

const runtime::HeapHooks* heap = nullptr;  // null while nothing is recorded
bool has_started = false;
bool operators_bypass_malloc = false;
bool is_new_just_malloc = false;  // the C++ library's operator new, on libc's malloc
// The stack pointer of the call that is in the allocator or the runtime, or 0.
constinit thread_local std::uint64_t outer_call = 0;
constinit thread_local Request request{};

// After the start the loader's list may change at any moment, and gains nothing that is needed.
void* look_up(const char* name) { return has_started ? nullptr : next_definition(name); }

template <typename Function>
using Wrapped = Next<Function, look_up>;

// An allocator may use its own functions, as a calloc that calls malloc does. Any other nested call
// comes from a signal handler, or after a jump out of one.
bool is_to_record(std::uint64_t stack_pointer) {
  if (outer_call == 0) [[likely]]
    return heap != nullptr;
  if (outer_call - stack_pointer - 1 >= kDeepestAllocator) heap->note_flaw(format::Heap::kMissed);
  return false;
}

class Entered {
 public:
  explicit Entered(std::uint64_t stack_pointer) {
    outer_call = stack_pointer;
    runtime::compiler_barrier();
  }
  ~Entered() {
    runtime::compiler_barrier();
    outer_call = 0;
  }
  Entered(const Entered&) = delete;
  Entered& operator=(const Entered&) = delete;
};

// `real` returns the block, or null.
template <typename Real>
[[gnu::always_inline]] inline void* allocate(size_t size, Real real) {
  const CallRegisters call = this_call();
  if (!is_to_record(call.stack_pointer)) return real();
  const Entered entered(call.stack_pointer);
  void* block = real();
  if (block == nullptr) return nullptr;
  const bool serves = request.state == Request::State::kOpen &&
                      (size == request.size || size == request.padded_size);
  request.state = serves ? Request::State::kServed : Request::State::kNone;
  heap->note_allocation(address_of(block), serves ? request.size : size,
                        serves ? request.call : call);
  return block;
}

template <typename Real>
[[gnu::always_inline]] inline void release(void* block, Real real) {
  const std::uint64_t stack_pointer = address_of(__builtin_dwarf_cfa());
  if (block == nullptr || !is_to_record(stack_pointer)) return real();
  const Entered entered(stack_pointer);
  heap->note_release(address_of(block));
  real();
}

template <typename Real>
[[gnu::always_inline]] inline void* reallocate(void* old, size_t size, Real real) {
  if (old == nullptr) return allocate(size, real);
  return allocate(size, [&, outer = outer_call] {
    if (outer != 0 || outer_call == 0) return real();
    const runtime::Block released = heap->note_release(address_of(old));
    void* block = real();
    if (block == nullptr && size != 0) heap->undo_release(address_of(old), released);
    return block;
  });
}

size_t product(size_t count, size_t size) {
  size_t bytes = 0;
  return __builtin_mul_overflow(count, size, &bytes) ? ~size_t{0} : bytes;
}

size_t alignment_in() { return 1; }
size_t alignment_in(const std::nothrow_t& /*tag*/) { return 1; }
template <typename... Rest>
size_t alignment_in(std::align_val_t alignment, const Rest&... /*rest*/) {
  return static_cast<size_t>(alignment);
}

// Nothing is held across the call, which may throw, and may run the program's new_handler.
template <typename Function, typename... Rest>
[[gnu::always_inline]] inline void* allocate_object(Wrapped<Function>& next, size_t size,
                                                    const Rest&... rest) {
  const size_t alignment = alignment_in(rest...);
  const size_t padded_size = ((size != 0 ? size : 1) + alignment - 1) & ~(alignment - 1);
  Function* real = next.find();
  if (real == nullptr) [[unlikely]]
    return aligned_alloc(alignment, padded_size);  // for a weak reference from before withdraw()
  const CallRegisters call = this_call();
  const bool is_passed_on = request.state == Request::State::kOpen && request.size == size;
  if (is_passed_on || !is_to_record(call.stack_pointer)) return real(size, rest...);
  request = {Request::State::kOpen, size, padded_size, call};
  void* block = real(size, rest...);
  const bool is_served = request.state == Request::State::kServed;
  request.state = Request::State::kNone;
  if (operators_bypass_malloc && !is_served && block != nullptr) {
    const Entered entered(call.stack_pointer);
    heap->note_allocation(address_of(block), size, call);
  }
  return block;
}

template <typename Function, typename... Rest>
[[gnu::always_inline]] inline void release_object(Wrapped<Function>& next, void* block,
                                                  const Rest&... rest) {
  Function* real = next.find();
  if (real == nullptr) [[unlikely]]
    return free(block);
  if (!operators_bypass_malloc) return real(block, rest...);
  release(block, [&] { real(block, rest...); });
}

using Align = std::align_val_t;
using Nothrow = const std::nothrow_t&;

// NOLINTBEGIN(*-macro-usage,*-macro-parentheses): the names become symbols, variables and strings
// The symbol, the further parameters, and the same as arguments.
#define ARCPROF_NEW_OPERATORS(OPERATOR, letter)                                                  \
  OPERATOR(_Zn##letter##m, (size_t size), size)                                                  \
  OPERATOR(_Zn##letter##mRKSt9nothrow_t, (size_t size, Nothrow tag), size, tag)                  \
  OPERATOR(_Zn##letter##mSt11align_val_t, (size_t size, Align align), size, align)               \
  OPERATOR(_Zn##letter##mSt11align_val_tRKSt9nothrow_t, (size_t size, Align align, Nothrow tag), \
           size, align, tag)
#define ARCPROF_DELETE_OPERATORS(OPERATOR, letter)                                                \
  OPERATOR(_Zd##letter##Pv, (void* block), block)                                                 \
  OPERATOR(_Zd##letter##Pvm, (void* block, size_t size), block, size)                             \
  OPERATOR(_Zd##letter##PvRKSt9nothrow_t, (void* block, Nothrow tag), block, tag)                 \
  OPERATOR(_Zd##letter##PvSt11align_val_t, (void* block, Align align), block, align)              \
  OPERATOR(_Zd##letter##PvmSt11align_val_t, (void* block, size_t size, Align align), block, size, \
           align)                                                                                 \
  OPERATOR(_Zd##letter##PvSt11align_val_tRKSt9nothrow_t, (void* block, Align align, Nothrow tag), \
           block, align, tag)
#define ARCPROF_OPERATORS(NEW, DELETE) \
  ARCPROF_NEW_OPERATORS(NEW, w)        \
  ARCPROF_NEW_OPERATORS(NEW, a)        \
  ARCPROF_DELETE_OPERATORS(DELETE, l)  \
  ARCPROF_DELETE_OPERATORS(DELETE, a)
#define ARCPROF_FUNCTIONS(RETURNS_BLOCK, RETURNS_NOTHING) \
  RETURNS_BLOCK(malloc, (size_t))                         \
  RETURNS_BLOCK(calloc, (size_t, size_t))                 \
  RETURNS_BLOCK(realloc, (void*, size_t))                 \
  RETURNS_BLOCK(reallocarray, (void*, size_t, size_t))    \
  RETURNS_BLOCK(aligned_alloc, (size_t, size_t))          \
  RETURNS_BLOCK(memalign, (size_t, size_t))               \
  RETURNS_BLOCK(valloc, (size_t))                         \
  RETURNS_BLOCK(pvalloc, (size_t))                        \
  RETURNS_NOTHING(free, (void*))                          \
  RETURNS_NOTHING(free_sized, (void*, size_t))            \
  RETURNS_NOTHING(free_aligned_sized, (void*, size_t, size_t))

#define ARCPROF_NEXT_BLOCK(name, parameters, ...) \
  constinit Wrapped<void * parameters> next_##name(#name);
#define ARCPROF_NEXT_NOTHING(name, parameters, ...) \
  constinit Wrapped<void parameters> next_##name(#name);
ARCPROF_FUNCTIONS(ARCPROF_NEXT_BLOCK, ARCPROF_NEXT_NOTHING)
ARCPROF_OPERATORS(ARCPROF_NEXT_BLOCK, ARCPROF_NEXT_NOTHING)
constinit Wrapped<int(void**, size_t, size_t)> next_posix_memalign("posix_memalign");

// Spares the commonest operator its way through the C++ library. Null if that is needed.
[[gnu::always_inline]] inline void* allocate_at_once(size_t size) {
  if (!is_new_just_malloc || size == 0) return nullptr;
  return allocate(size, [=] { return next_malloc.find()(size); });
}

// A C program may load C++ plugins, each of which must get the operators that it would have got
// without this library.
template <typename Function>
void find_or_withdraw(Wrapped<Function>& next, const char* name, bool is_needed) {
  if (next.find() == nullptr || !is_needed) withdraw(name);
}

void find_next_functions() {
#define ARCPROF_FIND(name, ...) find_or_withdraw(next_##name, #name, true);
#define ARCPROF_FIND_DELETE(name, ...) \
  find_or_withdraw(next_##name, #name, operators_bypass_malloc);
  ARCPROF_FUNCTIONS(ARCPROF_FIND, ARCPROF_FIND)
  ARCPROF_OPERATORS(ARCPROF_FIND, ARCPROF_FIND_DELETE)
  ARCPROF_FIND(posix_memalign)
}

}  // namespace
}  // namespace arcprof::preload

using namespace arcprof::preload;

ARCPROF_EXPORT void arcprof_start_heap(const arcprof::runtime::HeapHooks* hooks) {
  const link_map* operators = next_definer("_Znwm");
  operators_bypass_malloc = operators != nullptr && defines(*operators, "malloc");
  find_next_functions();
  has_started = true;
  if (hooks == nullptr || !hooks->start()) return;
  const std::uint32_t flaws = find_unseen_allocators();
  hooks->note_flaw(flaws);
  if ((flaws & arcprof::format::Heap::kHidden) != 0) return;
  is_new_just_malloc = comes_from("malloc", "libc.so") &&
                       (comes_from("_Znwm", "libstdc++.so") || comes_from("_Znwm", "libc++"));
  heap = hooks;
}

#define ARCPROF_NEW(name, parameters, ...)                                                  \
  ARCPROF_EXPORT void* name parameters {                                                    \
    void* block =                                                                           \
        static_cast<void*>(&next_##name) == &next__Znwm ? allocate_at_once(size) : nullptr; \
    return block != nullptr ? block : allocate_object(next_##name, __VA_ARGS__);            \
  }
#define ARCPROF_DELETE(name, parameters, ...) \
  ARCPROF_EXPORT void name parameters { release_object(next_##name, __VA_ARGS__); }
ARCPROF_OPERATORS(ARCPROF_NEW, ARCPROF_DELETE)
// NOLINTEND(*-macro-usage,*-macro-parentheses)

ARCPROF_EXPORT void* malloc(size_t size) noexcept {
  return allocate(size, [=] { return next_malloc.find()(size); });
}

ARCPROF_EXPORT void* calloc(size_t count, size_t size) noexcept {
  return allocate(count * size, [=] { return next_calloc.find()(count, size); });
}

ARCPROF_EXPORT void* realloc(void* block, size_t size) noexcept {
  return reallocate(block, size, [=] { return next_realloc.find()(block, size); });
}

ARCPROF_EXPORT void* reallocarray(void* block, size_t count, size_t size) noexcept {
  return reallocate(block, product(count, size),
                    [=] { return next_reallocarray.find()(block, count, size); });
}

ARCPROF_EXPORT void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return allocate(size, [=] { return next_aligned_alloc.find()(alignment, size); });
}

ARCPROF_EXPORT void* memalign(size_t alignment, size_t size) noexcept {
  return allocate(size, [=] { return next_memalign.find()(alignment, size); });
}

ARCPROF_EXPORT int posix_memalign(void** place, size_t alignment, size_t size) noexcept {
  int error = 0;
  allocate(size, [&] {
    error = next_posix_memalign.find()(place, alignment, size);
    return error == 0 ? *place : nullptr;
  });
  return error;
}

ARCPROF_EXPORT void* valloc(size_t size) noexcept {
  return allocate(size, [=] { return next_valloc.find()(size); });
}

ARCPROF_EXPORT void* pvalloc(size_t size) noexcept {
  return allocate(size, [=] { return next_pvalloc.find()(size); });
}

ARCPROF_EXPORT void free(void* block) noexcept {
  release(block, [=] { next_free.find()(block); });
}

ARCPROF_EXPORT void free_sized(void* block, size_t size) noexcept {
  auto* real = next_free_sized.find();
  if (real == nullptr) return free(block);
  release(block, [=] { real(block, size); });
}

ARCPROF_EXPORT void free_aligned_sized(void* block, size_t alignment, size_t size) noexcept {
  auto* real = next_free_aligned_sized.find();
  if (real == nullptr) return free(block);
  release(block, [=] { real(block, alignment, size); });
}
