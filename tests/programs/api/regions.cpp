// Regions under everything that moves the stack. Each call of leaf() has a known caller.
#include <arcprof/arcprof.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#define KEEP extern "C" __attribute__((noinline))

namespace {

volatile long sink;
int failures = 0;
ucontext_t home;
ucontext_t fiber;

}  // namespace

KEEP void leaf() { sink = sink + 1; }

KEEP void thrower() {
  if (sink >= 0) throw 1;
}

KEEP void nested() {
  ARCPROF_REGION("outer");
  leaf();
  for (int round = 0; round < 1000; ++round) {
    ARCPROF_REGION("inner");
    leaf();
  }
  leaf();
}

KEEP void ends_last() {
  failures += arcprof_region_begin("last");
  leaf();
  arcprof_region_end();  // in tail position
}

KEEP void left_open() { failures += arcprof_region_begin("forgotten"); }

KEEP void ends_anothers() { failures += arcprof_region_end() < 0 ? 0 : 1; }

KEEP void catches() {
  const arcprof::Region surviving("surviving");
  try {
    const arcprof::Region unwound("unwound");
    thrower();
  } catch (int) {
    leaf();
  }
  ends_anothers();
  leaf();
}

KEEP void sometimes_leaves_one_open(bool leaves) {
  if (leaves) {
    failures += arcprof_region_begin("left behind");
    return;
  }
  try {
    thrower();
  } catch (int) {
    leaf();
  }
}

// Its region ends when its constructor returns.
struct Holder {
  __attribute__((noinline)) Holder() : region("held") {}
  __attribute__((always_inline)) ~Holder() = default;
  arcprof::Region region;
};

KEEP void holds() {
  ARCPROF_REGION("around");
  {
    const Holder holder;
  }
  leaf();
}

KEEP void pong(int depth);

KEEP void ping(int depth) {
  {
    ARCPROF_REGION("level");
    if (depth > 0) pong(depth - 1);
  }
  leaf();
}

KEEP void pong(int depth) {
  {
    ARCPROF_REGION("level");
    ping(depth);
  }
  leaf();
  leaf();
}

KEEP void on_fiber() {
  ARCPROF_REGION("in fiber");
  swapcontext(&fiber, &home);
  leaf();
}

KEEP void switches() {
  static char stack[1 << 16];
  getcontext(&fiber);
  fiber.uc_stack = {stack, 0, sizeof stack};
  fiber.uc_link = &home;
  makecontext(&fiber, on_fiber, 0);
  ARCPROF_REGION("at home");
  swapcontext(&home, &fiber);
  leaf();
  swapcontext(&home, &fiber);
  leaf();
}

KEEP void named_at_run_time() {
  for (std::string name : {"_Z3foov", "<b>&\"\n;", "_Z3foov"}) {
    ARCPROF_REGION(name.c_str());
    name.assign(name.size(), '?');
    leaf();
  }
}

KEEP void forks() {
  ARCPROF_REGION("before fork");
  if (fork() == 0) {
    leaf();
    ends_last();
    std::exit(0);
  }
  wait(nullptr);
}

KEEP void many_names() {
  for (int number = 0; number < 10000; ++number) {
    char name[16];
    std::snprintf(name, sizeof name, "n%d", number);
    ARCPROF_REGION(name);
    leaf();
  }
}

int main(int count, char** /*arguments*/) {
  if (count > 1) {
    many_names();
    return 0;
  }
  nested();
  ends_last();
  for (int round = 0; round < 2000; ++round) left_open();
  for (int round = 0; round < 200; ++round) sometimes_leaves_one_open(round % 100 < 90);
  holds();
  catches();
  ping(100);
  switches();
  named_at_run_time();
  forks();
  leaf();
  return failures;
}
