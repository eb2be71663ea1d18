// Loads two builds of plugin.c in turn, and prints whether they have had the same address.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t host_lock = PTHREAD_MUTEX_INITIALIZER;
static volatile int calls;

static void take(void) {
  pthread_mutex_lock(&host_lock);
  calls = calls + 1;
}

static void release(void) {
  pthread_mutex_unlock(&host_lock);
  calls = calls + 1;
}

int main(void) {
  void (*holders[2])(void (*)(void), void (*)(void));
  int same = 0;
  for (volatile int load = 0; load < 6; ++load) {
    const int which = load % 2;
    void* library = dlopen(which == 0 ? "./a.so" : "./b.so", RTLD_NOW);
    if (library == NULL) return 1;
    *(void**)&holders[which] = dlsym(library, which == 0 ? "hold_a" : "hold_b");
    for (volatile int call = 0; call < 1000; ++call) holders[which](take, release);
    same |= load > 0 && holders[0] == holders[1];
    dlclose(library);
  }
  puts(same ? "same" : "apart");
}
