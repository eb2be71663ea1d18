// Each scenario, named by the first argument, calls the API around known numbers of calls.
#define _GNU_SOURCE
#include <arcprof/arcprof.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))
#define EXPECT(call, result) expect(call, result, #call)

static volatile long sink;

static ARCPROF_NO_INSTRUMENT void expect(int actual, int expected, const char* call) {
  if (actual == expected) return;
  fprintf(stderr, "%s gave %d, not %d\n", call, actual, expected);
  _exit(1);
}

KEEP void tiny(void) { ++sink; }
KEEP void outside(void) { --sink; }

KEEP void work(long calls) {
  for (long call = 0; call < calls; ++call) tiny();
  ++sink;
}

static ARCPROF_NO_INSTRUMENT long now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

// Returns how long it really slept.
KEEP long nap(long ms) {
  const struct timespec time = {ms / 1000, ms % 1000 * 1000000};
  const long start = now_ns();
  nanosleep(&time, NULL);
  return now_ns() - start;
}

// Run paused. Prints the least and the most that the two windows lasted.
KEEP void two_windows(void) {
  EXPECT(arcprof_is_recording(), 0);
  work(100000);
  outside();
  long most = -now_ns();
  EXPECT(arcprof_start(), 0);
  EXPECT(arcprof_start(), 0);
  EXPECT(arcprof_is_recording(), 1);
  work(5000);
  long least = nap(20);
  EXPECT(arcprof_stop(), 0);
  EXPECT(arcprof_stop(), 0);
  most += now_ns();
  work(70000);
  outside();
  nap(50);
  most -= now_ns();
  EXPECT(arcprof_start(), 0);
  work(300);
  least += nap(10);
  EXPECT(arcprof_stop(), 0);
  printf("%ld %ld\n", least, most + now_ns());
  work(9);
}

KEEP void resets(void) {
  work(1000);
  outside();
  EXPECT(arcprof_snapshot("first.arcprof"), 0);
  EXPECT(arcprof_reset(), 0);
  work(20);
  EXPECT(arcprof_snapshot("second.arcprof"), 0);
  EXPECT(arcprof_stop(), 0);
  work(7);
  EXPECT(arcprof_snapshot("paused.arcprof"), 0);
  EXPECT(arcprof_reset(), 0);
  EXPECT(arcprof_snapshot("empty.arcprof"), 0);
  EXPECT(arcprof_start(), 0);
  work(3);
}

static pthread_barrier_t barrier;

KEEP void* worker(void* unused) {
  for (long phase = 1; phase <= 3; ++phase) {
    pthread_barrier_wait(&barrier);
    work(phase * 100000);
    pthread_barrier_wait(&barrier);
  }
  return unused;
}

// Only the second phase is in the window. The last worker to finish stops it.
KEEP void threads(void) {
  pthread_t workers[4];
  pthread_barrier_init(&barrier, NULL, 5);
  for (int index = 0; index < 4; ++index) pthread_create(&workers[index], NULL, worker, NULL);
  for (int phase = 1; phase <= 3; ++phase) {
    if (phase == 2) EXPECT(arcprof_reset(), 0);
    if (phase == 3) EXPECT(arcprof_stop(), 0);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
  }
  for (int index = 0; index < 4; ++index) pthread_join(workers[index], NULL);
}

static void steer_in_handler(int signal) { EXPECT(arcprof_stop() + arcprof_start(), signal * 0); }

KEEP void* meddler(void* unused) {
  for (int round = 0; round < 100; ++round) {
    EXPECT(arcprof_stop(), 0);
    work(1000);
    EXPECT(arcprof_region_begin("meddling"), 0);
    EXPECT(arcprof_start(), 0);
    EXPECT(arcprof_snapshot("racing.arcprof"), 0);
    raise(SIGUSR1);
    EXPECT(arcprof_region_end(), 0);
    EXPECT(arcprof_reset(), 0);
  }
  return unused;
}

KEEP void races(void) {
  pthread_t meddlers[4];
  signal(SIGUSR1, steer_in_handler);
  for (int index = 0; index < 4; ++index) pthread_create(&meddlers[index], NULL, meddler, NULL);
  for (int index = 0; index < 4; ++index) pthread_join(meddlers[index], NULL);
  EXPECT(arcprof_start(), 0);
  EXPECT(arcprof_reset(), 0);
  work(42);
}

KEEP void* sleeper(void* pipe_end) {
  char byte = 0;
  pthread_barrier_wait(&barrier);
  sink += read(*(int*)pipe_end, &byte, 1);
  return NULL;
}

// A thread sleeps right through the window. Prints how long the nap in the window took, and the
// least and the most that the window lasted.
KEEP void long_sleep(void) {
  int ends[2];
  pthread_t thread;
  EXPECT(pipe(ends), 0);
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_create(&thread, NULL, sleeper, ends);
  pthread_barrier_wait(&barrier);
  nap(300);
  const long before = now_ns();
  EXPECT(arcprof_reset(), 0);
  const long begun = now_ns();
  const long napped = nap(100);
  const long ending = now_ns();
  EXPECT(arcprof_stop(), 0);
  printf("%ld %ld %ld\n", napped, ending - begun, now_ns() - before);
  nap(300);
  close(ends[1]);
  pthread_join(thread, NULL);
}

// Like a library's: the runtime learns of its wait only at the next clock reading.
static ARCPROF_NO_INSTRUMENT KEEP char receive(int from) {
  char byte = 'q';
  sink += read(from, &byte, 1);
  return byte;
}

KEEP int next_job(int from) { return receive(from) != 'q'; }

KEEP void* job_worker(void* pipe_end) {
  for (int jobs = 1; next_job(*(int*)pipe_end); ++jobs) {
    if (jobs == 2000) pthread_barrier_wait(&barrier);
  }
  nap(1);
  return NULL;
}

// A thread wakes in the window, from a long wait below a function that is not timed.
KEEP void wakes(void) {
  static const char kJobs[2000];
  int ends[2];
  pthread_t thread;
  EXPECT(pipe(ends), 0);
  sink += write(ends[1], kJobs, sizeof kJobs);
  pthread_barrier_init(&barrier, NULL, 2);
  pthread_create(&thread, NULL, job_worker, ends);
  pthread_barrier_wait(&barrier);
  nap(400);
  EXPECT(arcprof_reset(), 0);
  nap(50);
  close(ends[1]);
  pthread_join(thread, NULL);
}

KEEP void nap_and_steer(long ms) {
  static int calls;
  nap(ms);
  if (++calls != 2) EXPECT(calls == 1 ? arcprof_reset() : arcprof_stop(), 0);
}

// The first call returns in the window, and the last is open at its end.
KEEP void three_sites(void) {
  nap_and_steer(400);
  nap_and_steer(50);
  nap_and_steer(200);
  ++sink;
}

// Run paused.
KEEP void forks(void) {
  if (fork() == 0) {
    work(50);
    EXPECT(arcprof_start(), 0);
    work(6);
    exit(0);
  }
  wait(NULL);
  work(800);
}

KEEP void misuse(void) {
  errno = EDOM;
  EXPECT(arcprof_region_end(), -EINVAL);
  EXPECT(arcprof_region_begin(NULL), -EINVAL);
  EXPECT(arcprof_region_begin(""), -EINVAL);
  EXPECT(arcprof_snapshot(NULL), -EINVAL);
  EXPECT(arcprof_snapshot("no/such/folder"), -ENOENT);
  EXPECT(arcprof_snapshot("."), -EISDIR);
  EXPECT(arcprof_snapshot("/dev/full"), -ENOSPC);
  EXPECT(errno, EDOM);
  EXPECT(mkfifo("pipe", 0600), 0);
  EXPECT(arcprof_snapshot("pipe"), -ENXIO);
  struct rlimit limit;
  getrlimit(RLIMIT_FSIZE, &limit);
  const struct rlimit low = {100, limit.rlim_max};
  setrlimit(RLIMIT_FSIZE, &low);
  EXPECT(arcprof_snapshot("kept"), -EFBIG);
  setrlimit(RLIMIT_FSIZE, &limit);
  work(11);
}

int main(int count, char** arguments) {
  static const struct {
    const char* name;
    void (*run)(void);
  } kScenarios[] = {
      {"two_windows", two_windows}, {"resets", resets}, {"threads", threads}, {"races", races},
      {"long_sleep", long_sleep},   {"forks", forks},   {"misuse", misuse},   {"wakes", wakes},
      {"three_sites", three_sites}};
  for (size_t index = 0; count == 2 && index < sizeof kScenarios / sizeof *kScenarios; ++index) {
    if (strcmp(arguments[1], kScenarios[index].name) != 0) continue;
    kScenarios[index].run();
    return 0;
  }
  return 2;
}
