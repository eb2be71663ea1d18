#include "runtime/tree/journal.h"

#include <algorithm>

#include "runtime/base/append_only_map.h"

namespace arcprof::runtime {

struct Journal {
  static constexpr std::uint32_t kEntries = 256;
  static constexpr std::uint32_t kSums = 32;
  static constexpr std::uint32_t kSightings = 64;
  struct Sighting {
    std::uint64_t node;
    std::uint64_t call;
    std::uint64_t since;
    std::uint64_t bound;  // the last that was given
  };

  std::uint64_t end;         // of the newest entry
  std::uint64_t started_at;  // when its thread took it over
  std::uint64_t busy_since;  // 0 if it is free
  std::int64_t reads_left;   // of entries, for the sums that can be done without
  std::uint32_t count;
  std::uint32_t sum_count;
  TimeInNode entries[kEntries];  // oldest first
  TimeInNode sums[kSums + 1];    // a hook has no room for them on its stack
  Sighting sightings[kSightings];
};

namespace {

// A signal handler may have jumped out of a hook, and left the journal busy.
constexpr std::uint64_t kLongestBusyNs = 2'000'000'000;
constexpr std::uint32_t kMostEntriesRevised = 16;
constexpr int kMostFramesInJournal = 256;
constexpr std::int64_t kReadsPerEntry = 2;
constexpr std::int64_t kMostReadsSaved = 4096;
constexpr std::uint64_t kLeastGrowthPart = 8;  // of a lower bound, since each new one costs a sum

// Field by field, since a compiler may copy a whole struct with memcpy.
void assign(TimeInNode& to, const TimeInNode& from) {
  to.node = from.node;
  to.ticks = from.ticks;
  to.blocked_ticks = from.blocked_ticks;
  to.preempted_ticks = from.preempted_ticks;
}

void add_time(TimeInNode& sum, const TimeInNode& more) {
  sum.ticks += more.ticks;
  sum.blocked_ticks += more.blocked_ticks;
  sum.preempted_ticks += more.preempted_ticks;
}

std::uint64_t running_ticks(const TimeInNode& time) {
  return time.ticks - time.blocked_ticks - time.preempted_ticks;
}

// Moves as much of `ticks` into `part` as `time` has running time for.
void take_wait(TimeInNode& time, std::uint64_t TimeInNode::* part, std::uint64_t& ticks) {
  const std::uint64_t taken = std::min(ticks, running_ticks(time));
  time.*part += taken;
  ticks -= taken;
}

std::span<TimeInNode> sums_of(Journal& journal) {
  return {journal.sums, std::min(journal.sum_count, Journal::kSums)};
}

void sort_sums(Journal& journal) {
  const std::span<TimeInNode> sums = sums_of(journal);
  for (std::size_t next = 1; next < sums.size(); ++next) {
    TimeInNode& held = journal.sums[Journal::kSums];
    assign(held, sums[next]);
    std::size_t place = next;
    for (; place != 0 && sums[place - 1].ticks < held.ticks; --place)
      assign(sums[place], sums[place - 1]);
    assign(sums[place], held);
  }
}

// The smaller half becomes one sum without a node, which leaves room for nodes that come late.
void fold_small_sums(Journal& journal) {
  sort_sums(journal);
  TimeInNode& rest = journal.sums[Journal::kSums / 2];
  rest.node = 0;
  for (const TimeInNode* next = &rest + 1; next != journal.sums + Journal::kSums; ++next)
    add_time(rest, *next);
  journal.sum_count = Journal::kSums / 2 + 1;
  for (TimeInNode* kept = journal.sums; kept != &rest; ++kept) {
    if (kept->node != 0) continue;
    add_time(*kept, rest);
    journal.sum_count = Journal::kSums / 2;
    return;
  }
}

void add_to_sums(Journal& journal, const TimeInNode& time) {
  if (journal.sum_count >= Journal::kSums) fold_small_sums(journal);
  const std::span<TimeInNode> sums = sums_of(journal);
  for (TimeInNode& sum : sums) {
    if (sum.node == time.node) return add_time(sum, time);
  }
  assign(journal.sums[sums.size()], time);
  journal.sum_count += 1;
}

Journal::Sighting& sighting_of(Journal& journal, const Node& node) {
  return journal.sightings[hash_of(ref_of(&node)) % Journal::kSightings];
}

// Of the calls that may be open in `current`; or 0. A start that is stale does no harm.
std::uint64_t latest_start_before(Journal& journal, const Node& current, std::uint64_t time) {
  std::uint64_t latest = 0;
  const Node* node = &current;
  for (int left = kMostFramesInJournal; left != 0 && node->parent != 0; --left) {
    if (node->entered_at < time) latest = std::max(latest, node->entered_at);
    const Journal::Sighting& seen = sighting_of(journal, *node);
    if (seen.node == ref_of(node) && seen.since < time) latest = std::max(latest, seen.since);
    node = &at<Node>(node->parent);
  }
  return latest;
}

// Returns the number of entries that are left.
std::uint32_t compact(Journal& journal, const Node& current) {
  std::uint32_t kept = Journal::kEntries;  // the first of those that have been summed
  std::uint64_t time = journal.end;
  for (std::uint32_t unread = Journal::kEntries; unread != 0;) {
    const std::uint64_t start = latest_start_before(journal, current, time);
    journal.sum_count = 0;
    do {
      const TimeInNode& entry = journal.entries[--unread];
      add_to_sums(journal, entry);
      time -= entry.ticks;
    } while (unread != 0 && time > start);
    for (const TimeInNode& sum : sums_of(journal)) {
      if (kept > unread) assign(journal.entries[--kept], sum);
    }
  }
  // Under very many open calls, the outermost lose their detail.
  for (; kept < Journal::kEntries / 4; ++kept) {
    add_time(journal.entries[kept + 1], journal.entries[kept]);
    journal.entries[kept + 1].node = 0;
  }
  for (std::uint32_t next = kept; next < Journal::kEntries; ++next)
    assign(journal.entries[next - kept], journal.entries[next]);
  return Journal::kEntries - kept;
}

}  // namespace

void start_journal(const GlobalLock& guard, Thread& thread) {
  if (kRecordsLatency && thread.journal == nullptr)
    thread.journal = static_cast<Journal*>(allocate_permanent(guard, sizeof(Journal)));
  if (thread.journal == nullptr) return;
  thread.journal->end = thread.journal->started_at = program_clock(thread);
  thread.journal->busy_since = 0;
  thread.journal->count = 0;
  thread.journal->reads_left = kMostReadsSaved;
  thread.journal_due = thread.last_tick + thresholds.short_call;
}

void extend_journal(Thread& thread, const Node& node, std::uint64_t blocked_ns,
                    std::uint64_t preempted_ns) {
  thread.journal_due = read_once(thread.last_tick) + thresholds.short_call;
  if (const JournalAccess journal{thread})
    journal.append(node, ticks_in(blocked_ns), ticks_in(preempted_ns));
}

JournalAccess::JournalAccess(Thread& thread) : thread_(thread) {
  if (thread.journal == nullptr) return;
  const std::uint64_t now = read_once(thread.last_tick) | 1;
  const std::uint64_t since = read_once(thread.journal->busy_since);
  if (since != 0 && now - since < ticks_in(kLongestBusyNs)) return;
  journal_ = thread.journal;
  journal_->busy_since = now;
  compiler_barrier();
}

JournalAccess::~JournalAccess() {
  compiler_barrier();
  if (journal_ != nullptr) journal_->busy_since = 0;
}

void JournalAccess::append(const Node& node, std::uint64_t blocked_ticks,
                           std::uint64_t preempted_ticks) const {
  Journal& journal = *journal_;
  const std::uint64_t now = program_clock(thread_);
  std::uint32_t count = std::min(read_once(journal.count), Journal::kEntries);
  if (const std::uint64_t ticks = format::excess(now, journal.end); ticks != 0) {
    if (count == Journal::kEntries) count = compact(journal, node);
    assign(journal.entries[count], {ref_of(&node), ticks, 0, 0});
    journal.count = ++count;
    journal.reads_left = std::min(journal.reads_left + kReadsPerEntry, kMostReadsSaved);
  }
  journal.end = now;
  // A wait is found after its interval has ended, and short ones only once they add up.
  const std::uint32_t oldest = count - std::min(count, kMostEntriesRevised);
  for (std::uint32_t next = count; next != oldest && blocked_ticks + preempted_ticks != 0; --next) {
    TimeInNode& entry = journal.entries[next - 1];
    const bool is_site = entry.node != 0 && is_system_site(at<Node>(static_cast<Ref>(entry.node)));
    if (next == count || is_site) take_wait(entry, &TimeInNode::blocked_ticks, blocked_ticks);
    take_wait(entry, &TimeInNode::preempted_ticks, preempted_ticks);
  }
}

std::span<const TimeInNode> JournalAccess::sum_last(std::uint64_t ticks, const Node& node) const {
  Journal& journal = *journal_;
  journal.sum_count = 0;
  const auto take = [&](const TimeInNode& entry) {
    const std::uint64_t taken = std::min(entry.ticks, ticks);
    const std::uint64_t blocked = std::min(entry.blocked_ticks, taken);
    if (taken != 0) {
      add_to_sums(journal,
                  {entry.node, taken, blocked, std::min(entry.preempted_ticks, taken - blocked)});
    }
    ticks -= taken;
    journal.reads_left = std::max(journal.reads_left - 1, -kMostReadsSaved);
  };
  take({ref_of(&node), format::excess(program_clock(thread_), journal.end), 0, 0});
  for (std::uint32_t next = std::min(journal.count, Journal::kEntries); next != 0 && ticks != 0;)
    take(journal.entries[--next]);
  take({0, ticks, 0, 0});
  sort_sums(journal);
  return sums_of(journal);
}

bool JournalAccess::can_afford_sum() const { return journal_->reads_left > 0; }

std::uint64_t JournalAccess::raise_bound(const Node& node, std::uint64_t call,
                                         std::uint64_t ticks) const {
  Journal::Sighting& seen = sighting_of(*journal_, node);
  const std::uint64_t now = program_clock(thread_);
  if (seen.node != ref_of(&node) || seen.call != call || seen.since < journal_->started_at) {
    seen.node = ref_of(&node);
    seen.call = call;
    seen.since = now;
    seen.bound = 0;
  }
  seen.since = std::min(seen.since, now - ticks);
  const std::uint64_t bound = now - seen.since;
  if (ticks <= seen.bound && bound <= seen.bound + seen.bound / kLeastGrowthPart) return 0;
  return seen.bound = bound;
}

}  // namespace arcprof::runtime
