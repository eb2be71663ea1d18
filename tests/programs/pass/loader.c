/* Usage: loader LIBRARY [anything, to clear the environment first] */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  if (argc > 2) clearenv();
  void* library = dlopen(argv[1], RTLD_NOW);
  if (library == NULL) return 1;
  long result = ((long (*)(void))dlsym(library, "library_run"))();

  int handlers = 0;
  for (int signal = 1; signal < SIGRTMIN - 2; signal++) {
    struct sigaction action;
    sigaction(signal, NULL, &action);
    handlers += action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
  }
  printf("%ld, %d handlers\n", result, handlers);
  return 0;
}
