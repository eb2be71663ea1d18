/* Loads a library, and with it OpenMP's, where no other module sees them. Then runs its main(). */
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char** arguments) {
  void* library = count == 2 ? dlopen(arguments[1], RTLD_LAZY | RTLD_LOCAL) : NULL;
  if (library == NULL) return 1;
  return ((int (*)(int, char**))dlsym(library, "main"))(1, arguments);
}
