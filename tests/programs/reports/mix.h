#pragma once

static inline __attribute__((always_inline)) unsigned long mix(unsigned long value) {
  return (value * value * value * value + 12345) % 1000003;  // the hot inlined line
}
