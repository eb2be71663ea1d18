#include "hooked.h"

// Its buffer keeps what earlier calls have left on the stack.
KEEP void relay(Action action) {
  char buffer[256];
  __asm__ volatile("" : : "r"(buffer));
  action();
  action();
}
