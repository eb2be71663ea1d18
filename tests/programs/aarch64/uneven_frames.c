// Uninstrumented code calls one function with a small frame, and then one whose untouched variables
// cover the place of the first one's return address.
#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void small(void) { sink++; }

NOINLINE void large(void) {
  char untouched[512];
  __asm__ volatile("" : : "r"(untouched));
}

__attribute__((noinline, no_instrument_function)) void relay(void) {
  small();
  large();
  sink++;
}

int main(void) {
  for (int i = 0; i < 100; i++) relay();
  return 0;
}
