/* Preloaded, it makes the kernel's signal frames seem as large as they are with AMX. */
#include <sys/auxv.h>

unsigned long real_getauxval(unsigned long type) __asm__("__getauxval");

unsigned long getauxval(unsigned long type) {
  return type == AT_MINSIGSTKSZ ? 11952 : real_getauxval(type);
}
