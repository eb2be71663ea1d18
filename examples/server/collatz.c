// "collatz N": the length of the longest Collatz sequence that starts below N.
#include "handler.h"

static __attribute__((noinline)) long next_term(long term) {
  return term % 2 == 0 ? term / 2 : 3 * term + 1;
}

static __attribute__((noinline)) long length_from(long term) {
  long length = 1;
  for (; term != 1; ++length) term = next_term(term);
  return length;
}

long handle(long number) {
  long longest = 0;
  for (long start = 1; start < number; ++start) {
    const long length = length_from(start);
    if (length > longest) longest = length;
  }
  return longest;
}
