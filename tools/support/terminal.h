// Fitting and colouring text for a terminal. The text must be printable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace arcprof {

enum class Style : std::uint8_t { kPlain, kTitle, kFaint, kWarm, kHot, kCommand };

// The default is a file or a pipe, for which nothing is changed.
struct Terminal {
  std::size_t width = 0;
  std::size_t height = 0;
  bool colour = false;

  [[nodiscard]] bool present() const { return width > 0; }
  [[nodiscard]] std::string paint(Style style, std::string_view text) const;
  // `label`, then the text and a line's end. On a terminal, the text is wrapped beside the label.
  [[nodiscard]] std::string paragraph(std::string_view text, std::string_view label = "",
                                      Style label_style = Style::kTitle) const;
};

// Honours COLUMNS, NO_COLOR and TERM=dumb.
Terminal terminal_at(int descriptor);

// For a figure that is this percentage of the whole.
Style heat(double percent);

std::size_t columns_of(std::string_view text);

// The longest start and the longest end of `text` that fit.
std::string_view head_of(std::string_view text, std::size_t columns);
std::string_view tail_of(std::string_view text, std::size_t columns);

}  // namespace arcprof
