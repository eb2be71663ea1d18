#include "runtime/base/settings.h"

#include <unistd.h>

#include "runtime/base/diagnostics.h"
#include "runtime/base/text.h"

namespace arcprof::runtime {

Settings settings;

namespace {

constexpr std::uint64_t kMostSampleHz = 10'000;
constexpr std::uint64_t kMostRanks = 1 << 30;
constexpr std::uint64_t kLeastTimeline = std::uint64_t{1} << 10;
constexpr std::uint64_t kMostTimeline = std::uint64_t{1} << 30;
constexpr std::uint64_t kLeastMemory = std::uint64_t{64} << 10;
constexpr std::uint64_t kMostMemory = std::uint64_t{2} << 30;

// Not getenv: a shell brings its own, which does not work yet. An empty value counts as unset.
const char* variable(const char* name) {
  const std::size_t length = length_of(name);
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    if (starts_with(*entry, name) && (*entry)[length] == '=' && (*entry)[length + 1] != '\0') {
      return *entry + length + 1;
    }
  }
  return nullptr;
}

bool read_mode() {
  const char* value = variable("ARCPROF_MODE");
  if (value == nullptr || equal(value, "auto")) return true;
  if (equal(value, "exact")) {
    settings.mode = format::Mode::kExact;
    return true;
  }
  if (!equal(value, "off")) {
    print_diagnostic({"not recording: ARCPROF_MODE is '", value, "'. Use auto, exact or off."});
  }
  return false;
}

void read_clock() {
  const char* value = variable("ARCPROF_CLOCK");
  if (value == nullptr || equal(value, "auto")) return;
  settings.force_monotonic_clock = equal(value, "monotonic");
  if (!settings.force_monotonic_clock) {
    print_diagnostic({"ignoring ARCPROF_CLOCK='", value, "'. Use auto or monotonic."});
  }
}

void read_sample_rate() {
  const char* value = variable("ARCPROF_SAMPLE_HZ");
  if (value == nullptr) return;
  const char* rest = value;
  const std::uint64_t rate = read_number(rest);
  if (*rest != '\0' || rate > kMostSampleHz) {
    print_diagnostic(
        {"ignoring ARCPROF_SAMPLE_HZ='", value, "'. Use a whole number from 0 to 10000."});
    return;
  }
  settings.sample_hz = static_cast<std::uint32_t>(rate);
  settings.sample_hz_given = true;
}

// 0 unless it is a size in that range.
std::uint64_t size_from(const char* text, std::uint64_t least, std::uint64_t most) {
  const std::uint64_t number = read_number(text);
  const char unit = static_cast<char>(*text | ' ');
  const int shift = unit == 'k' ? 10 : unit == 'm' ? 20 : unit == 'g' ? 30 : 0;
  if (shift != 0) ++text;
  const bool ends = *text == '\0' || equal(text, "B") || equal(text, "b") || equal(text, "iB");
  return ends && number <= most >> shift && number << shift >= least ? number << shift : 0;
}

void read_max_memory() {
  const char* value = variable("ARCPROF_MAX_MEMORY");
  if (value == nullptr) return;
  if (const std::uint64_t size = size_from(value, kLeastMemory, kMostMemory)) {
    settings.max_memory = size;
  } else {
    print_diagnostic(
        {"ignoring ARCPROF_MAX_MEMORY='", value, "'. Use a size from 64K to 2G, such as 256M."});
  }
}

void read_timeline() {
  const char* value = variable("ARCPROF_TIMELINE");
  if (value == nullptr || equal(value, "0")) return;
  settings.timeline_size = size_from(value, kLeastTimeline, kMostTimeline);
  if (settings.timeline_size == 0)
    print_diagnostic(
        {"ignoring ARCPROF_TIMELINE='", value, "'. Use a size from 1K to 1G, such as 4M."});
}

void read_start() {
  const char* value = variable("ARCPROF_START");
  if (value == nullptr || equal(value, "running")) return;
  settings.start_paused = equal(value, "paused");
  if (!settings.start_paused)
    print_diagnostic({"ignoring ARCPROF_START='", value, "'. Use running or paused."});
}

std::uint64_t checksum_of(const char* name) {
  const char* value = variable(name);
  return value != nullptr ? format::checksum(value, length_of(value)) : 0;
}

// 0 unless the variable holds a number.
std::uint32_t number_plus_one(const char* name) {
  const char* rest = variable(name);
  if (rest == nullptr) return 0;
  const std::uint64_t number = read_number(rest);
  return *rest == '\0' && number < kMostRanks ? static_cast<std::uint32_t>(number) + 1 : 0;
}

// An MPI launcher inside a Slurm job inherits Slurm's variables, so its own come first.
void read_rank() {
  static constexpr const char* kNames[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                              {"PMI_RANK", "PMI_SIZE"},
                                              {"PMIX_RANK", "SLURM_NTASKS"},
                                              {"SLURM_PROCID", "SLURM_NTASKS"}};
  for (const auto& [rank, size] : kNames) {
    settings.rank_plus_one = number_plus_one(rank);
    if (settings.rank_plus_one == 0) continue;
    const std::uint32_t size_plus_one = number_plus_one(size);
    settings.ranks = size_plus_one > settings.rank_plus_one ? size_plus_one - 1 : 0;
    settings.job = checksum_of("PMIX_NAMESPACE");
    if (settings.job == 0)
      settings.job = checksum_of("SLURM_JOB_ID") * 257 + checksum_of("SLURM_STEP_ID");
    return;
  }
}

}  // namespace

bool read_settings() {
  if (!read_mode()) return false;
  settings.folder = variable("ARCPROF_DIR");
  read_clock();
  read_sample_rate();
  read_max_memory();
  read_timeline();
  read_start();
  read_rank();
  if (const char* run = variable("ARCPROF_RUN")) settings.run = read_number(run);
  return true;
}

}  // namespace arcprof::runtime
