// The ARCPROF_* environment variables. This one table serves the runtime's parser and its messages,
// `arcprof --help`, the man page and docs/variables.md. To add a variable, define it here, list it
// in kAll, and build the target arcprof_update_docs.
#pragma once

#include <array>
#include <cstdint>

namespace arcprof::variables {

// Who reads a variable.
enum class Reader : std::uint8_t { kRuntime, kProgram, kWrapper };

enum class Type : std::uint8_t {
  kText,
  kChoice,  // one of `choices`
  kNumber,  // a whole one, from `least` to `most`
  kSize,    // the same, in bytes, and K, M or G may follow
};

// Values are written as a user would type them.
struct Variable {
  const char* name = nullptr;
  Reader reader = Reader::kRuntime;
  Type type = Type::kText;
  std::array<const char*, 3> choices{};
  const char* least = nullptr;
  const char* most = nullptr;
  const char* fallback = nullptr;  // holds if it is unset or empty, and is valid even out of range
  const char* summary = nullptr;   // plain text, without a full stop
  const char* details = nullptr;   // sentences in Markdown, with links into the manual
};

inline constexpr Variable kDir{
    .name = "ARCPROF_DIR",
    .fallback = "arcprof.data",
    .summary = "The folder for profiles",
    .details =
        "It is made if need be. Give an absolute path if child programs start in other folders. "
        "The tool also looks here when you name no profile.",
};

inline constexpr Variable kMode{
    .name = "ARCPROF_MODE",
    .type = Type::kChoice,
    .choices = {"auto", "exact", "off"},
    .fallback = "auto",
    .summary = "Which calls are timed",
    .details =
        "The [mode](recording.md#modes) `auto` times the long ones, `exact` times all, and `off` "
        "records nothing.",
};

inline constexpr Variable kStart{
    .name = "ARCPROF_START",
    .type = Type::kChoice,
    .choices = {"running", "paused"},
    .fallback = "running",
    .summary = "Whether recording begins at once",
    .details =
        "With `paused`, nothing is recorded until [`arcprof_start()`](api.md) or "
        "`arcprof control start`.",
};

inline constexpr Variable kTimeline{
    .name = "ARCPROF_TIMELINE",
    .type = Type::kSize,
    .least = "1K",
    .most = "1G",
    .fallback = "0",
    .summary = "The size of each thread's timeline",
    .details = "With `0` there is no [timeline](timeline.md). `4M` is a good size to begin with.",
};

inline constexpr Variable kTime{
    .name = "ARCPROF_TIME",
    .summary = "Functions to time on every call, with commas between them",
    .details =
        "A name is qualified and has no parameters, such as `leveldb::DBImpl::Write`. "
        "[`arcprof latency`](latency.md) then covers all its calls.",
};

inline constexpr Variable kSampleHz{
    .name = "ARCPROF_SAMPLE_HZ",
    .type = Type::kNumber,
    .least = "0",
    .most = "10000",
    .summary = "A fixed number of samples in a second of CPU time",
    .details =
        "With `0` there are no [samples](recording.md#the-sampler). If it is not set, the rate "
        "falls from 1,700 to 250 as the run grows.",
};

inline constexpr Variable kMaxMemory{
    .name = "ARCPROF_MAX_MEMORY",
    .type = Type::kSize,
    .least = "64K",
    .most = "2G",
    .fallback = "256M",
    .summary = "The memory budget for calling contexts",
    .details = "The default [budget](recording.md#memory) holds about half a million.",
};

inline constexpr Variable kClock{
    .name = "ARCPROF_CLOCK",
    .type = Type::kChoice,
    .choices = {"auto", "monotonic"},
    .fallback = "auto",
    .summary = "The clock that times calls",
    .details =
        "`auto` reads the TSC if its rate is constant, and otherwise the system's monotonic clock. "
        "`monotonic` always reads the latter. The report says which was used.",
};

inline constexpr Variable kRuntime{
    .name = "ARCPROF_RUNTIME",
    .reader = Reader::kProgram,
    .summary = "The path of libarcprof.so",
    .details =
        "Without it, a program uses a runtime that is already loaded, or else the one that was "
        "installed with the plugin that compiled it, or else one on the dynamic loader's search "
        "path.",
};

inline constexpr Variable kCc{
    .name = "ARCPROF_CC",
    .reader = Reader::kWrapper,
    .summary = "The real compiler behind arcprof-cc",
    .details =
        "It can be clang or GCC, or a command that runs one, such as `ccache clang-19` or `mpicc`. "
        "The default is the newest clang that the plugin was built for, or else GCC.",
};

inline constexpr Variable kCxx{
    .name = "ARCPROF_CXX",
    .reader = Reader::kWrapper,
    .summary = "The real compiler behind arcprof-c++",
    .details = "If you set only one of the two, the other follows it: `gcc-12` gives `g++-12`.",
};

inline constexpr const Variable* kAll[] = {&kDir,      &kMode,     &kStart,     &kTime,
                                           &kTimeline, &kSampleHz, &kMaxMemory, &kClock,
                                           &kRuntime,  &kCc,       &kCxx};

// Says which values are valid, as in "auto, exact or off", by calling write(text) for each piece.
// It says nothing for Type::kText.
template <typename Write>
void describe_values(const Variable& variable, Write write) {
  if (variable.type == Type::kNumber || variable.type == Type::kSize) {
    write(variable.type == Type::kSize ? "a size from " : "a whole number from ");
    write(variable.least);
    write(" to ");
    write(variable.most);
  }
  const auto& choices = variable.choices;
  for (std::size_t index = 0; index < choices.size() && choices[index] != nullptr; ++index) {
    const bool is_last = index + 1 == choices.size() || choices[index + 1] == nullptr;
    if (index != 0) write(is_last ? " or " : ", ");
    write(choices[index]);
  }
}

}  // namespace arcprof::variables
