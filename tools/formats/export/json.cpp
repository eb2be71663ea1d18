#include "tools/analysis/merge/ranks.h"
#include "tools/analysis/views/latency.h"
#include "tools/formats/common/json_parts.h"
#include "tools/formats/export/latency_json.h"
#include "tools/formats/export/locks_json.h"
#include "tools/formats/export/writers.h"

namespace arcprof::formats {
namespace {

const char* ending_name(profile::Ending ending) {
  switch (ending) {
    case profile::Ending::kNormal:
      return "normal";
    case profile::Ending::kExec:
      return "exec";
    case profile::Ending::kStillRunning:
      return "running";
    case profile::Ending::kSnapshot:
      return "snapshot";
    case profile::Ending::kAbnormal:
      break;
  }
  return "abnormal";
}

void put_process(Json& json, const profile::Process& process) {
  json.field("pid", process.pid);
  json.field("program", process.program);
  json.field("host", process.host);
  json.field("compilers", process.compilers);
  json.field("rank", process.rank);
  json.field_if(process.ranks != 0, "ranks", process.ranks);
  json.field("windowed", process.windowed);
  json.field("paused", process.paused);
  json.field("mode", process.mode == profile::Mode::kAuto ? "auto" : "exact");
  json.field("clock", process.clock == profile::Clock::kTsc ? "tsc" : "monotonic");
  json.field("ending", ending_name(process.ending));
  json.field("elapsed_ns", whole_number(process.elapsed_ns));
  json.field("samples", process.perf_samples + process.timer_samples);
}

template <typename Figure>
void put_over_ranks(Json& json, const char* key, const analysis::OverRanks<Figure>& over) {
  json.attributeObject(key, [&] {
    if constexpr (std::is_floating_point_v<Figure>) {
      json.field("min", whole_number(over.least));
      json.field("mean", whole_number(over.mean));
      json.field("max", whole_number(over.most));
    } else {
      json.field("min", over.least);
      json.field("mean", over.mean);
      json.field("max", over.most);
    }
    json.field("min_rank", over.least_rank);
    json.field("max_rank", over.most_rank);
  });
}

class JsonExport {
 public:
  explicit JsonExport(const Results& results)
      : results_(results),
        graph_(results.graph),
        metrics_(profile::shown_metrics(results.profile)),
        latencies_(analysis::summarize_latency(results.profile, results.tree, graph_,
                                               results.filtered.threads)),
        has_error_bars_(results.all_recorded(profile::kRunningVariance)) {
    for (const MetricId metric : results.profile.metrics.ids())
      has_paths_.push_back(profile::has_paths(results.profile, metric));
    const auto& nodes = results.tree.nodes;
    const auto arc_into = [&](NodeId id) {
      const NodeId parent = nodes[id].parent;
      return profile::key_of(parent != kNone ? graph_.vertex_of[nodes[parent].function] : kNone,
                             graph_.vertex_of[nodes[id].function]);
    };
    for (const analysis::Sum& sum : analysis::sum_by(
             results.tree,
             [&](NodeId id) { return nodes[id].outermost() ? arc_into(id) : analysis::kLeaveOut; },
             analysis::Totals::kOfFunction)) {
      arc_errors_ns_[arc_into(sum.first)] = sum.total_error_ns;
    }
  }

  void write(Json& json) const {
    json.field("schema", 1);
    json.field("elapsed_ns", whole_number(graph_.whole[kElapsed] + graph_.overhead_ns));
    json.field("overhead_ns", whole_number(graph_.overhead_ns));
    put_filter(json, results_.filtered.filter);
    put_metrics(json, results_.profile.metrics, metrics_);
    json.lines("processes", results_.profile.processes, put_process);
    json.lines("functions", graph_.vertices.ids(),
               [&](Json& line, VertexId id) { put_function(line, id); });
    json.lines("arcs", graph_.arcs,
               [&](Json& line, const analysis::Arc& arc) { put_arc(line, arc); });
    const analysis::RankSummary ranks = analysis::summarize_ranks(
        results_.profile, results_.tree, graph_, results_.filtered, kElapsed);
    json.field_if(!ranks.ranks.empty(), "ranks",
                  [&] { json.object([&] { put_ranks(json, ranks); }); });
    put_locks(json, results_);
    json.field("warnings", results_.warnings);
  }

 private:
  void put_function(Json& json, VertexId id) const {
    const analysis::Vertex& vertex = graph_.vertices[id];
    const profile::Function& function = results_.function(id);
    json.field("id", Id{id});
    json.field("name", function.name);
    json.field("symbol", function.symbol);
    json.field("object",
               function.object == kNone ? "" : results_.profile.objects[function.object].path);
    json.field_if(!function.file.empty(), "file", function.file);
    json.field_if(function.line != 0, "line", function.line);
    json.field("instrumented", function.instrumented);
    json.field("calls", vertex.count());
    json.field("self_ns", whole_number(vertex.self[kElapsed]));
    json.field("wait_ns", whole_number(vertex.self[kWaiting]));
    json.field("total_ns", whole_number(vertex.total[kElapsed]));
    json.field("estimated", vertex.total_estimated);
    json.field("self_estimated", vertex.self_estimated);
    json.field("hides_tail_call", vertex.hides_tail_call);
    json.field("below_resolution", vertex.below_resolution());
    json.field_if(vertex.slowest_ns > 0, "slowest_ns", whole_number(vertex.slowest_ns));
    json.field_if(vertex.slowest_ns > 0, "slowest_at_ns", whole_number(vertex.slowest_at_ns));
    json.field("region", function.region);
    json.field_if(has_error_bars_, "self_error_ns", whole_number(vertex.self_error_ns));
    json.field_if(has_error_bars_, "total_error_ns", whole_number(vertex.total_error_ns));
    put_by_metric(json, "metrics", results_.profile.metrics, metrics_, [&](MetricId metric) {
      json.object([&] {
        if (metric == kCalls) {
          json.field("self", vertex.count());
        } else {
          json.field("self", whole_number(vertex.self[metric]));
        }
        json.field_if(has_paths_[metric], "total", whole_number(vertex.total[metric]));
      });
    });
    json.field_if(vertex.library_calls != 0, "library_calls", vertex.library_calls);
    json.field("slowest_is_lower_bound", vertex.slowest_is_bound);
    json.field_if(latencies_.contains(id), "latency",
                  [&] { put_latency(json, latencies_.at(id), graph_); });
  }

  void put_arc(Json& json, const analysis::Arc& arc) const {
    json.field_if(arc.caller != kNone, "caller", Id{arc.caller});
    json.field("callee", Id{arc.callee});
    json.field("calls", arc.calls);
    json.field("total_ns", whole_number(arc.total[kElapsed]));
    json.field_if(has_error_bars_, "total_error_ns",
                  whole_number(arc_errors_ns_.lookup(profile::key_of(arc.caller, arc.callee))));
    json.field_if(arc.library_calls != 0, "library_calls", arc.library_calls);
    put_by_metric(json, "metrics", results_.profile.metrics, metrics_, [&](MetricId metric) {
      json.put(has_paths_[metric] ? std::optional(whole_number(arc.total[metric])) : std::nullopt);
    });
  }

  void put_ranks(Json& json, const analysis::RankSummary& summary) const {
    json.field("slowest", summary.own_ns.most_rank);
    json.lines("each", summary.ranks, [](Json& line, const analysis::Rank& rank) {
      line.field("rank", rank.number);
      line.field("host", rank.host);
      line.field("time_ns", whole_number(rank.all_ns));
      line.field("mpi_ns", whole_number(rank.mpi_ns));
    });
    json.lines("functions", summary.of_vertex.ids(), [&](Json& line, VertexId id) {
      line.field("id", Id{id});
      line.field("name", results_.function(id).name);
      if (graph_.vertices[id].counted) {
        put_over_ranks(line, "calls", summary.of_vertex[id].calls);
      } else {
        line.field("calls", nullptr);
      }
      put_over_ranks(line, "self_ns", summary.of_vertex[id].self);
      put_over_ranks(line, "total_ns", summary.of_vertex[id].total);
    });
  }

  const Results& results_;
  const analysis::CallGraph& graph_;
  std::vector<MetricId> metrics_;
  profile::List<MetricId, bool> has_paths_;
  analysis::Latencies latencies_;
  bool has_error_bars_;
  llvm::DenseMap<std::uint64_t, double> arc_errors_ns_;  // by caller and callee
};

}  // namespace

std::string json(const Results& results, const ExportOptions& /*names are always full*/) {
  return Json::document([&](Json& json) { JsonExport(results).write(json); });
}

}  // namespace arcprof::formats
