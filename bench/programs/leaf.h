// The function whose calls the synthetic programs make, and state as "calls N".
#pragma once

#define NOINLINE __attribute__((noinline))

// Keeps the call before it out of tail position, and a function that holds it from being removed.
#define KEEP_FRAME() __asm__ volatile("")

NOINLINE static void leaf(void) { KEEP_FRAME(); }
