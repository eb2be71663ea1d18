#include <arcprof/arcprof.h>
#include <pthread.h>

#include <cstdlib>
#include <cstring>

void* volatile kept;

[[gnu::noinline]] void leak() { kept = std::malloc(1000); }

[[gnu::noinline]] void churn() {
  for (int turn = 0; turn < 500; ++turn) {
    kept = strdup("inside libc");
    std::free(kept);
  }
}

// It has no context, so its allocations are sampled.
ARCPROF_NO_INSTRUMENT void* worker(void* /*unused*/) {
  for (int turn = 0; turn < 20'000; ++turn) {
    kept = std::malloc(40);
    std::free(kept);
  }
  return nullptr;
}

int main() {
  leak();
  churn();
  pthread_t thread;
  pthread_create(&thread, nullptr, worker, nullptr);
  pthread_join(thread, nullptr);
}
