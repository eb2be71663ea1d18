#include "tools/analysis/filter/timeline_edits.h"

namespace arcprof::analysis {
namespace {

using profile::Context;
using profile::ContextId;
using profile::Id;
using profile::kNone;
using profile::Profile;
using profile::TimedCall;

bool is_among(const Context& context, const std::vector<bool>& functions) {
  return context.function != kNone && functions[context.function];
}

}  // namespace

std::vector<Id> enclosing_calls(const Profile& profile) {
  const std::vector<TimedCall>& calls = profile.timeline;
  std::vector<Id> enclosing(calls.size());
  std::vector<Id> latest(profile.threads.size(), kNone);
  for (Id id = 0; id < calls.size(); ++id) {
    const TimedCall& call = calls[id];
    Id& open = latest[profile.contexts[call.callee].thread];
    while (open != kNone && (calls[open].tid != call.tid || calls[open].end_ns < call.end_ns)) {
      open = enclosing[open];
    }
    enclosing[id] = open;
    open = id;
  }
  return enclosing;
}

void keep_timeline_threads(Profile& profile, const std::vector<bool>& threads) {
  std::erase_if(profile.timeline, [&](const TimedCall& call) {
    return !threads[profile.contexts[call.callee].thread];
  });
}

void keep_timeline_stacks_through(Profile& profile, const std::vector<bool>& functions) {
  std::vector<TimedCall>& calls = profile.timeline;
  if (calls.empty()) return;
  std::vector<bool> inside(profile.contexts.size());
  for (const ContextId id : profile.contexts.ids()) {
    const Context& context = profile.contexts[id];
    inside[id] =
        is_among(context, functions) || (context.parent != kNone && inside[context.parent]);
  }
  const std::vector<Id> enclosing = enclosing_calls(profile);
  std::vector<bool> kept(calls.size());
  for (Id id = 0; id < calls.size(); ++id) {
    if (!inside[calls[id].callee]) continue;
    for (Id next = id; next != kNone && !kept[next]; next = enclosing[next]) kept[next] = true;
  }
  std::size_t count = 0;
  for (Id id = 0; id < calls.size(); ++id) {
    if (kept[id]) calls[count++] = calls[id];
  }
  calls.resize(count);
}

void hide_timeline_functions(Profile& profile, const std::vector<bool>& functions) {
  std::vector<TimedCall>& calls = profile.timeline;
  if (calls.empty()) return;
  profile::List<ContextId, ContextId> heirs(profile.contexts.size());
  for (const ContextId id : heirs.ids()) {
    const Context& context = profile.contexts[id];
    heirs[id] = context.system_site || is_among(context, functions) ? heirs[context.parent] : id;
  }
  const std::vector<Id> enclosing = enclosing_calls(profile);
  for (Id id = 0; id < calls.size(); ++id) {
    ContextId& caller = calls[id].caller;
    if (caller == kNone || heirs[caller] == caller) continue;
    // Under recursion the hidden call itself, where it was timed, knows better than the tree.
    const bool timed = enclosing[id] != kNone && calls[enclosing[id]].callee == caller;
    caller = timed ? calls[enclosing[id]].caller : heirs[caller];
  }
  std::erase_if(calls, [&](const TimedCall& call) { return heirs[call.callee] != call.callee; });
}

}  // namespace arcprof::analysis
