#include "tools/support/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdlib>

namespace arcprof {
namespace {

constexpr std::size_t kUsualWidth = 80;
constexpr std::size_t kUsualHeight = 24;
constexpr std::size_t kLeastTextWidth = 10;
constexpr double kHotPercent = 20;
constexpr double kWarmPercent = 5;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string_view first_character(std::string_view text) {
  return text.substr(0, std::max(1, std::countl_one(static_cast<unsigned char>(text.front()))));
}

// fmt knows which characters are wide, and shows it in how it pads them. fmt::formatted_size and
// fmt::format_to do not link with clang 19, which mangles a name in fmt 9 differently from GCC.
std::size_t character_columns(std::string_view character) {
  return character.size() == 1 ? 1 : 2 + character.size() - fmt::format("{:2}", character).size();
}

}  // namespace

std::string Terminal::paint(Style style, std::string_view text) const {
  constexpr std::array<std::string_view, 6> kCodes{"", "1", "2", "33", "1;31", "36"};
  if (!colour || style == Style::kPlain || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<std::size_t>(style)], text);
}

std::string Terminal::paragraph(std::string_view text, std::string_view label,
                                Style label_style) const {
  std::string lines = paint(label_style, label);
  const std::size_t room = std::max(width, label.size() + kLeastTextWidth) - label.size();
  while (present() && head_of(text, room).size() < text.size()) {
    const std::size_t fitting = head_of(text, room).size();
    const std::size_t blank = text.rfind(' ', fitting);
    const bool between_words = blank != std::string_view::npos && blank > 0;
    lines += text.substr(0, between_words ? blank : fitting);
    lines += '\n' + std::string(label.size(), ' ');
    text.remove_prefix(between_words ? blank + 1 : fitting);
  }
  return lines.append(text) + '\n';
}

Terminal terminal_at(int descriptor) {
  if (::isatty(descriptor) == 0) return {};
  winsize size{};
  ::ioctl(descriptor, TIOCGWINSZ, &size);  // a serial line has none
  const std::string_view asked = variable("COLUMNS");
  unsigned short columns = 0;
  std::from_chars(asked.data(), asked.data() + asked.size(), columns);
  // A stale COLUMNS must not make lines longer than the window.
  if (size.ws_col > 0 && (columns == 0 || columns > size.ws_col)) columns = size.ws_col;
  return {.width = columns > 0 ? columns : kUsualWidth,
          .height = size.ws_row > 0 ? size.ws_row : kUsualHeight,
          .colour = variable("NO_COLOR").empty() && variable("TERM") != "dumb"};
}

Style heat(double percent) {
  if (percent >= kHotPercent) return Style::kHot;
  return percent >= kWarmPercent ? Style::kWarm : Style::kPlain;
}

std::size_t columns_of(std::string_view text) {
  std::size_t columns = 0;
  while (!text.empty()) {
    const std::string_view character = first_character(text);
    columns += character_columns(character);
    text.remove_prefix(character.size());
  }
  return columns;
}

std::string_view head_of(std::string_view text, std::size_t columns) {
  std::size_t size = 0;
  while (size < text.size()) {
    const std::string_view character = first_character(text.substr(size));
    if (character_columns(character) > columns) break;
    columns -= character_columns(character);
    size += character.size();
  }
  return text.substr(0, size);
}

std::string_view tail_of(std::string_view text, std::size_t columns) {
  for (std::size_t left = columns_of(text); left > columns;) {
    const std::string_view character = first_character(text);
    left -= character_columns(character);
    text.remove_prefix(character.size());
  }
  return text;
}

}  // namespace arcprof
