/* A user's own preloaded library, which wraps thread creation too. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

typedef int Create(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) {
  (void)fputs("own wrapper\n", stderr);
  return ((Create*)dlsym(RTLD_NEXT, "pthread_create"))(thread, attributes, routine, argument);
}
