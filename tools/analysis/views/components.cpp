#include "tools/analysis/views/components.h"

#include <algorithm>

namespace arcprof::analysis {
namespace {

using profile::Id;
using profile::kNone;

// Tarjan's algorithm, with its recursion on the heap.
class ComponentSearch {
 public:
  explicit ComponentSearch(const std::vector<std::vector<Id>>& successors)
      : successors_(successors), marks_(successors.size()) {}

  std::vector<std::vector<Id>> run() && {
    for (Id start = 0; start < successors_.size(); ++start) {
      if (marks_[start].order != kNone) continue;
      enter(start);
      while (!path_.empty()) step();
    }
    return std::move(components_);
  }

 private:
  struct Mark {
    Id order = kNone;
    Id lowest = kNone;  // the earliest unassigned vertex that it is known to reach
    Id next_successor = 0;
    bool assigned = false;
  };

  void enter(Id vertex) {
    marks_[vertex].order = marks_[vertex].lowest = visited_++;
    path_.push_back(vertex);
    unassigned_.push_back(vertex);
  }

  void step() {
    const Id vertex = path_.back();
    Mark& mark = marks_[vertex];
    if (mark.next_successor == successors_[vertex].size()) {
      leave(vertex);
      return;
    }
    const Id next = successors_[vertex][mark.next_successor++];
    if (marks_[next].order == kNone) {
      enter(next);
    } else if (!marks_[next].assigned) {
      mark.lowest = std::min(mark.lowest, marks_[next].order);
    }
  }

  void leave(Id vertex) {
    path_.pop_back();
    if (marks_[vertex].lowest != marks_[vertex].order) {
      Mark& parent = marks_[path_.back()];
      parent.lowest = std::min(parent.lowest, marks_[vertex].lowest);
      return;
    }
    std::vector<Id>& component = components_.emplace_back();
    while (!marks_[vertex].assigned) {
      component.push_back(unassigned_.back());
      marks_[unassigned_.back()].assigned = true;
      unassigned_.pop_back();
    }
  }

  const std::vector<std::vector<Id>>& successors_;
  std::vector<Mark> marks_;
  std::vector<Id> path_;
  std::vector<Id> unassigned_;
  std::vector<std::vector<Id>> components_;
  Id visited_ = 0;
};

}  // namespace

std::vector<std::vector<Id>> strong_components(const std::vector<std::vector<Id>>& successors) {
  return ComponentSearch(successors).run();
}

}  // namespace arcprof::analysis
