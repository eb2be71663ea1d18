// Turns one file's clock ticks into nanoseconds.
#pragma once

#include <cstdint>
#include <string>

#include "arcprof/internal/format.h"

namespace arcprof::profile {

class Timebase {
 public:
  // Throws Error, which names `name`, if the rate is impossible, since every time rests on it.
  Timebase(const format::Header& header, const std::string& name);

  [[nodiscard]] double in_ns(std::uint64_t ticks) const {
    return static_cast<double>(ticks) * ns_per_tick_;
  }

  [[nodiscard]] double since_start(std::uint64_t tick) const {
    // The start is below 0 if the counter has started again. A tick of 0 was never read.
    const bool is_later = static_cast<std::int64_t>(start_) < 0 ? tick != 0 : tick > start_;
    return is_later ? in_ns(tick - start_) : 0;
  }

  // From the start to the process's last comparison of its two clocks.
  [[nodiscard]] double calibrated_ns() const { return calibrated_ns_; }

 private:
  std::uint64_t start_;
  double calibrated_ns_;
  double ns_per_tick_;
};

}  // namespace arcprof::profile
