/* Calls leaf() once, and then runs a command in a child that has no fork handlers. */
#include <spawn.h>
#include <stddef.h>
#include <sys/wait.h>

extern char** environ;

__attribute__((noinline)) static void leaf(void) { __asm__ volatile(""); }

int main(int argc, char** argv) {
  leaf();
  if (argc < 2) return 0;
  pid_t child = 0;
  int status = 0;
  return posix_spawnp(&child, argv[1], NULL, NULL, argv + 1, environ) != 0 || wait(&status) < 0 ||
         status != 0;
}
