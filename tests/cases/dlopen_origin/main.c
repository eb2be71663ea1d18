#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

int load(void);

int main(void) {
  if (dlerror() || chdir("/") != 0) return 1;
  printf("%d\n", load());
  return 0;
}
