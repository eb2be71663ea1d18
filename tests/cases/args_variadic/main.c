#include <complex.h>
#include <stdarg.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;
struct pair {
  long whole;
  double part;
};

NOINLINE double sum_pairs(int n, ...) {
  va_list args;
  double total = 0;
  va_start(args, n);
  while (n--) {
    total += va_arg(args, int);
    total += va_arg(args, double);
  }
  va_end(args);
  sink++;
  return total;
}

NOINLINE long double scale(long double x, long double by) {
  sink++;
  return x * by;
}
NOINLINE long double complex flip(long double complex z) {
  sink++;
  return -z;
}
NOINLINE double complex mirror(double complex z) {
  sink++;
  return conj(z);
}
NOINLINE struct pair split(double x) {
  sink++;
  return (struct pair){(long)x, x - (long)x};
}
NOINLINE __int128 widen(long x) {
  sink++;
  return ((__int128)x << 64) + 1;
}

int main(void) {
  long double total[6] = {0};
  for (int i = 0; i < 100; i++) {
    total[0] += sum_pairs(9, i, .5, 2, .5, 3, .5, 4, .5, 5, .5, 6, .5, 7, .5, 8, .5, 9, .5);
    total[1] += scale(i, 0.25L);
    total[2] += cimagl(flip(1 + i * I));
    total[3] += cimag(mirror(1 + 2 * i * I));
    struct pair p = split(i + .75);
    total[4] += p.whole + p.part;
    total[5] += (long)(widen(i) >> 64);
  }
  for (int i = 0; i < 6; i++) printf("%.1Lf\n", total[i]);
  return 0;
}
