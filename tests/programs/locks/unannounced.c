// Gives up a lock without destroying it, and then a call of a lock's function without returning.
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

static sigjmp_buf back;
static volatile int jumps;

static void jump_back(int signal) { siglongjmp(back, signal); }

int main(void) {
  pthread_mutex_t lock;
  pthread_mutex_init(&lock, NULL);
  pthread_mutex_lock(&lock);  // first life
  pthread_mutex_unlock(&lock);
  pthread_mutex_init(&lock, NULL);
  pthread_mutex_lock(&lock);  // second life

  signal(SIGALRM, jump_back);
  sigsetjmp(back, 1);
  jumps = jumps + 1;
  if (jumps == 500) exit(0);
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100}, NULL);
  while (pthread_mutex_trylock(&lock) != 0) {
  }
  return 1;
}
