#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void* use(const char* path, const char* entry, int n) {
  void* lib = dlopen(path, RTLD_NOW);
  if (!lib) exit(1);
  long (*run)(int) = (long (*)(int))dlsym(lib, entry);
  sink += run(n);
  dlclose(lib);
  return (void*)run;
}

int main(void) {
  int reused = 0;
  for (int round = 0; round < 3; round++) {
    void* red = use("./libred.so", "red_run", 100);
    reused += red == use("./libtan.so", "tan_run", 7);
  }
  /* Placement is up to the loader, so it stays off stdout. */
  fprintf(stderr, "address reused in %d of 3 rounds\n", reused);
  printf("%ld\n", sink);
  return 0;
}
