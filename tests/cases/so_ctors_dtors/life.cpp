#include <cstdio>

#define PLAIN extern "C" __attribute__((noinline))
static volatile long sink;

PLAIN void lib_leaf() { sink++; }
PLAIN void lib_setup() {
  for (int i = 0; i < 3; i++) lib_leaf();
  sink++;
}
PLAIN void lib_teardown() {
  for (int i = 0; i < 5; i++) lib_leaf();
  sink++;
}
PLAIN void lib_use() {
  lib_leaf();
  sink++;
}

static struct Resource {
  Resource() { lib_setup(); }
  ~Resource() { lib_teardown(); }
} resource;

PLAIN __attribute__((constructor(101))) void lib_first() {
  lib_leaf();
  sink++;
}
PLAIN __attribute__((destructor(101))) void lib_last() {
  lib_leaf();
  std::puts("unloaded");
  sink++;
}
