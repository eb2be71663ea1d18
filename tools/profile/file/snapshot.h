// One profile's bytes at one moment, in private memory. If its process is running, they are a copy.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "arcprof/internal/baseline.h"

namespace arcprof::profile {

struct ChildProfile;

class Snapshot {
 public:
  enum class Counters : std::uint8_t { kInWindow, kWholeRun };

  // What a stop, a reset or a subtraction has left of the run.
  struct Window {
    format::WindowTimes times{};
    bool paused = false;
  };

  // Its threads are settled. Throws Error if not even the header can be used.
  Snapshot(const std::filesystem::path& file, bool with_timelines,
           Counters counters = Counters::kInWindow);
  // The same for a child whose profile lies inside `file`.
  Snapshot(const std::filesystem::path& file, const ChildProfile& child, bool with_timelines);

  // Leaves only what has happened since `words` were filled, which this does afresh.
  struct Baseline {
    std::vector<std::uint64_t> words;
    std::uint64_t tick = 0;
  };
  void subtract(Baseline& baseline);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const format::Header& header() const { return header_; }
  [[nodiscard]] format::FileView bytes() const {
    return {memory_.get(), memory_.get_deleter().size};
  }
  [[nodiscard]] bool has_timelines() const { return with_timelines_; }
  [[nodiscard]] bool is_live() const { return live_; }
  [[nodiscard]] const std::optional<Window>& window() const { return window_; }
  [[nodiscard]] bool has_lost_window() const { return lost_window_; }
  // A running process may have made records up to here, and counted calls along them.
  [[nodiscard]] std::uint64_t furthest_end() const { return furthest_end_; }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(char* start) const;
  };

  void map(int descriptor, std::uint64_t size);
  void map_file(std::uint64_t size);
  void copy(const format::FileView& live);
  bool read(Counters counters);
  bool read_from(const format::FileView& original, Counters counters, bool is_whole_file);
  void refresh_header();

  std::string name_;
  bool with_timelines_;
  std::unique_ptr<char, Unmap> memory_{nullptr, {0}};
  format::Header header_{};
  bool live_ = false;
  std::optional<Window> window_;
  bool lost_window_ = false;
  std::uint64_t furthest_end_ = 0;
};

}  // namespace arcprof::profile
