/* Valid as C89 and as C++98. Prints each result. */
#include <arcprof/arcprof.h>
#include <stdio.h>

ARCPROF_NO_INSTRUMENT static void show(int result) { printf("%d ", result); }

int main(void) {
  show(arcprof_is_recording());
  show(arcprof_stop());
  show(arcprof_reset());
  show(arcprof_start());
  show(arcprof_region_begin("part"));
  show(arcprof_region_end());
  show(arcprof_snapshot("snapshot.arcprof"));
  arcprof_stack_switched();
  return 0;
}
