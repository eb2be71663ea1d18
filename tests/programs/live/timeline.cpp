// Each scenario, named by the first argument, leaves a timeline of known shape.
#include <arcprof/arcprof.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <thread>

#define KEEP extern "C" __attribute__((noinline))

namespace {

volatile long sink;
std::jmp_buf landing;
ucontext_t home;
ucontext_t fiber;

}  // namespace

KEEP void tiny() { sink = sink + 1; }

KEEP void nap() {
  usleep(200);
  sink = 0;
}

KEEP void batch(int calls) {
  for (int call = 0; call < calls; ++call) tiny();
  nap();
  sink = 0;
}

KEEP void steady() {
  // A kept call seems to start late by the profiler's own work in it, which this must outlast.
  usleep(30'000);
  for (int round = 0; round < 40; ++round) batch(50);
}

KEEP void last_words() { sink = raise(SIGKILL); }

KEEP void crash() {
  steady();
  last_words();
  sink = 0;
}

KEEP void dive(int depth, bool jump) {
  if (depth == 0 && jump) std::longjmp(landing, 1);
  if (depth == 0) throw 1;
  dive(depth - 1, jump);
  sink = 0;
}

KEEP void on_fiber() {
  nap();
  swapcontext(&fiber, &home);
  nap();
  sink = 0;
}

KEEP void leaps() {
  try {
    dive(2, false);
  } catch (int) {
    nap();
  }
  if (setjmp(landing) == 0) dive(1, true);
  nap();
  static char stack[1 << 16];
  getcontext(&fiber);
  fiber.uc_stack = {stack, 0, sizeof stack};
  fiber.uc_link = &home;
  makecontext(&fiber, on_fiber, 0);
  swapcontext(&home, &fiber);
  tiny();
  swapcontext(&home, &fiber);
  sink = 0;
}

KEEP void descend(int depth) {
  if (depth > 0) descend(depth - 1);
  sink = 0;
}

KEEP void nest(int depth) {
  ARCPROF_REGION("level");
  if (depth > 0) nest(depth - 1);
}

KEEP void window() {
  steady();
  arcprof_reset();
  {
    ARCPROF_REGION("wanted");
    batch(2);
  }
  arcprof_stop();
  for (int round = 0; round < 5; ++round) steady();
  leaps();
  descend(1000);
  sink = 0;
}

KEEP void in_thread() {
  pthread_setname_np(pthread_self(), "helper");
  sink = 0;
}

KEEP void in_child() { sink = 0; }

// So many threads that they take over each other's rings.
KEEP void churn() {
  for (int round = 0; round < 400; ++round) std::thread(in_thread).join();
  arcprof_reset();
  for (int round = 0; round < 5; ++round) std::thread(in_child).join();
  arcprof_stop();
  for (int round = 0; round < 1000; ++round) std::thread(in_thread).join();
}

KEEP void family() {
  nap();
  std::thread(in_thread).join();
  if (fork() == 0) {
    in_child();
    return;
  }
  wait(nullptr);
  tiny();
  sink = 0;
}

// NOLINTNEXTLINE(bugprone-exception-escape): the dive that jumps never throws
int main(int /*count*/, char** arguments) {
  const auto chosen = [&](const char* name) __attribute__((always_inline)) {
    return std::strcmp(arguments[1], name) == 0;
  };
  if (chosen("steady")) steady();
  if (chosen("crash")) crash();
  if (chosen("leaps")) leaps();
  if (chosen("window")) window();
  if (chosen("nest")) nest(1000);
  if (chosen("churn")) churn();
  if (chosen("family")) family();
  return 0;
}
