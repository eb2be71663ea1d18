#include "tools/cli/top_screen.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdio>

#include "tools/support/error.h"
#include "tools/support/terminal.h"

#define NCURSES_NOMACROS  // such as move, erase and clear
#include <curses.h>

namespace arcprof::cli {
namespace {

using formats::SortKey;
using profile::kNone;

constexpr int kEscape = 27;
constexpr int kEscapeDelayMs = 50;
constexpr int kLongestWaitMs = 1000;
constexpr std::size_t kMostHeadingLines = 3;

void put(int row, const std::string& text, attr_t style) {
  wmove(stdscr, row, 0);
  wattrset(stdscr, static_cast<int>(style));
  const auto width = static_cast<std::size_t>(COLS);
  // curses would go on in the next line.
  std::string fitted = text;
  while (columns_of(fitted) > width) {
    std::size_t last = fitted.size() - 1;
    while (last != 0 && (fitted[last] & 0xc0) == 0x80) --last;
    fitted.resize(std::min(last, 4 * width));
  }
  waddstr(stdscr, (fitted + std::string(width - columns_of(fitted), ' ')).c_str());
}

bool has_lost_terminal() {
  pollfd input{.fd = STDIN_FILENO, .events = 0, .revents = 0};
  return poll(&input, 1, 0) > 0;
}

}  // namespace

TopScreen::TopScreen(formats::TopView view) : view_(std::move(view)) {
  std::setlocale(LC_CTYPE, "");
  if (newterm(nullptr, stdout, stdin) == nullptr)
    throw Error("cannot drive this terminal. Check the variable TERM, or use --batch.");
  cbreak();
  noecho();
  keypad(stdscr, true);
  set_escdelay(kEscapeDelayMs);
  curs_set(0);
}

TopScreen::~TopScreen() { endwin(); }

void TopScreen::lay_out(const analysis::Rates& rates) {
  const formats::TopTable table(rates, view_, static_cast<std::size_t>(COLS));
  heading_ = table.heading();
  heading_.resize(std::min(heading_.size(), kMostHeadingLines));
  std::vector<analysis::Rate> rows;  // of all parts, so that their columns line up
  lines_.clear();
  const auto add = [&](const std::vector<analysis::Rate>& part) {
    for (const analysis::Rate& row : table.in_order(part)) {
      lines_.push_back({"", false, row.function});
      rows.push_back(row);
    }
  };
  if (!rates.profile().processes.at(0).paused) {
    std::vector<analysis::Rate> functions = rates.functions(view_.by_thread);
    std::erase_if(functions, [&](const analysis::Rate& row) {
      return !opened_.empty() && row.function != opened_.back();
    });
    add(functions);
    if (!opened_.empty()) {
      const std::string name = table.name_of(opened_.back());
      lines_.push_back({"Callers of " + name + ", with their share of it", true});
      add(rates.neighbours(opened_.back(), /*callers=*/true));
      lines_.push_back({"Callees of " + name, true});
      add(rates.neighbours(opened_.back(), /*callers=*/false));
    }
  }
  std::vector<std::string> texts = table.lines(rows);
  auto text = texts.begin();
  titles_ = std::move(*text++);
  for (Line& line : lines_) {
    if (!line.is_title) line.text = std::move(*text++);
  }
  if (cursor_ < lines_.size() && lines_[cursor_].function == selected_) return;
  const auto found = std::ranges::find(lines_, selected_, &Line::function);
  if (selected_ != kNone && found != lines_.end())
    cursor_ = static_cast<std::size_t>(found - lines_.begin());
}

void TopScreen::draw() {
  werase(stdscr);
  int row = 0;
  for (const std::string& line : heading_) put(row++, line, A_NORMAL);
  put(row++, titles_, A_BOLD);
  const auto room = static_cast<std::size_t>(std::max(LINES - row - 1, 1));
  cursor_ = std::min(cursor_, std::max<std::size_t>(lines_.size(), 1) - 1);
  first_shown_ = std::clamp(first_shown_, cursor_ - std::min(cursor_, room - 1), cursor_);
  for (std::size_t line = first_shown_; line < std::min(lines_.size(), first_shown_ + room); ++line)
    put(row++, lines_[line].text,
        line == cursor_         ? A_REVERSE
        : lines_[line].is_title ? A_BOLD
                                : A_NORMAL);
  const std::string keys =
      std::string(opened_.empty() ? "Enter callers/callees" : "Enter open  Esc back") +
      "  s t w c sort  H threads  Space " + (held_ ? "go on (held)" : "hold") + "  q quit";
  put(LINES - 1, keys, A_DIM);
  wrefresh(stdscr);
}

void TopScreen::move_cursor(std::ptrdiff_t lines) {
  if (lines_.empty()) return;
  const auto last = static_cast<std::ptrdiff_t>(lines_.size()) - 1;
  auto line = std::clamp(static_cast<std::ptrdiff_t>(cursor_) + lines, std::ptrdiff_t{0}, last);
  while (lines_[line].is_title && line > 0 && line < last) line += lines > 0 ? 1 : -1;
  cursor_ = static_cast<std::size_t>(line);
  selected_ = lines_[cursor_].function;
}

void TopScreen::open_selected() {
  if (cursor_ >= lines_.size() || lines_[cursor_].function == kNone) return;
  if (opened_.empty() || opened_.back() != lines_[cursor_].function)
    opened_.push_back(lines_[cursor_].function);
  selected_ = kNone;
  cursor_ = 0;
}

void TopScreen::go_back() {
  if (opened_.empty()) return;
  selected_ = opened_.back();
  opened_.pop_back();
}

bool TopScreen::obey(int key) {
  const auto sort = [this](SortKey order) {
    view_.order = order;
    selected_ = kNone;
    cursor_ = 0;
  };
  const auto all = static_cast<std::ptrdiff_t>(lines_.size());
  if (key == KEY_UP || key == 'k') move_cursor(-1);
  if (key == KEY_DOWN || key == 'j') move_cursor(1);
  if (key == KEY_PPAGE || key == KEY_NPAGE) move_cursor(key == KEY_NPAGE ? LINES - 3 : 3 - LINES);
  if (key == KEY_HOME || key == KEY_END) move_cursor(key == KEY_END ? all : -all);
  if (key == '\n' || key == KEY_ENTER || key == KEY_RIGHT) open_selected();
  if (key == kEscape || key == KEY_LEFT || key == KEY_BACKSPACE) go_back();
  if (key == 's') sort(SortKey::kSelf);
  if (key == 't') sort(SortKey::kTotal);
  if (key == 'w') sort(SortKey::kWait);
  if (key == 'c') sort(SortKey::kCallCount);
  if (key == 'H') view_.by_thread = !view_.by_thread;
  if (key == ' ') held_ = !held_;
  return key != 'q';
}

bool TopScreen::show(const analysis::Rates* rates, std::chrono::steady_clock::time_point until) {
  if (rates == nullptr) heading_ = {"Measuring the first interval..."};
  for (;;) {
    if (rates != nullptr) lay_out(*rates);
    draw();
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(until - std::chrono::steady_clock::now())
            .count();
    wtimeout(stdscr, held_ ? kLongestWaitMs
                           : static_cast<int>(std::clamp<std::int64_t>(left, 0, kLongestWaitMs)));
    const int key = wgetch(stdscr);
    if (key == ERR ? has_lost_terminal() : !obey(key)) return false;
    if (!held_ && std::chrono::steady_clock::now() >= until) return true;
  }
}

}  // namespace arcprof::cli
