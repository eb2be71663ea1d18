/* Usage: many threads|forks|loads COUNT [LIBRARY]. Prints its peak memory in KiB. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "contexts.h"

#define NOINLINE __attribute__((noinline))

NOINLINE void leaf(void) { visits++; }

NOINLINE void* task(void* unused) {
  for (int i = 0; i < 3; i++) leaf();
  return unused;
}

static void start_threads(int count) {
  enum { AT_ONCE = 10 };
  pthread_t threads[AT_ONCE];
  for (int started = 0; started < count; started += AT_ONCE) {
    for (int i = 0; i < AT_ONCE; i++) {
      if (pthread_create(&threads[i], NULL, task, NULL) != 0) exit(1);
    }
    for (int i = 0; i < AT_ONCE; i++) pthread_join(threads[i], NULL);
  }
}

static void start_children(int count) {
  fan_out();
  for (int i = 0; i < count; i++) {
    if (fork() == 0) exit(task(NULL) != NULL);
    int status = 1;
    if (wait(&status) < 0 || status != 0) exit(1);
  }
}

static void reload(int count, const char* path) {
  for (int i = 0; i < count; i++) {
    void* library = dlopen(path, RTLD_NOW);
    if (library == NULL) exit(1);
    ((long (*)(void))dlsym(library, "library_run"))();
    dlclose(library);
  }
}

/* Not getrusage, whose figure survives exec. */
static void print_peak_memory(void) {
  FILE* status = fopen("/proc/self/status", "r");
  if (status == NULL) exit(1);
  for (char line[256]; fgets(line, sizeof line, status) != NULL;) {
    if (strncmp(line, "VmHWM:", 6) == 0) printf("%ld\n", atol(line + 6));
  }
  fclose(status);
}

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  if (strcmp(argv[1], "threads") == 0) start_threads(atoi(argv[2]));
  if (strcmp(argv[1], "forks") == 0) start_children(atoi(argv[2]));
  if (strcmp(argv[1], "loads") == 0) reload(atoi(argv[2]), argv[3]);
  print_peak_memory();
  return 0;
}
