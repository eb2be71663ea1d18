#include "tools/analysis/views/names.h"

#include <boost/test/unit_test.hpp>

#include "tests/unit/tree_builder.h"
#include "tools/analysis/views/find_function.h"
#include "tools/analysis/views/short_name.h"

namespace arcprof::test {
namespace {

using analysis::bare_name;
using analysis::NameLength;
using analysis::short_name;

std::string tidy(const std::string& name) { return short_name(name, 1000); }

BOOST_AUTO_TEST_SUITE(short_names)

BOOST_AUTO_TEST_CASE(standard_types_read_as_they_are_written) {
  BOOST_TEST(tidy("f(std::__cxx11::basic_string<char, std::char_traits<char>, "
                  "std::allocator<char> > const&)") == "f(std::string const&)");
  BOOST_TEST(tidy("f(std::__1::basic_ostream<char, std::__1::char_traits<char>>&)") ==
             "f(std::ostream&)");
  BOOST_TEST(tidy("std::map<int, std::vector<A, std::allocator<A>>, std::less<int>, "
                  "std::allocator<std::pair<int const, B>>>::at(int const&)") ==
             "std::map<int, std::vector<A>>::at(int const&)");
}

BOOST_AUTO_TEST_CASE(chosen_arguments_stay) {
  for (const char* name : {"f(std::vector<int, Pool<int>>)", "f(std::set<int, std::greater<int>>)",
                           "f(std::pair<int, std::less<int>>)", "f(my::vector<A, std::less<A>>)"}) {
    BOOST_TEST(tidy(name) == name);
  }
}

BOOST_AUTO_TEST_CASE(noise_goes) {
  BOOST_TEST(tidy("(anonymous namespace)::name[abi:cxx11](int)") == "name(int)");
  BOOST_TEST(tidy("lib::abi_v3_11_2::parse()") == "lib::parse()");
  BOOST_TEST(tidy("api::v2::parse()") == "api::v2::parse()");
  BOOST_TEST(tidy("unsigned long const* ns::f<int>(int)") == "ns::f<int>(int)");
  BOOST_TEST(tidy("decltype(a + b) sum<int>(int)") == "sum<int>(int)");
}

BOOST_AUTO_TEST_CASE(operators_and_special_names_survive) {
  for (const char* name :
       {"operator new(unsigned long)", "A::operator bool() const", "A::operator->() const",
        "operator<<(A&, B)", "operator<=>(A, A)", "non-virtual thunk to A::f()",
        "TLS init function for x", "f() const::{lambda(int)#1}::operator()(int) const",
        "void (Box::*pick<int>(int))(char)", "Box::operator void (*)(int)()", "f<(1)>(2)>()",
        "broken<(>)", "open<"}) {
    BOOST_TEST(tidy(name) == name);
  }
  BOOST_TEST(tidy("bool operator< <int>(A<int>, A<int>)") == "operator< <int>(A<int>, A<int>)");
  BOOST_TEST(tidy("bool operator<<int>(A<int>, A<int>)") == "operator<<int>(A<int>, A<int>)");
}

BOOST_AUTO_TEST_CASE(inner_arguments_go_first_and_parameters_last) {
  const std::string name = "Box<Pair<long long, char const*>, int>::get(Key const&, bool) const";
  BOOST_TEST(short_name(name, name.size()) == name);
  BOOST_TEST(short_name(name, 50) == "Box<Pair<...>, int>::get(Key const&, bool) const");
  BOOST_TEST(short_name(name, 40) == "Box<...>::get(Key const&, bool) const");
  BOOST_TEST(short_name(name, 10) == "Box<...>::get(...) const");
}

BOOST_AUTO_TEST_CASE(nesting_may_be_deeper_than_the_stack) {
  constexpr std::size_t kDepth = 100'000;
  const std::string name = "f" + std::string(kDepth, '<') + std::string(kDepth, '>') + "()";
  BOOST_TEST(short_name(name, 8) == "f<...>()");
}

BOOST_AUTO_TEST_CASE(bare_names_keep_only_scopes) {
  BOOST_TEST(bare_name("int ns::Box<int>::get<0>(bool) const") == "ns::Box::get");
  BOOST_TEST(bare_name("A::operator()(int) &&") == "A::operator()");
  BOOST_TEST(bare_name("f(int) const::Local::g()") == "f::Local::g");
}

BOOST_AUTO_TEST_SUITE_END()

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
  add("f(" + type + ", int)");
  add("f(" + type + ", char)");
  add("g(" + type + ", char)");
  BOOST_TEST(listed() == "f(" + type + ", int);f(" + type + ", char);g(...);");
}

BOOST_AUTO_TEST_CASE(very_long_overloads_are_numbered) {
  const std::string type(200, 'T');
  add("f(" + type + ", int)", kApp, "a.cpp");
  add("f(" + type + ", char)", kApp, "a.cpp");
  BOOST_TEST(listed() == "f(...) #2;f(...) #1;");
  BOOST_TEST(listed(NameLength::kFull) == "f(" + type + ", int);f(" + type + ", char);");
}

BOOST_AUTO_TEST_CASE(objects_of_one_name_get_their_paths) {
  profile.objects[kVendor].path = "/y/libfoo.so";
  add("f", kLibrary);
  add("f", kVendor);
  BOOST_TEST(listed() == "f@/x/libfoo.so;f@/y/libfoo.so;");
}

BOOST_AUTO_TEST_CASE(queries_prefer_exact_spellings) {
  add("parse", kApp, "a.c");
  add("parse", kLibrary, "b.c");
  add("ns::Reader<int>::parse(int)");
  add("ns::Reader<int>::reparse(int)");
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
