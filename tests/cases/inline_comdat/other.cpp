#include "shared.h"

extern "C" __attribute__((noinline)) void other_file() {
  for (int i = 0; i < 30; i++) merged();
  std::string text(sink, 'x');
  sink = sink + text.size();
}
