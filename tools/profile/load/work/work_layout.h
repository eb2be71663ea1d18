// A function's layout (arcprof/internal/work_format.h), and the counts that follow from its
// counters.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "arcprof/internal/work_format.h"
#include "tools/profile/model/profile.h"

namespace arcprof::profile {

class WorkLayout {
 public:
  struct Item {
    format::WorkItem kind;
    Id edge;
    Id place;  // kNone without debug information
    std::uint64_t value;

    [[nodiscard]] bool is_code() const { return kind <= format::WorkItem::kRewrittenLine; }
    [[nodiscard]] bool shows_line() const { return is_code() && kind >= format::WorkItem::kLine; }
  };

  // None if the bytes make no sense. They must outlive it.
  static std::optional<WorkLayout> parse(std::string_view bytes);

  [[nodiscard]] std::size_t counters() const { return counters_; }
  [[nodiscard]] std::size_t places() const { return places_.size(); }
  [[nodiscard]] const std::vector<Item>& items() const { return items_; }  // sorted by place
  [[nodiscard]] Location location_of(Id place) const;
  // Empty for an indirect call.
  [[nodiscard]] std::string_view callee_of(const Item& call) const {
    return call.value != 0 ? texts_[call.value - 1] : "";
  }

  // How often each edge ran, in a context with these counters and calls.
  [[nodiscard]] std::vector<std::uint64_t> derive(std::span<const std::uint64_t> counters,
                                                  std::uint64_t calls) const;
  [[nodiscard]] double work_in(const std::vector<std::uint64_t>& runs) const;

 private:
  class Numbers;
  struct FlowEdge {
    Id from;
    Id to;
    format::WorkCount count;
    double instructions = 0;
  };
  struct Place {
    Id function;
    Id file;
    std::uint32_t line;
    Id outer;
    std::uint32_t depth;
  };
  // An edge of the spanning tree, and its end that is further from the root.
  struct Step {
    Id edge;
    Id leaf;
  };

  void take_places(Numbers& in);
  void take_items(Numbers& in);
  bool order_tree();

  std::size_t vertices_ = 0;
  std::size_t counters_ = 0;
  std::vector<FlowEdge> edges_;
  std::vector<std::string_view> texts_;
  std::vector<Place> places_;
  std::vector<Item> items_;
  std::vector<Step> steps_;  // leaves first
};

}  // namespace arcprof::profile
