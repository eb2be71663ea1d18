#include "tools/analysis/tree/error_bars.h"

#include <algorithm>
#include <cmath>

namespace arcprof::analysis {
namespace {

constexpr double kDeviationsFor95Percent = 1.96;
// A function that met no sample may still have deserved a few. Agresti and Coull's interval
// allows for that with two samples more.
constexpr double kUnseenSamples = 2;

// Time that was shared out by samples.
struct SampledTime {
  double ns = 0;
  double variance = 0;

  void add(const SampledTime& more) {
    ns += more.ns;
    variance += more.variance;
  }
};

// A sum's variance, over the spans that it has a part in.
struct Uncertainty {
  double variance = 0;
  double sample_ns = 0;  // the most that one sample stands for

  [[nodiscard]] double error_ns() const {
    return kDeviationsFor95Percent * std::sqrt(variance + kUnseenSamples * sample_ns * sample_ns);
  }
};

class SampledSpans {
 public:
  // A span is named by its top node, or by its thread if it starts at the root.
  explicit SampledSpans(const Tree& tree) : tree_(tree), span_of_(tree.nodes.size()) {
    for (const NodeId id : tree.nodes.ids()) {
      const Node& node = tree.nodes[id];
      span_of_[id] = !node.total_estimated  ? Id{id}
                     : node.parent != kNone ? span_of_[node.parent]
                                            : static_cast<Id>(tree.nodes.size() + node.thread);
    }
    for (const NodeId id : tree.nodes.ids().reversed()) {
      const Node& node = tree.nodes[id];
      if (const SampledTime time = own(id); time.variance > 0) {
        whole_[span_of_[id]].add(time);
        below_[id].add(time);
      }
      if (!node.total_estimated || node.parent == kNone) continue;
      if (const SampledTime time = below(id); time.variance > 0) below_[node.parent].add(time);
    }
  }

  [[nodiscard]] SampledTime own(NodeId id) const {
    const double variance = tree_.self.at(id, profile::kRunningVariance);
    return {variance > 0 ? tree_.self.at(id, kRunning) : 0, variance};
  }

  // The part of the node's total that lies in its span.
  [[nodiscard]] SampledTime below(NodeId id) const { return below_.lookup(id); }

  // `part_of` gives what a node adds to its sum, or nothing if that is no estimate.
  template <typename PartOf>
  [[nodiscard]] std::vector<Uncertainty> weigh(const List<NodeId, Id>& sum_of, std::size_t sums,
                                               PartOf part_of) const {
    std::vector<Uncertainty> result(sums);
    llvm::DenseMap<std::pair<Id, Id>, SampledTime> parts;  // by sum and span
    for (const NodeId id : tree_.nodes.ids()) {
      const std::optional<SampledTime> part = sum_of[id] != kNone ? part_of(id) : std::nullopt;
      const SampledTime span = part ? whole_.lookup(span_of_[id]) : SampledTime{};
      if (span.ns <= 0) continue;
      double& sample_ns = result[sum_of[id]].sample_ns;
      sample_ns = std::max(sample_ns, span.variance / span.ns);
      if (part->variance > 0) parts[{sum_of[id], span_of_[id]}].add(*part);
    }
    for (const auto& [place, part] : parts) {
      const SampledTime span = whole_.lookup(place.second);
      // Once a filter has cut stacks away, the clock no longer knows what is left of a thread.
      const bool measured = tree_.whole_threads || place.second < tree_.nodes.size();
      const double share = measured ? part.ns / span.ns : 0;
      result[place.first].variance += (1 - share) * (1 - share) * part.variance +
                                      share * share * std::max(span.variance - part.variance, 0.0);
    }
    return result;
  }

 private:
  const Tree& tree_;
  List<NodeId, Id> span_of_;
  llvm::DenseMap<Id, SampledTime> whole_;  // by span
  llvm::DenseMap<Id, SampledTime> below_;  // by node
};

}  // namespace

void add_error_bars(const Tree& tree, const List<NodeId, Id>& sum_of,
                    const List<NodeId, bool>& opens, std::vector<Sum>& sums) {
  const SampledSpans spans(tree);
  const std::vector<Uncertainty> self = spans.weigh(sum_of, sums.size(), [&](NodeId id) {
    return tree.nodes[id].self_estimated ? std::optional(spans.own(id)) : std::nullopt;
  });
  const std::vector<Uncertainty> total = spans.weigh(sum_of, sums.size(), [&](NodeId id) {
    return opens[id] && tree.nodes[id].total_estimated ? std::optional(spans.below(id))
                                                       : std::nullopt;
  });
  for (std::size_t id = 0; id < sums.size(); ++id) {
    sums[id].self_error_ns = self[id].error_ns();
    sums[id].total_error_ns = total[id].error_ns();
  }
}

}  // namespace arcprof::analysis
