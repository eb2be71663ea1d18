// Boost.Fiber's scheduler is in its shared library, which has no hooks.
#include <boost/fiber/buffered_channel.hpp>
#include <boost/fiber/fiber.hpp>
#include <boost/fiber/operations.hpp>

static volatile unsigned long sink;

extern "C" [[gnu::noinline]] void crunch(int turns) {
  for (int turn = 0; turn < turns; ++turn) sink = sink * 31 + 1;
}

extern "C" [[gnu::noinline]] void light(boost::fibers::buffered_channel<int>* channel) {
  for (int round = 0; round < 100; ++round) {
    channel->push(round);
    boost::this_fiber::yield();
    crunch(10000);
  }
  channel->close();
}

extern "C" [[gnu::noinline]] void heavy(boost::fibers::buffered_channel<int>* channel) {
  for (int round = 0; channel->pop(round) == boost::fibers::channel_op_status::success;) {
    crunch(100000);
    boost::this_fiber::yield();
    crunch(100000);
  }
}

int main() {  // NOLINT(bugprone-exception-escape): the test then fails
  boost::fibers::buffered_channel<int> channel(2);
  boost::fibers::fiber first(light, &channel);
  boost::fibers::fiber second(heavy, &channel);
  first.join();
  second.join();
}
