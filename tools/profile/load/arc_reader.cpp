#include "tools/profile/load/arc_reader.h"

#include <algorithm>
#include <set>
#include <span>

namespace arcprof::profile {

using format::Kind;

bool is_alias(std::string_view called, std::string_view defined) {
  const auto [one, other] = std::ranges::mismatch(called, defined);
  return called.size() == defined.size() && one != called.begin() && one != called.end() &&
         (one[-1] == 'C' || one[-1] == 'D') && *one == '1' && *other == '2' &&
         std::equal(one + 1, called.end(), other + 1);
}

bool ArcReader::read(const format::Arc& raw, RawRecord& record) {
  const auto site_at = [&](format::Ref object, std::uint64_t address) {
    return Address{index_.find(object, Kind::kObject), address - 1};
  };
  const KnownArc arc{index_.find(raw.callee, Kind::kFunction), site_at(raw.object, raw.address),
                     site_at(raw.lender_object, raw.lender_address),
                     index_.find<ContextId>(raw.node, Kind::kNode),
                     (raw.record.flags & format::Arc::kFromRoot) != 0};
  if (arc.callee == kNone || (raw.node != 0 && arc.context == kNone)) return false;
  const bool is_dropped = arc.callee == kDropped || arc.context == kDropped;
  index_.add(record.ref, format::Arc::kKind, is_dropped ? kDropped : arcs_.size());
  arcs_.push_back(arc);
  return true;
}

bool ArcReader::read(const format::ArcTable& raw, RawRecord& record) {
  const auto thread = index_.find<ThreadId>(raw.thread, Kind::kThread);
  std::string_view bytes;
  if (thread >= kDropped ||
      !record.content.take_bytes(raw.size() * sizeof(format::ArcCounter), bytes))
    return thread == kDropped;
  Cursor counters(bytes);
  for (format::ArcCounter counter{}; counters.take(counter);) {
    format::Ref arc = 0;
    if (!record.content.take(arc)) return false;
    if (arc == 0 || counter.calls == 0) continue;
    std::uint64_t& calls = calls_[{arc, thread}];
    if (calls + counter.calls < calls) return false;
    calls += counter.calls;
  }
  return true;
}

std::size_t ArcReader::finish(format::Ref unread) {
  const Profile& profile = interner_.profile();
  std::size_t damaged = 0;
  std::map<Address, Counts> by_site;
  for (const auto& [key, calls] : calls_) {
    const Id id = index_.find(key.first, format::Arc::kKind);
    const ContextId context = id < kDropped ? arcs_[id].context : kNone;
    if (id >= kDropped) {
      damaged += id == kNone && key.first < unread ? 1 : 0;
    } else if (profile.threads[key.second].root == kNone ||
               (context != kNone && profile.contexts[context].thread != key.second)) {
      ++damaged;
    } else {
      by_site[arcs_[id].site].push_back({&arcs_[id], key.second, calls});
    }
  }
  for (auto& [site, counts] : by_site) {
    for (const Count& count : counts) {
      if (callee_of(count).kind == Code::Kind::kLibrary) add_library_call(count, counts);
    }
    follow_jumps(site, counts);
    for (const Count& count : counts) {
      if (callee_of(count).kind == Code::Kind::kCounted && count.calls != 0) add_call(count);
    }
  }
  return damaged;
}

double ArcReader::hooks_run() const {
  double runs = 0;
  for (const auto& [key, calls] : calls_) runs += static_cast<double>(calls);
  return runs;
}

bool ArcReader::is_reached_by(const Count& arrival, const std::string& symbol) const {
  if (callee_of(arrival).kind != Code::Kind::kCounted) return false;
  const std::string& defined = function(callee_of(arrival).function).symbol;
  return defined == symbol || is_alias(symbol, defined);
}

// A function that was jumped to has counted the call under the jumper's return address.
void ArcReader::follow_jumps(Address site, Counts& counts) {
  std::map<std::string, std::set<FunctionId>> jumpers;  // by their target
  for (const Count& jump : counts) {
    const Code& code = callee_of(jump);
    const FunctionId from = code.kind == Code::Kind::kJump && code.start.module != kNone
                                ? resolver_.instrumented_at(code.start)
                                : kNone;
    if (from == kNone) continue;
    std::string target = code.target;
    std::uint64_t left = jump.calls;
    for (Count& arrival : counts) {
      if (arrival.thread != jump.thread || !is_reached_by(arrival, code.target)) continue;
      target = function(callee_of(arrival).function).symbol;
      const std::uint64_t calls = std::min(left, arrival.calls);
      if (calls != 0) add({arrival.arc, arrival.thread, calls}, from, kNone);
      arrival.calls -= calls;
      left -= calls;
    }
    jumpers[target].insert(from);
  }
  for (const auto& entry : jumpers) {
    const auto& [target, functions] = entry;
    const bool is_also_called = std::ranges::any_of(counts, [&](const Count& arrival) {
      return arrival.calls != 0 && is_reached_by(arrival, entry.first);
    });
    if (functions.size() == 1 && !is_also_called) {
      sites_.add_jump(site, target, *functions.begin());
      continue;
    }
    for (const FunctionId id : functions) {
      Function& jumper = interner_.profile().functions[id];
      if (jumper.symbol != target) jumper.hides_tail_call = true;
    }
  }
}

// The program may have a function of a library's name, which then counts its own calls.
bool ArcReader::is_programs_own(const Count& library_call, const Counts& beside) {
  const std::string& symbol = function(callee_of(library_call).function).symbol;
  if (!code_.has_counted(symbol)) return false;
  if (std::ranges::any_of(beside, [&](const Count& other) { return is_reached_by(other, symbol); }))
    return true;
  const Profile& profile = interner_.profile();
  const std::hash<std::string> hash;
  if (!counted_callees_) {
    counted_callees_.emplace();
    for (const Edge& edge : std::span(profile.edges).subspan(first_edge_)) {
      if (const FunctionId callee = profile.contexts[edge.callee].function; callee != kNone)
        counted_callees_->emplace_back(edge.caller, hash(function(callee).symbol));
    }
    std::ranges::sort(*counted_callees_);
  }
  return std::ranges::binary_search(*counted_callees_,
                                    std::pair(library_call.arc->context, hash(symbol)));
}

void ArcReader::add_library_call(const Count& count, const Counts& beside) {
  const Code& code = callee_of(count);
  const Address site = count.arc->site;
  if (site.module == kNone || is_programs_own(count, beside)) return;
  sites_.add_library_call(site, code.function, code.start, code.size);
  if (code.is_math && code_.hides_math_calls()) return;

  const Profile& profile = interner_.profile();
  const FunctionId caller = resolver_.instrumented_at(site);
  if (count.arc->context == kNone) {
    if (caller != kNone) add(count, caller, resolver_.location_of(site));
    return;
  }
  // After a tail call, the return address is an ancestor's.
  const bool is_own_site =
      caller == profile.contexts[frame_of(profile, count.arc->context)].function;
  add(count, kNone, is_own_site ? resolver_.location_of(site) : kNone);
}

void ArcReader::add_call(const Count& count) {
  const KnownArc& arc = *count.arc;
  for (const Address place : {arc.site, arc.lender}) {
    const FunctionId caller = place.module != kNone ? resolver_.instrumented_at(place) : kNone;
    if (caller != kNone) return add(count, caller, resolver_.location_of(place));
  }
  add(count, arc.from_root ? kNone : interner_.profile().unknown_caller, kNone);
}

void ArcReader::add(const Count& count, FunctionId caller, LocationId site) {
  Profile& profile = interner_.profile();
  const Code& callee = callee_of(count);
  CountedArc arc{count.arc->context, caller, callee.function, site, count.calls};
  if (arc.context == kNone) {
    if (profile.unknown_caller == kNone || !profile.processes.back().has_light_code) return;
    arc.context = profile.threads[count.thread].root;
    arc.kind = callee.kind == Code::Kind::kLibrary ? CountedArc::Kind::kLibraryByCaller
                                                   : CountedArc::Kind::kLight;
  } else if (callee.kind == Code::Kind::kLibrary) {
    arc.kind = CountedArc::Kind::kLibraryByContext;
  } else if (caller != kNone && function(caller).light) {
    arc.kind = CountedArc::Kind::kFromLight;
  } else {
    return;  // its context has the right caller already
  }
  profile.arcs.push_back(arc);
}

}  // namespace arcprof::profile
