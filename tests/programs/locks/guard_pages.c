// Takes a lock with unreadable pages a little way up the stack.
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { kRounds = 1000, kLargestPage = 64 << 10 };

static pthread_mutex_t counter_lock = PTHREAD_MUTEX_INITIALIZER;
static int counter;

__attribute__((noinline)) static void count(void) {
  pthread_mutex_lock(&counter_lock);
  pthread_mutex_unlock(&counter_lock);
  ++counter;
}

// The top of its stack touches a guard page.
__attribute__((noinline)) static void count_on_a_fiber(void) {
  _Alignas(kLargestPage) char stack[2][kLargestPage];
  ucontext_t back;
  ucontext_t fiber;
  count();  // so all of this frame is known as the thread's stack
  mprotect(stack[1], kLargestPage, PROT_NONE);
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack[0], .ss_size = kLargestPage};
  fiber.uc_link = &back;
  makecontext(&fiber, count, 0);
  swapcontext(&back, &fiber);
  mprotect(stack[1], kLargestPage, PROT_READ | PROT_WRITE);
}

// The page seems to hold return addresses, and is closed only once the call is well known.
__attribute__((noinline)) static void count_below_a_late_guard(void) {
  const size_t size = (size_t)getpagesize();
  void (*volatile room[2 * size / sizeof(void*)])(void);
  char* page = (char*)room + (size - (size_t)room % size);
  for (size_t word = 0; word < 2 * size / sizeof(void*); ++word)
    room[word] = (char*)&room[word] >= page ? count : NULL;
  for (volatile int round = 0; round < kRounds; ++round) {
    if (round == kRounds - 10) mprotect(page, size, PROT_NONE);
    count();
  }
  mprotect(page, size, PROT_READ | PROT_WRITE);
}

int main(int arguments, char** unused) {
  (void)unused;
  (arguments > 1 ? count_on_a_fiber : count_below_a_late_guard)();
  printf("%d\n", counter);
}
