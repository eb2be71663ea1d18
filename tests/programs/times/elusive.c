// Programs whose time is easy to give to the wrong function. Each stage reports its own CPU time.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stopwatch.h"
#include "vendor.h"

enum { kMs = 1000000, kSecond = 1000 * kMs, kPage = 4096 };

INLINE void report(const char* name, long long cpu) { printf("%s 0 0 %lld\n", name, cpu); }

INLINE void forbid_perf(void) {
  struct sock_filter code[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog filter = {sizeof code / sizeof *code, code};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
    abort();
}

FRAME void decode(int rounds) { SPIN(rounds); }
FRAME void mix(int rounds) { SPIN(rounds); }

// Every 4 ms, which is a whole number of ticks on most kernels. The first calls are not typical.
// It runs long enough to outweigh its first 30 ms of CPU time, which only ticks can sample.
FRAME void fixed_rate(void) {
  long long decoding = 0;
  long long mixing = 0;
  for (int call = 0; call < 100; call++) decode(1), mix(1);
  long long next = monotonic_ns();
  for (int frame = 0; frame < 1200; frame++) {
    const long long start = cpu_ns();
    for (int call = 0; call < 400; call++) decode(600);
    const long long middle = cpu_ns();
    for (int call = 0; call < 400; call++) mix(1200);
    decoding += middle - start;
    mixing += cpu_ns() - middle;
    while (next < monotonic_ns()) next += 4 * kMs;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                    &(struct timespec){next / kSecond, next % kSecond}, NULL);
  }
  report("decode", decoding);
  report("mix", mixing);
}

FRAME void fixed_rate_without_perf(void) {
  forbid_perf();
  fixed_rate();
}

FRAME void checksum(long rounds) { SPIN(rounds); }

static long long* summing;  // shared with children

// Enough small calls for the function to be untimed by the large one.
FRAME void* request(void* unused) {
  const long long start = cpu_ns();
  for (int call = 0; call < 400; call++) checksum(1);
  checksum(600000);
  *summing += cpu_ns() - start;
  return unused;
}

INLINE void serve_each(int in_children) {
  summing = mmap(NULL, kPage, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  for (int each = 0; each < 250; each++) {
    pthread_t thread;
    if (!in_children) {
      pthread_create(&thread, NULL, request, NULL);
      pthread_join(thread, NULL);
    } else if (fork() == 0) {
      request(NULL);
      _exit(0);
    } else {
      wait(NULL);
    }
  }
  report("checksum", *summing);
}

FRAME void short_threads(void) { serve_each(0); }
FRAME void short_children(void) { serve_each(1); }

FRAME void touch(char* place) { *place = 1; }
FRAME void compute(void) { SPIN(1000); }

FRAME void page_faults(void) {
  enum { kSize = 8 << 20 };
  long long touching = 0;
  long long computing = 0;
  while (touching < 400 * kMs) {
    char* fresh = mmap(NULL, kSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(fresh, kSize, MADV_NOHUGEPAGE);
    const long long start = cpu_ns();
    for (long at = 0; at < kSize; at += kPage) touch(fresh + at);
    const long long middle = cpu_ns();
    for (long at = 0; at < kSize; at += kPage) compute();
    touching += middle - start;
    computing += cpu_ns() - middle;
    munmap(fresh, kSize);
  }
  report("touch", touching);
  report("compute", computing);
}

struct Link {
  struct Link* next;
  char rest[56];
};

FRAME struct Link* follow(struct Link* link) { return link->next; }

// The truth is the same walk without any call.
FRAME void cache_misses(void) {
  enum { kLinks = 2 << 20, kSteps = 1500000 };
  struct Link* all = malloc(kLinks * sizeof *all);
  for (long at = 0; at < kLinks; at++) all[at].next = &all[(at * 1664525 + 1013904223) % kLinks];
  struct Link* link = all;
  long long walking = 0;
  for (int round = 0; round < 10; round++) {
    const long long start = cpu_ns();
    for (long step = 0; step < kSteps / 10; step++) link = ((volatile struct Link*)link)->next;
    walking += cpu_ns() - start;
    for (long step = 0; step < kSteps / 10; step++) link = follow(link);
  }
  report("follow", link != NULL ? walking : 0);
  free(all);
}

FRAME void brief_run(void) {
  const long long until = cpu_ns() + 300 * kMs;
  while (cpu_ns() < until) {
    for (int call = 0; call < 100; call++) decode(200), mix(600);
  }
}

FRAME void* rival(void* unused) {
  for (;;) SPIN(1000);
  return unused;
}

FRAME void preempted(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  pthread_t thread;
  pthread_create(&thread, NULL, rival, NULL);
  MEASURE("brief_run", brief_run());
  MEASURE("asleep", usleep(100 * 1000));
}

FRAME void fetch(int ms) { vendor_fetch(ms); }
FRAME void look_up(int ms) { fetch(ms); }

FRAME void unlisted_waits(void) {
  for (int call = 1; call <= 200000; call++) {
    look_up(call % 20000 == 0 ? 30 : 0);
    decode(400);
  }
}

// Moves the monotonic clock back against the processor's counter, as a suspend does.
FRAME void suspend(void) {
  enum { kNewTime = 0x80 };
  if (unshare(CLONE_NEWUSER | kNewTime) != 0) return;
  FILE* offsets = fopen("/proc/self/timens_offsets", "w");
  if (offsets == NULL || fputs("monotonic -5 0\n", offsets) < 0 || fclose(offsets) != 0) return;
  const int space = open("/proc/self/ns/time_for_children", O_RDONLY);
  if (setns(space, kNewTime) == 0) report("suspend", 0);
}

FRAME void before_suspend(void) { BURN_MS(50); }
FRAME void after_suspend(void) { BURN_MS(100); }

FRAME void suspended(void) {
  before_suspend();
  suspend();
  after_suspend();
}

int main(int argc, char** argv) {
  SCENARIO(fixed_rate)
  SCENARIO(fixed_rate_without_perf)
  SCENARIO(short_threads)
  SCENARIO(short_children)
  SCENARIO(page_faults)
  SCENARIO(cache_misses)
  SCENARIO(brief_run)
  SCENARIO(preempted)
  SCENARIO(unlisted_waits)
  SCENARIO(suspended)
  return 2;
}
