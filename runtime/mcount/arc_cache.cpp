#include "runtime/mcount/arc_cache.h"

#include "runtime/tree/tree.h"

namespace arcprof::runtime {
namespace {

LastingTable<Step> steps;

}  // namespace

Step* find_proven_step(Handle caller, const HookCall& call) {
  return steps.find(hash_of(caller, call.return_address, call.hook),
                    [&](const Step& step) { return step.proves(caller, call); });
}

Step* find_step(Handle key, const Site& site) {
  return steps.find(hash_of(key, site.call.return_address, site.call.hook),
                    [&](const Step& step) { return step.slot.key == key && step.site == &site; });
}

Step* make_step(const Exclusive& guard, Thread& thread, Node& caller, Handle key,
                const Site& site) {
  const Ref function = import_function(guard, site.callee->record);
  // The return address says nothing of where an inlined copy lies.
  const bool inlined = site.may_be_inlined && code_of(caller.function).holds(site.call.hook);
  const std::uint64_t address = inlined ? site.call.hook : site.call.return_address;
  const Ref first = function != 0 ? connect(guard, thread, caller, function, address) : 0;
  if (first == 0) return nullptr;
  const Edge* edge = edge_for_site(first, address);
  if (edge == nullptr) edge = &at<Edge>(first);
  auto* step = static_cast<Step*>(allocate_bytes(guard, format::Kind::kSlots, sizeof(Step)));
  if (step == nullptr) return nullptr;
  step->return_address = site.call.return_address;
  step->hook = site.call.hook;
  step->site = &site;
  step->slot = {key, 0, handle_of(at<Node>(edge->callee)), ref_of(edge), 0};
  if (site.call.function == 0) step->stop_timing();  // nothing would tell when a call ends
  publish(guard);
  if (!site.may_be_inlined) site.callee->latest = step->callee();
  steps.insert(guard, step);
  return step;
}

}  // namespace arcprof::runtime
