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
  SampledSpans(const Tree& tree, const std::vector<NodeId>& estimated)
      : tree_(tree), estimated_(estimated) {
    // A span is named by its top node, or by its thread if it starts at the root.
    spans_.reserve(estimated.size());
    for (const NodeId id : estimated) {
      const Node& node = tree.nodes[id];
      const Id above = node.total_estimated && node.parent != kNone ? place_of(node.parent) : kNone;
      parents_.push_back(above);
      spans_.push_back(!node.total_estimated  ? Id{id}
                       : node.parent == kNone ? static_cast<Id>(tree.nodes.size() + node.thread)
                       : above == kNone       ? Id{node.parent}
                                              : spans_[above]);
    }
    below_.resize(estimated.size());
    for (std::size_t place = estimated.size(); place-- > 0;) {
      if (const SampledTime time = own(place); time.variance > 0) {
        whole_[spans_[place]].add(time);
        below_[place].add(time);
      }
      if (parents_[place] != kNone) below_[parents_[place]].add(below_[place]);
    }
  }

  [[nodiscard]] SampledTime own(std::size_t place) const {
    const NodeId id = estimated_[place];
    const double variance = tree_.self.at(id, profile::kRunningVariance);
    return {variance > 0 ? tree_.self.at(id, kRunning) : 0, variance};
  }

  // The part of the node's total that lies in its span.
  [[nodiscard]] SampledTime below(std::size_t place) const { return below_[place]; }

  // `part_of` gives what a node adds to its sum, or nothing if that is no estimate.
  template <typename PartOf>
  [[nodiscard]] std::vector<Uncertainty> weigh(const List<NodeId, Id>& sum_of, std::size_t sums,
                                               PartOf part_of) const {
    std::vector<Uncertainty> result(sums);
    llvm::DenseMap<std::pair<Id, Id>, SampledTime> parts;  // by sum and span
    for (std::size_t place = 0; place < estimated_.size(); ++place) {
      const Id sum = sum_of.empty() ? kNone : sum_of[estimated_[place]];
      const std::optional<SampledTime> part = sum != kNone ? part_of(place) : std::nullopt;
      const SampledTime span = part ? whole_.lookup(spans_[place]) : SampledTime{};
      if (span.ns <= 0) continue;
      result[sum].sample_ns = std::max(result[sum].sample_ns, span.variance / span.ns);
      if (part->variance > 0) parts[{sum, spans_[place]}].add(*part);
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
  // None for a node that has no mark.
  [[nodiscard]] Id place_of(NodeId id) const {
    const auto found = std::ranges::lower_bound(estimated_, id);
    return found != estimated_.end() && *found == id ? static_cast<Id>(found - estimated_.begin())
                                                     : kNone;
  }

  const Tree& tree_;
  const std::vector<NodeId>& estimated_;  // the next three have the same places
  std::vector<Id> spans_;
  std::vector<Id> parents_;  // within the span
  std::vector<SampledTime> below_;
  llvm::DenseMap<Id, SampledTime> whole_;  // by span
};

}  // namespace

void add_error_bars(const Tree& tree, const std::vector<NodeId>& estimated,
                    const List<NodeId, Id>& self_in, const List<NodeId, Id>& total_in,
                    std::vector<Sum>& sums) {
  const SampledSpans spans(tree, estimated);
  const std::vector<Uncertainty> self = spans.weigh(self_in, sums.size(), [&](std::size_t place) {
    return tree.nodes[estimated[place]].self_estimated ? std::optional(spans.own(place))
                                                       : std::nullopt;
  });
  const std::vector<Uncertainty> total = spans.weigh(total_in, sums.size(), [&](std::size_t place) {
    return tree.nodes[estimated[place]].total_estimated ? std::optional(spans.below(place))
                                                        : std::nullopt;
  });
  for (std::size_t id = 0; id < sums.size(); ++id) {
    sums[id].self_error_ns = self[id].error_ns();
    sums[id].total_error_ns = total[id].error_ns();
  }
}

}  // namespace arcprof::analysis
