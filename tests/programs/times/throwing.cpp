// The same times as `unwinding` in running.c, with an exception for the longjmp.
#include "stopwatch.h"

extern "C" {

FRAME void fail() {
  BURN_MS(10);
  throw 1;
}

FRAME void relay() { fail(); }

FRAME void recover() {
  try {
    relay();
  } catch (int) {
    BURN_MS(20);
  }
}

FRAME void unwinding() {
  for (int call = 0; call < 3; call++) MEASURE("recover", recover());
}
}

int main(int argc, char** argv) {
  SCENARIO(unwinding)
  return 2;
}
