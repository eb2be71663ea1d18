// Usage: load_libraries LIBRARY...
// Loads and calls each library, and keeps them all loaded.
#include <dlfcn.h>
#include <stdio.h>

enum { kCallsEach = 1000 };

int main(int argc, char** argv) {
  for (int i = 1; i < argc; i++) {
    void* library = dlopen(argv[i], RTLD_NOW);
    if (library == NULL) {
      fprintf(stderr, "%s\n", dlerror());
      return 1;
    }
    void (*run)(int) = (void (*)(int))dlsym(library, "plugin_run");
    run(kCallsEach);
  }
  printf("calls %d\n", (argc - 1) * kCallsEach);
  return 0;
}
