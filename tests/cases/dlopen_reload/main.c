#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

/* Adds 5 only if the library was really unloaded after the previous cycle. */
NOINLINE void cycle(void) {
  void* lib = dlopen("./libplug.so", RTLD_NOW);
  if (!lib) exit(1);
  sink += ((long (*)(int))dlsym(lib, "plug_run"))(5);
  if (dlclose(lib)) exit(2);
}

int main(void) {
  for (int i = 0; i < 600; i++) cycle();
  printf("%ld\n", sink);
  return 0;
}
