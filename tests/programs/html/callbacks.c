// Enters reports/library.c from a region, and again from a callback.
#include <arcprof/arcprof.h>

void churn(long rounds);
void visit(void (*callback)(void), int times);

static volatile int sink;

static void on_item(void) {
  churn(1000000);
  sink++;
}

int main(void) {
  arcprof_region_begin("<u>phase");
  visit(on_item, 3);
  arcprof_region_end();
  return 0;
}
