#include <coroutine>
#include <cstdio>

#define PLAIN extern "C" __attribute__((noinline))
static volatile long sink;

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

PLAIN void leaf() { sink = sink + 1; }
PLAIN void produce() {
  leaf();
  sink = sink + 1;
}
PLAIN void consume() { sink = sink + 1; }

Task source(int n) {
  for (int i = 0; i < n; i++) {
    produce();
    co_await std::suspend_always{};
  }
}

PLAIN void pump(void* frame) {
  std::coroutine_handle<>::from_address(frame).resume();
  consume();
  sink = sink + 1;
}

int main() {
  Task first = source(100), second = source(100);
  for (int i = 0; i < 101; i++) {
    pump(first.handle.address());
    pump(second.handle.address());
  }
  std::printf("%ld %d\n", sink, first.handle.done() && second.handle.done());
  first.handle.destroy();
  second.handle.destroy();
}
