// Allocates where the wrappers cannot see it: with its own malloc, or else through jemalloc's
// names.
#include <stddef.h>

void* volatile kept;

#ifdef OWN_MALLOC
void* __libc_malloc(size_t size);  // NOLINT(bugprone-reserved-identifier)
void* malloc(size_t size) { return __libc_malloc(size); }
#define ALLOCATE(size) malloc(size)
#else
void* mallocx(size_t size, int flags);
#define ALLOCATE(size) mallocx(size, 0)
#endif

int main(void) {
  kept = ALLOCATE(10);
  return 0;
}
