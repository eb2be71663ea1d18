// Named threads, a child process and calls through std::. Build it with -fno-inline.
#include <arcprof/arcprof.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <thread>

namespace {

thread_local volatile long sink;

}  // namespace

extern "C" void spin(long rounds) {
  for (long i = 0; i < rounds; ++i) sink = sink + i;
}

extern "C" void visit(int rounds) { spin(rounds); }

// Its name holds "std::", but it is not in there.
void visit_all(const std::array<int, 5>& items) {
  std::for_each(items.begin(), items.end(), visit);
}

extern "C" void work(const char* name, int times) {
  pthread_setname_np(pthread_self(), name);
  for (int i = 0; i < times; ++i) visit_all({1000, 2000, 3000, 4000, 5000});
}

extern "C" void in_child() { spin(1000); }

int main() {
  std::thread(work, "worker-1", 1).join();
  std::thread(work, "worker-10", 10).join();
  {
    ARCPROF_REGION("phase; \"two\" \\N &lt; 2");
    spin(5'000'000);
  }
  if (fork() == 0) {
    in_child();
    std::exit(0);
  }
  wait(nullptr);
  spin(1);
  return 0;
}
