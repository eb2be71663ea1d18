// Divides waiting time by what was waited for. The kind follows from the library function that has
// blocked. An idle thread waits for work or for another thread, and so holds nothing up: summaries
// leave that kind out, or a pool of unused threads would lead every one of them.
//
// All functions here work on the self values or totals of any node, line or sum.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "tools/analysis/tree/tree.h"

namespace arcprof::analysis {

// kOther is the rest: page faults, calls from code without hooks, and all of an older profile.
enum class WaitKind : std::uint8_t { kLock, kInputOutput, kSleep, kOther, kPreempted, kIdle };

inline constexpr std::array kWaitKinds{WaitKind::kLock,  WaitKind::kInputOutput, WaitKind::kSleep,
                                       WaitKind::kOther, WaitKind::kPreempted,   WaitKind::kIdle};

// The kinds add up to values[kWaiting].
double waiting_of(const Values& values, WaitKind kind);

// All waiting but the idle kind.
double waiting_without_idle(const Values& values);

// The same without preemption, which is the machine's doing: what a function is to be listed for.
double stalled_time(const Values& values);

// The kind with the most time.
WaitKind main_wait_kind(const Values& values);

// The word that every output has for it, such as "lock" or "I/O".
std::string_view label_of(WaitKind kind);

// A phrase that explains the word.
std::string_view meaning_of(WaitKind kind);

}  // namespace arcprof::analysis
