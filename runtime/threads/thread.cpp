#include "runtime/threads/thread.h"

#include <pthread.h>
#include <sys/prctl.h>

#include <cerrno>
#include <climits>

#include "runtime/base/settings.h"
#include "runtime/sampler/sampler.h"
#include "runtime/tree/journal.h"
#include "runtime/tree/timeline.h"
#include "runtime/tree/tree.h"
#include "runtime/tree/waits.h"

namespace arcprof::runtime {
namespace {

constexpr std::uint64_t kThreadsKeptApart = 256;
// glibc stores the values of this many keys in the thread itself. Any other would call malloc.
constexpr pthread_key_t kKeysWithoutMalloc = 32;

pthread_key_t end_key = kKeysWithoutMalloc;
Thread* live = nullptr;
Thread** sweep_position = &live;
Thread* free_threads = nullptr;
std::uint64_t records = 0;
bool last_was_new = true;  // the last thread could not reuse a record

// One of very many, which has had neither a sample nor time for a wait that is worth looking for.
bool is_fleeting(const Thread& thread) {
  return thread.pooled > 1 && thread.first_sample && thread.source != Thread::Source::kPerf &&
         read_clock() - thread.compared_at <= thresholds.long_interval;
}

// pthread_exit and cancellation leave frames open, and no destructor is called from those.
void close_frames(Thread& thread) { thread.current = handle_of(at<Node>(thread.root)); }

void end_thread(const GlobalLock& guard, Thread& thread) {
  release_sampling(guard, thread);
  thread.flags |= Thread::kEnded;
}

void on_thread_end(void* round) {
  if (tls.thread == &unattached || !fork_wiped->same_process) return;
  const GlobalLock guard;
  if (Thread& thread = *tls.thread; is_fleeting(thread) && on_thread_detach == nullptr) {
    // The rounds below would cost more than its life did. Later calls are still counted and timed.
    charge(node_to_charge(guard, thread), end_interval(thread));
    sys(SYS_prctl, PR_GET_NAME, thread.name);
    close_frames(thread);
    return end_thread(guard, thread);
  }
  // Other destructors may still make calls, so come back in the last round.
  const std::uint64_t next_round = address_of(round) + 1;
  if (next_round <= PTHREAD_DESTRUCTOR_ITERATIONS) {
    call_libc(guard, [&] { pthread_setspecific(end_key, reinterpret_cast<void*>(next_round)); });
    if (next_round == 2) {
      bring_up_to_date(guard, *tls.thread);
      close_frames(*tls.thread);
    }
    return;
  }
  bring_up_to_date(guard, *tls.thread);
  if (on_thread_detach != nullptr) on_thread_detach();
  end_thread(guard, *tls.thread);
}

// Takes the highest key that needs no malloc. Each libc that dlmopen loads hands out keys of its
// own from 0 upwards, but all share a thread's values, so a low key could be some library's as
// well.
pthread_key_t create_last_key() {
  pthread_key_t keys[kKeysWithoutMalloc];
  std::size_t count = 0;
  for (pthread_key_t key = 0;
       key + 1 < kKeysWithoutMalloc && pthread_key_create(&key, on_thread_end) == 0;) {
    if (key < kKeysWithoutMalloc && count < kKeysWithoutMalloc) {
      keys[count++] = key;
    } else {
      pthread_key_delete(key);
      break;
    }
  }
  if (count == 0) return kKeysWithoutMalloc;
  for (std::size_t index = 0; index + 1 < count; ++index) pthread_key_delete(keys[index]);
  return keys[count - 1];
}

// A thread may make calls even after its last destructor, so only the kernel can say that it is
// gone. Looking at a few for each new one keeps the dead from piling up. Few end without running
// that destructor, so the kernel is asked about the others only while the records grow in number.
void sweep(const GlobalLock& guard) {
  const long pid = header->lineage[0].pid;
  for (int count = 0; count < 3 && live != nullptr; ++count) {
    if (*sweep_position == nullptr) sweep_position = &live;
    Thread& thread = **sweep_position;
    const bool is_worth_asking = (thread.flags & Thread::kEnded) != 0 || last_was_new;
    if (!is_worth_asking || sys(SYS_tgkill, pid, thread.tid, 0) != -ESRCH) {
      sweep_position = &thread.next;
      continue;
    }
    end_thread(guard, thread);
    *sweep_position = thread.next;
    thread.next = free_threads;
    free_threads = &thread;
  }
}

Thread* reuse_or_make_thread(const GlobalLock& guard) {
  sweep(guard);
  const bool plenty = records < kThreadsKeptApart && budget_used() < settings.max_memory / 8 &&
                      !are_timelines_large();
  last_was_new = free_threads == nullptr || (plenty && !is_out_of_space());
  if (last_was_new) return make_thread(guard);
  Thread* thread = free_threads;
  free_threads = thread->next;
  return thread;
}

}  // namespace

void prepare_threads() {
  unattached.current = nowhere();
  end_key = create_last_key();
}

Thread* make_thread(const GlobalLock& guard) {
  auto* thread = allocate<Thread>(guard);
  if (thread == nullptr) return nullptr;
  thread->self = ref_of(thread);
  if (!make_root(guard, *thread)) return nullptr;
  thread->current = handle_of(at<Node>(thread->root));
  ++records;
  return thread;
}

void identify_thread(const GlobalLock& guard, Thread& thread) {
  if (!is_own_process()) return;
  thread.tid = static_cast<std::uint32_t>(sys(SYS_gettid));
  start_sampling(guard, thread);
  thread.cpu_at_sample_ns = thread.cpu_at_timer_ns = thread.cpu_at_review_ns =
      thread.cpu_at_probe_ns = start_comparing_clocks(thread);
}

Thread* attach_thread(const GlobalLock& guard) {
  const std::uint64_t start = read_clock();
  Thread* thread = reuse_or_make_thread(guard);
  if (thread == nullptr) return nullptr;
  thread->current = handle_of(at<Node>(thread->root));
  thread->last_tick = start;
  thread->tid = 0;
  thread->thread_pointer = cpu::thread_pointer();
  thread->timer = -1;
  thread->may_sample = false;
  thread->flags &= ~Thread::kEnded;
  thread->pooled += 1;
  sys(SYS_prctl, PR_GET_NAME, thread->name);
  thread->next = live;
  live = thread;
  publish(guard);

  if (end_key < kKeysWithoutMalloc) {
    call_libc(guard, [] { pthread_setspecific(end_key, reinterpret_cast<void*>(1)); });
  }
  start_timeline(guard, *thread);
  if (on_thread_attach != nullptr) on_thread_attach(*thread);
  identify_thread(guard, *thread);
  thread->overhead_ticks += end_interval(*thread).ticks;
  thread->compared_at = thread->last_tick;
  start_journal(guard, *thread);
  tls.thread = thread;
  return thread;
}

Node& node_to_charge(const GlobalLock& guard, Thread& thread) {
  Node* node = own_node(guard, thread, thread.current);
  return node != nullptr ? *node : at<Node>(thread.root);
}

void bring_up_to_date(const GlobalLock& guard, Thread& thread) {
  Node* node = &node_to_charge(guard, thread);
  charge(*node, end_interval(thread));
  const CpuTime time = compare_clocks(thread);
  charge_wait(guard, thread, *node, time);
  if (is_sample_overdue(thread, time.used_ns)) review_sampling(guard, thread);
  sys(SYS_prctl, PR_GET_NAME, thread.name);
}

Thread* first_thread(const GlobalLock& /*guard*/) { return live; }

void forget_threads(const GlobalLock& /*guard*/) {
  live = free_threads = nullptr;
  sweep_position = &live;
  records = 0;
  tls.thread = &unattached;
}

}  // namespace arcprof::runtime
