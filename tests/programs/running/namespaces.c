/* Loads two copies of a library with dlmopen, and calls them in turn. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  void* copies[2];
  for (int i = 0; i < 2; ++i) {
    copies[i] = dlmopen(LM_ID_NEWLM, argv[1], RTLD_NOW);
    if (copies[i] == NULL) return 1;
  }
  long sum = 0;
  for (int round = 0; round < 4; ++round)
    sum += ((long (*)(int))dlsym(copies[round % 2], "sum_up"))(1000);
  for (int i = 0; i < 2; ++i) sum += ((int (*)(void))dlsym(copies[i], "sort_pair"))();
  const int clean = ((int (*)(void))dlsym(copies[0], "has_clean_key"))();
  printf("%ld %d %d\n", sum, clean, dlerror() == NULL);
  return dlclose(copies[0]) | dlclose(copies[1]);
}
