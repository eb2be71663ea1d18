#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static long total;

static void* session(void* unused) {
  void* lib = dlopen("./libplug.so", RTLD_NOW | RTLD_LOCAL);
  if (!lib) exit(1);
  total += ((long (*)(int))dlsym(lib, "plug_run"))(60);
  dlclose(lib);
  return unused;
}

int main(void) {
  for (int i = 0; i < 2; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, session, NULL);
    pthread_join(thread, NULL);
  }
  printf("%ld\n", total);
  return 0;
}
