// The full-screen view of `arcprof top`.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

#include "tools/formats/report/top_table.h"

namespace arcprof::cli {

// Has the terminal for as long as it lives.
class TopScreen {
 public:
  // Throws Error if the terminal is of no known kind.
  explicit TopScreen(formats::TopView view);
  TopScreen(const TopScreen&) = delete;
  TopScreen& operator=(const TopScreen&) = delete;
  ~TopScreen();

  // Draws it and obeys keys until the time is up and the view is not held. `rates` is null
  // during the first interval. Returns false if the user has quit.
  bool show(const analysis::Rates* rates, std::chrono::steady_clock::time_point until);

 private:
  struct Line {
    std::string text;
    bool is_title = false;
    profile::FunctionId function = profile::kNone;  // that Enter opens
  };

  void lay_out(const analysis::Rates& rates);
  void draw();
  void move_cursor(std::ptrdiff_t lines);
  void open_selected();
  void go_back();
  bool obey(int key);

  formats::TopView view_;
  bool held_ = false;
  std::vector<profile::FunctionId> opened_;  // the last is shown with its callers and callees
  std::vector<std::string> heading_;
  std::string titles_;
  std::vector<Line> lines_;
  std::size_t cursor_ = 0;
  profile::FunctionId selected_ =
      profile::kNone;  // once the user has chosen, the cursor follows it
  std::size_t first_shown_ = 0;
};

}  // namespace arcprof::cli
