// System calls that bypass libc. That way errno stays as it is, no call is a cancellation point,
// and neither a sanitizer nor the program's own wrappers see them.
#pragma once

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "runtime/base/cpu.h"

namespace arcprof::runtime {

template <typename T>
long as_word(T value) {
  if constexpr (std::is_null_pointer_v<T>) {
    return 0;
  } else if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<long>(value);
  } else {
    return static_cast<long>(value);
  }
}

// Returns -errno on failure.
template <typename... Arguments>
long sys(long number, Arguments... arguments) {
  return cpu::system_call(number, as_word(arguments)...);
}

inline std::uint64_t address_of(const void* pointer) {
  return reinterpret_cast<std::uint64_t>(pointer);
}

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) {
  return (value + unit - 1) / unit * unit;
}

// Null on failure.
inline void* map_private(std::size_t size) {
  const long address = sys(SYS_mmap, nullptr, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return address < 0 ? nullptr : reinterpret_cast<void*>(address);
}

// The kernel's sigset_t.
using SignalSet = std::uint64_t;
constexpr SignalSet signal_bit(int signal) { return SignalSet{1} << (signal - 1); }

// Tests an address without touching it. The kernel reads the signal set at `address` before it
// looks at the invalid first argument, so EINVAL means readable, and EFAULT means not.
inline bool is_readable(std::uint64_t address) {
  return sys(SYS_rt_sigprocmask, -1, address, nullptr, sizeof(SignalSet)) == -EINVAL;
}

inline std::uint64_t limit_of(int resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  sys(SYS_prlimit64, 0, resource, nullptr, &limit);
  return limit.rlim_cur;
}

// Keeps the compiler from moving memory accesses across it, for the sake of signal handlers.
inline void compiler_barrier() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

template <typename T>
T read_once(const T& value) {
  return __atomic_load_n(&value, __ATOMIC_RELAXED);
}

}  // namespace arcprof::runtime
