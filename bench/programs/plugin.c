// The library that load_libraries loads many copies of.
#include "leaf.h"

void plugin_run(int calls) {
  for (int i = 0; i < calls; i++) leaf();
}
