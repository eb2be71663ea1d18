#include <coroutine>
#include <cstdio>

#define PLAIN extern "C" __attribute__((noinline))
static volatile long sink;
static std::coroutine_handle<> players[2];

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

struct HandOver : std::suspend_always {
  int to;
  std::coroutine_handle<> await_suspend(std::coroutine_handle<>) const { return players[to]; }
};

PLAIN void step() { sink = sink + 1; }
PLAIN void after() { sink = sink + 1; }

Task play(int other) {
  for (int i = 0; i < 100000; i++) {
    step();
    co_await HandOver{{}, other};
  }
}

int main() {
  players[0] = play(1).handle;
  players[1] = play(0).handle;
  players[0].resume();
  after();
  for (auto player : players) player.destroy();
  std::printf("%ld\n", sink);
}
