// Calls with known durations. The first argument chooses a scenario, which prints what its own
// clock saw: a function's name and the nanoseconds of one call on each line.
#include <arcprof/arcprof.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../spin.h"

#define CALLED __attribute__((noinline))

static volatile long sink;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

ARCPROF_NO_INSTRUMENT static long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000L + time.tv_nsec;
}

ARCPROF_NO_INSTRUMENT static void spin(long ns) {
  for (const long end = now() + ns; now() < end;) sink++;
}

CALLED void throttle(long us) {
  usleep(us);
  sink++;
}

CALLED void make_room(long us) {
  throttle(us);
  sink++;
}

// The first calls are quick, so that it goes untimed. Then 70% take 3 us, and the others 6 us.
CALLED void lookup(long number) {
  if (number >= 100) spin(number * 2654435761U % 1000 < 700 ? 3000 : 6000);
  sink++;
}

// Returns the time between its hooks.
CALLED long store(long number) {
  const long start = now();
  spin(5000);
  if (number % 40 == 39) make_room(2000);
  return now() - start;
}

// It takes less than a sample does, and much more than its hooks.
CALLED void multiply(void) { SPIN(700); }

static void multiplying(void) {
  for (long number = 0; number < 1000000; ++number) multiply();
}

static void steady(void) {
  for (long number = 0; number < 40000; ++number) lookup(number);
}

static void* throttled(void* unused) {
  enum { kCalls = 1200 };
  long inside[kCalls];
  long took[kCalls];
  for (long number = 0; number < kCalls; ++number) {
    const long start = now();
    inside[number] = store(number);
    took[number] = now() - start;
  }
  for (long number = 0; number < kCalls; ++number)
    printf("inside %ld\nstore %ld\n", inside[number], took[number]);
  return unused;
}

static void family(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, throttled, NULL);
  pthread_join(thread, NULL);
  fflush(stdout);
  if (fork() == 0) {
    throttled(NULL);
    return;
  }
  wait(NULL);
}

static void* hold_mutex(void* pipe_ends) {
  pthread_mutex_lock(&mutex);
  sink += write(((int*)pipe_ends)[1], "", 1);
  usleep(60000);
  pthread_mutex_unlock(&mutex);
  return NULL;
}

CALLED void in_callee(int stalls) {
  if (stalls) throttle(20000);
  sink++;
}

CALLED void in_system_call(int stalls) {
  if (stalls) usleep(20000);
  sink++;
}

CALLED void in_lock(int stalls) {
  if (stalls) {
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
  }
  sink++;
}

CALLED void outer(void (*inner)(int), int stalls) {
  inner(stalls);
  sink++;
}

// Enough calls that the credit which a stall earns is used up.
CALLED void many(void (*inner)(int), long stalling) {
  for (long number = 0; number < 200000; ++number) {
    const long start = number == stalling ? now() : 0;
    outer(inner, number == stalling);
    if (number == stalling) printf("stall %ld\n", now() - start);
  }
}

static void stalls(void) {
  many(in_callee, 100000);
  many(in_system_call, 100000);
  many(in_lock, -1);
  int pipe_ends[2];
  char byte = 0;
  pthread_t thread;
  if (pipe(pipe_ends) != 0) return;
  pthread_create(&thread, NULL, hold_mutex, pipe_ends);
  sink += read(pipe_ends[0], &byte, 1);
  many(in_lock, 100);
  pthread_join(thread, NULL);
}

CALLED void turns_slow(long ns) {
  if (ns != 0) spin(ns);
  sink++;
}

static void turning(void) {
  for (long number = 0; number < 100000; ++number) turns_slow(0);
  for (long number = 0; number < 1000; ++number) turns_slow(100000);
}

static void reset(void) {
  for (int number = 0; number < 10; ++number) make_room(5000);
  arcprof_reset();
  for (int number = 0; number < 3; ++number) make_room(100);
  arcprof_stop();
  make_room(5000);
}

// The slow call comes first, and quick ones then fill any ring.
static void early(void) {
  make_room(20000);
  for (int number = 0; number < 300; ++number) make_room(1);
}

static void (*volatile handler)(long) = make_room;

CALLED void dispatch(long us) { handler(us); }

static void jumping(void) {
  for (int number = 0; number < 3; ++number) dispatch(2000);
}

int main(int count, char** arguments) {
  const char* scenario = count > 1 ? arguments[1] : "";
  if (strcmp(scenario, "steady") == 0) steady();
  if (strcmp(scenario, "multiplying") == 0) multiplying();
  if (strcmp(scenario, "family") == 0) family();
  if (strcmp(scenario, "stalls") == 0) stalls();
  if (strcmp(scenario, "turning") == 0) turning();
  if (strcmp(scenario, "reset") == 0) reset();
  if (strcmp(scenario, "early") == 0) early();
  if (strcmp(scenario, "jumping") == 0) jumping();
  return 0;
}
