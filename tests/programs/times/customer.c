// Spends its time in code that was never instrumented.
#include <dlfcn.h>
#include <stdlib.h>

#include "stopwatch.h"
#include "vendor.h"

FRAME void small_order(void) { vendor_compute(30); }

FRAME void large_order(void) {
  vendor_compute(90);
  BURN_MS(60);
}

FRAME void orders(void) {
  small_order();
  large_order();
}

FRAME void callback(void) { BURN_MS(40); }

FRAME void visit(void) { vendor_visit(callback); }

FRAME void use_plugin(const char* path, int ms) {
  void* plugin = dlopen(path, RTLD_NOW);
  if (plugin == NULL) abort();
  ((void (*)(int))dlsym(plugin, "vendor_compute"))(ms);
  dlclose(plugin);
}

FRAME void plugins(void) {
  use_plugin("./libred.so", 40);
  use_plugin("./libtan.so", 120);
}

FRAME void watch_clock(void) {
  for (int call = 0; call < 4000000; call++) monotonic_ns();
}

FRAME void format_numbers(void) {
  char text[64];
  for (int call = 0; call < 400000; call++) snprintf(text, sizeof text, "%f", call * 1.1);
}

FRAME void read_then_compute(void) {
  vendor_read(120);
  BURN_MS(60);
}

FRAME void only_read(void) { vendor_read(200); }

FRAME void only_compute(void) {
  BURN_MS(20);
  vendor_compute(100);
}

FRAME void read_apart(void) {
  only_read();
  only_compute();
}

int main(int argc, char** argv) {
  SCENARIO(orders)
  SCENARIO(visit)
  SCENARIO(plugins)
  SCENARIO(watch_clock)
  SCENARIO(format_numbers)
  SCENARIO(read_then_compute)
  SCENARIO(read_apart)
  return 2;
}
