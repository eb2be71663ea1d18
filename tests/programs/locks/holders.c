// Locks whose contention is staged, so that every count is known. With an argument, it first does
// the same and then resets its profile ("reset"), stops it ("stop") or forks ("fork").
#include <arcprof/arcprof.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t index_lock = PTHREAD_RWLOCK_INITIALIZER;
static struct {
  long ready;
  pthread_mutex_t lock;
  pthread_cond_t filled;
} queue = {0, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
static sem_t to_rival, to_main;
static volatile int sink;

// Neither ends in a jump, so both have frames.
KEEP void take(pthread_mutex_t* lock) { sink += pthread_mutex_lock(lock); }
KEEP void give(pthread_mutex_t* lock) { sink += pthread_mutex_unlock(lock); }

static void keep_rival_waiting(int milliseconds) {
  sem_post(&to_rival);
  sem_wait(&to_main);
  usleep(milliseconds * 1000);
}

static void await_turn(void) {
  sem_wait(&to_rival);
  sem_post(&to_main);
}

// It ends in a jump to the unlock.
KEEP void slow_holder(void) {
  pthread_mutex_lock(&table_lock);  // slow
  keep_rival_waiting(120);
  pthread_mutex_unlock(&table_lock);
}

KEEP void wrapped_holder(void) {
  take(&table_lock);  // wrapped
  keep_rival_waiting(40);
  give(&table_lock);
  sink += 1;
}

// Its frame is as large as that of the one above, so only its return address tells the two apart.
KEEP void lone_holder(void) {
  take(&table_lock);  // lone
  usleep(30 * 1000);
  give(&table_lock);
  sink += 1;
}

KEEP void victim(void) {
  await_turn();
  pthread_mutex_lock(&table_lock);  // victim
  pthread_mutex_unlock(&table_lock);
  sem_post(&to_main);
}

KEEP void long_reader(void) {
  pthread_rwlock_rdlock(&index_lock);  // long reader
  keep_rival_waiting(40);
  pthread_rwlock_rdlock(&index_lock);  // nested reader
  pthread_rwlock_unlock(&index_lock);
  pthread_rwlock_unlock(&index_lock);
  sink += 1;
}

KEEP void writer(void) {
  await_turn();
  pthread_rwlock_wrlock(&index_lock);  // writer
  pthread_rwlock_unlock(&index_lock);
  sem_post(&to_main);
}

KEEP void consumer(void) {
  pthread_mutex_lock(&queue.lock);
  const struct timespec past = {0, 0};
  pthread_cond_timedwait(&queue.filled, &queue.lock, &past);  // impatient
  sem_post(&to_main);
  while (!queue.ready) pthread_cond_wait(&queue.filled, &queue.lock);  // consumer
  queue.ready = 0;
  pthread_mutex_unlock(&queue.lock);
  sink += 1;
}

KEEP void producer(void) {
  sem_wait(&to_main);
  usleep(30 * 1000);
  pthread_mutex_lock(&queue.lock);
  queue.ready = 1;
  pthread_cond_signal(&queue.filled);  // producer
  // These come before the consumer is back, but have not woken it.
  for (int signal = 0; signal < 20; ++signal) pthread_cond_signal(&queue.filled);
  pthread_mutex_unlock(&queue.lock);
  sink += 1;
}

KEEP void busy(void) {
  pthread_mutex_t* locks = calloc(10, sizeof *locks);
  for (int turn = 0; turn < 100000; ++turn) {
    pthread_mutex_lock(&locks[turn % 10]);  // busy
    pthread_mutex_unlock(&locks[turn % 10]);
  }
  for (int index = 0; index < 10; ++index) pthread_mutex_destroy(&locks[index]);
  pthread_mutex_init(locks, NULL);
  pthread_mutex_lock(locks);  // reborn
  pthread_mutex_unlock(locks);
  pthread_mutex_destroy(locks);
  free(locks);
}

static void* rival(void* unused) {
  victim();
  victim();
  writer();
  consumer();
  return unused;
}

KEEP void play(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, rival, NULL);
  slow_holder();
  sem_wait(&to_main);
  wrapped_holder();
  sem_wait(&to_main);
  lone_holder();
  long_reader();
  sem_wait(&to_main);
  producer();
  pthread_join(thread, NULL);
  busy();
  sink += 1;
}

int main(int count, char** arguments) {
  const char* step = count > 1 ? arguments[1] : "";
  sem_init(&to_rival, 0, 0);
  sem_init(&to_main, 0, 0);
  if (*step != '\0') play();
  if (strcmp(step, "reset") == 0) arcprof_reset();
  if (strcmp(step, "stop") == 0) arcprof_stop();
  if (strcmp(step, "fork") == 0) {
    pthread_mutex_lock(&queue.lock);
    const pid_t child = fork();
    pthread_mutex_unlock(&queue.lock);
    if (child != 0) return wait(NULL) != child;
  }
  play();
  return 0;
}
