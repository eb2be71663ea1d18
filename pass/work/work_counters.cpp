#include "pass/work/work_counters.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <algorithm>
#include <cstddef>
#include <vector>

#include "arcprof/internal/work_format.h"
#include "pass/work/flow_graph.h"
#include "pass/work/layout.h"
#include "pass/work/work_hooks.h"

namespace arcprof::pass {
namespace {

static_assert(offsetof(abi::WorkDescriptor, function) == 16 && sizeof(abi::WorkDescriptor) == 32);

// Sanitizers leave globals alone whose names start with __llvm.
llvm::GlobalVariable* add_work_variable(llvm::Module& module, llvm::Constant* value,
                                        bool is_constant, llvm::Comdat* comdat) {
  auto* variable =
      new llvm::GlobalVariable(module, value->getType(), is_constant,
                               llvm::GlobalValue::PrivateLinkage, value, "__llvm_arcprof_work");
  variable->setAlignment(llvm::Align(is_constant ? 1 : alignof(abi::WorkDescriptor)));
  variable->setComdat(comdat);
  keep_near_code(*variable);
  return variable;
}

llvm::StructType* work_descriptor_type(llvm::LLVMContext& context) {
  llvm::Type* i64 = llvm::Type::getInt64Ty(context);
  llvm::Type* i32 = llvm::Type::getInt32Ty(context);
  return llvm::StructType::get(i64, i64, i32, i32, i32, i32);
}

// Null if the edge needs no counter.
llvm::Instruction* make_place_for_counter(const FlowEdge& edge) {
  if (edge.count != format::WorkCount::kCounter) return nullptr;
  if (edge.first != nullptr) return edge.first;
  return llvm::SplitCriticalEdge(edge.block->getTerminator(),
                                 llvm::GetSuccessorNumber(edge.block, edge.target),
                                 llvm::CriticalEdgeSplittingOptions().setMergeIdenticalEdges())
      ->getTerminator();
}

llvm::Instruction* emit_placeholder(llvm::Instruction* before) {
  llvm::IRBuilder<> builder(before);
  return llvm::cast<llvm::Instruction>(
      builder.CreateFreeze(llvm::UndefValue::get(builder.getInt64Ty())));
}

void replace_placeholder(llvm::Instruction* placeholder, llvm::Value* value) {
  placeholder->replaceAllUsesWith(value);
  placeholder->eraseFromParent();
}

}  // namespace

WorkCounters::WorkCounters(const Selection& selection, llvm::Constant* link) : link_(link) {
  if (llvm::none_of(selection.counted, [](llvm::Function* each) { return counts_work(*each); }))
    return;
  // A return that other paths share may need a counter, which no jump could be followed by.
  for (llvm::CallInst* jump : find_jumps(selection)) {
    if (counts_work(*jump->getFunction())) give_own_return(*jump);
  }
  for (llvm::Function* function : selection.counted) {
    if (counts_work(*function)) llvm::EliminateUnreachableBlocks(*function);
  }
  const Jumps jumps = find_jumps(selection);
  llvm::Module& module = *selection.counted.front()->getParent();
  llvm::LLVMContext& context = module.getContext();
  spare_cell_ = add_work_variable(module, llvm::IRBuilder<>(context).getInt64(0),
                                  /*is_constant=*/false, nullptr);

  for (llvm::Function* function : selection.counted) {
    if (!counts_work(*function)) continue;
    llvm::Instruction* first = gather_allocas(function->getEntryBlock());
    const llvm::DominatorTree dominators(*function);
    const llvm::LoopInfo loops(dominators);
    FlowGraph graph = plan_counters(*function, loops, jumps);
    const std::string layout = describe_layout(*function, graph, dominators, loops);
    graph.edges.front().first = first;
    std::vector<std::pair<llvm::Instruction*, bool>> places;  // and whether each follows a cut
    for (const FlowEdge& edge : graph.edges) {
      if (llvm::Instruction* place = make_place_for_counter(edge))
        places.emplace_back(place, edge.follows_cut);
    }
    if (places.size() > abi::kMostWorkCounters) {
      context.emitError("arcprof: " + function->getName() +
                        " has too many branches to count its work. Exclude it.");
      continue;
    }
    const Counted counted{
        add_work_variable(module, llvm::Constant::getNullValue(work_descriptor_type(context)),
                          /*is_constant=*/false, function->getComdat()),
        add_work_variable(module, llvm::ConstantDataArray::getString(context, layout, false),
                          /*is_constant=*/true, function->getComdat()),
        static_cast<std::uint32_t>(layout.size()),
        static_cast<std::uint32_t>(places.size()),
        emit_placeholder(first),
        emit_placeholder(first)};
    counted_.insert({function, counted});
    for (unsigned index = 0; index < places.size(); ++index) {
      const auto [place, follows_cut] = places[index];
      // At -O0 each value that is kept takes a word of the stack.
      const bool reads_cell = follows_cut || function->hasOptNone();
      emit_counter(
          place,
          reads_cell ? emit_cell_reading(place, counted.pending_cell) : counted.pending_counters,
          index);
    }
  }
}

// At -O0 the hook's further results would only take more words of the stack.
llvm::Constant* WorkCounters::for_entry_hook(const llvm::Function& function) const {
  const Counted counted = counted_.lookup(&function);
  return counted.counters != 0 && !function.hasOptNone() ? counted.descriptor : nullptr;
}

void WorkCounters::find_cell(const llvm::Function& function, const Hooks* hooks) const {
  const Counted counted = counted_.lookup(&function);
  if (counted.descriptor == nullptr) return;
  // A function without counters only has to be described, once for each of its contexts.
  const bool is_rare = counted.counters == 0 && hooks != nullptr;
  const FoundCell found = emit_cell_search(
      is_rare ? hooks->after_slow_entry() : counted.pending_cell, link_, counted.descriptor,
      spare_cell_, hooks != nullptr ? hooks->cell() : FoundCell());
  replace_placeholder(counted.pending_cell, found.cell);
  replace_placeholder(counted.pending_counters, found.counters);
}

void WorkCounters::describe(const Descriptors& descriptors) const {
  if (spare_cell_ == nullptr) return;
  llvm::IRBuilder<> builder(spare_cell_->getContext());
  std::uint32_t most_counters = 1;
  for (const auto& [function, each] : counted_) {
    most_counters = std::max(most_counters, each.counters);
    each.descriptor->setInitializer(llvm::ConstantStruct::get(
        work_descriptor_type(builder.getContext()),
        {builder.getInt64(0), builder.getInt64(0),
         distance(each.descriptor, descriptors.of(*function)),
         distance(each.descriptor, each.layout), builder.getInt32(each.layout_size),
         builder.getInt32(each.counters)}));
  }
  llvm::Constant* spare_counters = add_work_variable(
      *spare_cell_->getParent(),
      llvm::Constant::getNullValue(llvm::ArrayType::get(builder.getInt64Ty(), most_counters)),
      /*is_constant=*/false, nullptr);
  spare_cell_->setInitializer(
      llvm::ConstantExpr::getPtrToInt(spare_counters, builder.getInt64Ty()));
}

}  // namespace arcprof::pass
