/* Twelve functions, each of which calls any later one: 4095 calling contexts, but only 66 arcs
   among them. fan_out() calls level_N 2^N times. */
#pragma once

enum { LEVELS = 12 };

static void (*const volatile levels[LEVELS])(void);
static _Thread_local volatile long visits;

#define DEFINE_LEVEL(n)                                             \
  static void level_##n(void) {                                     \
    for (int next = (n) + 1; next < LEVELS; next++) levels[next](); \
    visits++;                                                       \
  }

DEFINE_LEVEL(0)
DEFINE_LEVEL(1)
DEFINE_LEVEL(2)
DEFINE_LEVEL(3)
DEFINE_LEVEL(4)
DEFINE_LEVEL(5)
DEFINE_LEVEL(6)
DEFINE_LEVEL(7)
DEFINE_LEVEL(8)
DEFINE_LEVEL(9)
DEFINE_LEVEL(10)
DEFINE_LEVEL(11)

static void (*const volatile levels[LEVELS])(void) = {level_0, level_1, level_2,  level_3,
                                                      level_4, level_5, level_6,  level_7,
                                                      level_8, level_9, level_10, level_11};

/* Returns how many calls this thread has made of the twelve. */
__attribute__((noinline)) static long fan_out(void) {
  for (int next = 0; next < LEVELS; next++) levels[next]();
  return visits;
}
