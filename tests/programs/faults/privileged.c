#include <dlfcn.h>
#include <stdio.h>
#include <sys/auxv.h>

int main(void) {
  printf("secure %lu, runtime %s\n", getauxval(AT_SECURE),
         dlopen("libarcprof.so", RTLD_NOW | RTLD_NOLOAD) != NULL ? "loaded" : "absent");
  return 0;
}
