#include "pass/work/layout.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/LEB128.h>
#include <llvm/Support/raw_ostream.h>

#include <map>
#include <tuple>

#include "arcprof/internal/work_format.h"
#include "pass/library_calls.h"
#include "pass/selection.h"
#include "pass/work/inlined_calls.h"
#include "pass/work/weights.h"

namespace arcprof::pass {
namespace {

using format::WorkItem;

// A list of the layout.
struct LayoutList {
  void add(std::initializer_list<std::uint64_t> numbers, llvm::StringRef text = "") {
    llvm::raw_string_ostream out(bytes);
    for (const std::uint64_t number : numbers) llvm::encodeULEB128(number, out);
    out << text;
    ++size;
  }

  std::string bytes;
  unsigned size = 0;
};

class LayoutWriter {
 public:
  LayoutWriter(const llvm::Function& function, const FlowGraph& graph,
               const llvm::DominatorTree& dominators, const llvm::LoopInfo& loops)
      : function_(function),
        graph_(graph),
        loops_(loops),
        rewritten_(find_rewritten(function, loops)),
        range_tests_(find_range_tests(function)),
        inlined_(find_inlined_calls(function, dominators, loops)) {}

  std::string run() && {
    if (const llvm::DISubprogram* debug = function_.getSubprogram())
      first_line_ = place(debug, debug->getLine(), nullptr);
    add_code(0, first_line_, WorkItem::kLine, frame_weight(function_));
    LayoutList edges;
    for (const FlowEdge& edge : graph_.edges) {
      if (edge.first != nullptr) add_segment(edges.size, edge);
      edges.add({edge.from, edge.to, static_cast<unsigned>(edge.count)});
    }
    for (const InlinedCall& call : inlined_) add_inlined(call);
    for (const auto& [at, line] : bare_lines_) {
      if (!shown_.contains(line)) code_[{edge_of_.lookup(at), line}].kind = WorkItem::kLine;
    }
    for (const auto& [key, code] : code_) {
      if (code.kind != WorkItem::kInstructions || code.weight != 0)
        add_item(code.kind, key.first, key.second, code.weight);
    }

    LayoutList whole;
    whole.add({graph_.vertices});
    for (const LayoutList* list : {&edges, &texts_, &places_, &items_})
      whole.add({list->size}, list->bytes);
    return std::move(whole.bytes);
  }

 private:
  struct Code {
    WorkItem kind = WorkItem::kInstructions;
    std::uint64_t weight = 0;
  };

  unsigned text(llvm::StringRef content) {
    const auto [entry, is_new] = text_ids_.try_emplace(content, texts_.size);
    if (is_new) texts_.add({content.size()}, content);
    return entry->second;
  }

  // Returns its id.
  unsigned place(const llvm::DILocalScope* scope, unsigned line, const llvm::DILocation* site) {
    const llvm::DISubprogram* function = scope->getSubprogram();
    const auto key = std::tuple(function, scope->getFile(), line, site);
    if (const auto known = place_ids_.find(key); known != place_ids_.end()) return known->second;
    const unsigned outer = site != nullptr ? place(site) : 0;
    const llvm::StringRef symbol =
        function->getLinkageName().empty() ? function->getName() : function->getLinkageName();
    places_.add({text(symbol), text(path_of(*scope)), line, outer});
    return place_ids_[key] = places_.size;
  }

  unsigned place(const llvm::DILocation* at) {
    return place(at->getScope(), at->getLine(), at->getInlinedAt());
  }

  void add_item(WorkItem kind, unsigned edge, unsigned line, std::uint64_t value) {
    items_.add({static_cast<unsigned>(kind), edge, line, value});
  }

  void add_code(unsigned edge, unsigned line, WorkItem kind, unsigned weight) {
    Code& code = code_[{edge, line}];
    code.weight += weight;
    if (line == 0 || kind == WorkItem::kInstructions) return;
    code.kind = std::max(code.kind, kind);
    shown_.insert(line);
  }

  // Code without a line of its own goes to the nearest line of its segment.
  unsigned first_line_in(const FlowEdge& segment) {
    for (const llvm::Instruction* at = segment.first;; at = at->getNextNode()) {
      if (shows_line(*at)) return place(at->getDebugLoc().get());
      if (at == segment.last) return first_line_;
    }
  }

  void add_segment(unsigned edge, const FlowEdge& segment) {
    const bool starts_block = segment.first == &*segment.block->getFirstInsertionPt();
    unsigned line = first_line_in(segment);
    for (const llvm::Instruction* at = starts_block ? &segment.block->front() : segment.first;;
         at = at->getNextNode()) {
      const llvm::DILocation* location = at->getDebugLoc().get();
      WorkItem kind = WorkItem::kInstructions;
      if (shows_line(*at)) {
        line = place(location);
        kind = range_tests_.contains(location) ? WorkItem::kInstructions
               : rewritten_.contains(at)       ? WorkItem::kRewrittenLine
                                               : WorkItem::kLine;
      }
      edge_of_[at] = edge;
      if (function_.hasOptNone() && location != nullptr && location->getLine() != 0 &&
          !is_note(*at))
        add_bare_lines(*at, line);
      add_code(edge, line, kind, weight_of(*at));
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(at))
        add_call(edge, *call, shows_line(*at) ? line : 0);
      if (at == segment.last) return;
    }
  }

  // The line of `while (1)` runs in each round, but holds only the jump back to the loop's start.
  [[nodiscard]] const llvm::Instruction* runs_with(const llvm::BranchInst& branch) const {
    const llvm::BasicBlock* target = branch.getSuccessor(0);
    const llvm::Loop* loop = loops_.getLoopFor(target);
    const bool is_head = loops_.isLoopHeader(target) && loop->contains(&branch) &&
                         loop->getStartLoc() == branch.getDebugLoc();
    return is_head ? &target->front() : &branch;
  }

  // Unoptimised code also tells of lines such as `break;` and `} else {`, which compute nothing.
  void add_bare_lines(const llvm::Instruction& instruction, unsigned& line) {
    const llvm::DILocation* location = instruction.getDebugLoc().get();
    if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&instruction);
        branch != nullptr && !shows_line(instruction)) {
      line = place(location);
      bare_lines_.emplace_back(runs_with(*branch), line);
    }
    for (const auto* scope = llvm::dyn_cast<llvm::DILexicalBlockBase>(location->getScope());
         scope != nullptr && opened_.insert({scope, location->getInlinedAt()}).second;
         scope = llvm::dyn_cast<llvm::DILexicalBlockBase>(scope->getScope())) {
      if (const auto* block = llvm::dyn_cast<llvm::DILexicalBlock>(scope))
        bare_lines_.emplace_back(&instruction,
                                 place(block, block->getLine(), location->getInlinedAt()));
    }
  }

  void add_call(unsigned edge, const llvm::CallBase& call, unsigned line) {
    if (first_line_ == 0 || call.isInlineAsm() || llvm::isa<llvm::IntrinsicInst>(call)) return;
    const llvm::Function* callee = direct_callee(call);
    add_item(WorkItem::kCall, edge, line, callee != nullptr ? text(symbol_of(*callee)) + 1 : 0);
  }

  void add_inlined(const InlinedCall& call) {
    const unsigned line = place(call.callee, call.callee->getLine(), call.site);
    if (call.start != nullptr) {
      const unsigned edge = edge_of_.lookup(call.start);
      add_item(WorkItem::kInlinedCall, edge, line, 0);
      add_code(edge, line, WorkItem::kLine, 0);
      add_code(edge, place(call.site), WorkItem::kLine, 0);
      return;
    }
    llvm::SmallDenseSet<unsigned, 8> edges;
    for (const llvm::Instruction* instruction : call.code.empty() ? call.notes : call.code) {
      const unsigned edge = edge_of_.lookup(instruction);
      if (edges.insert(edge).second) add_item(WorkItem::kUncountedCall, edge, line, 0);
    }
  }

  const llvm::Function& function_;
  const FlowGraph& graph_;
  const llvm::LoopInfo& loops_;
  llvm::DenseSet<const llvm::Instruction*> rewritten_;
  llvm::DenseSet<const llvm::DILocation*> range_tests_;
  std::vector<InlinedCall> inlined_;
  LayoutList texts_;
  LayoutList places_;
  LayoutList items_;
  llvm::StringMap<unsigned> text_ids_;
  llvm::DenseMap<
      std::tuple<const llvm::DISubprogram*, const llvm::DIFile*, unsigned, const llvm::DILocation*>,
      unsigned>
      place_ids_;
  unsigned first_line_ = 0;
  std::map<std::pair<unsigned, unsigned>, Code> code_;  // by edge and place
  llvm::DenseMap<const llvm::Instruction*, unsigned> edge_of_;
  llvm::DenseSet<unsigned> shown_;  // the places that are not bare
  // Each is a place, with an instruction that runs as often.
  std::vector<std::pair<const llvm::Instruction*, unsigned>> bare_lines_;
  llvm::DenseSet<std::pair<const llvm::DILexicalBlockBase*, const llvm::DILocation*>> opened_;
};

}  // namespace

std::string describe_layout(const llvm::Function& function, const FlowGraph& graph,
                            const llvm::DominatorTree& dominators, const llvm::LoopInfo& loops) {
  return LayoutWriter(function, graph, dominators, loops).run();
}

}  // namespace arcprof::pass
