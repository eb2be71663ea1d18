#include "runtime/base/clock.h"

#include <elf.h>
#include <sys/auxv.h>

#include <ctime>

#include "runtime/base/process_info.h"
#include "runtime/base/settings.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"

namespace arcprof::runtime {

format::Clock clock_kind = format::Clock::kTsc;
std::uint64_t kernel_tick_ns = kLongestKernelTickNs;

namespace {

using ClockGetTime = int (*)(clockid_t, timespec*);
ClockGetTime vdso_clock_gettime = nullptr;

// libc's clock_gettime may be wrapped, by the program or to fake the time.
ClockGetTime find_in_vdso() {
  const std::uint64_t base = getauxval(AT_SYSINFO_EHDR);
  if (base == 0) return nullptr;
  const auto* elf = reinterpret_cast<const Elf64_Ehdr*>(base);
  const auto* sections = reinterpret_cast<const Elf64_Shdr*>(base + elf->e_shoff);
  for (int index = 0; index < elf->e_shnum; ++index) {
    const Elf64_Shdr& table = sections[index];
    if (table.sh_type != SHT_DYNSYM) continue;
    const auto* names = reinterpret_cast<const char*>(base + sections[table.sh_link].sh_offset);
    const auto* symbols = reinterpret_cast<const Elf64_Sym*>(base + table.sh_offset);
    for (std::size_t at = 0; at < table.sh_size / sizeof *symbols; ++at) {
      if (equal(names + symbols[at].st_name, cpu::kVdsoClock)) {
        return reinterpret_cast<ClockGetTime>(base + table.sh_offset - table.sh_addr +
                                              symbols[at].st_value);
      }
    }
  }
  return nullptr;
}

// A hypervisor may hide the invariant flag from a guest whose kernel knows better.
bool kernel_trusts_counter() {
  static Path source;
  return read_small_file("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                         source) &&
         equal(source.c_str(), cpu::kClockSource);
}

std::uint64_t in_ns(const timespec& time) {
  return static_cast<std::uint64_t>(time.tv_sec * 1'000'000'000 + time.tv_nsec);
}

enum class ThreadClock : std::uint8_t { kAllTicks = 4, kUserTicks, kScheduler };

std::uint64_t read_thread_clock(std::uint32_t tid, ThreadClock clock) {
  timespec used{};
  if (tid == 0) return 0;
  sys(SYS_clock_gettime, static_cast<clockid_t>(~tid << 3 | static_cast<std::uint32_t>(clock)),
      &used);
  return in_ns(used);
}

}  // namespace

void choose_clock() {
  vdso_clock_gettime = find_in_vdso();
  timespec tick{};
  if (sys(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &tick) == 0 && in_ns(tick) != 0)
    kernel_tick_ns = in_ns(tick);
  if (settings.force_monotonic_clock ||
      !(cpu::has_invariant_counter() || kernel_trusts_counter())) {
    clock_kind = format::Clock::kMonotonic;
  }
}

std::uint64_t monotonic_ns() {
  timespec now{};
  if (vdso_clock_gettime == nullptr || vdso_clock_gettime(CLOCK_MONOTONIC, &now) != 0) {
    sys(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
  }
  return in_ns(now);
}

format::ClockPair read_clock_pair() {
  // The tightest of a few tries, since an interrupt may fall between the readings.
  format::ClockPair best{};
  std::uint64_t best_span = ~std::uint64_t{0};
  for (int attempt = 0; attempt < 4; ++attempt) {
    const std::uint64_t before = read_clock();
    const std::uint64_t ns = monotonic_ns();
    const std::uint64_t span = read_clock() - before;
    if (span < best_span) {
      best = {clock_kind == format::Clock::kTsc ? before + span / 2 : ns, ns};
      best_span = span;
    }
  }
  return best;
}

std::uint64_t thread_cpu_ns(std::uint32_t tid) {
  return read_thread_clock(tid, ThreadClock::kScheduler);
}

TickTimes thread_tick_times(std::uint32_t tid) {
  const std::uint64_t user_ns = read_thread_clock(tid, ThreadClock::kUserTicks);
  const std::uint64_t all_ns = read_thread_clock(tid, ThreadClock::kAllTicks);
  return {user_ns, all_ns > user_ns ? all_ns - user_ns : 0};
}

std::uint32_t random_below(std::uint32_t limit) {
  return static_cast<std::uint32_t>((mix(mix(0, read_clock()), limit) >> 32) * limit >> 32);
}

}  // namespace arcprof::runtime
