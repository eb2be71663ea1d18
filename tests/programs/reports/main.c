// Has one of each thing that a report must show. The tests rely on these counts.
#include <signal.h>
#include <unistd.h>

void churn(long rounds);
void crunch(long rounds);
void even(int depth);
void visit(void (*callback)(void), int times);

static volatile int sink;

__attribute__((noinline)) static void helper(void) { sink++; }

__attribute__((noinline)) static void on_item(void) { sink++; }

// Many cheap calls against one dear one: sharing time by count, as gprof does, gets them backwards.
__attribute__((noinline)) void light(void) {
  for (int i = 0; i < 99; i++) churn(10);
  sink++;
}

__attribute__((noinline)) void heavy(void) {
  churn(30000000);  // the call of churn
  sink++;
}

__attribute__((noinline)) void nap(void) {
  usleep(500000);
  sink++;
}

int main(int argc, char** argv) {
  (void)argv;
  helper();
  helper();
  if (argc > 1) raise(SIGKILL);
  light();
  heavy();
  even(10);
  visit(on_item, 7);
  crunch(15000000);
  nap();
  return 0;
}
