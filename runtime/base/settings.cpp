#include "runtime/base/settings.h"

#include <unistd.h>

#include <optional>

#include "arcprof/internal/variables.h"
#include "runtime/base/diagnostics.h"
#include "runtime/base/text.h"

namespace arcprof::runtime {

constinit Settings settings;

namespace {

using variables::Type;
using variables::Variable;

constexpr std::uint64_t kMostRanks = 1 << 30;
// Slurm numbers its batch, interactive and other special steps from here on.
constexpr std::uint64_t kFirstSpecialStep = 0xfffffff0;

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

// A number, a size in bytes, or the index of a choice. None if the text is not valid.
std::optional<std::uint64_t> parse(const Variable& setting, const char* text) {
  if (setting.type == Type::kChoice) {
    for (std::size_t index = 0; index < setting.choices.size(); ++index) {
      if (setting.choices[index] != nullptr && equal(text, setting.choices[index])) return index;
    }
    return std::nullopt;
  }
  const auto amount = parse_amount(setting.type, text);
  const bool in_range = amount >= parse_amount(setting.type, setting.least) &&
                        amount <= parse_amount(setting.type, setting.most);
  const bool is_fallback = setting.fallback != nullptr && equal(text, setting.fallback);
  return in_range || is_fallback ? amount : std::nullopt;
}

// None if the variable is not set, or else after a message that begins with `consequence`.
std::optional<std::uint64_t> given(const Variable& setting, const char* consequence = "ignoring ") {
  const char* text = variable(setting.name);
  if (text == nullptr) return std::nullopt;
  if (const auto value = parse(setting, text)) return value;
  Text<127> valid;
  valid.clear();
  variables::describe_values(setting, [&](const char* part) { valid.add(part); });
  print_diagnostic({consequence, setting.name, "='", text, "'. Use ", valid.c_str(), "."});
  return std::nullopt;
}

std::uint64_t value_of(const Variable& setting) {
  return given(setting).value_or(parse(setting, setting.fallback).value_or(0));
}

bool is_chosen(const Variable& setting, const char* choice) {
  return equal(setting.choices[value_of(setting)], choice);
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

// Slurm gives a job's batch script, and the shell of salloc, the variables of a task 0 as well. But
// only what srun starts is part of a step.
bool is_outside_slurm_step() {
  const char* step = variable("SLURM_STEP_ID");
  if (step == nullptr) step = variable("SLURM_STEPID");
  if (step == nullptr) return variable("SLURM_JOB_ID") != nullptr;
  return *step < '0' || *step > '9' || read_number(step) >= kFirstSpecialStep;
}

// An MPI launcher inside a Slurm job inherits Slurm's variables, so its own come first.
void read_rank() {
  // SLURM_NTASKS may be that of the whole job, of which a step can use less.
  const char* tasks =
      variable("SLURM_STEP_NUM_TASKS") != nullptr ? "SLURM_STEP_NUM_TASKS" : "SLURM_NTASKS";
  const char* const names[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                  {"PMI_RANK", "PMI_SIZE"},
                                  {"PMIX_RANK", tasks},
                                  {"SLURM_PROCID", tasks}};
  const auto read = [outside = is_outside_slurm_step()](const char* name) {
    return outside && starts_with(name, "SLURM_") ? 0 : number_plus_one(name);
  };
  for (const auto& [rank, size] : names) {
    settings.rank_plus_one = read(rank);
    if (settings.rank_plus_one == 0) continue;
    const std::uint32_t size_plus_one = read(size);
    settings.ranks = size_plus_one > settings.rank_plus_one ? size_plus_one - 1 : 0;
    settings.job = checksum_of("PMIX_NAMESPACE");
    if (settings.job == 0)
      settings.job = checksum_of("SLURM_JOB_ID") * 257 + checksum_of("SLURM_STEP_ID");
    return;
  }
}

}  // namespace

bool read_settings() {
  using namespace variables;
  if (variable(kMode.name) != nullptr) {
    const auto mode = given(kMode, "not recording: ");
    if (!mode || equal(kMode.choices[*mode], "off")) return false;
    if (equal(kMode.choices[*mode], "exact")) settings.mode = format::Mode::kExact;
  }
  settings.folder = variable(kDir.name);
  settings.timed_names = variable(kTime.name);
  settings.force_monotonic_clock = is_chosen(kClock, "monotonic");
  const auto rate = given(kSampleHz);
  settings.sample_hz_given = rate.has_value();
  settings.sample_hz = static_cast<std::uint32_t>(rate.value_or(settings.sample_hz));
  settings.max_memory = value_of(kMaxMemory);
  settings.timeline_size = value_of(kTimeline);
  settings.start_paused = is_chosen(kStart, "paused");
  read_rank();
  if (const char* run = variable("ARCPROF_RUN")) settings.run = read_number(run);
  return true;
}

}  // namespace arcprof::runtime
