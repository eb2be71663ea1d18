// Preloaded, it tells the runtime that pages have 64 KB. qemu's own option for that cannot map a
// file beyond its end.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sys/auxv.h>

unsigned long getauxval(unsigned long type) {
  unsigned long (*real)(unsigned long) = dlsym(RTLD_NEXT, "getauxval");
  return type == AT_PAGESZ ? 65536 : real(type);
}
