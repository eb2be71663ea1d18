// For each depth that it reads, calls leaf() in 2^depth contexts, and then stops recording.
#include <arcprof/arcprof.h>
#include <stdio.h>
#include <stdlib.h>

static volatile long sink;

__attribute__((noinline)) void leaf(void) { ++sink; }

__attribute__((noinline)) void descend(int depth) {
  if (depth == 0) leaf();
  for (char side = 'a'; depth != 0 && side <= 'b'; ++side) {
    const char name[] = {side, (char)('a' + depth), '\0'};
    arcprof_region_begin(name);
    descend(depth - 1);
    arcprof_region_end();
  }
}

int main(void) {
  setlinebuf(stdout);
  puts("ready");
  for (char line[16]; fgets(line, sizeof line, stdin) != NULL;) {
    descend((int)strtol(line, NULL, 10));
    printf("%d\n", arcprof_stop());
  }
  return 0;
}
