#include "tools/profile/load/work/work_layout.h"

#include <llvm/Support/LEB128.h>

#include <algorithm>

#include "tools/support/limits.h"

namespace arcprof::profile {

using format::WorkCount;

// After the first number that is missing or too large, all are 0.
class WorkLayout::Numbers {
 public:
  explicit Numbers(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool is_sound() const { return sound_; }
  void require(bool condition) { sound_ &= condition; }

  std::uint32_t below(std::uint64_t limit) {
    const auto* start = reinterpret_cast<const std::uint8_t*>(rest_.data());
    unsigned size = 0;
    const char* error = nullptr;
    const std::uint64_t number = llvm::decodeULEB128(start, &size, start + rest_.size(), &error);
    require(error == nullptr && number < limit);
    if (!sound_) return 0;
    rest_.remove_prefix(size);
    return static_cast<std::uint32_t>(number);
  }

  // Each item of a list takes a byte at least.
  std::uint32_t length() { return below(rest_.size()); }
  Id id_or_none(std::size_t count) { return below(count + 1) - 1; }

  std::string_view text() {
    const std::uint32_t size = length();
    const std::string_view text = rest_.substr(0, size);
    rest_.remove_prefix(text.size());
    return text;
  }

 private:
  std::string_view rest_;
  bool sound_ = true;
};

std::optional<WorkLayout> WorkLayout::parse(std::string_view bytes) {
  Numbers in(bytes);
  WorkLayout layout;
  layout.vertices_ = in.length();
  for (std::size_t left = in.length(); left > 0 && in.is_sound(); --left) {
    layout.edges_.push_back(
        {in.below(layout.vertices_), in.below(layout.vertices_),
         static_cast<WorkCount>(in.below(static_cast<unsigned>(WorkCount::kCalls) + 1))});
    layout.counters_ += layout.edges_.back().count == WorkCount::kCounter ? 1 : 0;
  }
  for (std::size_t left = in.length(); left > 0 && in.is_sound(); --left)
    layout.texts_.push_back(in.text());
  layout.take_places(in);
  layout.take_items(in);
  if (!in.is_sound() || !layout.order_tree()) return std::nullopt;
  return layout;
}

void WorkLayout::take_places(Numbers& in) {
  for (std::size_t left = in.length(); left > 0; --left) {
    Place place{in.below(texts_.size()), in.below(texts_.size()), in.below(~std::uint32_t{0}),
                in.id_or_none(places_.size()), 1};
    if (!in.is_sound()) return;
    if (place.outer != kNone) place.depth += places_[place.outer].depth;
    in.require(place.depth <= kGreatestDepth && texts_[place.file].size() <= kLongestPath);
    places_.push_back(place);
  }
}

void WorkLayout::take_items(Numbers& in) {
  using format::WorkItem;
  for (std::size_t left = in.length(); left > 0; --left) {
    const auto kind = static_cast<WorkItem>(in.below(static_cast<unsigned>(WorkItem::kCall) + 1));
    const Item item{kind, in.below(edges_.size()), in.id_or_none(places_.size()),
                    in.below(kind == WorkItem::kCall ? texts_.size() + 1 : ~std::uint32_t{0})};
    if (!in.is_sound()) return;
    if (item.is_code()) edges_[item.edge].instructions += static_cast<double>(item.value);
    items_.push_back(item);
  }
  std::ranges::sort(items_, {}, [](const Item& item) { return std::pair(item.place, item.edge); });
}

// Vertex 0, the outside, is the root. Flow that a kill has left half-way so ends up there.
bool WorkLayout::order_tree() {
  std::vector<std::vector<Id>> tree(vertices_);
  for (Id id = 0; id < edges_.size(); ++id) {
    if (edges_[id].count != WorkCount::kDerived) continue;
    tree[edges_[id].from].push_back(id);
    tree[edges_[id].to].push_back(id);
  }
  std::vector<bool> reached(vertices_);
  const auto grow = [&](Id vertex) {
    reached[vertex] = true;
    for (const Id id : tree[vertex]) {
      const Id other = edges_[id].from == vertex ? edges_[id].to : edges_[id].from;
      if (!reached[other]) steps_.push_back({id, other});
      reached[other] = true;
    }
  };
  std::size_t next = 0;
  for (Id root = 0; root < vertices_; ++root) {
    if (!reached[root]) grow(root);
    while (next < steps_.size()) grow(steps_[next++].leaf);
  }
  std::ranges::reverse(steps_);
  return std::ssize(steps_) == std::ranges::count(edges_, WorkCount::kDerived, &FlowEdge::count);
}

Location WorkLayout::location_of(Id place) const {
  Location location;
  for (; place != kNone; place = places_[place].outer) {
    const Place& frame = places_[place];
    location.push_back(
        {std::string(texts_[frame.function]), std::string(texts_[frame.file]), frame.line});
  }
  return location;
}

std::vector<std::uint64_t> WorkLayout::derive(std::span<const std::uint64_t> counters,
                                              std::uint64_t calls) const {
  std::vector<std::uint64_t> runs(edges_.size());
  std::vector<std::uint64_t> surplus(vertices_);  // what flows in, less what flows out
  const auto settle = [&](Id id, std::uint64_t count) {
    runs[id] = static_cast<std::int64_t>(count) > 0 ? count : 0;
    surplus[edges_[id].to] += count;
    surplus[edges_[id].from] -= count;
  };
  auto counter = counters.begin();
  for (Id id = 0; id < edges_.size(); ++id) {
    if (edges_[id].count == WorkCount::kCounter) settle(id, *counter++);
    if (edges_[id].count == WorkCount::kCalls) settle(id, calls);
  }
  for (const auto& [id, leaf] : steps_)
    settle(id, edges_[id].from == leaf ? surplus[leaf] : -surplus[leaf]);
  return runs;
}

double WorkLayout::work_in(const std::vector<std::uint64_t>& runs) const {
  double work = 0;
  for (Id id = 0; id < edges_.size(); ++id)
    work += edges_[id].instructions * static_cast<double>(runs[id]);
  return work;
}

}  // namespace arcprof::profile
