#include "burn.h"

#ifndef COLOUR
#define COLOUR red
#endif

APART void COLOUR(void (*work)(long)) {
  work(60);
  STAY();
}

void enter(void (*work)(long)) {
  COLOUR(work);
  STAY();
}

APART void plain_work(long ms) { burn_ms(ms); }

void* plain_worker(void* unused) {
  enter(plain_work);
  return unused;
}

#ifdef AT_LOAD
__attribute__((constructor)) void at_load(void) { burn_ms(60); }
#endif
