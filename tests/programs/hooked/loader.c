// Has no hooks. Loads each library that it is given, in turn, and uses it from two threads at once.
#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>

#include "hooked.h"

static void nothing(void) {}

static void* use(void* library) {
  void (*work)(Action) = (void (*)(Action))dlsym(library, "library_work");
  for (int round = 0; round < kRounds; round++) work(nothing);
  return NULL;
}

int main(int count, char** arguments) {
  for (int index = 1; index < count; index++) {
    void* library = dlopen(arguments[index], RTLD_NOW);
    if (library == NULL) return 1;
    pthread_t thread;
    pthread_create(&thread, NULL, use, library);
    use(library);
    pthread_join(thread, NULL);
    dlclose(library);
  }
  return 0;
}
