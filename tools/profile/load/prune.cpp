#include "tools/profile/load/prune.h"

#include <span>
#include <vector>

namespace arcprof::profile {
namespace {

template <typename T>
std::span<T> from(std::vector<T>& items, std::size_t first) {
  return std::span(items).subspan(first);
}

// Keeps some of a list's last items, and knows their new ids.
template <typename ItemId>
class Selection {
 public:
  Selection(std::size_t first, std::size_t end) : first_(first), ids_(end - first, kNone) {}

  void keep(ItemId id) {
    if (id != kNone) ids_[id - first_] = id;
  }

  // kNone for one that is not kept.
  ItemId operator[](ItemId id) const { return id != kNone ? ItemId(ids_[id - first_]) : kNone; }

  template <typename T>
  void compact(std::vector<T>& items) {
    auto next = static_cast<Id>(first_);
    for (Id& id : ids_) {
      if (id == kNone) continue;
      if (id != next) items[next] = std::move(items[id]);
      id = next++;
    }
    items.resize(next);
  }

 private:
  std::size_t first_;
  std::vector<Id> ids_;
};

Selection<ContextId> find_active(Profile& profile, const Mark& mark) {
  Selection<ContextId> contexts(mark.contexts, profile.contexts.size());
  const auto keep_both = [&](const auto& link) {
    contexts.keep(link.caller);
    contexts.keep(link.callee);
  };
  for (const Edge& edge : from(profile.edges, mark.edges)) {
    if (edge.calls != 0) keep_both(edge);
  }
  for (const TimedCall& call : from(profile.timeline, mark.timeline)) keep_both(call);
  for (const Sample& sample : from(profile.samples, mark.samples)) {
    contexts.keep(sample.context);
    contexts.keep(sample.callee);
  }
  for (const CountedArc& arc : from(profile.arcs, mark.arcs)) contexts.keep(arc.context);
  for (const Counter& counter : from(profile.counters, mark.counters))
    contexts.keep(counter.context);
  for (const ContextId id : profile.contexts.ids(mark.contexts).reversed()) {
    if (profile.contexts[id].measured_ns > 0) contexts.keep(id);
    if (contexts[id] != kNone) contexts.keep(profile.contexts[id].parent);
  }
  return contexts;
}

}  // namespace

void prune_idle(Profile& profile, const Mark& mark) {
  Selection contexts = find_active(profile, mark);
  Selection<ThreadId> threads(mark.threads, profile.threads.size());
  for (const ThreadId id : profile.threads.ids(mark.threads)) {
    if (contexts[profile.threads[id].root] != kNone) threads.keep(id);
  }
  // An edge without calls stays only to join a frame that was open already to its caller.
  Selection<Id> edges(mark.edges, profile.edges.size());
  for (auto id = static_cast<Id>(mark.edges); id < profile.edges.size(); ++id) {
    Edge& edge = profile.edges[id];
    const bool joins =
        contexts[edge.callee] != kNone && profile.contexts[edge.callee].parent == edge.caller;
    if (edge.calls != 0 || joins) edges.keep(id);
    // Any of the sites may have made the call that is open.
    if (edge.calls == 0 && edge.duration_ns == 0) edge.site = kNone;
  }

  contexts.compact(profile.contexts);
  threads.compact(profile.threads);
  edges.compact(profile.edges);
  for (Thread& thread : from(profile.threads, mark.threads)) {
    thread.root = contexts[thread.root];
    thread.open = contexts[thread.open];
  }
  for (Latency& latency : from(profile.latencies, mark.latencies))
    latency.thread = threads[latency.thread];
  std::erase_if(profile.latencies, [](const Latency& latency) { return latency.thread == kNone; });
  for (Context& context : from(profile.contexts, mark.contexts)) {
    context.thread = threads[context.thread];
    context.parent = contexts[context.parent];
  }
  const auto renumber = [&](auto& link) {
    link.caller = contexts[link.caller];
    link.callee = contexts[link.callee];
  };
  for (Edge& edge : from(profile.edges, mark.edges)) renumber(edge);
  for (TimedCall& call : from(profile.timeline, mark.timeline)) renumber(call);
  for (Sample& sample : from(profile.samples, mark.samples)) {
    sample.context = contexts[sample.context];
    sample.callee = contexts[sample.callee];
  }
  for (CountedArc& arc : from(profile.arcs, mark.arcs)) arc.context = contexts[arc.context];
  for (Counter& counter : from(profile.counters, mark.counters))
    counter.context = contexts[counter.context];
}

}  // namespace arcprof::profile
