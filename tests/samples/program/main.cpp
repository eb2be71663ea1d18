#include <pthread.h>
#include <unistd.h>

namespace shapes {
void timed(int rounds);
void parse(int rounds);
}  // namespace shapes

[[gnu::noinline]] void nap() { usleep(20'000); }

void* worker(void* /*unused*/) {
  for (int call = 0; call < 5; ++call) shapes::timed(5'000'000);
  return nullptr;
}

int main() {
  pthread_t threads[2];
  for (pthread_t& thread : threads) pthread_create(&thread, nullptr, worker, nullptr);
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
  shapes::parse(400'000);
  nap();
}
