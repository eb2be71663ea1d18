/* Attaches as a module from a later release would. Built without the plugin. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

static int64_t link[16];

__attribute__((constructor)) static void attach(void) {
  void (*entry)(void*, uint32_t) = (void (*)(void*, uint32_t))dlsym(RTLD_DEFAULT, "arcprof_attach");
  if (entry == NULL) abort();
  entry(link, 9999);
  for (int word = 0; word < 16; word++) {
    if (link[word] != 0) abort();
  }
}
