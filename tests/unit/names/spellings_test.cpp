// The symbols are those of clang 19 and GCC 12.
#include <boost/test/unit_test.hpp>
#include <string>
#include <vector>

#include "names/names.h"

namespace arcprof::test {
namespace {

using names::bare_name;
using names::full_name;
using names::short_name;

BOOST_AUTO_TEST_SUITE(spellings)

BOOST_AUTO_TEST_CASE(standard_types_read_as_they_are_written) {
  BOOST_TEST(short_name("_Z1fRKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE") ==
             "f(std::string const&)");
  BOOST_TEST(short_name("_Z1fRNSt3__113basic_ostreamIcNS_11char_traitsIcEEEE") ==
             "f(std::ostream&)");
  BOOST_TEST(short_name("_ZNSt3mapIiSt6vectorI1ASaIS1_EESt4lessIiESaISt4pairIKiS3_EEE2atERS7_") ==
             "std::map<int, std::vector<A>>::at(int const&)");
  BOOST_TEST(short_name("_ZNSoD1Ev") == "std::ostream::~basic_ostream()");
}

BOOST_AUTO_TEST_CASE(chosen_arguments_stay) {
  BOOST_TEST(short_name("_Z1fSt6vectorIi4PoolIiEE") == "f(std::vector<int, Pool<int>>)");
  BOOST_TEST(short_name("_Z1fSt3setIiSt7greaterIiESaIiEE") ==
             "f(std::set<int, std::greater<int>>)");
  BOOST_TEST(short_name("_Z1fSt4pairIiSt4lessIiEE") == "f(std::pair<int, std::less<int>>)");
  BOOST_TEST(short_name("_Z1fN2my6vectorIiSt4lessIiEEE") == "f(my::vector<int, std::less<int>>)");
}

BOOST_AUTO_TEST_CASE(noise_goes) {
  BOOST_TEST(short_name("_ZN12_GLOBAL__N_14nameB5cxx11Ei") == "name(int)");
  BOOST_TEST(short_name("_ZN2ns12_GLOBAL__N_14nameEi") == "ns::name(int)");
  BOOST_TEST(short_name("_ZN3lib11abi_v3_11_25parseEv") == "lib::parse()");
  BOOST_TEST(short_name("_ZN3lib10parse_v1_2Ev") == "lib::parse_v1_2()");
  BOOST_TEST(short_name("_ZN3api2v25parseEv") == "api::v2::parse()");
  BOOST_TEST(short_name("_ZN2ns1fIiEEPKmT_") == "ns::f<int>(int)");
  BOOST_TEST(short_name("_Z3sumIiEDTplfp_fp_ET_") == "sum<int>(int)");
  BOOST_TEST(short_name("_Z4pickIiEM3BoxFvcET_") == "pick<int>(int)");
}

BOOST_AUTO_TEST_CASE(operators_and_special_names_survive) {
  BOOST_TEST(short_name("_Znwm@plt") == "operator new(unsigned long)@plt");
  BOOST_TEST(short_name("_ZNK1AptEv") == "A::operator->() const");
  BOOST_TEST(short_name("_ZltIiEb1AIT_ES2_") == "operator<<int>(A<int>, A<int>)");
  BOOST_TEST(short_name("_ZThn8_N1A1fEv") == "non-virtual thunk to A::f()");
  BOOST_TEST(short_name("_ZTH1x") == "thread-local initialization routine for x");
  BOOST_TEST(short_name("_ZZNK1A1fEvENKUliE0_clEi") ==
             "A::f() const::'lambda0'(int)::operator()(int) const");
  BOOST_TEST(short_name("_Z1fv.cold") == "f() (.cold)");
  for (const char* other : {"main", "f.cold", "_Z", "_Zbroken", "get<int>"})
    BOOST_TEST(short_name(other, 1) == other);
}

BOOST_AUTO_TEST_CASE(inner_arguments_go_first_and_parameters_last) {
  const char* symbol = "_ZNK3BoxI4PairIxPKcEiE3getERK3Keyb";
  const std::string name = "Box<Pair<long long, char const*>, int>::get(Key const&, bool) const";
  BOOST_TEST(short_name(symbol, name.size()) == name);
  BOOST_TEST(short_name(symbol, 50) == "Box<Pair<...>, int>::get(Key const&, bool) const");
  BOOST_TEST(short_name(symbol, 40) == "Box<...>::get(Key const&, bool) const");
  BOOST_TEST(short_name(symbol, 10) == "Box<...>::get(...) const");
}

BOOST_AUTO_TEST_CASE(bare_names_keep_only_scopes) {
  BOOST_TEST(bare_name("_ZNK2ns3BoxIiE3getILi0EEEib") == "ns::Box::get");
  BOOST_TEST(bare_name("_ZNO1AclEi") == "A::operator()");
  BOOST_TEST(bare_name("_ZZNK1A1fEiEN5Local1gEv_0") == "A::f::Local::g");
  BOOST_TEST(bare_name("_Z5storeIiENSt9enable_ifIXgtstT_Li2EEvE4typeES1_") == "store");
  BOOST_TEST(bare_name("_ZSt7forwardIRZ1fvEUlvE_EOT_RNSt16remove_referenceIS2_E4typeE") ==
             "std::forward");
}

BOOST_AUTO_TEST_CASE(symbols_that_llvm_refuses) {
  BOOST_TEST(full_name("_ZZ4mainENK3$_0clIiEEDaRKT_") ==
             "auto main::$_0::operator()<int>(int const&) const");
  BOOST_TEST(short_name("_ZNKSt10filesystem7__cxx114pathcvNSt7__cxx1112basic_stringIcSt11char_"
                        "traitsIcESaIcEEEEv") ==
             "std::filesystem::path::operator std::string() const");
  BOOST_TEST(short_name("_ZSt9__fill_a1IPjiEN9__gnu_cxx11__enable_ifIXsrSt11__is_scalarIT0_E7__"
                        "valueEvE6__typeET_S8_RKS4_") ==
             "std::__fill_a1<unsigned int*, int>(unsigned int*, unsigned int*, int const&)");
  BOOST_TEST(full_name("_ZGTtNSt11logic_errorD0Ev") ==
             "transaction clone for std::logic_error::~logic_error()");
  BOOST_TEST(full_name("_ZNK1A1fES9_") == "A::f(?) const");
}

BOOST_AUTO_TEST_CASE(a_pattern_sees_no_return_type) {
  const std::vector<std::string> expected{"f<int>()::'lambda'()::operator()",
                                          "f()::'lambda'()::operator()", "f::'lambda'::operator()"};
  BOOST_TEST(names::spellings("_ZZ1fIiESt4bytevENKUlvE_clEv").names == expected,
             boost::test_tools::per_element());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
