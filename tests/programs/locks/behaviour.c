// Prints the result of each unusual use of a lock, which must be the same when it is recorded.
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

// The call must leave errno alone, too.
#define SHOW(call)                              \
  do {                                          \
    errno = EDOM;                               \
    const int result = (call);                  \
    const int error = errno;                    \
    printf("%s %d %d\n", #call, result, error); \
  } while (0)

static const struct timespec past = {0, 0};
static const struct timespec wrong = {0, -1};
static pthread_mutex_t mutex;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;

static void make(pthread_mutex_t* lock, int type, int robustness, int protocol) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, type);
  pthread_mutexattr_setrobust(&attributes, robustness);
  pthread_mutexattr_setprotocol(&attributes, protocol);
  pthread_mutexattr_setpshared(&attributes, lock != &mutex);
  pthread_mutex_init(lock, &attributes);
}

static void on_other_thread(void* (*routine)(void*)) {
  pthread_t thread;
  pthread_create(&thread, NULL, routine, NULL);
  pthread_join(thread, NULL);
}

static void* be_refused(void* unused) {
  SHOW(pthread_mutex_trylock(&mutex));
  SHOW(pthread_mutex_timedlock(&mutex, &past));
  SHOW(pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &wrong));
  return unused;
}

static void each_type(int type, int robustness, int protocol) {
  make(&mutex, type, robustness, protocol);
  SHOW(pthread_mutex_clocklock(&mutex, CLOCK_PROCESS_CPUTIME_ID, &past));
  SHOW(pthread_mutex_timedlock(&mutex, &wrong));
  on_other_thread(be_refused);
  if (type != PTHREAD_MUTEX_NORMAL) {
    SHOW(pthread_mutex_lock(&mutex));
    SHOW(pthread_mutex_trylock(&mutex));
    for (int turn = 0; turn < 3; ++turn) SHOW(pthread_mutex_unlock(&mutex));
  }
  SHOW(pthread_mutex_unlock(&mutex));
  SHOW(pthread_mutex_destroy(&mutex));
}

static void* die_holding(void* unused) {
  SHOW(pthread_mutex_lock(&mutex));
  return unused;
}

static void robust(void) {
  make(&mutex, PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ROBUST, PTHREAD_PRIO_NONE);
  for (int mends = 1; mends >= 0; --mends) {
    on_other_thread(die_holding);
    SHOW(pthread_mutex_lock(&mutex));
    if (mends) SHOW(pthread_mutex_consistent(&mutex));
    SHOW(pthread_mutex_unlock(&mutex));
  }
  SHOW(pthread_mutex_lock(&mutex));
  on_other_thread(die_holding);
}

static void read_write(void) {
  pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
  SHOW(pthread_rwlock_timedrdlock(&lock, &wrong));
  SHOW(pthread_rwlock_clockwrlock(&lock, CLOCK_PROCESS_CPUTIME_ID, &past));
  SHOW(pthread_rwlock_timedwrlock(&lock, &past));
  SHOW(pthread_rwlock_rdlock(&lock));
  SHOW(pthread_rwlock_wrlock(&lock));
  SHOW(pthread_rwlock_tryrdlock(&lock));
  SHOW(pthread_rwlock_unlock(&lock));
  SHOW(pthread_rwlock_clockrdlock(&lock, CLOCK_MONOTONIC, &past));
  SHOW(pthread_rwlock_trywrlock(&lock));
  SHOW(pthread_rwlock_timedwrlock(&lock, &past));
  SHOW(pthread_rwlock_unlock(&lock));
  SHOW(pthread_rwlock_destroy(&lock));
}

static void clean_up(void* unused) {
  (void)unused;
  SHOW(pthread_mutex_unlock(&mutex));
}

static void* wait_for_ever(void* unused) {
  SHOW(pthread_mutex_lock(&mutex));
  pthread_cleanup_push(clean_up, NULL);
  pthread_cond_signal(&condition);
  for (;;) pthread_cond_wait(&condition, &mutex);
  pthread_cleanup_pop(0);
  return unused;
}

static void cancel(void) {
  make(&mutex, PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE);
  SHOW(pthread_cond_wait(&condition, &mutex));
  pthread_t thread;
  pthread_mutex_lock(&mutex);
  SHOW(pthread_cond_timedwait(&condition, &mutex, &wrong));
  SHOW(pthread_cond_clockwait(&condition, &mutex, CLOCK_MONOTONIC, &past));
  pthread_create(&thread, NULL, wait_for_ever, NULL);
  pthread_cond_wait(&condition, &mutex);
  pthread_cancel(thread);
  pthread_mutex_unlock(&mutex);
  void* value = NULL;
  pthread_join(thread, &value);
  SHOW(value == PTHREAD_CANCELED);
  SHOW(pthread_mutex_destroy(&mutex));
}

static void across_processes(void) {
  pthread_mutex_t* shared =
      mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  make(shared, PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE);
  pthread_mutex_lock(shared);
  fflush(stdout);
  if (fork() == 0) {
    SHOW(pthread_mutex_lock(shared));  // other process
    exit(0);
  }
  while (__atomic_load_n(&shared->__data.__lock, __ATOMIC_RELAXED) != 2) usleep(1000);
  usleep(30 * 1000);
  pthread_mutex_unlock(shared);
  wait(NULL);
}

static void of_c11(void) {
  mtx_t lock;
  cnd_t changed;
  mtx_init(&lock, mtx_timed);
  cnd_init(&changed);
  SHOW(mtx_lock(&lock));
  SHOW(mtx_trylock(&lock));
  SHOW(mtx_timedlock(&lock, &past));
  SHOW(cnd_timedwait(&changed, &lock, &past));
  SHOW(cnd_broadcast(&changed));
  SHOW(mtx_unlock(&lock));
  cnd_destroy(&changed);
  mtx_destroy(&lock);
}

static void on_alarm(int number) {
  static pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
  if (number == SIGALRM && pthread_mutex_trylock(&own) == 0) pthread_mutex_unlock(&own);
}

// It also holds more locks at once than the runtime keeps track of.
static void under_signals(void) {
  pthread_mutex_t* locks = calloc(50, sizeof *locks);
  signal(SIGALRM, on_alarm);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
  int errors = 0;
  for (int turn = 0; turn < 2000; ++turn) {
    for (int index = 0; index < 50; ++index) errors |= pthread_mutex_lock(&locks[index]);  // many
    for (int index = 0; index < 50; ++index) errors |= pthread_mutex_unlock(&locks[index]);
  }
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
  SHOW(errors);
}

#ifdef __x86_64__
int old_timedwait(void*, pthread_mutex_t*, const struct timespec*);
int old_signal(void*);
int old_destroy(void*);
__asm__(
    ".symver old_timedwait, pthread_cond_timedwait@GLIBC_2.2.5\n"
    ".symver old_signal, pthread_cond_signal@GLIBC_2.2.5\n"
    ".symver old_destroy, pthread_cond_destroy@GLIBC_2.2.5");

// The old functions use only the first word, as a pointer.
static void old_versions(void) {
  static const long zeros[5];
  struct {
    void* pointer;
    long beyond[5];
  } old = {0};
  make(&mutex, PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE);
  pthread_mutex_lock(&mutex);
  SHOW(old_signal(&old));
  SHOW(old.pointer != NULL);
  SHOW(old_timedwait(&old, &mutex, &past));
  SHOW(old_destroy(&old));
  SHOW(memcmp(old.beyond, zeros, sizeof zeros));
  pthread_mutex_unlock(&mutex);
}
#endif

int main(void) {
  const int types[] = {PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_ERRORCHECK};
  for (int index = 0; index < 3; ++index) {
    each_type(types[index], PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_NONE);
    each_type(types[index], PTHREAD_MUTEX_ROBUST, PTHREAD_PRIO_NONE);
    each_type(types[index], PTHREAD_MUTEX_STALLED, PTHREAD_PRIO_INHERIT);
  }
  robust();
  read_write();
  cancel();
  across_processes();
  of_c11();
  under_signals();
#ifdef __x86_64__
  old_versions();
#endif
  puts("done");
  return 0;
}
