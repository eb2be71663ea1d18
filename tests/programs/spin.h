// A loop whose time follows from its number of rounds. That does not hold for one that counts in a
// volatile variable, whose stores a processor may forward several times as fast at some moments.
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
