#include <arcprof/arcprof.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdlib>

pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
bool is_done = false;

// It has no context, so its frames come from its stack.
ARCPROF_NO_INSTRUMENT void* worker(void* /*unused*/) {
  pthread_mutex_lock(&table_lock);
  is_done = true;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&table_lock);
  return nullptr;
}

[[gnu::noinline]] void hold() {
  pthread_t thread;
  pthread_mutex_lock(&table_lock);
  pthread_create(&thread, nullptr, worker, nullptr);
  usleep(50'000);
  while (!is_done) pthread_cond_wait(&changed, &table_lock);
  pthread_mutex_unlock(&table_lock);
  pthread_join(thread, nullptr);
}

[[gnu::noinline]] void read_often() {
  auto* lock = static_cast<pthread_rwlock_t*>(std::calloc(1, sizeof(pthread_rwlock_t)));
  for (int turn = 0; turn < 5000; ++turn) {
    pthread_rwlock_rdlock(lock);
    pthread_rwlock_unlock(lock);
  }
  std::free(lock);
}

int main() {
  hold();
  read_often();
}
