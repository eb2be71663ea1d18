#include "tools/profile/load/locks/lock_warnings.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "arcprof/internal/lock_format.h"
#include "names/names.h"
#include "tools/profile/load/warn_once.h"

namespace arcprof::profile {
namespace {

// A busy process has shorter ones at any moment.
constexpr double kLeastOpenWaitNs = 100e6;
constexpr std::size_t kMostOpenWaitsNamed = 5;

std::string place_text(const CodePlace& place) {
  std::string function = names::bare_name(place.symbol);
  if (place.line == 0) return function;
  return fmt::format("{} at {}:{}", function, std::filesystem::path(place.file).filename().string(),
                     place.line);
}

std::string wait_text(const OpenLockWait& wait) {
  return fmt::format(
      " Thread {} waits in {} for {}{}.", wait.tid, place_text(wait.place),
      wait.lock.variable.empty() ? "a lock first taken in " + place_text(wait.lock.first_taken)
                                 : variable_text(wait.lock),
      wait.owner != 0 ? fmt::format(", which thread {} held when the wait began", wait.owner) : "");
}

}  // namespace

void warn_of_lock_flaws(Profile& profile, std::uint32_t flags) {
  using format::Locking;
  if ((flags & Locking::kStopped) != 0) {
    warn_once_of_program(
        profile,
        "The lock profile of {} broke off, and is left out. Raise ARCPROF_MAX_MEMORY, or free some "
        "disk space.");
    return;
  }
  if ((flags & Locking::kLostHolds) != 0) {
    warn_once_of_program(
        profile,
        "A thread of {} has held more than 32 locks at once, or has left one for another thread "
        "to release. Those holds have no time and no blame.");
  }
  if ((flags & Locking::kTooManyLocks) != 0) {
    warn_once_of_program(
        profile,
        "{} has had locks at more than a million addresses, or at more than `ulimit -v` or `ulimit "
        "-d` has left room for. The later ones are named by each place that takes them, and have "
        "no time held, holder or waker.");
  }
  if ((flags & Locking::kMissedCalls) != 0) {
    warn_once_of_program(
        profile,
        "Some acquisitions in {} are not counted. A signal handler has interrupted a call of a "
        "lock's function, and has then used a lock or jumped out.");
  }
}

void warn_of_open_waits(Profile& profile, std::vector<OpenLockWait> waits) {
  const Process& process = profile.processes.back();
  // Nothing tells when a process was killed.
  std::erase_if(waits, [&](const OpenLockWait& wait) {
    return process.ending != Ending::kAbnormal &&
           process.elapsed_ns - wait.since_ns < kLeastOpenWaitNs;
  });
  if (waits.empty()) return;
  std::ranges::sort(waits, {}, &OpenLockWait::since_ns);
  std::string text =
      fmt::format("The lock profile of pid {} lacks the waits that have not ended.", process.pid);
  for (std::size_t index = 0; index < std::min(waits.size(), kMostOpenWaitsNamed); ++index)
    text += wait_text(waits[index]);
  if (waits.size() > kMostOpenWaitsNamed)
    text += fmt::format(" In all, {} threads wait.", waits.size());
  warn_once(profile, text);
}

}  // namespace arcprof::profile
