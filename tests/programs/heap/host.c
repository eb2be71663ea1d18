// A C program that loads a C++ plugin.
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  if (argc != 2 || dlerror() != NULL) return 2;
  int (*use)(void) = (int (*)(void))dlsym(dlopen(argv[1], RTLD_NOW), "use_operators");
  printf("%d\n", use());
  return 0;
}
