#include <pthread.h>
#include <unistd.h>

#include <cstdio>

#define PLAIN extern "C" __attribute__((noinline))
static volatile long sink;
static volatile bool spinning;
static int destroyed;

struct Guard {
  ~Guard() { destroyed++; }
};

PLAIN void may_throw() {
  if (sink < 0) throw 1;
}

PLAIN void spin() {
  while (sink >= 0) spinning = true;
  may_throw();
  sink++;
}

PLAIN void* worker(void* unused) {
  Guard guard;
  may_throw();
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, nullptr);
  spin();
  return unused;
}

int main() {
  int cancelled = 0;
  for (int i = 0; i < 3; i++) {
    pthread_t thread;
    void* result = nullptr;
    spinning = false;
    pthread_create(&thread, nullptr, worker, nullptr);
    while (!spinning) usleep(100);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    cancelled += result == PTHREAD_CANCELED;
  }
  std::printf("%d %d\n", cancelled, destroyed);
}
