// Leaves functions in every way that C has. A comment of the form "runs N" says how often its line
// runs in the scenario that holds it.
#include <arcprof/arcprof.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile long sink;
static volatile int rounds = 100;
static jmp_buf landing;

APART void jump_on_thirds(int round) {
  if (round % 3 == 0) longjmp(landing, 1);
  sink += round;  // runs 66
}

APART void jumps(void) {
  for (volatile int round = 0; round < rounds; ++round) {
    if (setjmp(landing) != 0) {
      sink -= 1;  // runs 34
      continue;
    }
    jump_on_thirds(round);  // runs 100
    sink ^= 5;              // runs 66
  }
}

APART void descend(int depth) {
  sink += 2;  // runs 8
  if (depth == 0) exit(0);
  descend(depth - 1);  // runs 7
  sink -= 3;           // runs 0
}

APART void* worker(void* leaves) {
  for (int round = 0; round < rounds; ++round) {
    sink = round;  // runs 311
    if (leaves != NULL && round == 10) pthread_exit(NULL);
  }
  sink += 7;  // runs 3
  return NULL;
}

APART void threads(void) {
  pthread_t all[4];
  for (int i = 0; i < 4; ++i) pthread_create(&all[i], NULL, worker, i == 0 ? all : NULL);
  for (int i = 0; i < 4; ++i) pthread_join(all[i], NULL);
}

APART void resets(void) {
  for (int round = 0; round < rounds; ++round) {
    sink += 11;  // runs 59
    if (round == 40) arcprof_reset();
    sink -= 13;  // runs 60
  }
}

APART void forks(void) {
  pid_t child = -1;
  for (int round = 0; round < rounds; ++round) {
    if (round == 30) child = fork();
    sink += 17;  // runs 170
  }
  if (child == 0) exit(0);
  waitpid(child, NULL, 0);  // runs 1
}

APART void handler(int number) {
  sink += number;  // runs 100
}

APART void signals(void) {
  signal(SIGUSR1, handler);
  for (int round = 0; round < rounds; ++round) (void)raise(SIGUSR1);
  sink += 19;  // runs 1
}

int main(int count, char** words) {
  const char* scenario = count > 1 ? words[1] : "";
  if (strcmp(scenario, "jumps") == 0) jumps();
  if (strcmp(scenario, "descend") == 0) descend(7);
  if (strcmp(scenario, "threads") == 0) threads();
  if (strcmp(scenario, "resets") == 0) resets();
  if (strcmp(scenario, "forks") == 0) forks();
  if (strcmp(scenario, "signals") == 0) signals();
  return 0;
}
