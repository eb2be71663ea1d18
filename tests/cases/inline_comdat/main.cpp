#include <cstdio>
#include "shared.h"

int main() {
  for (int i = 0; i < 12; i++) merged();
  other_file();
  std::puts(std::to_string(sink).c_str());
}
