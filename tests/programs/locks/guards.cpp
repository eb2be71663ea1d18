// C++'s locks, which are taken through layers of templates.
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <thread>

using namespace std::chrono_literals;

namespace store {

std::shared_mutex names;

struct Table {
  std::mutex mutex;
  std::condition_variable changed;
  std::atomic<int> stage{0};

  [[gnu::noinline]] void rebuild() {
    const std::lock_guard guard(mutex);  // rebuild
    stage = 1;
    while (stage != 2) std::this_thread::yield();
    std::this_thread::sleep_for(60ms);
  }

  [[gnu::noinline]] void look_up() {
    while (stage != 1) std::this_thread::yield();
    stage = 2;
    std::unique_lock guard(mutex);  // look up
    stage = 3;
    changed.wait(guard, [&] { return stage == 4; });  // await
  }

  [[gnu::noinline]] void finish() {
    while (stage != 3) std::this_thread::yield();
    const std::scoped_lock guard(mutex);
    const std::shared_lock reading(names);  // read
    stage = 4;
    changed.notify_all();  // notify
  }
};

}  // namespace store

int main() {
  const auto table = std::make_unique<store::Table>();
  std::thread other([&] { table->look_up(); });
  table->rebuild();
  table->finish();
  other.join();
}
