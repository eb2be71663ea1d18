#include "tools/support/fit_names.h"

#include <boost/test/unit_test.hpp>
#include <set>

#include "tests/unit/text_checks.h"
#include "tools/support/table.h"

namespace arcprof::test {
namespace {

std::vector<std::string> fit_all(const std::vector<std::string>& names, std::size_t columns) {
  std::vector<NameToFit> wanted;
  wanted.reserve(names.size());
  for (const std::string& name : names) wanted.push_back({name, columns});
  return fit_names(wanted);
}

BOOST_AUTO_TEST_SUITE(fitted_names)

BOOST_AUTO_TEST_CASE(the_class_and_the_function_stay_the_longest) {
  const std::string name = "db::Block::Iter::Seek(db::Slice const&) const@libdb.so";
  BOOST_TEST(fit_name(name, 60) == name);
  BOOST_TEST(fit_name(name, 50) == "db::Block::Iter::Seek(db::Slice const&) const");
  BOOST_TEST(fit_name(name, 42) == "Block::Iter::Seek(db::Slice const&) const");
  BOOST_TEST(fit_name(name, 38) == "Block::Iter::Seek(Slice const&) const");
  BOOST_TEST(fit_name(name, 30) == "Block::Iter::Seek(...) const");
  BOOST_TEST(fit_name(name, 20) == "Block::Iter::Seek");
  BOOST_TEST(fit_name(name, 10) == "Iter::Seek");
  BOOST_TEST(fit_name(name, 8) == "Seek");
}

BOOST_AUTO_TEST_CASE(operators_lambdas_and_marks_are_kept_whole) {
  BOOST_TEST(class_and_function("ns::Key<a::B>::operator<(ns::Key<a::B>)") == "Key::operator<");
  BOOST_TEST(class_and_function("ns::Less::operator()(int, int) const") == "Less::operator()");
  BOOST_TEST(class_and_function("operator new[](unsigned long)") == "operator new[]");
  BOOST_TEST(class_and_function("ns::f(int)::$_0::operator()(int) const") == "f::$_0::operator()");
  BOOST_TEST(class_and_function("[17] helper (a.c)@libfoo.so *") == "[17] helper (a.c) *");
  BOOST_TEST(class_and_function("[not sampled]") == "[not sampled]");
}

BOOST_AUTO_TEST_CASE(names_are_cut_between_characters) {
  BOOST_TEST(fit_name("日本語の関数の名前", 10) == "日...名前");
}

BOOST_AUTO_TEST_CASE(namesakes_keep_what_tells_them_apart) {
  BOOST_TEST(fit_all({"shop::add(int, std::string) const", "shop::add(long, std::string) const"},
                     20) == std::vector<std::string>({"add(int, string)", "add(long, string)"}));
  BOOST_TEST(fit_all({"one::Box::get(Key const&)", "two::Box::get(Key const&)"}, 18) ==
             std::vector<std::string>({"one::Box::get(...)", "two::Box::get(...)"}));
}

BOOST_AUTO_TEST_CASE(different_names_differ_at_every_width) {
  const std::vector<std::string> names{
      "leveldb::InternalKeyComparator::Compare(leveldb::Slice const&, leveldb::Slice const&) const",
      "leveldb::InternalKeyComparator::Compare(leveldb::Key const&, leveldb::Key const&) const",
      "leveldb::BytewiseComparatorImpl::Compare(leveldb::Slice const&) const",
      "leveldb::BytewiseComparatorImpl::Compare(leveldb::Slice const&)",
      "Compare",
      "a_very_long_name_with_1_in_the_middle_of_it",
      "a_very_long_name_with_2_in_the_middle_of_it",
      "parse@libone.so",
      "parse@libtwo.so",
      "a::(::>::",
      "::",
      ")(<"};
  for (std::size_t columns = 5; columns < 100; ++columns) {
    const std::vector<std::string> fitted = fit_all(names, columns);
    BOOST_TEST(std::set(fitted.begin(), fitted.end()).size() == names.size());
    for (const std::string& text : fitted) BOOST_TEST(columns_of(text) <= columns);
  }
}

BOOST_AUTO_TEST_CASE(a_table_that_drops_its_objects_keeps_those_of_namesakes) {
  Table table({{"", "calls"}, {"", "object", kLeft, 1}, {"", "name", kLeft}});
  table.add({"1", "libone.so", "helper"});
  table.add({"2", "libtwo.so", "helper"});
  table.add({"3", "libtwo.so", "a_function_with_a_long_name"});
  BOOST_TEST(has(table.text({.width = 36}),
                 "1 helper@libone.so\n2 helper@libtwo.so\n3 a_function_with_a_long_name\n"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
