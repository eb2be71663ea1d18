#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <unordered_map>

#include "tools/analysis/views/line_profile.h"
#include "tools/formats/common/text.h"
#include "tools/formats/export/writers.h"

namespace arcprof::formats {
namespace {

using analysis::Places;
using analysis::SiteCalls;

constexpr const char* kUnknown = "???";

// Gives "(n) name" at first and "(n)" after that. The number also keeps a name that starts with
// "(1)" from being read as one.
class NameTable {
 public:
  std::string operator()(const std::string& name) {
    const auto [entry, is_new] = numbers_.try_emplace(name, numbers_.size() + 1);
    return is_new ? fmt::format("({}) {}", entry->second, name)
                  : fmt::format("({})", entry->second);
  }

 private:
  std::unordered_map<std::string, std::size_t> numbers_;
};

struct Position {
  std::string file;
  std::uint32_t line = 0;  // 0 if unknown

  auto operator<=>(const Position&) const = default;
};

struct Identity {
  std::string object;
  std::string name;
  Position start;
};

std::string or_unknown(const std::string& path) {
  return path.find_first_not_of(' ') == std::string::npos ? kUnknown : printable(path);
}

// callgrind_annotate trips over a file that has only line 0, so such a place goes to `fallback`.
Position position(const std::string& file, std::uint32_t line, const std::string& fallback) {
  return {.file = line == 0 ? fallback : or_unknown(file), .line = line};
}

// The readers merge functions of one name, whatever their objects, so these names are distinct.
std::vector<Identity> identify(const Results& results, analysis::NameLength length) {
  std::vector<std::string> names = distinct_names(results, length);
  std::vector<Identity> identities;
  for (const VertexId id : results.graph.vertices.ids()) {
    const profile::Function& function = results.function(id);
    std::string name = std::move(names[id]);
    if (!results.graph.vertices[id].counted && !function.placeholder) name += " [sampled]";
    const profile::ObjectId object = function.object;
    identities.push_back(
        {.object = object == kNone ? kUnknown : or_unknown(results.profile.objects[object].path),
         .name = std::move(name),
         .start = position(function.file, function.line, kUnknown)});
  }
  return identities;
}

using Sites = std::map<Position, SiteCalls>;

// The format cannot say "no calls" or "unknown", so such a site gets a count of 1. To keep true
// counts exact, it instead gives its time to a counted site of the same arc, where there is one.
void settle_counts(Sites& sites) {
  const auto uncounted = [](const auto& site) { return site.second.count.value_or(0) == 0; };
  const auto counted = std::ranges::find_if_not(sites, uncounted);
  for (auto& site : sites) {
    if (!uncounted(site)) continue;
    if (counted == sites.end()) {
      site.second.count = 1;
    } else {
      counted->second.total.add(site.second.total);
    }
  }
  std::erase_if(sites, uncounted);
}

std::vector<MetricId> events_of(const Results& results) {
  std::vector<MetricId> events = profile::shown_metrics(results.profile);
  events.insert(events.begin(), kElapsed);
  return events;
}

std::string declare_events(const Results& results) {
  std::string text;
  std::string names;
  for (const MetricId id : events_of(results)) {
    const Measure measure = results.measure(id);
    std::string name = id == kElapsed ? "ns" : id == kRunning ? "run_ns" : measure.metric.name;
    std::ranges::replace(name, '-', '_');
    std::string title = measure.noun() + (measure.metric.is_time() ? " (ns)" : "");
    title[0] = static_cast<char>(std::toupper(title[0]));
    text += fmt::format("event: {} : {}\n", name, title);
    names += " " + name;
  }
  return text + "events:" + names + "\n";
}

class BodyWriter {
 public:
  BodyWriter(const Results& results, analysis::NameLength length)
      : locations_(results.profile.locations),
        identities_(identify(results, length)),
        events_(events_of(results)),
        totals_(events_.size()) {
    const auto lines = analysis::sum_by_line(results.profile, results.tree, results.graph);
    // Readers sum a function's incoming arcs for its total, so a thread's root needs a caller too.
    add_function({.object = kUnknown, .name = "[root]", .start = {.file = kUnknown}},
                 lines.of_roots, 0);
    for (const VertexId id : lines.of_vertex.ids()) {
      add_function(identities_[id], lines.of_vertex[id], results.graph.vertices[id].self[kCalls]);
    }
  }

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string totals() const { return fmt::format("{}", fmt::join(totals_, " ")); }

 private:
  void add_function(const Identity& function, const Places& places, double entries) {
    home_file_ = current_file_ = function.start.file;
    text_ += fmt::format("\nob={}\nfl={}\nfn={}\n", objects_(function.object), files_(home_file_),
                         functions_(function.name));
    add_self_costs(function, places, entries);
    add_calls(places);
    move_to(home_file_);
  }

  void add_self_costs(const Identity& function, const Places& places, double entries) {
    // Readers list only lines near a cost, so the first line and the call sites get one, even 0.
    std::map<Position, Values> costs;
    costs[function.start].add(kCalls, entries);
    for (const auto& [key, calls] : places.calls) costs.try_emplace(call_site(key.second));
    for (const auto& [location, cost] : places.self) costs[innermost_line(location)].add(cost);
    for (const auto& [where, cost] : costs) {
      move_to(where.file);
      add_cost(where.line, cost);
      for (std::size_t i = 0; i < events_.size(); ++i) totals_[i] += whole_number(cost[events_[i]]);
    }
  }

  void add_calls(const Places& places) {
    std::map<VertexId, Sites> by_callee;
    for (const auto& [key, calls] : places.calls) {
      const auto [callee, location] = key;
      by_callee[callee][call_site(location)].add(calls);
    }
    for (auto& [id, sites] : by_callee) {
      settle_counts(sites);
      const Identity& callee = identities_[id];
      for (const auto& [where, calls] : sites) {
        move_to(where.file);
        text_ += fmt::format("cob={}\ncfi={}\ncfn={}\ncalls={} {}\n", objects_(callee.object),
                             files_(callee.start.file), functions_(callee.name),
                             calls.count.value_or(1), callee.start.line);
        add_cost(where.line, calls.total);
      }
    }
  }

  void move_to(const std::string& file) {
    if (file == current_file_) return;
    text_ += fmt::format("{}={}\n", file == home_file_ ? "fe" : "fi", files_(file));
    current_file_ = file;
  }

  void add_cost(std::uint32_t line, const Values& cost) {
    text_ += std::to_string(line);
    for (const MetricId event : events_) text_ += ' ' + std::to_string(whole_number(cost[event]));
    text_ += '\n';
  }

  [[nodiscard]] Position innermost_line(LocationId location) const {
    if (location == kNone) return {.file = home_file_};
    for (const profile::SourceFrame& frame : locations_[location]) {
      if (frame.line != 0) return position(frame.file, frame.line, home_file_);
    }
    return {.file = home_file_};
  }

  // The caller's own line, not an inlined one: callgrind_annotate would split the caller by file.
  [[nodiscard]] Position call_site(LocationId location) const {
    if (location == kNone) return {.file = home_file_};
    const profile::SourceFrame& frame = locations_[location].back();
    return position(frame.file, frame.line, home_file_);
  }

  const std::vector<profile::Location>& locations_;
  std::vector<Identity> identities_;
  std::vector<MetricId> events_;
  std::vector<std::uint64_t> totals_;
  NameTable objects_;
  NameTable files_;
  NameTable functions_;
  std::string home_file_;
  std::string current_file_;
  std::string text_;
};

}  // namespace

std::string callgrind(const Results& results, const ExportOptions& options) {
  const std::vector<profile::Process>& processes = results.profile.processes;
  const BodyWriter body(results, options.names);
  std::string filters;
  for (const std::string& note : results.filtered.notes) {
    filters += fmt::format("desc: Filter: {}\n", printable(note));
  }
  return fmt::format(
      "# callgrind format\n"
      "version: 1\n"
      "creator: arcprof " ARCPROF_VERSION
      "\n"
      "cmd: {0}\n"
      "{3}"
      "positions: line\n"
      "{4}"
      "summary: {1}\n"
      "{2}\n"
      "totals: {1}\n",
      or_unknown(processes.empty() ? "" : command_line(processes.front())), body.totals(),
      body.text(), filters, declare_events(results));
}

}  // namespace arcprof::formats
