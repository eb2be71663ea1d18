// Waits of each kind, and a pool that is still idle at the exit. With an argument, it goes on until
// it is killed.
#include <pthread.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int ends[2];
static volatile int sink;

KEEP void* unemployed(void* unused) {
  pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t never = PTHREAD_COND_INITIALIZER;
  usleep(1000);  // which must not share in the wait that follows
  pthread_mutex_lock(&own);
  pthread_cond_wait(&never, &own);
  return unused;
}

KEEP void* shut_out(void* unused) {
  pthread_mutex_lock(&lock);
  pthread_mutex_unlock(&lock);
  return unused;
}

KEEP void* reader(void* unused) {
  char byte = 0;
  sink = (int)read(ends[0], &byte, 1);
  return unused;
}

KEEP void sleeper(int seconds) { sink = seconds != 0 ? (int)sleep(seconds) : usleep(200 * 1000); }

int main(int count, char** arguments) {
  (void)arguments;
  void* (*const routines[])(void*) = {shut_out, reader, unemployed, unemployed, unemployed};
  pthread_t threads[5];
  if (pipe(ends) != 0) return 1;
  pthread_mutex_lock(&lock);
  for (int index = count > 1; index < 5; ++index)
    pthread_create(&threads[index], NULL, routines[index], NULL);
  sleeper(count > 1 ? 60 : 0);
  pthread_mutex_unlock(&lock);
  sink = (int)write(ends[1], "", 1);
  for (int index = count > 1; index < 2; ++index) pthread_join(threads[index], NULL);
  return 0;
}
