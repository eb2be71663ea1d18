// Built twice, with other values of LOCK and HOLDER. Both copies have the same layout.
#include <pthread.h>

pthread_mutex_t LOCK = PTHREAD_MUTEX_INITIALIZER;
static volatile int calls;

void HOLDER(void (*take_hosts_lock)(void), void (*release_hosts_lock)(void)) {
  pthread_mutex_lock(&LOCK);
  pthread_mutex_unlock(&LOCK);
  take_hosts_lock();
  release_hosts_lock();
  calls = calls + 1;
}
