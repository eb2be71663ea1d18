#include "tools/formats/html/scaling_page.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "tools/formats/common/text.h"
#include "tools/formats/compare/scaling_report.h"

namespace arcprof::formats {
namespace {

constexpr std::array kCurveColours{"#d55e00", "#0072b2", "#009e73", "#cc79a7",
                                   "#e69f00", "#56b4e9", "#8c6d31", "#888888"};
constexpr double kPlotWidth = 760;
constexpr double kPlotHeight = 400;
constexpr int kMostPlotTicks = 12;

constexpr char kScalingHead[] = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>arcprof scaling</title>
<style>
:root { color-scheme: light dark }
body { font: 14px system-ui, sans-serif; max-width: 960px; margin: 1em auto; padding: 0 1em }
svg { width: 100%; max-width: 880px; fill: currentColor }
.grid { stroke: #8884 }
.curve { fill: none; stroke-width: 2 }
table { border-collapse: collapse }
th, td { padding: 2px 8px; text-align: right; white-space: nowrap; border-bottom: 1px solid #8884 }
.name { text-align: left; white-space: normal; overflow-wrap: anywhere }
</style>
<h1>How each function grows</h1>
)";

std::string as_html(const std::string& text) {
  std::string escaped;
  llvm::raw_string_ostream out(escaped);
  llvm::printHTMLEscaped(printable(text), out);
  return escaped;
}

// Dots are measured. A solid line is the fit, and it goes on dashed to the forecast.
class LogPlot {
 public:
  LogPlot(const analysis::Scaling& scaling, std::span<const analysis::ScaledFunction> functions)
      : scaling_(scaling), functions_(functions) {
    for (const analysis::ScaledFunction& function : functions) {
      const analysis::Series& series = function.cost;
      for (const double value : series.values) include(value);
      if (series.fit && !series.fit->is_poor()) include(on_curve(*series.fit, last_size_));
    }
    highest_ = std::max(highest_, lowest_ + 1);
  }

  [[nodiscard]] std::string svg() const {
    std::string text =
        fmt::format(R"svg(<svg viewBox="-80 -20 {} {}" role="img" aria-label="log-log plot">)svg",
                    kPlotWidth + 120, kPlotHeight + 70);
    for (int power = lowest_; power <= highest_;
         power += 1 + (highest_ - lowest_) / kMostPlotTicks) {
      text += fmt::format(R"(<path class="grid" d="M0 {0:.1f}H{1}"/>)"
                          R"(<text x="-8" y="{0:.1f}" dy="4" text-anchor="end">1e{2}</text>)",
                          y(std::pow(10, power)), kPlotWidth, power);
    }
    std::vector<double> sizes = scaling_.sizes;
    sizes.push_back(last_size_);
    for (const double size : sizes) {
      text += fmt::format(R"(<path class="grid" d="M{0:.1f} 0V{1}"/>)"
                          R"(<text x="{0:.1f}" y="{1}" dy="18" text-anchor="middle">{2}</text>)",
                          x(size), kPlotHeight, size);
    }
    text += fmt::format(
        R"(<text x="{}" y="{}" dy="42" text-anchor="middle">size of the input</text>)"
        R"svg(<text transform="rotate(-90)" x="{}" y="-58" text-anchor="middle">{}</text>)svg",
        kPlotWidth / 2, kPlotHeight, -kPlotHeight / 2, as_html(scaling_.metric.name));
    for (std::size_t index = functions_.size(); index-- > 0;)
      text += curve(functions_[index], kCurveColours[index]);
    return text + "</svg>\n";
  }

 private:
  static double on_curve(const analysis::PowerFit& fit, double size) {
    return fit.factor * std::pow(size, fit.exponent);
  }

  void include(double value) {
    if (!std::isnormal(value)) return;
    lowest_ = std::min(lowest_, static_cast<int>(std::floor(std::log10(value))));
    highest_ = std::max(highest_, static_cast<int>(std::ceil(std::log10(value))));
  }

  [[nodiscard]] double x(double size) const {
    const double first = scaling_.sizes.front();
    return kPlotWidth * std::log(size / first) / std::log(last_size_ / first);
  }
  [[nodiscard]] double y(double value) const {
    return kPlotHeight * (highest_ - std::log10(value)) / (highest_ - lowest_);
  }

  [[nodiscard]] std::string curve(const analysis::ScaledFunction& function,
                                  const char* colour) const {
    const analysis::Series& series = function.cost;
    std::string text = fmt::format(R"(<g stroke="{0}" fill="{0}"><title>{1}</title>)", colour,
                                   as_html(function.name));
    for (std::size_t index = 0; index < series.values.size(); ++index) {
      if (series.values[index] <= 0) continue;
      text += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4"/>)", x(scaling_.sizes[index]),
                          y(series.values[index]));
    }
    if (!series.fit) return text + "</g>";
    const auto line = [&, fit = *series.fit](double from, double to, int dash) {
      return fmt::format(
          R"(<path class="curve" stroke-dasharray="{}" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)", dash,
          x(from), y(on_curve(fit, from)), x(to), y(on_curve(fit, to)));
    };
    text += line(scaling_.sizes.front(), scaling_.sizes.back(), 0);
    if (!series.fit->is_poor()) text += line(scaling_.sizes.back(), last_size_, 6);
    return text + "</g>";
  }

  const analysis::Scaling& scaling_;
  std::span<const analysis::ScaledFunction> functions_;
  double last_size_ = analysis::kForecastFactor * scaling_.sizes.back();
  int lowest_ = 20;  // powers of ten
  int highest_ = 0;
};

}  // namespace

std::string scaling_page(const analysis::Scaling& scaling, std::size_t top) {
  const std::span rows =
      std::span(scaling.functions).first(std::min(top, scaling.functions.size()));
  std::string text = kScalingHead;
  for (const auto& [label, line] : scaling_heading(scaling))
    text += fmt::format("<p><b>{}</b> {}</p>\n", label, as_html(line));
  text += LogPlot(scaling, rows.first(std::min(rows.size(), kCurveColours.size()))).svg();
  text += "<p>Dots are measured. A line is the fit, and its dashed part the forecast. " +
          as_html(scaling_legend(scaling)) + "</p>\n<table><tr>";
  const std::size_t first = scaling.metric.name == "calls" ? 1 : 0;
  const auto add_cells = [&](const std::vector<std::string>& cells, const char* tag) {
    for (const std::string& cell : std::span(cells).subspan(first))
      text += fmt::format("<{0}>{1}</{0}>", tag, as_html(cell));
  };
  add_cells(scaling_titles(scaling), "th");
  text += "<th class=\"name\">name</th></tr>\n";
  for (std::size_t index = 0; index < rows.size(); ++index) {
    text += "<tr>";
    add_cells(scaling_cells(scaling, rows[index]), "td");
    text += fmt::format(
        R"(<td class="name" title="{}"><span style="color:{}">&#9679;</span> {}</td></tr>)"
        "\n",
        as_html(rows[index].built.name + " in " + rows[index].built.object_path),
        index < kCurveColours.size() && rows[index].share ? kCurveColours[index] : "transparent",
        as_html(rows[index].name));
  }
  return text + "</table></html>\n";
}

}  // namespace arcprof::formats
