// Writes profile files by hand: one process of one second, with a tick of a nanosecond.
#pragma once

#include <cstring>
#include <string>
#include <string_view>

#include "arcprof/internal/format.h"

namespace arcprof::test {

template <typename T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

class FileBuilder {
 public:
  static constexpr std::uint64_t kSecond = 1'000'000'000;

  FileBuilder() : bytes_(sizeof header, '\0') {
    std::memcpy(header.magic, format::kMagic, sizeof header.magic);
    header.version = format::kVersion;
    header.size = sizeof header;
    header.ending = format::Ending::kExit;
    header.latest_clock[0] = {kSecond, kSecond};
    header.exit_tick = kSecond;

    format::Thread ended{};
    ended.flags = format::Thread::kEnded;
    thread = add(ended);
    root = node(0, 0);
  }

  template <typename T>
  format::Ref add(const T& raw, std::string_view tail = {}) {
    T fixed = raw;
    const std::size_t start = bytes_.size();
    const std::size_t units = (sizeof fixed + tail.size() + format::kUnit - 1) / format::kUnit;
    fixed.record.kind = T::kKind;
    fixed.record.size = static_cast<std::uint32_t>(units * format::kUnit);
    bytes_.append(bytes_of(fixed)).append(tail).resize(start + fixed.record.size);
    return static_cast<format::Ref>(start / format::kUnit);
  }

  format::Ref function(const std::string& symbol) {
    return add(format::Function{}, symbol + '\0' + '\0');
  }

  format::Ref node(format::Ref parent, format::Ref function, std::uint64_t ticks = 0) {
    format::Node raw{};
    raw.thread = thread;
    raw.parent = parent;
    raw.function = function;
    raw.ticks = ticks;
    return add(raw);
  }

  format::Ref edge(format::Ref caller, format::Ref callee, std::uint64_t calls) {
    format::Edge raw{};
    raw.caller = caller;
    raw.callee = callee;
    raw.calls = calls;
    return add(raw);
  }

  void slot(format::Ref edge, std::uint64_t calls) {
    add(format::Slots{}, bytes_of(format::Slot{1, calls, 0, edge, 0}));
  }

  // A new function, called from the root. Returns the edge.
  format::Ref call(const std::string& symbol, std::uint64_t calls, std::uint64_t ticks = 0) {
    return edge(root, node(root, function(symbol), ticks), calls);
  }

  std::string bytes() {
    header.end = bytes_.size();
    return bytes_.replace(0, sizeof header, bytes_of(header));
  }

  format::Header header{};
  format::Ref thread = 0;
  format::Ref root = 0;

 private:
  std::string bytes_;
};

}  // namespace arcprof::test
