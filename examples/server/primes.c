// "primes N": how many primes there are below N.
#include "handler.h"

static __attribute__((noinline)) int is_prime(long number) {
  for (long divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return 0;
  }
  return 1;
}

long handle(long number) {
  long count = 0;
  for (long candidate = 2; candidate < number; ++candidate) count += is_prime(candidate);
  return count;
}
