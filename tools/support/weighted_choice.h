// Deals out items in proportion to their weights, evenly and in the same way on every run.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

namespace arcprof {

template <typename Item>
class WeightedChoice {
 public:
  void add(Item item, double weight) {
    ends_.push_back(total() + weight);
    items_.push_back(std::move(item));
  }

  [[nodiscard]] std::size_t size() const { return items_.size(); }
  [[nodiscard]] const Item& operator[](std::size_t index) const { return items_[index]; }
  // Only if some weight is above 0.
  [[nodiscard]] double share(std::size_t index) const {
    return (ends_[index] - (index > 0 ? ends_[index - 1] : 0)) / total();
  }

  // There must be an item. Multiples of the golden ratio cover a range more evenly than any others.
  const Item& next() {
    position_ = std::fmod(position_ + std::numbers::phi, 1);
    return items_[std::upper_bound(ends_.begin(), ends_.end() - 1, position_ * total()) -
                  ends_.begin()];
  }

 private:
  [[nodiscard]] double total() const { return ends_.empty() ? 0 : ends_.back(); }

  std::vector<Item> items_;
  std::vector<double> ends_;
  double position_ = 0;
};

}  // namespace arcprof
