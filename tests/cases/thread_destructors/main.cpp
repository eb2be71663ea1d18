#include <pthread.h>

#include <cstdio>

#define PLAIN extern "C" __attribute__((noinline))
static volatile long sink;
static pthread_key_t key;

PLAIN void leaf() { sink++; }
PLAIN void farewell() {
  leaf();
  asm volatile("");
}

struct Local {
  int used = 0;
  ~Local() { farewell(); }
};
static thread_local Local local;

PLAIN void on_key(void* value) {
  leaf();
  const long round = reinterpret_cast<long>(value);
  if (round < 4) pthread_setspecific(key, reinterpret_cast<void*>(round + 1));
  asm volatile("");
}

PLAIN void* worker(void* first_round) {
  local.used++;
  pthread_setspecific(key, first_round);
  return nullptr;
}

int main() {
  local.used++;
  pthread_key_create(&key, on_key);
  for (int i = 0; i < 300; i++) {
    pthread_t thread;
    pthread_create(&thread, nullptr, worker, reinterpret_cast<void*>(1));
    pthread_join(thread, nullptr);
  }
  std::printf("%ld\n", sink);
}
