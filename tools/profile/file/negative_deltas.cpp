#include "tools/profile/file/negative_deltas.h"

#include <llvm/ADT/IntEqClasses.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "arcprof/internal/baseline.h"

namespace arcprof::profile {
namespace {

bool is_negative(std::uint64_t figure) { return static_cast<std::int64_t>(figure) < 0; }

class Spans {
 public:
  explicit Spans(const format::FileView& bytes) : bytes_(bytes) {
    bytes.for_each<format::Node>([&](format::Node& node) { nodes_.push_back(&node); });
    spans_.grow(nodes_.size());
    // A wait that a hook finds by looking back goes to the system site.
    for (const format::Node* node : nodes_) {
      if ((node->record.flags & format::Node::kSystemSite) != 0)
        join(node, bytes.find<format::Node>(node->parent));
    }
    bytes.for_each<format::Slots>([&](const format::Slots& record) {
      const auto* slots = reinterpret_cast<const format::Slot*>(&record);
      for (std::size_t slot = 1; slot < record.record.size / sizeof *slots; ++slot) {
        if (slots[slot].key != 0) join_ends(bytes.find<format::Edge>(slots[slot].target));
      }
    });
    spans_.compress();
  }

  void settle(std::uint64_t format::Node::* figure) {
    std::map<std::size_t, std::uint64_t> deficits;  // by span
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      if (is_negative(nodes_[index]->*figure))
        deficits[spans_[index]] -= std::exchange(nodes_[index]->*figure, 0);
    }
    std::vector<std::size_t> members;
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
      if (deficits.contains(spans_[index])) members.push_back(index);
    }
    std::ranges::sort(members, std::greater{},
                      [&](std::size_t index) { return nodes_[index]->*figure; });
    for (const std::size_t index : members) {
      std::uint64_t& deficit = deficits[spans_[index]];
      const std::uint64_t paid = std::min(deficit, nodes_[index]->*figure);
      nodes_[index]->*figure -= paid;
      deficit -= paid;
    }
  }

 private:
  void join_ends(const format::Edge* edge) {
    if (edge != nullptr)
      join(bytes_.find<format::Node>(edge->caller), bytes_.find<format::Node>(edge->callee));
  }

  void join(const format::Node* a, const format::Node* b) {
    const auto first = std::ranges::lower_bound(nodes_, a);
    const auto second = std::ranges::lower_bound(nodes_, b);
    if (first == nodes_.end() || *first != a || second == nodes_.end() || *second != b) return;
    spans_.join(first - nodes_.begin(), second - nodes_.begin());
  }

  format::FileView bytes_;
  std::vector<format::Node*> nodes_;  // by address
  llvm::IntEqClasses spans_;
};

}  // namespace

void settle_negative_deltas(const format::FileView& bytes) {
  bool any = false;
  bytes.for_each<format::Node>([&](const format::Node& node) {
    any = any || is_negative(node.ticks) || is_negative(node.wait_ns);
  });
  if (any) {
    Spans spans(bytes);
    spans.settle(&format::Node::ticks);
    spans.settle(&format::Node::wait_ns);
  }
  format::for_each_counter(
      bytes,
      [](std::uint64_t& figure) {
        if (is_negative(figure)) figure = 0;
      },
      [](format::Edge& /*edge*/) {});
}

}  // namespace arcprof::profile
