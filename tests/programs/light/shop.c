// Work of known shares, a wait, and calls that a return address alone does not explain.
#include <arcprof/arcprof.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "shop.h"

static volatile long sink;

FRAME void spin(long cpu_ms) {
  const clock_t until = clock() + cpu_ms * (CLOCKS_PER_SEC / 1000);
  while (clock() < until) {
    for (int step = 0; step < 100000; step++) sink++;
  }
}

FRAME void brief(void) { spin(100); }
FRAME void lengthy(void) { relay(300); }
FRAME void nap(void) { usleep(200000); }

FRAME int compare(const void* a, const void* b) { return *(const int*)a - *(const int*)b; }

FRAME void sort_once(void) {
  int items[] = {2, 1};
  qsort(items, 2, sizeof *items, compare);
}

FRAME void sort_twice(void) {
  for (int round = 0; round < 2; round++) {
    int items[] = {2, 1};
    qsort(items, 2, sizeof *items, compare);
  }
}

FRAME void on_signal(int signal) { sink += signal; }
FRAME void tick(void) { sink++; }

FRAME void ticks(int count) {
  for (int done = 0; done < count; done++) tick();
}

FRAME void* worker(void* unused) {
  ticks(5);
  return unused;
}

FRAME void split(void) {
  if (fork() == 0) {
    brief();
    exit(0);
  }
  wait(NULL);
}

FRAME void start_threads(int count) {
  for (int started = 0; started < count; started++) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
  }
}

int main(int argc, char** argv) {
  const char* scene = argv[1];
  const int count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
  if (strcmp(scene, "day") == 0) {
    brief();
    lengthy();
    nap();
  } else if (strcmp(scene, "sorts") == 0) {
    for (int round = 0; round < 100; round++) sort_once(), sort_twice();
  } else if (strcmp(scene, "signal") == 0) {
    if (signal(SIGUSR1, on_signal) == SIG_ERR || raise(SIGUSR1) != 0) return 1;
  } else if (strcmp(scene, "window") == 0) {
    ticks(1000);
    arcprof_reset();
    ticks(200);
    arcprof_stop();
    ticks(30);
    arcprof_start();
    ticks(4);
  } else if (strcmp(scene, "serve") == 0) {
    char request = 0;
    do ticks(100);
    while (write(1, "done\n", 5) == 5 && read(0, &request, 1) == 1);
  } else if (strcmp(scene, "busy") == 0 && write(1, "busy\n", 5) == 5) {
    for (;;) ticks(1000);
  } else if (strcmp(scene, "fork") == 0) {
    split();
  } else if (strcmp(scene, "threads") == 0) {
    start_threads(count);
  } else {
    ticks(count);
  }
  return 0;
}
