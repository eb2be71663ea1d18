#include "runtime/mcount/arc_cache.h"

#include "runtime/tree/tree.h"

namespace arcprof::runtime {
namespace {

AppendOnlyMap<CachedArc> arcs;

}  // namespace

CachedArc* find_proven_arc(Handle caller, const HookCall& call) {
  return arcs.find(hash_of(caller, call.return_address, call.hook),
                   [&](const CachedArc& arc) { return arc.proves(caller, call); });
}

CachedArc* find_arc(Handle key, const McountSite& site) {
  return arcs.find(hash_of(key, site.call.return_address, site.call.hook),
                   [&](const CachedArc& arc) { return arc.slot.key == key && arc.site == &site; });
}

CachedArc* make_arc(const GlobalLock& guard, Thread& thread, Node& caller, Handle key,
                    const McountSite& site) {
  const Ref function = import_function(guard, site.callee->record);
  // The return address says nothing of where an inlined copy lies.
  const bool inlined = site.may_be_inlined && code_of(caller.function).holds(site.call.hook);
  const std::uint64_t address = inlined ? site.call.hook : site.call.return_address;
  const Ref first = function != 0 ? connect(guard, thread, caller, function, address) : 0;
  if (first == 0) return nullptr;
  const Edge* edge = edge_for_site(first, address);
  if (edge == nullptr) edge = &at<Edge>(first);
  auto* arc =
      static_cast<CachedArc*>(allocate_bytes(guard, format::Kind::kSlots, sizeof(CachedArc)));
  if (arc == nullptr) return nullptr;
  arc->return_address = site.call.return_address;
  arc->hook = site.call.hook;
  arc->site = &site;
  arc->slot = {key, 0, handle_of(at<Node>(edge->callee)), ref_of(edge), 0};
  if (site.call.function == 0) arc->stop_timing();  // nothing would tell when a call ends
  publish(guard);
  if (!site.may_be_inlined) site.callee->latest = arc->callee();
  arcs.insert(guard, arc);
  return arc;
}

}  // namespace arcprof::runtime
