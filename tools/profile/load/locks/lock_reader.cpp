#include "tools/profile/load/locks/lock_reader.h"

#include <algorithm>
#include <memory>

#include "tools/profile/load/code_reader.h"
#include "tools/profile/load/locks/lock_places.h"
#include "tools/support/limits.h"

namespace arcprof::profile {
namespace {

using format::Kind;
using format::Locking;
using format::LockUse;

constexpr std::uint64_t kMostAcquisitions = std::uint64_t{1} << 52;
constexpr double kMostWaiters = 1 << 16;
constexpr double kNearlyAllClaimed = 0.999;  // the runtime rounds

static_assert(static_cast<int>(LockKind::kReadWrite) ==
                  static_cast<int>(format::LockKind::kReadWrite) &&
              static_cast<int>(LockKind::kCondition) ==
                  static_cast<int>(format::LockKind::kCondition));

bool has_figures(const LockUse& use) {
  return (use.acquisitions | use.waited_ticks | use.held_ticks | use.blame_ticks) != 0;
}

}  // namespace

std::optional<Id> LockReader::path_at(format::Ref stack) {
  const auto* raw = stack != 0 ? file_.find<format::Sample>(stack) : nullptr;
  if (raw == nullptr || (raw->flags & format::StackTip::kFlag) == 0) return std::nullopt;
  const Id module = index_.find(raw->object, Kind::kObject);
  Cursor tail({reinterpret_cast<const char*>(raw + 1), raw->record.size - sizeof *raw});
  return module != kNone ? stacks_.path_of({module, raw->address}, tail) : std::nullopt;
}

std::optional<LockReader::Place> LockReader::read_place(const format::LockPlace& raw) {
  Place place{index_.find<ContextId>(raw.node, Kind::kNode), {}};
  const Id module = index_.find(raw.object, Kind::kObject);
  if (place.context >= kDropped || (raw.object != 0 && module == kNone)) return std::nullopt;
  if (const std::optional<Id> taking = path_at(raw.stack)) {
    const Id releasing = path_at(raw.release_stack).value_or(kNone);
    place.frames = stacks_.frames_of(*taking, releasing);
    if (const auto frames = stacks_.frames_of(releasing, *taking); !frames.empty())
      place.at_release = frames.back();
  }
  if (!place.frames.empty()) return place;

  const Profile& profile = interner_.profile();
  const FunctionId current = profile.contexts[frame_of(profile, place.context)].function;
  place.frames.push_back(current != kNone ? SampledFrame{current} : stacks_.incomplete_frame());
  if (module != kNone && resolver_.object_of(module) != kNone) {
    const Address call{module, raw.return_address - 1};
    FunctionId caller = resolver_.instrumented_at(call);
    if (caller == kNone) caller = resolver_.uninstrumented_at(call, Resolver::Nameless::kApart);
    place.frames.push_back({caller, resolver_.location_of(call)});
  }
  return place;
}

const LockReader::Place* LockReader::place_at(format::Ref ref) {
  const auto [known, fresh] = places_.try_emplace(ref);
  std::optional<Place>& place = known->second;
  if (const auto* raw = file_.find<format::LockPlace>(ref); fresh && raw != nullptr)
    place = read_place(*raw);
  return place ? &*place : nullptr;
}

CodePlace LockReader::name_of(const Place& place, LockKind kind) const {
  return kind == LockKind::kCondition
             ? name_condition_user(interner_.profile(), place.frames)
             : name_holder(interner_.profile(), place.frames, place.at_release);
}

std::optional<LockName> LockReader::name_of(const format::Lock& raw) {
  const Id module = index_.find(raw.object, Kind::kObject);
  const Place* first = place_at(raw.first_taken);
  if (raw.record.flags > static_cast<int>(LockKind::kCondition) || first == nullptr ||
      (raw.object != 0 && module == kNone) || raw.instances > kMostAcquisitions) {
    return std::nullopt;
  }
  LockName name{static_cast<LockKind>(raw.record.flags)};
  const Symbol* variable = nullptr;
  if (module != kNone && resolver_.object_of(module) != kNone) {
    variable =
        variables_.try_emplace(module, resolver_.binary_of(module)).first->second.find(raw.address);
  }
  if (variable == nullptr) {
    name.first_taken = name_of(*first, name.kind);
    return name;
  }
  name.variable = variable->name;
  name.offset = raw.address - variable->start;
  name.address = raw.address;
  name.object = interner_.profile().objects[resolver_.object_of(module)].path;
  return name;
}

std::optional<LockReader::Use> LockReader::read_use(const LockUse& raw, LockKind kind) {
  const Place* place = place_at(raw.place);
  const Place* waker = raw.waker != 0 ? place_at(raw.waker) : nullptr;
  const LockFigures figures{static_cast<double>(raw.acquisitions),
                            // A running thread counts the two one after the other.
                            static_cast<double>(std::min(raw.contended, raw.acquisitions)),
                            time_.in_ns(raw.waited_ticks), time_.in_ns(raw.held_ticks),
                            kind != LockKind::kCondition ? time_.in_ns(raw.blame_ticks) : 0,
                            raw.sampled_holds != 0};
  if (place == nullptr || (raw.waker != 0 && waker == nullptr) ||
      raw.acquisitions > kMostAcquisitions ||
      std::max({figures.waited_ns, figures.held_ns, figures.blame_ns / kMostWaiters}) >
          kLongestRunNs) {
    return std::nullopt;
  }
  Use use{place, {name_of(*place, kind)}, figures};
  if (kind == LockKind::kCondition) {
    use.user.waker = waker != nullptr                               ? name_of(*waker, kind)
                     : (raw.record.flags & LockUse::kTimedOut) != 0 ? CodePlace{kTimeout}
                                                                    : CodePlace{kUnknownWaker};
  }
  return use;
}

std::optional<OpenLockWait> LockReader::open_wait_in(const LockUse& raw) {
  if (raw.waiting_since == 0) return std::nullopt;
  const auto* lock = file_.find<format::Lock>(raw.lock);
  const Place* place = place_at(raw.place);
  const std::optional<LockName> name = lock != nullptr ? name_of(*lock) : std::nullopt;
  if (place == nullptr || !name) return std::nullopt;
  const Profile& profile = interner_.profile();
  return OpenLockWait{time_.since_start(raw.waiting_since),
                      profile.threads[profile.contexts[place->context].thread].tid, raw.owner,
                      *name, name_of(*place, name->kind)};
}

void LockReader::add_blame(Counter counter, double ns) {
  counter.metric = blame_;
  counter.value = ns;
  interner_.profile().counters.push_back(std::move(counter));
}

// A wait counts when it ends, but its holders claim it as it goes on. So they may have too much,
// for a wait that is still open or began before a reset. And a holder in another process claims
// nothing. Either way, the blame is made to add up to the waiting.
void LockReader::settle_blame(std::vector<Use>& uses, Lock& lock) {
  double waited_ns = 0;
  double claimed_ns = 0;
  for (const Use& use : uses) {
    waited_ns += use.figures.waited_ns;
    claimed_ns += use.figures.blame_ns;
  }
  const Profile& profile = interner_.profile();
  const bool is_all_claimed = claimed_ns >= kNearlyAllClaimed * waited_ns;
  for (Use& use : uses) {
    if (is_all_claimed && claimed_ns > 0) use.figures.blame_ns *= waited_ns / claimed_ns;
    if (use.figures.blame_ns > 0) {
      add_blame(counter_for_holder(profile, use.place->context, use.place->frames),
                use.figures.blame_ns);
    }
  }
  if (is_all_claimed) return;
  lock.users[{{kUnknownHolder}}].blame_ns += waited_ns - claimed_ns;
  const auto unknown = std::make_shared<std::vector<SampledFrame>>(
      1, SampledFrame{interner_.placeholder(kUnknownHolder, interner_.object(kUnknownObject))});
  for (const Use& use : uses) {
    const ContextId root = profile.threads[profile.contexts[use.place->context].thread].root;
    if (use.figures.waited_ns > 0) {
      add_blame({.context = root, .below = unknown},
                use.figures.waited_ns * (1 - claimed_ns / waited_ns));
    }
  }
}

std::size_t LockReader::read() {
  std::optional<std::uint32_t> flags;
  std::map<format::Ref, std::vector<const LockUse*>> by_lock;
  file_.for_each<Locking>([&](const Locking& raw) { flags = raw.flags; });
  if (!flags) return 0;
  Profile& profile = interner_.profile();
  warn_of_lock_flaws(profile, *flags);
  if ((*flags & Locking::kStopped) != 0) return 0;
  blame_ = profile.metrics.declare({kLockBlame, Unit::kNanoseconds});
  profile.processes.back().metrics.insert(kLockBlame);

  std::vector<OpenLockWait> open_waits;
  file_.for_each<LockUse>([&](const LockUse& raw) {
    if (has_figures(raw)) by_lock[raw.lock].push_back(&raw);
    if (std::optional<OpenLockWait> wait = open_wait_in(raw))
      open_waits.push_back(std::move(*wait));
  });
  warn_of_open_waits(profile, std::move(open_waits));
  std::size_t damaged = 0;
  for (const auto& [ref, records] : by_lock) {
    const auto* raw = file_.find<format::Lock>(ref);
    const std::optional<LockName> name = raw != nullptr ? name_of(*raw) : std::nullopt;
    if (!name) {
      damaged += records.size();
      continue;
    }
    std::vector<Use> uses;
    for (const LockUse* record : records) {
      if (std::optional<Use> use = read_use(*record, name->kind)) uses.push_back(std::move(*use));
    }
    damaged += records.size() - uses.size();
    Lock& lock = profile.processes.back().locks[*name];
    lock.instances += static_cast<double>(raw->instances);
    if (name->kind != LockKind::kCondition) settle_blame(uses, lock);
    for (const Use& use : uses) lock.users[use.user].add(use.figures);
  }
  return damaged;
}

}  // namespace arcprof::profile
