#include <dlfcn.h>

int load(void) {
  void* lib = dlopen("libplug.so", RTLD_NOW);
  if (!lib || dlerror()) return -1;
  int (*run)(int) = (int (*)(int))dlsym(lib, "plug_run");
  int n = 0;
  for (int i = 0; i < 100; i++) n = run(n);
  return n;
}
