// A thread's tree with made-up functions, which tests call by number.
#pragma once

#include <boost/test/unit_test.hpp>
#include <deque>
#include <initializer_list>

#include "runtime/base/settings.h"
#include "runtime/tree/invariants.h"
#include "runtime/tree/tree.h"

namespace arcprof::runtime {

class TreeFixture {
 public:
  TreeFixture() : thread(add_thread()), root(at<Node>(thread.root)) {}
  TreeFixture(const TreeFixture&) = delete;
  TreeFixture& operator=(const TreeFixture&) = delete;

  // A change checks the nodes that it touches. This shows that it has harmed no other.
  ~TreeFixture() {
    settings.max_memory = Settings().max_memory;
    publish(guard);
    live_file().for_each<Node>([&](const Node& node) {
      if (const char* violation = find_violation(guard, node)) BOOST_ERROR(violation);
    });
  }

  Thread& add_thread() {
    Thread& added = *allocate<Thread>(guard);
    added.self = ref_of(&added);
    BOOST_REQUIRE(make_root(guard, added));
    return added;
  }

  abi::Descriptor& descriptor(std::size_t number) {
    // The runtime knows a function by its descriptor's address, so none is ever freed.
    static std::deque<Described> all;
    while (functions_.size() <= number) functions_.push_back(&all.emplace_back());
    return functions_[number]->descriptor;
  }

  Ref function(std::size_t number) {
    return register_function(guard, descriptor(number), address_of(&settings));
  }

  Edge& edge(Node& caller, std::size_t callee, std::uint64_t return_address = kAnySite) {
    return at<Edge>(
        connect(guard, at<Thread>(caller.thread), caller, function(callee), return_address));
  }

  // The node that these calls lead to.
  Node& call(Node& from, std::initializer_list<std::size_t> path) {
    Node* node = &from;
    for (const std::size_t callee : path) node = &at<Node>(edge(*node, callee).callee);
    return *node;
  }

  Edge& untime(Node& caller, std::size_t callee, std::uint64_t calls = 1'000'000) {
    Edge& first = edge(caller, callee);
    stop_timing(guard, at<Thread>(caller.thread), descriptor(callee), first, calls);
    return first;
  }

  GlobalLock guard;
  Thread& thread;
  Node& root;

 private:
  struct Described {
    abi::Descriptor descriptor{
        .key = 0, .symbol = sizeof descriptor, .file = sizeof descriptor, .line = 1, .number = 0};
    char name[2] = "f";
  };

  std::vector<Described*> functions_;
};

}  // namespace arcprof::runtime
