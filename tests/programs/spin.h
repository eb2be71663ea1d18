// A loop whose time follows from its number of rounds. One that counts in a volatile variable has no
// such time: a processor forwards its stores up to five times as fast in one moment as in the next.
#pragma once

// A macro, so that its time stands on the line that uses it. A round takes about a nanosecond.
#define SPIN(rounds)                                  \
  do {                                                \
    unsigned long value = 1;                          \
    for (long round = 0; round < (rounds); round++) { \
      value *= value;                                 \
      __asm__ volatile("" : "+r"(value));             \
    }                                                 \
  } while (0)
