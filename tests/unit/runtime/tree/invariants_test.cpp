#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <string>
#include <type_traits>
#include <utility>

#include "tests/unit/runtime/tree/tree_fixture.h"

namespace arcprof::runtime {
namespace {

class Damage : public TreeFixture {
 public:
  // What the check of `node` says while `field` has another value.
  template <typename Field>
  std::string with(const Node& node, Field& field, std::type_identity_t<Field> value) {
    const Field before = std::exchange(field, value);
    const char* violation = find_violation(guard, node);
    field = before;
    return violation != nullptr ? violation : "";
  }
};

BOOST_FIXTURE_TEST_SUITE(invariants, Damage)

BOOST_AUTO_TEST_CASE(a_misplaced_node_is_found) {
  const Ref foreign = add_thread().root;
  Node& node = call(root, {0, 1});
  BOOST_TEST(with(node, node.parent, 0) == "a second root");
  BOOST_TEST(with(node, node.parent, ref_of(&node)) == "a node comes before its parent");
  BOOST_TEST(with(node, node.parent, foreign) == "a parent is another thread's");
  BOOST_TEST(with(node, node.function, 0) == "only a system site has no function");
  BOOST_TEST(with(node, node.function, function(0)) == "recursion is marked wrongly");
  BOOST_TEST(with(node, node.record.flags, Node::kRecursive) == "recursion is marked wrongly");
}

BOOST_AUTO_TEST_CASE(a_stray_edge_is_found) {
  Node& node = call(root, {0});
  Edge& first = edge(node, 1);
  const Ref elsewhere = ref_of(&call(root, {2, 1}));
  const Ref foreign = ref_of(&call(at<Node>(add_thread().root), {0, 1}));
  BOOST_TEST(with(node, first.caller, thread.root) ==
             "an edge is listed with other ends than its own");
  BOOST_TEST(with(node, first.callee, elsewhere) == "an edge leads to another path");
  BOOST_TEST(with(node, first.callee, foreign) == "an edge leaves its thread");
  BOOST_TEST(with(node, first.callee, ref_of(&node)) == "a child is listed under another function");
  BOOST_TEST(with(node, at<ChildTable>(node.child_table).used, 2) ==
             "a child table has miscounted its entries");
}

BOOST_AUTO_TEST_CASE(a_stray_slot_is_found) {
  Slot& slot = slot_at(untime(root, 0).slot);
  BOOST_TEST(with(root, slot.target, thread.root) == "a slot counts another edge");
  BOOST_TEST(with(root, slot.next, 0) == "a slot leads to an old row");
  BOOST_TEST(with(root, slot.key, slot.key + sizeof slot) == "a slot is not where the hook looks");
  BOOST_TEST(with(root, slot_at(root.row).target, 0) == "a row's head names another node");
}

BOOST_AUTO_TEST_CASE(a_violation_stops_the_program) {
  Slot& slot = slot_at(untime(root, 0).slot);
  const Handle next = std::exchange(slot.next, 0);
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_DUMPABLE, 0);
    check_invariants(guard, root);
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  slot.next = next;
  BOOST_TEST(WIFSIGNALED(status));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::runtime
