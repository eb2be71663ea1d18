// Runs the generated functions on several threads, and prints "CALLER CALLEE CALLS" for each arc
// that they counted. It is built without the plugin.
#include <pthread.h>

#include <cstdio>
#include <cstdlib>

#include "support.h"

namespace {

constexpr int kParallelThreads = 3;
constexpr int kRounds = 3000;  // enough to make the arcs near the root hot
constexpr int kShortRounds = 5;
constexpr int kFuelPerRound = 25;

long all_arcs[kMostFunctions + 1][kMostFunctions];

struct Job {
  Function function;
  unsigned seed;
  int rounds;
};

// Some exceptions are caught here, in code that has no hooks.
void run_round(Function function, Thread& thread) {
  thread.fuel = kFuelPerRound;
  try {
    function({&thread, kRoot, true, nullptr});
  } catch (const Thrown&) {
    return;
  }
}

void* run_job(void* argument) {
  const Job& job = *static_cast<Job*>(argument);
  Thread thread{.arcs = {}, .random = job.seed, .fuel = 0, .may_spawn = job.rounds == kRounds};
  for (int round = 0; round < job.rounds; round++) run_round(job.function, thread);
  for (int caller = 0; caller <= kRoot; caller++) {
    for (int callee = 0; callee < kMostFunctions; callee++) {
      __atomic_fetch_add(&all_arcs[caller][callee], thread.arcs[caller][callee], __ATOMIC_RELAXED);
    }
  }
  return nullptr;
}

pthread_t start(Job& job) {
  pthread_t thread;
  if (pthread_create(&thread, nullptr, run_job, &job) != 0) std::abort();
  return thread;
}

}  // namespace

void run_on_new_thread(Function function, unsigned seed) {
  Job job{function, seed, kShortRounds};
  pthread_join(start(job), nullptr);
}

int main() {
  Job jobs[kParallelThreads];
  pthread_t threads[kParallelThreads];
  for (unsigned i = 0; i < kParallelThreads; i++) jobs[i] = {kFunctions[i], i, kRounds};
  for (int i = 1; i < kParallelThreads; i++) threads[i] = start(jobs[i]);
  run_job(&jobs[0]);
  for (int i = 1; i < kParallelThreads; i++) pthread_join(threads[i], nullptr);

  for (int caller = 0; caller <= kRoot; caller++) {
    for (int callee = 0; callee < kMostFunctions; callee++) {
      const long calls = all_arcs[caller][callee];
      if (calls != 0) std::printf("%d %d %ld\n", caller == kRoot ? -1 : caller, callee, calls);
    }
  }
}
