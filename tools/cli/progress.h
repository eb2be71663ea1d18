// A line on standard error that says what is taking long.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace arcprof::cli {

// It appears only on a terminal, once the command has run for half a second, and is wiped at the
// end. Let that come before results go to standard output. Any thread may update it.
class Progress {
 public:
  explicit Progress(std::string activity);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  Progress(Progress&&) = delete;
  Progress& operator=(Progress&&) = delete;
  ~Progress();

  void step(std::string activity);
  void count(std::size_t done, std::size_t all);

 private:
  class Painter;
  std::unique_ptr<Painter> painter_;  // null without a terminal
};

// Writes whole lines to standard error, clear of any progress.
void write_above_progress(std::string_view lines);

}  // namespace arcprof::cli
