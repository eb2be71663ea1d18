#include "tools/analysis/tree/borrowed_samples.h"

#include <llvm/ADT/DenseMap.h>

#include <cmath>
#include <numbers>

namespace arcprof::analysis {
namespace {

using profile::Id;

constexpr double kFewestSamplesToLend = 4;
constexpr std::size_t kMostBorrowed = 16;  // by one span

// Numbers the paths that lead to a sample. Forked children share theirs; other processes do not.
class Paths {
 public:
  explicit Paths(Spans& spans)
      : spans_(spans), path_of_(spans.profile().contexts.size(), profile::kNone) {
    const auto& contexts = spans.profile().contexts;
    std::vector<bool> wanted(contexts.size());
    for (const Span& span : spans.stored()) {
      for (const Claim& claim : span.claims) {
        for (auto id = claim.context; id != profile::kNone && !wanted[id]; id = contexts[id].parent)
          wanted[id] = true;
      }
    }
    for (const profile::ContextId id : contexts.ids()) {
      if (wanted[id]) path_of_[id] = paths_.try_emplace(key(id), paths_.size()).first->second;
    }
    for (const profile::ContextId id : contexts.ids()) {
      const profile::ContextId parent = contexts[id].parent;
      if (parent != profile::kNone && path_of_[parent] == profile::kNone) continue;
      if (const auto found = paths_.find(key(id)); found != paths_.end())
        path_of_[id] = found->second;
    }
  }

  // None if no sample fell at or below it, in any thread.
  [[nodiscard]] Id operator[](profile::ContextId id) const { return path_of_[id]; }

 private:
  [[nodiscard]] std::uint64_t key(profile::ContextId id) const {
    const profile::Context& context = spans_.profile().contexts[id];
    if (context.parent != profile::kNone)
      return profile::key_of(path_of_[context.parent], context.function);
    const bool forked = spans_.process_of(id).forked;
    return profile::key_of(profile::kNone, forked ? Id{profile::kNone} : Id{spans_.process_id(id)});
  }

  Spans& spans_;
  std::vector<Id> path_of_;
  llvm::DenseMap<std::uint64_t, Id> paths_;
};

struct Pool {
  std::vector<Claim> claims;
  std::vector<double> weight_up_to;  // each claim's end
  double samples = 0;
  double borrowers_ns = 0;
  double next_offset = 0;

  void add(const Claim& claim) {
    claims.push_back(claim);
    weight_up_to.push_back(claim.weight + (weight_up_to.empty() ? 0 : weight_up_to.back()));
    samples += claim.samples;
  }

  // Evenly spaced ones, and others for each borrower, so that together they come out right.
  std::vector<Claim> lend() {
    if (claims.size() <= kMostBorrowed) return claims;
    next_offset = std::fmod(next_offset + std::numbers::phi, 1);
    std::vector<Claim> lent;
    for (std::size_t pick = 0; pick < kMostBorrowed; ++pick) {
      const double place = (static_cast<double>(pick) + next_offset) / kMostBorrowed;
      const auto found = std::ranges::lower_bound(weight_up_to, place * weight_up_to.back());
      lent.push_back(
          claims[std::min<std::size_t>(found - weight_up_to.begin(), claims.size() - 1)]);
      lent.back().weight = 1;
    }
    return lent;
  }
};

void borrow(Span& span, Pool& pool, const Paths& paths) {
  llvm::SmallDenseMap<Id, profile::ContextId> own;
  own.try_emplace(paths[span.leader], span.leader);
  for (const profile::ContextId id : span.members) {
    if (paths[id] != profile::kNone) own.try_emplace(paths[id], id);
  }
  for (Claim claim : pool.lend()) {
    claim.context = own.lookup(paths[claim.context]);
    if (claim.context != profile::kNone) span.claims.push_back(claim);
  }
  // All borrowers together are only as certain as the pool.
  const double samples_per_weight =
      pool.samples * span.busy_ns() / pool.borrowers_ns / span.claimed();
  for (Claim& claim : span.claims) claim.samples = claim.weight * samples_per_weight;
}

}  // namespace

void borrow_samples(Spans& spans) {
  const profile::Profile& profile = spans.profile();
  if (profile.threads.size() < 2) return;
  const Paths paths(spans);
  llvm::DenseMap<Id, Pool> pools;  // by the leader's path
  for (const Span& span : spans.stored()) {
    if (paths[span.leader] == profile::kNone || !spans.process_of(span.leader).refined_times)
      continue;
    for (const Claim& claim : span.claims) {
      if (claim.samples > 0) pools[paths[span.leader]].add(claim);
    }
  }
  std::vector<profile::ContextId> borrowers;
  spans.for_each([&](const Span& span) {
    // Threads that run no counted function have only their root in common.
    const bool is_bare =
        profile.contexts[span.leader].parent == profile::kNone && span.members.empty();
    if (!span.claims.empty() || span.busy_ns() <= 0 || is_bare ||
        paths[span.leader] == profile::kNone || !spans.process_of(span.leader).refined_times) {
      return;
    }
    const auto pool = pools.find(paths[span.leader]);
    if (pool == pools.end() || pool->second.samples < kFewestSamplesToLend) return;
    pool->second.borrowers_ns += span.busy_ns();
    borrowers.push_back(span.leader);
  });
  for (const profile::ContextId id : borrowers) borrow(spans.at(id), pools[paths[id]], paths);
}

}  // namespace arcprof::analysis
