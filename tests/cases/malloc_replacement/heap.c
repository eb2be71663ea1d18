#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;
static _Alignas(16) char arena[64 << 20];
static size_t used;
static volatile int busy;

NOINLINE void count_node(void) { sink++; }

/* Each block is preceded by its size. Blocks are never reused, so they start zeroed. */
NOINLINE void* carve(size_t size) {
  if (size > sizeof arena / 2 || used > sizeof arena / 2 - 32) return NULL;
  char* block = arena + used + 16;
  ((size_t*)block)[-1] = size;
  used += 16 + ((size + 15) & ~(size_t)15);
  if (size == 1237) count_node();
  return block;
}

NOINLINE void* malloc(size_t size) {
  if (busy++) abort();
  void* block = carve(size);
  busy--;
  return block;
}

NOINLINE void free(void* block) { sink += block != NULL; }
void* calloc(size_t count, size_t size) { return malloc(count * size); }

void* realloc(void* old, size_t size) {
  void* block = malloc(size);
  size_t have = old ? ((size_t*)old)[-1] : 0;
  if (block && have) memcpy(block, old, have < size ? have : size);
  return block;
}
