#include "tools/wrapper/wrap.h"

int main(int argc, char** argv) {
  return arcprof::wrapper::wrap(arcprof::wrapper::Role::ARCPROF_ROLE, argc, argv);
}
