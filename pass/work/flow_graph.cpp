#include "pass/work/flow_graph.h"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/IR/CFG.h>
#include <llvm/Support/MathExtras.h>

#include <numeric>

#include "pass/library_calls.h"
#include "pass/selection.h"

namespace arcprof::pass {
namespace {

using format::WorkCount;

constexpr unsigned kOutside = 0;
constexpr std::uint64_t kBranchCounterCost = 2;  // it needs a block and a jump of its own

bool cuts_flow(llvm::Instruction& instruction, const Jumps& jumps) {
  auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr || jumps.contains(call)) return false;
  // Some programs pass flags or registers from one piece of assembly to the next.
  if (call->isInlineAsm()) return needs_of(*call).resume != CallNeeds::Resume::kNever;
  return !call->willReturn() || !call->doesNotThrow() || needs_of(*call).any();
}

class FlowPlanner {
 public:
  FlowPlanner(llvm::Function& function, const llvm::LoopInfo& loops, const Jumps& jumps)
      : function_(function),
        jumps_(jumps),
        probabilities_(function, loops),
        frequencies_(function, probabilities_, loops),
        vertices_(2 * function.size() + 1) {
    unsigned next = kOutside + 1;
    for (const llvm::BasicBlock& block : function) starts_[&block] = std::exchange(next, next + 2);
  }

  FlowGraph run() && {
    vertices_.join(kOutside, start_of(&function_.getEntryBlock()));
    find_blocks_after_cuts();
    for (llvm::BasicBlock& block : function_) {
      add_segments(block);
      add_branches(block);
    }
    vertices_.compress();
    graph_.vertices = vertices_.getNumClasses();
    for (FlowEdge& edge : graph_.edges) {
      edge.from = vertices_[edge.from];
      edge.to = vertices_[edge.to];
    }
    choose_counters();
    return std::move(graph_);
  }

 private:
  [[nodiscard]] unsigned start_of(const llvm::BasicBlock* block) const {
    return starts_.lookup(block);
  }
  [[nodiscard]] unsigned end_of(const llvm::BasicBlock* block) const { return start_of(block) + 1; }

  [[nodiscard]] bool has_cut(llvm::BasicBlock& block) const {
    return llvm::isa<llvm::CallBase>(block.getTerminator()) ||
           llvm::any_of(block, [&](llvm::Instruction& each) { return cuts_flow(each, jumps_); });
  }

  void find_blocks_after_cuts() {
    std::vector<const llvm::BasicBlock*> pending;
    for (llvm::BasicBlock& block : function_) {
      if (has_cut(block)) pending.push_back(&block);
    }
    while (!pending.empty()) {
      const llvm::BasicBlock* block = pending.back();
      pending.pop_back();
      for (const llvm::BasicBlock* next : llvm::successors(block)) {
        if (after_cuts_.insert(next).second) pending.push_back(next);
      }
    }
  }

  void add_segments(llvm::BasicBlock& block) {
    FlowEdge segment{start_of(&block),
                     kOutside,
                     WorkCount::kDerived,
                     frequencies_.getBlockFreq(&block).getFrequency(),
                     &block,
                     &*block.getFirstInsertionPt()};
    segment.follows_cut = after_cuts_.contains(&block);
    for (llvm::Instruction& instruction : block) {
      if (!cuts_flow(instruction, jumps_)) continue;
      segment.last = &instruction;
      graph_.edges.push_back(segment);
      segment.from = kOutside;
      segment.follows_cut = true;
      segment.first = instruction.getNextNode();
      if (llvm::isa<llvm::UnreachableInst>(segment.first)) return;
    }
    segment.to = end_of(&block);
    segment.last = block.getTerminator();
    graph_.edges.push_back(segment);
  }

  // A branch that is the only way out of a block, or into one, runs as often as a segment does. It
  // needs no edge, and its ends become one vertex. So do those of a branch that can take no
  // counter.
  void add_branches(llvm::BasicBlock& block) {
    const llvm::Instruction* last = block.getTerminator();
    if (last->getNumSuccessors() == 0 || llvm::isa<llvm::CallBase>(last))
      vertices_.join(kOutside, end_of(&block));
    const bool can_split = llvm::isa<llvm::BranchInst, llvm::SwitchInst>(last);
    llvm::SmallPtrSet<const llvm::BasicBlock*, 8> seen;
    const bool has_one_way = block.getUniqueSuccessor() != nullptr;
    for (llvm::BasicBlock* target : llvm::successors(&block)) {
      if (!seen.insert(target).second) continue;
      if (!can_split || has_one_way || target->getUniquePredecessor() != nullptr) {
        vertices_.join(end_of(&block), start_of(target));
        continue;
      }
      const std::uint64_t frequency =
          (frequencies_.getBlockFreq(&block) * probabilities_.getEdgeProbability(&block, target))
              .getFrequency();
      graph_.edges.push_back({end_of(&block), start_of(target), WorkCount::kDerived,
                              llvm::SaturatingMultiply(frequency, kBranchCounterCost), &block,
                              nullptr, nullptr, target,
                              after_cuts_.contains(&block) || has_cut(block)});
    }
  }

  // Kruskal's algorithm.
  void choose_counters() {
    std::vector<unsigned> order(graph_.edges.size());
    std::iota(order.begin(), order.end(), 0);
    llvm::sort(order, [&](unsigned a, unsigned b) {
      return std::pair(graph_.edges[b].frequency, a) < std::pair(graph_.edges[a].frequency, b);
    });
    llvm::IntEqClasses tree(graph_.vertices);
    for (const unsigned index : order) {
      FlowEdge& edge = graph_.edges[index];
      if (tree.findLeader(edge.from) == tree.findLeader(edge.to)) edge.count = WorkCount::kCounter;
      tree.join(edge.from, edge.to);
    }
    // A running process's calls are not read at the same moment as its counters. So they stand in
    // only for a count from which no other is derived.
    FlowEdge& start = graph_.edges.front();
    if (start.to == start.from && !is_light(function_)) start.count = WorkCount::kCalls;
  }

  llvm::Function& function_;
  const Jumps& jumps_;
  llvm::BranchProbabilityInfo probabilities_;
  llvm::BlockFrequencyInfo frequencies_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> starts_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 16> after_cuts_;
  llvm::IntEqClasses vertices_;
  FlowGraph graph_;
};

}  // namespace

FlowGraph plan_counters(llvm::Function& function, const llvm::LoopInfo& loops, const Jumps& jumps) {
  return FlowPlanner(function, loops, jumps).run();
}

}  // namespace arcprof::pass
