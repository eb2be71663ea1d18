// Ways to wait. A partner thread lets the waiter go only once it has slept for a tenth of a second.
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "stopwatch.h"
#include "vendor.h"

enum { kWaitMs = 100, kQuickCalls = 1000000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static int channel[2];
static int signalled;
static atomic_int ready;
static atomic_int about_to_wait;

INLINE void keep_waiting(void) {
  ready = 1;
  while (!about_to_wait) usleep(1000);
  usleep(kWaitMs * 1000);
}

FRAME void* write_late(void* unused) {
  keep_waiting();
  if (write(channel[1], "x", 1) != 1) abort();
  return unused;
}

FRAME void* unlock_late(void* unused) {
  pthread_mutex_lock(&mutex);
  keep_waiting();
  pthread_mutex_unlock(&mutex);
  return unused;
}

FRAME void* signal_late(void* unused) {
  keep_waiting();
  pthread_mutex_lock(&mutex);
  signalled = 1;
  pthread_cond_signal(&condition);
  pthread_mutex_unlock(&mutex);
  return unused;
}

INLINE void start_partner(void* (*partner)(void*)) {
  pthread_t thread;
  ready = 0;
  pthread_create(&thread, NULL, partner, NULL);
  pthread_detach(thread);
  while (!ready) usleep(1000);
}

FRAME void on_sleep(void) {
  BURN_MS(30);
  usleep(kWaitMs * 1000);  // waits on_sleep
}

FRAME void on_pipe(void) {
  char byte;
  if (pipe(channel) != 0) abort();
  start_partner(write_late);
  BURN_MS(30);
  about_to_wait = 1;
  if (read(channel[0], &byte, 1) != 1) abort();  // waits on_pipe
}

FRAME void on_mutex(void) {
  start_partner(unlock_late);
  BURN_MS(30);
  about_to_wait = 1;
  pthread_mutex_lock(&mutex);  // waits on_mutex
}

FRAME void on_condition(void) {
  start_partner(signal_late);
  BURN_MS(30);
  pthread_mutex_lock(&mutex);
  about_to_wait = 1;
  while (!signalled) pthread_cond_wait(&condition, &mutex);  // waits on_condition
}

FRAME void on_library(void) {
  BURN_MS(30);
  vendor_fetch(kWaitMs);
}

FRAME void nap(void) { usleep(1); }

FRAME void step(void) { SPIN(20000); }

FRAME void short_waits(void) {
  for (int call = 0; call < 1000; call++) {
    nap();
    step();
  }
}

// On one line, the waits are long; on the other, the calls are many and do not wait.
FRAME void two_sites(void) {
  static char buffer[1 << 20];
  FILE* zero = fopen("/dev/zero", "r");
  if (zero == NULL) abort();
  const long long until = cpu_ns() + 100 * 1000000LL;
  while (cpu_ns() < until) {
    if (read(fileno(zero), buffer, sizeof buffer) < 0) abort();  // busy in the kernel
  }
  usleep(kWaitMs * 1000);  // asleep in the kernel
  fclose(zero);
}

FRAME void* idle(void* unused) {
  ready = 1;
  for (;;) pause();
  return unused;
}

FRAME void* idle_in_library(void* unused) {
  ready = 1;
  vendor_fetch(1000 * 1000);
  return unused;
}

FRAME void busy(void) { BURN_MS(100); }

FRAME void idle_threads(void) {
  for (int each = 0; each < 4; each++) start_partner(idle);
  start_partner(idle_in_library);
  MEASURE("busy", busy());
}

FRAME void quick_sleep(int stall) {
  if (stall) usleep(kWaitMs * 1000);
}

FRAME void quick_lock(int stall) {
  static pthread_mutex_t uncontended = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_t* chosen = stall ? &mutex : &uncontended;
  about_to_wait = stall;
  pthread_mutex_lock(chosen);
  pthread_mutex_unlock(chosen);
  about_to_wait = 0;
}

FRAME void quick_library(int stall) { vendor_fetch(stall ? kWaitMs : 0); }

FRAME void bystander(void) { SPIN(10); }

INLINE void stall_once(void (*quick)(int)) {
  for (int call = 0; call < kQuickCalls; call++) {
    quick(call == kQuickCalls / 2);
    bystander();
  }
}

FRAME void once_by_sleep(void) { stall_once(quick_sleep); }

FRAME void once_by_lock(void) {
  start_partner(unlock_late);
  stall_once(quick_lock);
}

FRAME void once_by_library(void) { stall_once(quick_library); }

FRAME void request(int ms) { usleep(ms * 1000); }

FRAME void requests(void) {
  for (int call = 0; call < 12; call++) MEASURE("request", request(call == 7 ? 60 : 5));
}

int main(int argc, char** argv) {
  SCENARIO(on_sleep)
  SCENARIO(on_pipe)
  SCENARIO(on_mutex)
  SCENARIO(on_condition)
  SCENARIO(on_library)
  SCENARIO(short_waits)
  SCENARIO(two_sites)
  SCENARIO(idle_threads)
  SCENARIO(once_by_sleep)
  SCENARIO(once_by_lock)
  SCENARIO(once_by_library)
  SCENARIO(requests)
  return 2;
}
