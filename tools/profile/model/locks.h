// What `arcprof record --locks` has found out about each lock of a process. It names code by text,
// and not by ids, so that the locks of any processes add up as they are.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace arcprof::profile {

// The metric: other threads' waiting for a lock, charged to the context that held it.
inline constexpr char kLockBlame[] = "lock-blame";

// These stand where a function's symbol would.
inline constexpr char kUnknownHolder[] = "[unknown holder]";
inline constexpr char kUnknownWaker[] = "[unknown]";
inline constexpr char kTimeout[] = "[timeout]";

enum class LockKind : std::uint8_t { kMutex, kReadWrite, kCondition };

struct CodePlace {
  std::string symbol;  // of the function, which may have been inlined
  std::string file{};  // empty if unknown
  std::uint32_t line = 0;

  auto operator<=>(const CodePlace&) const = default;
};

// A lock that is no global variable shares its name with all that were first taken at one place.
struct LockName {
  LockKind kind = LockKind::kMutex;
  std::string variable{};     // its symbol; or empty, and then the place counts
  std::uint64_t offset = 0;   // within the variable
  std::string object{};       // the path of the variable's file
  std::uint64_t address = 0;  // in that file, which may have namesakes
  CodePlace first_taken{};

  auto operator<=>(const LockName&) const = default;
};

// Such as "table_lock", or "server+64" for a part of a variable. Empty if it is none.
std::string variable_text(const LockName& name);

// For a condition variable, an acquisition is a wait, and only it and the time waited apply.
struct LockFigures {
  double acquisitions = 0;
  double contended = 0;
  double waited_ns = 0;
  double held_ns = 0;
  double blame_ns = 0;
  bool held_estimated = false;

  void add(const LockFigures& other) {
    acquisitions += other.acquisitions;
    contended += other.contended;
    waited_ns += other.waited_ns;
    held_ns += other.held_ns;
    blame_ns += other.blame_ns;
    held_estimated |= other.held_estimated;
  }
};

struct LockUser {
  CodePlace place;
  CodePlace waker{};  // only for a condition variable

  auto operator<=>(const LockUser&) const = default;
};

struct Lock {
  double instances = 0;  // that have had this name
  std::map<LockUser, LockFigures> users;
};

using Locks = std::map<LockName, Lock>;

}  // namespace arcprof::profile
