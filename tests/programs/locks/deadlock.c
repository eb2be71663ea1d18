// Two threads take two locks in opposite orders. Prints the second thread's tid.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static pthread_mutex_t accounts = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t journal = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t each_has_one;

static void* audit(void* unused) {
  pthread_rwlock_wrlock(&journal);
  printf("%d\n", gettid());
  fflush(stdout);
  pthread_barrier_wait(&each_has_one);
  pthread_mutex_lock(&accounts);  // wants the accounts
  return unused;
}

__attribute__((noinline)) static int transfer(void) {
  pthread_mutex_lock(&accounts);
  pthread_barrier_wait(&each_has_one);
  return pthread_rwlock_rdlock(&journal) != 0;  // wants the journal
}

int main(void) {
  pthread_t auditor;
  pthread_barrier_init(&each_has_one, NULL, 2);
  pthread_create(&auditor, NULL, audit, NULL);
  return transfer() + 1;
}
