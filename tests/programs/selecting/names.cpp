#include "vendor/header.h"

#define KEPT __attribute__((noinline))
static volatile long sink;

namespace geo {
KEPT void area(int n) { sink = n; }
KEPT void area(const char* text) { sink = *text == 'a'; }

template <typename T>
struct Grid {
  KEPT T operator[](int n) const { return sink + n; }
  KEPT void fill(T n) { sink = n; }
};

KEPT __attribute__((abi_tag("cxx11"))) long label() { return sink; }
}  // namespace geo

namespace {
KEPT void hidden() { sink = 1; }
}  // namespace

extern "C" KEPT void large() {
#pragma unroll
  for (int i = 0; i < 40; i++) sink = sink + i;
}

int main() {
  geo::area(1);
  geo::area("a");
  geo::Grid<long> grid;
  grid.fill(grid[static_cast<int>(sink)]);
  hidden();
  large();
  from_header(&sink);
  return geo::label() == 2 ? 0 : 1;
}
