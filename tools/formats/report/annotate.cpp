#include "tools/formats/report/annotate.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "tools/analysis/views/short_name.h"
#include "tools/formats/common/text.h"
#include "tools/support/error.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

using analysis::Cost;
using analysis::SiteCalls;

constexpr std::uint64_t kContextLines = 2;
constexpr std::uint64_t kLongestGapShown = 6;
constexpr double kNotableInlinePercent = 1;
constexpr std::size_t kInlinedNameWidth = 80;

struct Line {
  Cost self;
  std::map<Id, SiteCalls> calls;  // by callee
};

// The lines of one function in one file. Line 0 holds what has no known line.
struct Listing {
  std::string function;  // if it is inlined
  std::string file;
  std::map<std::uint32_t, Line> lines;
  double self_ns = 0;
  std::ptrdiff_t depth = 0;  // of inlining
};

// By inlined function and file, so the annotated function's own come first.
using Listings = std::map<std::pair<std::string, std::string>, Listing>;

Listing& listing_for(Listings& listings, const std::string& function, const std::string& file) {
  Listing& listing = listings[{function, file}];
  listing.function = function;
  listing.file = file;
  return listing;
}

// Charges each frame's line, so that a call of an inlined function shows that function's time.
void charge(Listings& listings, const profile::Location& frames, const Cost& cost) {
  std::set<const Listing*> charged;  // a recursive function may be inlined into itself
  for (const profile::SourceFrame& frame : frames) {
    const std::string inlined = frame.function.empty() ? "[unnamed]" : frame.function;
    Listing& listing = listing_for(listings, &frame == &frames.back() ? "" : inlined, frame.file);
    if (!charged.insert(&listing).second) continue;
    listing.lines[frame.line].self += cost;
    listing.self_ns += cost.ns;
    listing.depth = &frames.back() - &frame;
  }
}

Listings gather(const Results& results, Id vertex, const analysis::Places& places) {
  const profile::Function& function = results.function(vertex);
  const auto frames_of = [&](Id location) {
    return location == kNone ? profile::Location{{.function = "", .file = function.file}}
                             : results.profile.locations[location];
  };
  Listings listings;
  if (function.line != 0) listing_for(listings, "", function.file).lines[function.line] = {};
  for (const auto& [location, cost] : places.self) charge(listings, frames_of(location), cost);
  for (const auto& [key, calls] : places.calls) {
    const profile::SourceFrame site = frames_of(key.second).back();
    listing_for(listings, "", site.file).lines[site.line].calls[key.first] += calls;
  }
  return listings;
}

bool has_known_line(const Listings& listings) {
  return std::ranges::any_of(listings, [](const auto& entry) {
    return entry.second.lines.upper_bound(0) != entry.second.lines.end();
  });
}

// The lines with figures, their neighbours, and short gaps between those.
std::set<std::uint64_t> lines_to_show(const Listing& listing, std::uint64_t lines_in_file) {
  std::set<std::uint64_t> shown;
  for (const auto& [number, line] : listing.lines) {
    if (number == 0) continue;
    std::uint64_t first = number - std::min<std::uint64_t>(kContextLines, number - 1);
    if (shown.empty() && listing.function.empty()) first = number;  // where the function starts
    if (!shown.empty() && first <= *shown.rbegin() + kLongestGapShown) first = *shown.rbegin();
    const std::uint64_t last = std::min(number + kContextLines, lines_in_file);
    for (std::uint64_t each = first; each <= last; ++each) shown.insert(each);
    shown.insert(number);
  }
  return shown;
}

std::string source_text(std::string_view line) {
  constexpr std::size_t kTabStop = 8;
  if (line.ends_with('\r')) line.remove_suffix(1);
  std::string text;
  for (const char c : line) {
    text.append(c == '\t' ? kTabStop - (text.size() % kTabStop) : 1, c == '\t' ? ' ' : c);
  }
  return printable(text);
}

class AnnotationWriter {
 public:
  AnnotationWriter(const Results& results, Id vertex, analysis::NameLength length)
      : names_(printable_names(results, length)),
        name_(names_[vertex].qualified),
        vertex_(results.graph.vertices[vertex]),
        running_ns_(results.graph.running_ns),
        length_(length) {}

  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] std::string summary() const {
    return fmt::format(
        "{}\n{}, self {}{} ({:.1f}% of all running time{}), total {}{}\n", name_,
        vertex_.calls ? count_of(*vertex_.calls, "call", "calls") : "calls not counted",
        vertex_.self_estimated ? "~" : "", duration(vertex_.self_ns),
        percent(vertex_.running_ns(), running_ns_),
        vertex_.wait_ns > 0 ? "; " + duration(vertex_.wait_ns) + " waiting" : "",
        vertex_.total_estimated ? "~" : "", duration(vertex_.total_ns));
  }

  [[nodiscard]] std::string section(const Listing& listing,
                                    const std::vector<std::string>& source) const {
    Table table({{"", "%"},
                 {"", "self"},
                 {"", "waiting"},
                 {"", "line"},
                 {"", "source", Table::Align::kLeft}});
    std::uint64_t previous = 0;
    for (const std::uint64_t number : lines_to_show(listing, source.size())) {
      const bool skipped = previous != 0 && number > previous + 1;
      if (skipped && !source.empty()) table.add({"", "", "", "...", ""});
      const auto line = listing.lines.find(static_cast<std::uint32_t>(number));
      add_line(table, line == listing.lines.end() ? Line{} : line->second, std::to_string(number),
               number <= source.size() ? source_text(source[number - 1]) : "");
      previous = number;
    }
    if (const auto line = listing.lines.find(0); line != listing.lines.end()) {
      add_line(table, line->second, "?", "(no known line)");
    }
    return fmt::format("\n{}\n{}", title(listing), table.text());
  }

 private:
  [[nodiscard]] std::string title(const Listing& listing) const {
    const std::string file = listing.file.empty() ? "unknown file" : printable(listing.file);
    if (listing.function.empty()) return file + ":";
    const std::string function = length_ == analysis::NameLength::kFull
                                     ? listing.function
                                     : analysis::short_name(listing.function, kInlinedNameWidth);
    return fmt::format("Inlined {}, {:.1f}%, from {}:", printable(function),
                       percent(listing.self_ns, vertex_.self_ns), file);
  }

  void add_line(Table& table, const Line& line, const std::string& number,
                const std::string& text) const {
    const Cost& self = line.self;
    table.add({self.ns > 0 ? fmt::format("{:.1f}", percent(self.ns, vertex_.self_ns)) : "",
               self.ns > 0 ? duration(self.ns) : "", self.wait_ns > 0 ? duration(self.wait_ns) : "",
               number, text});
    const std::string indent(std::min(text.find_first_not_of(' '), text.size()), ' ');
    for (const auto& [callee, calls] : line.calls) {
      table.add({"", "", "", "",
                 fmt::format("{}  => {}: {}{}", indent, names_[callee].qualified,
                             calls.count ? count_of(*calls.count, "call", "calls") : "sampled",
                             calls.total.ns > 0 ? ", " + duration(calls.total.ns) : "")});
    }
  }

  std::vector<analysis::FunctionName> names_;
  std::string name_;
  const analysis::Vertex& vertex_;
  double running_ns_;
  analysis::NameLength length_;
};

}  // namespace

std::string annotate(const Results& results, Id vertex, const analysis::Places& places,
                     analysis::NameLength length, const ReadSource& read_source) {
  const AnnotationWriter writer(results, vertex, length);
  const Listings listings = gather(results, vertex, places);
  if (!has_known_line(listings)) {
    throw Error(fmt::format(
        "{} has no debug information; build it with -g, or name the folder of its debug file "
        "with --search-path",
        writer.name()));
  }

  std::string text = writer.summary();
  std::vector<const Listing*> inlined;
  std::size_t minor = 0;
  for (const auto& [key, listing] : listings) {
    if (listing.function.empty()) {
      text += writer.section(listing, read_source(listing.file));
    } else if (percent(listing.self_ns, results.graph.vertices[vertex].self_ns) >=
               kNotableInlinePercent) {
      inlined.push_back(&listing);
    } else {
      ++minor;
    }
  }
  // Of two with equal time, the one that inlines the other comes first.
  std::ranges::sort(inlined, {},
                    [](const Listing* each) { return std::pair(-each->self_ns, each->depth); });
  for (const Listing* listing : inlined)
    text += writer.section(*listing, read_source(listing->file));
  if (minor > 0) {
    text += fmt::format("\n({} under {}% not listed)\n",
                        count_of(minor, "inlined function", "inlined functions"),
                        kNotableInlinePercent);
  }
  return text;
}

}  // namespace arcprof::formats
