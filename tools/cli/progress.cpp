#include "tools/cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>

#include "tools/support/output.h"
#include "tools/support/terminal.h"

namespace arcprof::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kPatience{500};
constexpr std::chrono::milliseconds kRefresh{100};

const Clock::time_point command_start = Clock::now();
std::mutex screen;
std::size_t columns_drawn = 0;

// Blanks wipe the line even on a terminal that has no escape sequences.
void draw(const std::string& line) {
  if (line.empty() && columns_drawn == 0) return;
  write_all(STDERR_FILENO, fmt::format("\r{:{}}\r", line, std::max<std::size_t>(columns_drawn, 1)));
  columns_drawn = line.size();
}

bool is_in_background() {
  const pid_t foreground = ::tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != ::getpgrp();
}

void show(const std::string& activity) {
  const std::chrono::duration<double> elapsed = Clock::now() - command_start;
  if (elapsed < kPatience || is_in_background()) return;
  const std::string line = fmt::format("arcprof: {} ({:.1f}s)", activity, elapsed.count());
  draw(line.substr(0, terminal_at(STDERR_FILENO).width - 1));
}

}  // namespace

class Progress::Painter {
 public:
  explicit Painter(std::string first_activity)
      : activity(std::move(first_activity)), thread_([this] { paint(); }) {
    const std::scoped_lock lock(screen);
    show(activity);
  }

  ~Painter() {
    {
      const std::scoped_lock lock(screen);
      finished_ = true;
      draw("");
    }
    wake_.notify_one();
    thread_.join();
  }

  std::string activity;
  std::string count;

 private:
  void paint() {
    std::unique_lock lock(screen);
    while (!wake_.wait_for(lock, kRefresh, [this] { return finished_; })) show(activity + count);
  }

  bool finished_ = false;
  std::condition_variable wake_;
  std::thread thread_;
};

Progress::Progress(std::string activity) {
  if (::isatty(STDERR_FILENO) == 0) return;
  try {
    painter_ = std::make_unique<Painter>(std::move(activity));
  } catch (const std::system_error&) {
    painter_ = nullptr;  // at the limit on threads, the work matters more
  }
}

Progress::~Progress() = default;

void Progress::step(std::string activity) {
  if (!painter_) return;
  const std::scoped_lock lock(screen);
  painter_->activity = std::move(activity);
  painter_->count.clear();
}

void Progress::count(std::size_t done, std::size_t all) {
  if (!painter_ || all < 2) return;
  const std::scoped_lock lock(screen);
  painter_->count = fmt::format(", {} of {}", done, all);
}

void write_above_progress(std::string_view lines) {
  const std::scoped_lock lock(screen);
  draw("");
  write_all(STDERR_FILENO, lines);
}

}  // namespace arcprof::cli
