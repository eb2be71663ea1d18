#include "vector.h"

void* plain_check(void* wrong) {
  for (int round = 0; round < 300; round++) {
    vector v;
    for (int lane = 0; lane < LANES; lane++) v[lane] = round + lane + 1;
    vector sum = weigh(v, v * 2, v * 3, v * 4, v * 5, v * 6, v * 7, v * 8);
    for (int lane = 0; lane < LANES; lane++) *(long*)wrong += sum[lane] != 204 * v[lane];
  }
  return wrong;
}
