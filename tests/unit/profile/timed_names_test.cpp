#include "arcprof/internal/timed_names.h"

#include <boost/test/unit_test.hpp>
#include <string>
#include <vector>

namespace arcprof::test {
namespace {

bool is_named(std::string_view name, const char* symbol) {
  return timed_names::matches({name.data(), name.data() + name.size()}, symbol);
}

BOOST_AUTO_TEST_SUITE(names_to_time)

BOOST_AUTO_TEST_CASE(a_qualified_name_finds_its_symbols) {
  const std::pair<const char*, const char*> pairs[] = {
      {"put", "put"},
      {"put", "put.llvm.123"},
      {"put", "_ZL3putl"},
      {"::put(long)", "_Z3putl"},
      {"db::Impl::Write", "_ZN2db4Impl5WriteERKNS_7OptionsE"},
      {"db::Table::Get", "_ZNK2db5TableIiLb1ELi12EE3GetEv"},
      {"db::Table<int, true, 12>::Get() const", "_ZNK2db5TableIiLb1ELi12EE3GetEv"},
      {"db::Cache::Lookup", "_ZN2db12_GLOBAL__N_15Cache6LookupEv"},
      {"db::(anonymous namespace)::Cache::Lookup", "_ZN2db12_GLOBAL__N_15Cache6LookupEv"},
      {"json::parse", "_ZN4json9abi_v3_115parseEv"},
      {"json::abi_v3_11::parse", "_ZN4json9abi_v3_115parseEv"},
      {"db::Impl::Impl", "_ZN2db4ImplC2Ev"},
      {"db::Impl::~Impl", "_ZN2db4ImplD0Ev"},
      {"db::Impl::Name", "_ZN2db4Impl4NameB5cxx11Ev"},
      {"db::Less::operator()", "_ZNK2db4LessclEii"},
      {"db::operator<<", "_ZN2dblsERSoi"},
      {"std::vector::push_back", "_ZNSt6vectorIiSaIiEE9push_backERKi"},
      {"_ZZ4mainENK3$_0clEv", "_ZZ4mainENK3$_0clEv"}};
  for (const auto& [name, symbol] : pairs) BOOST_TEST(is_named(name, symbol), name);
}

BOOST_AUTO_TEST_CASE(a_part_of_a_name_finds_nothing) {
  for (const char* name : {"Write", "Impl::Write", "db::Impl", "db::Impl::Writ", "db::Impl::Writer",
                           "db::Impl::Write::x", "db::Impl::Write<", "::"}) {
    BOOST_TEST(!is_named(name, "_ZN2db4Impl5WriteEv"), name);
  }
  BOOST_TEST(!is_named("db::operator<<", "_ZN2dbltEii"));
  BOOST_TEST(!is_named("db::Impl::Impl", "_ZN2db4ImplD2Ev"));
}

BOOST_AUTO_TEST_CASE(a_symbol_may_end_anywhere) {
  const std::string symbol = "_ZNK2db5TableINS_3KeyELNS_4KindE1ET_S1_E3GetEv";
  BOOST_TEST(is_named("db::Table::Get", symbol.c_str()));
  for (std::size_t length = 0; length < symbol.find("Get") + 2; ++length)
    BOOST_TEST(!is_named("db::Table::Get", symbol.substr(0, length).c_str()));
}

BOOST_AUTO_TEST_CASE(commas_part_names_outside_brackets) {
  const std::string list = " a , b<c, d>::e(f, g),,operator<,x::operator->,open(\nlast";
  std::vector<std::string> found;
  timed_names::for_each({list.data(), list.data() + list.size()},
                        [&](timed_names::Name name) { found.emplace_back(name.begin, name.end); });
  BOOST_TEST(found == (std::vector<std::string>{"a", "b<c, d>::e(f, g)", "operator<",
                                                "x::operator->", "open(", "last"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
