#include <setjmp.h>

static jmp_buf handler;

void plain_error(void) { longjmp(handler, 1); }

int plain_protect(void (*job)(void)) {
  if (setjmp(handler) != 0) return 1;
  job();
  return 0;
}
