// Usage: ledger SIZE. A program with linear, quadratic and unused parts. EXTRA lengthens one loop
// by that many percent.
#include <stdlib.h>

#define APART __attribute__((noinline))
#ifndef EXTRA
#define EXTRA 0
#endif

static volatile unsigned sink;
static volatile int length = 100;

static inline void mix(unsigned value) { sink = sink * 31 + value; }

APART void checksum(void) {
  const int end = length + length * EXTRA / 100;
#pragma nounroll
  for (int i = 0; i < end; ++i) {
    mix(i);  // the loop
  }
}

APART void note(int entry) {
  switch (entry % 4) {
    case 0:
      sink += 1;
      break;
    case 1:
    case 2:
      sink -= 2;
      break;
    default:
      sink ^= 3;
  }
}

APART void find_duplicate(int entries) {
  int entry = 0;
  while (entry < entries) {
    if (sink == 1234567U) {
      return;
    } else {
      ++entry;
    }
  }
}

APART void compare(int entry) { sink += entry; }

APART void rank(int entries) {
  for (int entry = 0; entry < entries; entry += 8) compare(entry);
}

APART void audit(void) { sink = 0; }

void rounded(void) { sink &= ~1U; }

APART void post(int entry) {
  note(entry);  // every entry
  if (entry % 10 == 0) {
    note(-entry);  // every tenth
  }
  checksum();
  find_duplicate(entry);
  rank(entry);
  rounded();
}

int main(int count, char** words) {
  const int size = count > 1 ? (int)strtol(words[1], NULL, 10) : 0;
  for (int entry = 0; entry < size; ++entry) post(entry);
  if (size < 0) audit();
  return 0;
}
