/* A static program has a C library of its own, apart from the one that the runtime brings. */
#include <pthread.h>
#include <stdio.h>

static pthread_key_t key;
static int value, wrong, destroyed;

static void destroy(void* old) {
  wrong += old != &value;
  destroyed++;
}

static void* worker(void* unused) {
  wrong += pthread_getspecific(key) != NULL;
  pthread_setspecific(key, &value);
  return unused;
}

static void* idler(void* unused) { return unused; }

int main(void) {
  pthread_key_create(&key, destroy);
  for (int i = 0; i < 20; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, i % 2 ? worker : idler, NULL);
    pthread_join(thread, NULL);
  }
  printf("%d wrong, %d destroyed\n", wrong, destroyed);
  return 0;
}
