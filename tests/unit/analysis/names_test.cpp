#include "tools/analysis/views/names.h"

#include <boost/test/unit_test.hpp>

#include "tests/unit/tree_builder.h"
#include "tools/analysis/views/find_function.h"

namespace arcprof::test {
namespace {

using analysis::NameLength;

struct Namesakes : TreeBuilder {
  void add(const std::string& name, ObjectId object = kApp, const std::string& file = "") {
    call(kNone, function(name, object, file), 1, 1);
  }

  [[nodiscard]] std::string listed(NameLength length = NameLength::kShort) const {
    std::string text;
    for (const auto& name : analysis::name_functions(profile, finish().graph, length)) {
      text += name.qualified + ";";
    }
    return text;
  }

  [[nodiscard]] bool finds(const std::string& query, const std::vector<Id>& expected) const {
    const analysis::CallGraph graph = finish().graph;
    const auto names = analysis::name_functions(profile, graph, NameLength::kShort);
    return std::ranges::equal(analysis::find_functions(profile, graph, names, query), expected,
                              std::equal_to<Id>());
  }
};

BOOST_FIXTURE_TEST_SUITE(distinct_names, Namesakes)

BOOST_AUTO_TEST_CASE(statics_get_their_file_or_object) {
  add("helper", kApp, "src/a.c");
  add("helper", kApp, "src/b.c");
  add("helper", kLibrary, "src/c.c");
  BOOST_TEST(listed() == "helper (a.c);helper (b.c);helper@libfoo.so;");
}

BOOST_AUTO_TEST_CASE(overloads_keep_their_parameters) {
  const std::string type(70, 'T');
  add("_Z1f70" + type + "i");
  add("_Z1f70" + type + "c");
  add("_Z1g70" + type + "c");
  BOOST_TEST(listed() == "f(" + type + ", int);f(" + type + ", char);g(...);");
}

BOOST_AUTO_TEST_CASE(very_long_overloads_are_numbered) {
  const std::string type(200, 'T');
  add("_Z1f200" + type + "i", kApp, "a.cpp");
  add("_Z1f200" + type + "c", kApp, "a.cpp");
  BOOST_TEST(listed() == "f(...) #2;f(...) #1;");
  BOOST_TEST(listed(NameLength::kFull) == "f(" + type + ", int);f(" + type + ", char);");
}

BOOST_AUTO_TEST_CASE(objects_of_one_name_get_their_paths) {
  profile.objects[kVendor].path = "/y/libfoo.so";
  add("f", kLibrary);
  add("f", kVendor);
  BOOST_TEST(listed() == "f@/x/libfoo.so;f@/y/libfoo.so;");
}

BOOST_AUTO_TEST_CASE(an_inlined_function_may_have_only_a_plain_name) {
  BOOST_TEST(analysis::name_inlined("_Z3getIxEvv", NameLength::kShort, 20) == "get<long long>()");
  BOOST_TEST(analysis::name_inlined("get<long long>", NameLength::kShort, 20) == "get<long long>");
  BOOST_TEST(analysis::name_inlined("get<long long>", NameLength::kShort, 10) == "get<...>");
  BOOST_TEST(analysis::name_inlined("operator->", NameLength::kShort, 5) == "operator->");
}

BOOST_AUTO_TEST_CASE(queries_prefer_exact_spellings) {
  add("parse", kApp, "a.c");
  add("parse", kLibrary, "b.c");
  add("_ZN2ns6ReaderIiE5parseEi");  // ns::Reader<int>::parse(int)
  add("_ZN2ns6ReaderIiE7reparseEi");
  BOOST_TEST(finds("parse", {0, 1}));
  BOOST_TEST(finds("parse@libfoo.so", {1}));
  BOOST_TEST(finds("parse@a.c", {0}));
  BOOST_TEST(finds("Reader::parse", {2}));
  BOOST_TEST(finds("reparse@app", {3}));
  BOOST_TEST(finds("arse", {}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
