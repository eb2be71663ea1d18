// SVE arguments, results and preserved registers cross cold calls, which make system calls, and hot
// ones. Prints the number of wrong lanes.
#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>
#include <stdio.h>

__attribute__((noinline)) svint64_t blend(svbool_t chosen, svint64_t first, svint64_t second) {
  return svsel(chosen, first, second);
}

int main(void) {
  const svbool_t all = svptrue_b64();
  unsigned long wrong = 0;
  for (long round = 1; round <= 300; round++) {
    const svint64_t lanes = svindex_s64(round, 1);
    const svbool_t odd = svcmpne(all, svand_x(all, lanes, 1), 0);
    const svint64_t result = blend(odd, lanes, svneg_x(all, lanes));
    long seen[32];
    svst1(all, seen, result);
    for (long lane = 0; lane < (long)svcntd(); lane++) {
      const long value = round + lane;
      wrong += seen[lane] != (value % 2 != 0 ? value : -value);
    }
  }
  printf("%lu\n", wrong);
  return 0;
}
#endif
