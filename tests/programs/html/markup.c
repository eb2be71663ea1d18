// Threads with known counts, under names that would act if a page took them for markup.
#define _GNU_SOURCE
#include <pthread.h>
#include <unistd.h>

static volatile int sink;

void shared(void) __asm__("</script><img src=x onerror=alert(1)>");
__attribute__((noinline)) void shared(void) {
  sink++;  // <!-- <script> </script><u>in a comment</u> "\"
}

static void* work(void* name) {
  pthread_setname_np(pthread_self(), name);
  for (int i = 0; i < 100; i++) shared();
  usleep(100000);
  return 0;
}

int main(void) {
  static char names[][16] = {"<u>pool</u>", "<u>pool</u>", "<!--&amp;\"\xff"};
  pthread_t threads[3];
  for (int i = 0; i < 3; i++) pthread_create(&threads[i], 0, work, names[i]);
  for (int i = 0; i < 3; i++) pthread_join(threads[i], 0);
  shared();
  return 0;
}
