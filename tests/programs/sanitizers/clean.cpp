// Threads, exceptions, a loaded library, a fork and samples, with no fault for a sanitizer to find.
// With an argument it has one: a race, then a use after free.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>

#define PLAIN extern "C" __attribute__((noinline))
static thread_local volatile long sink;
static volatile long unguarded;

PLAIN void leaf(int i) {
  if (i % 100 == 0) throw i;
  sink = sink + 1;
}

PLAIN void* worker(void* racing) {
  for (int i = 0; i < 1000; i++) {
    try {
      leaf(i);
    } catch (int) {
      if (racing != nullptr) unguarded = i;
    }
  }
  while (std::clock() < CLOCKS_PER_SEC / 8) {
    for (int i = 0; i < 100000; i++) sink = i;
  }
  return nullptr;
}

PLAIN void use_after_free() {
  auto* volatile bytes = static_cast<char*>(std::malloc(1));
  std::free(bytes);
  sink = *bytes != 0;  // NOLINT(clang-analyzer-unix.Malloc)
}

int main(int argc, char** argv) {
  pthread_t threads[3];
  for (pthread_t& thread : threads) pthread_create(&thread, nullptr, worker, argv[1]);
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
  if (argc > 1) use_after_free();

  if (fork() == 0) _exit(worker(nullptr) != nullptr);
  int status = 1;
  wait(&status);

  void* library = dlopen("./library.so", RTLD_NOW);
  if (library == nullptr) return 1;
  std::printf("%d %ld\n", status, reinterpret_cast<long (*)()>(dlsym(library, "library_run"))());
  dlclose(library);
}
