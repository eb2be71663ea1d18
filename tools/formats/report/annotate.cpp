#include "tools/formats/report/annotate.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "tools/analysis/views/line_counts.h"
#include "tools/formats/common/text.h"
#include "tools/support/error.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

using analysis::SiteCalls;

constexpr std::uint64_t kContextLines = 2;
constexpr std::uint64_t kLongestGapShown = 6;
constexpr double kNotableInlinePercent = 1;
constexpr std::size_t kInlinedNameWidth = 80;

struct Line {
  Values self;
  std::map<VertexId, SiteCalls> calls;    // by callee
  Values own;                             // without the functions that are inlined here
  std::map<std::string, Values> inlined;  // the own values of those, by symbol
};

// The lines of one function in one file. Line 0 holds what has no known line.
struct Listing {
  std::string function;  // if it is inlined
  std::string file;
  std::map<std::uint32_t, Line> lines;
  Values self;
  Values own;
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
void charge(Listings& listings, const profile::Location& frames, const Values& values) {
  std::set<const Listing*> charged;  // a recursive function may be inlined into itself
  for (const profile::SourceFrame& frame : frames) {
    const std::string inlined = frame.function.empty() ? "[unnamed]" : frame.function;
    Listing& listing = listing_for(listings, &frame == &frames.back() ? "" : inlined, frame.file);
    if (&frame == &frames.front()) {
      listing.lines[frame.line].own.add(values);
      listing.own.add(values);
    } else if (&frame == &frames[1]) {
      listing.lines[frame.line].inlined[frames.front().function].add(values);
    }
    if (!charged.insert(&listing).second) continue;
    listing.lines[frame.line].self.add(values);
    listing.self.add(values);
    listing.depth = &frames.back() - &frame;
  }
}

Listings gather(const Results& results, VertexId vertex, const analysis::Places& places) {
  const profile::Function& function = results.function(vertex);
  const auto frames_of = [&](LocationId location) {
    return location == kNone ? profile::Location{{.function = "", .file = function.file}}
                             : results.profile.locations[location];
  };
  Listings listings;
  if (function.line != 0) listing_for(listings, "", function.file).lines[function.line] = {};
  for (const auto& [location, values] : places.self) charge(listings, frames_of(location), values);
  for (const auto& [key, calls] : places.calls) {
    const profile::SourceFrame site = frames_of(key.second).back();
    listing_for(listings, "", site.file).lines[site.line].calls[key.first].add(calls);
    // A line's calls are those that it makes.
    if (results.chosen != kCalls || !results.graph.vertices[key.first].counted) continue;
    Values made;
    made.add(kCalls, static_cast<double>(calls.count.value_or(0)));
    charge(listings, frames_of(key.second), made);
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

// The compiler gives such a line some of the jumps that pass it, and not others.
bool is_brace(const std::string& text) {
  const std::size_t rest = text.find_first_not_of(" {};");
  return text.find_first_of("{}") < rest && (rest == std::string::npos || text[rest] == '/');
}

class AnnotationWriter {
 public:
  AnnotationWriter(const Results& results, VertexId vertex, analysis::NameLength length)
      : names_(printable_names(results, length)),
        name_(names_[vertex].qualified),
        vertex_(results.graph.vertices[vertex]),
        self_(results.chosen_or(kRunning)),
        measure_(results.chosen_or(kElapsed)),
        work_(results.profile.metrics.find(profile::kWork)),
        counts_(results.profile.metrics),
        length_(length) {
    measure_.whole = measure_.id == kCalls ? 0 : vertex_.self[measure_.id];
    if (measure_.id != kCalls) return;
    for (const ArcId arc : vertex_.arcs_out)
      measure_.whole += static_cast<double>(results.graph.arcs[arc].calls.value_or(0));
  }

  [[nodiscard]] double share_of(const Listing& listing) const {
    return measure_.share(listing.self[measure_.id]);
  }

  // A short run has few samples, and then only its work shows what matters.
  [[nodiscard]] bool is_notable(const Listing& listing) const {
    return std::max(share_of(listing), percent(listing.self[work_], vertex_.self[work_])) >=
           kNotableInlinePercent;
  }

  [[nodiscard]] std::string legend() const {
    if (!counts_.are_known()) return "";
    return std::string(
               "\n(runs: of the code that the optimiser has left; at -O0, of the source)\n") +
           (has_rewritten_ ? "(~ the optimiser has copied or vectorised this line)\n" : "");
  }

  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] std::string summary() const {
    const auto figure = [](const std::string& marks, const std::string& value,
                           const std::string& error) {
      return marks + value + (error.empty() ? "" : " " + error);
    };
    std::string text =
        name_ + "\n" +
        (vertex_.counted ? count_of(vertex_.calls, "call", "calls") : "calls not counted");
    if (self_.id != kCalls) {
      text += fmt::format(", self {} ({:.1f}% of all {})",
                          figure(self_.self_marks(vertex_), self_.brief(vertex_.self[self_.id]),
                                 self_.self_error(vertex_)),
                          self_.share(vertex_.self[self_.id]), self_.noun());
    }
    const bool adds_waiting = self_.id != measure_.id;
    if (adds_waiting && vertex_.self[kWaiting] > 0)
      text += " and " + duration(vertex_.self[kWaiting]) + " waiting";
    return text + ", total " +
           figure(measure_.total_marks(vertex_), measure_.brief(vertex_.total[measure_.id]),
                  measure_.total_error(vertex_)) +
           (adds_waiting && vertex_.total[kWaiting] > 0 ? " with waiting\n" : "\n");
  }

  std::string section(const Listing& listing, const std::vector<std::string>& source) {
    Table table({{"", "%"},
                 {"", measure_.id == kCalls ? "calls made" : measure_.metric.name},
                 {"", "waiting"},
                 {"", "work"},
                 {"", "runs"},
                 {"", "line"},
                 {"", "source", Table::Align::kLeft}});
    std::uint64_t previous = 0;
    for (const std::uint64_t number : lines_to_show(listing, source.size())) {
      const bool skipped = previous != 0 && number > previous + 1;
      if (skipped && !source.empty()) table.add({"", "", "", "", "", "...", ""});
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
    const std::string function =
        analysis::name_inlined(listing.function, length_, kInlinedNameWidth);
    return fmt::format("Inlined {}, {}{:.1f}%, from {}:", printable(function),
                       counts_.has_calls(listing.own) ? inlined_calls(listing.own) + ", " : "",
                       share_of(listing), file);
  }

  [[nodiscard]] std::string inlined_calls(const Values& lines) const {
    const std::optional<std::uint64_t> calls = counts_.calls(lines);
    return calls ? count_of(*calls, "call", "calls") : "calls unknown";
  }

  std::string runs_of(const Line& line) {
    const std::optional<double> runs = counts_.runs(line.own);
    has_rewritten_ |= counts_.is_rewritten(line.own);
    return runs ? fmt::format("{}{:.0f}", counts_.is_rewritten(line.own) ? "~" : "", *runs) : "";
  }

  void add_line(Table& table, const Line& line, const std::string& number,
                const std::string& text) {
    const double work = measure_.id != work_ ? line.self[work_] : 0;
    const double self = line.self[measure_.id];
    const double wait_ns = measure_.id == kElapsed ? line.self[kWaiting] : 0;
    table.add({self > 0 ? fmt::format("{:.1f}", measure_.share(self)) : "",
               self > 0 ? measure_.brief(self) : "", wait_ns > 0 ? duration(wait_ns) : "",
               work > 0 ? fmt::format("{:.0f}", work) : "", is_brace(text) ? "" : runs_of(line),
               number, text});
    const std::string indent(std::min(text.find_first_not_of(' '), text.size()), ' ');
    std::vector<std::pair<VertexId, SiteCalls>> by_name(line.calls.begin(), line.calls.end());
    std::ranges::sort(by_name, {}, [&](const auto& call) { return names_[call.first].qualified; });
    for (const auto& [callee, calls] : by_name) {
      const double total = calls.total[measure_.id];
      const char* start = calls.is_share && measure_.id != kElapsed ? ", ~" : ", ";
      table.add(
          {"", "", "", "", "", "",
           fmt::format("{}  => {}: {}{}", indent, names_[callee].qualified,
                       calls.count ? count_of(*calls.count, "call", "calls") : "sampled",
                       total > 0 && measure_.id != kCalls ? start + measure_.brief(total) : "")});
    }
    for (const auto& [symbol, lines] : line.inlined) {
      if (!counts_.has_calls(lines)) continue;
      const std::string function = analysis::name_inlined(symbol, length_, kInlinedNameWidth);
      table.add({"", "", "", "", "", "",
                 fmt::format("{}  => {}: {}, inlined", indent, printable(function),
                             inlined_calls(lines))});
    }
  }

  std::vector<analysis::FunctionName> names_;
  std::string name_;
  const analysis::Vertex& vertex_;
  Measure self_;
  Measure measure_;  // of the lines; its whole is the function's
  MetricId work_;
  analysis::LineCounts counts_;
  analysis::NameLength length_;
  bool has_rewritten_ = false;
};

}  // namespace

std::string annotate(const Results& results, VertexId vertex, const analysis::Places& places,
                     analysis::NameLength length, const ReadSource& read_source) {
  AnnotationWriter writer(results, vertex, length);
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
    } else if (writer.is_notable(listing)) {
      inlined.push_back(&listing);
    } else {
      ++minor;
    }
  }
  // Of two with equal time, the one that inlines the other comes first.
  std::ranges::sort(inlined, {}, [&](const Listing* each) {
    return std::pair(-writer.share_of(*each), each->depth);
  });
  for (const Listing* listing : inlined)
    text += writer.section(*listing, read_source(listing->file));
  if (minor > 0) {
    text += fmt::format("\n({} under {}% not listed)\n",
                        count_of(minor, "inlined function", "inlined functions"),
                        kNotableInlinePercent);
  }
  return text + writer.legend();
}

}  // namespace arcprof::formats
