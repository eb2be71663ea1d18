/* Every call of row() is made in a region or task that one of these functions opens. */
#include <omp.h>
#include <stdio.h>

#include "../spin.h"

#define NOINLINE __attribute__((noinline))

static long total;
static int scale; /* the number of arguments, plus one */

NOINLINE static void row(int turns) {
  SPIN(turns);
#pragma omp atomic
  total += turns;
}

NOINLINE static void step(int rows) {
#pragma omp parallel for schedule(static) num_threads(3)
  for (int index = 0; index < rows; index++) row(100000 * scale);
}

NOINLINE static void few(void) {
  step(30);
  total++;
}

NOINLINE static void many(void) {
  step(270);
  total++;
}

NOINLINE static void dynamic(int rows) {
#pragma omp parallel for schedule(dynamic) num_threads(2)
  for (int index = 0; index < 40; index++) row(rows);
}

NOINLINE static void inner(int turns) {
#pragma omp parallel num_threads(2)
  row(turns);
}

NOINLINE static void nested(int turns) {
#pragma omp parallel num_threads(2)
  {
    inner(turns);
    row(turns);
  }
}

NOINLINE static void spawn(int tasks) {
  for (int index = 0; index < tasks; index++) {
#pragma omp task firstprivate(index)
    row(10000 + index);
  }
}

NOINLINE static void split(int rows) {
#pragma omp taskloop grainsize(5)
  for (int index = 0; index < rows; index++) row(10000 + index);
}

NOINLINE static void tasks(int count) {
#pragma omp parallel num_threads(3)
#pragma omp single
  {
    spawn(count);
    split(2 * count);
  }
}

int main(int count, char** arguments) {
  (void)arguments;
  scale = count;
  omp_set_max_active_levels(2);
  for (int round = 0; round < 2; round++) {
    few();
    many();
    dynamic(count);
    nested(count);
    tasks(50 * count);
  }
  printf("%ld\n", total);
  return 0;
}
