/* Plays the scene that its argument names. Each has a shape of stack that is hard to keep whole. */
#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <threads.h>
#include <ucontext.h>
#include <unistd.h>

#include "burn.h"

APART void leaf(long ms) { burn_ms(ms); }

#define CALLER(name, call) \
  APART void name(void) {  \
    call;                  \
    STAY();                \
  }

CALLER(light, leaf(40))
CALLER(heavy, leaf(120))

APART void descend(int depth, long ms);

APART void climb(int depth, long ms) {
  descend(depth - 1, ms);
  STAY();
}

APART void descend(int depth, long ms) {
  if (depth == 0) {
    leaf(ms);
  } else {
    climb(depth, ms);
  }
  STAY();
}

APART void large_frame(void) {
  char buffer[1 << 20];
  memset(buffer, 1, sizeof buffer);
  leaf(100);
  __asm__ __volatile__("" : : "r"(buffer) : "memory");
}

APART void growing_frame(size_t size) {
  char* buffer = alloca(size);
  leaf(20);
  __asm__ __volatile__("" : : "r"(buffer) : "memory");
}

APART void aligned_frame(size_t size) {
  _Alignas(256) char aligned[256];
  char* buffer = alloca(size);
  growing_frame(size);
  __asm__ __volatile__("" : : "r"(buffer), "r"(aligned) : "memory");
}

static int compare(const void* left, const void* right) {
  leaf(60);
  return *(const int*)left - *(const int*)right;
}

static void on_signal(int number) {
  (void)number;
  leaf(60);
  STAY();
}

CALLER(interrupted, (void)raise(SIGUSR1))

static void* posix_worker(void* argument) {
  heavy();
  return argument;
}

static int iso_worker(void* argument) {
  light();
  return *(int*)argument;
}

static void* brief_worker(void* argument) {
  burn_us(500);
  return argument;
}

CALLER(in_child, leaf(60))
CALLER(in_fiber, leaf(60))

/* The bits of `way` choose one of very many stacks. */
APART void wander(unsigned way, int depth);

APART void go_left(unsigned way, int depth) {
  wander(way / 2, depth - 1);
  STAY();
}

APART void go_right(unsigned way, int depth) {
  wander(way >> 1 | 1U << 31, depth - 1);
  STAY();
}

APART void wander(unsigned way, int depth) {
  if (depth == 0) {
    for (int turn = 0; turn < 1000; ++turn) STAY();
  } else {
    (way % 2 != 0 ? go_left : go_right)(way, depth);
  }
  STAY();
}

APART void wander_for(long ms) {
  static unsigned way = 1;
  for (const long end = cpu_us() + ms * 1000; cpu_us() < end;) {
    for (int turn = 0; turn < 10000; ++turn) {
      way = way * 1664525 + 1013904223;
      wander(way >> 8, 20);
    }
  }
}

CALLER(early, wander_for(300))
CALLER(late, wander_for(600))

static void shapes(void) {
  light();
  heavy();
  usleep(200000);
  large_frame();
  for (size_t size = 64; size <= 65536; size *= 32) aligned_frame(size);
  int pair[] = {2, 1};
  qsort(pair, 2, sizeof *pair, compare);
  (void)signal(SIGUSR1, on_signal);
  interrupted();
}

static int threads(void) {
  pthread_t posix;
  thrd_t iso;
  int seven = 7;
  void* pointer = NULL;
  int number = 0;
  if (pthread_create(&posix, NULL, posix_worker, &seven) != 0) return 1;
  if (thrd_create(&iso, iso_worker, &seven) != thrd_success) return 1;
  pthread_join(posix, &pointer);
  (void)thrd_join(iso, &number);
  if (fork() == 0) {
    in_child();
    _exit(0);
  }
  wait(NULL);
  return pointer == &seven && number == 7 ? 0 : 1;
}

static void one_after_another(void* (*work)(void*), int threads) {
  for (int turn = 0; turn < threads; ++turn) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, NULL) == 0) pthread_join(thread, NULL);
  }
}

static void fiber(void) {
  static char stack[64 << 10];
  static ucontext_t home;
  static ucontext_t away;
  getcontext(&away);
  away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  away.uc_link = &home;
  makecontext(&away, in_fiber, 0);
  swapcontext(&home, &away);
}

APART int call_plugin(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  if (library == NULL) return 1;
  ((void (*)(void (*)(long)))dlsym(library, "enter"))(leaf);
  return dlclose(library);
}

int main(int count, char** arguments) {
  const char* scene = count > 1 ? arguments[1] : "";
  int status = 0;
  if (strcmp(scene, "heavy") == 0) heavy();
  if (strcmp(scene, "shapes") == 0) shapes();
  if (strcmp(scene, "deep") == 0) descend(20000, 150);
  if (strcmp(scene, "threads") == 0) status = threads();
  if (strcmp(scene, "fiber") == 0) fiber();
  if (strcmp(scene, "plugins") == 0) status = call_plugin("./red.so") + call_plugin("./tan.so");
  if (strcmp(scene, "varied") == 0) {
    early();
    late();
  }
  if (strcmp(scene, "workers") == 0) one_after_another(posix_worker, 3);
  if (strcmp(scene, "brief") == 0) one_after_another(brief_worker, 1500);
  STAY();
  return status;
}
