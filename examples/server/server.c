// Usage: server PLUGIN...
// Listens on a free loopback port, which it prints, and answers lines of "NAME NUMBER" with the
// plugin libNAME.so. The line "snapshot 0" saves its profile so far, and "quit 0" ends it.
#define _GNU_SOURCE
#include <arcprof/arcprof.h>
#include <dlfcn.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { kWorkers = 4, kMostPlugins = 16, kLargestNumber = 1000000 };

struct Plugin {
  char name[32];
  long (*handle)(long);
};

static struct Plugin plugins[kMostPlugins];
static int plugin_count;
static int listener;

static void fail(const char* what, const char* why) {
  fprintf(stderr, "server: %s: %s\n", what, why);
  exit(1);
}

static void load_plugin(const char* path) {
  struct Plugin* plugin = &plugins[plugin_count++];
  void* library = dlopen(path, RTLD_NOW);
  if (library == NULL) fail(path, dlerror());
  plugin->handle = (long (*)(long))dlsym(library, "handle");
  if (plugin->handle == NULL || sscanf(basename(path), "lib%31[^.]", plugin->name) != 1)
    fail(path, "not a plugin");
}

static __attribute__((noinline)) long answer(const char* name, long number) {
  if (strcmp(name, "quit") == 0) exit(0);
  if (strcmp(name, "snapshot") == 0) return arcprof_snapshot("server.arcprof");
  for (int index = 0; index < plugin_count && number <= kLargestNumber; ++index) {
    if (strcmp(name, plugins[index].name) != 0) continue;
    // Each kind of request becomes a frame of its own.
    arcprof_region_begin(name);
    const long result = plugins[index].handle(number);
    arcprof_region_end();
    return result;
  }
  return -1;
}

static __attribute__((noinline)) void serve(int connection) {
  FILE* requests = fdopen(connection, "r");
  if (requests == NULL) fail("fdopen", "out of memory");
  char line[80];
  while (fgets(line, sizeof line, requests) != NULL) {
    char* number = strchr(line, ' ');
    if (number == NULL) break;
    *number = '\0';
    dprintf(connection, "%ld\n", answer(line, strtol(number + 1, NULL, 10)));
  }
  fclose(requests);
}

static void* work(void* unused) {
  static int workers;
  char name[16];
  snprintf(name, sizeof name, "worker-%d", __atomic_add_fetch(&workers, 1, __ATOMIC_RELAXED));
  pthread_setname_np(pthread_self(), name);
  for (int connection = 0; (connection = accept(listener, NULL, NULL)) >= 0;) serve(connection);
  return unused;
}

int main(int count, char** arguments) {
  for (int index = 1; index < count && index <= kMostPlugins; ++index)
    load_plugin(arguments[index]);
  signal(SIGPIPE, SIG_IGN);

  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  listener = socket(AF_INET, SOCK_STREAM, 0);
  if (listener < 0 || bind(listener, (struct sockaddr*)&address, size) != 0 ||
      listen(listener, 64) != 0 || getsockname(listener, (struct sockaddr*)&address, &size) != 0) {
    fail("loopback", "cannot listen");
  }
  printf("%d\n", ntohs(address.sin_port));
  fflush(stdout);

  pthread_t workers[kWorkers];
  for (int index = 0; index < kWorkers; ++index) pthread_create(&workers[index], NULL, work, NULL);
  for (int index = 0; index < kWorkers; ++index) pthread_join(workers[index], NULL);
  return 0;
}
