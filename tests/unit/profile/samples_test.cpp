// A stored profile opens in every later release. tests/samples/README.md says how these were made.
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <map>

#include "tools/analysis/merge/read_profiles.h"

namespace arcprof::test {
namespace {

using profile::Id;
using profile::kNone;

struct StoredProfile {
  explicit StoredProfile(const std::string& name)
      : profile(analysis::read_profiles({ARCPROF_SAMPLES "/" + name},
                                        {.timeline = true, .search_paths = {}})
                    .profile) {}

  const profile::Profile profile;

  // A system site goes by its function's name.
  [[nodiscard]] std::string name_of(Id context) const {
    if (profile.contexts[context].system_site) context = profile.contexts[context].parent;
    const Id function = profile.contexts[context].function;
    return function == kNone ? "root" : profile.functions[function].name;
  }

  [[nodiscard]] std::map<std::string, std::uint64_t> arcs() const {
    std::map<std::string, std::uint64_t> calls;
    for (const profile::Edge& edge : profile.edges) {
      if (!profile.contexts[edge.callee].system_site)
        calls[name_of(edge.caller) + " > " + name_of(edge.callee)] += edge.calls;
    }
    return calls;
  }
};

struct Version1 : StoredProfile {
  Version1() : StoredProfile("version-1.arcprof") {}
};

BOOST_FIXTURE_TEST_SUITE(version_1, Version1)

BOOST_AUTO_TEST_CASE(opens_whole) {
  BOOST_TEST_REQUIRE(profile.warnings.size() == 2U);
  BOOST_TEST(profile.warnings[1].text.starts_with("The run was too short"));
  BOOST_TEST(profile.warnings[0].text.starts_with("/tmp/sample/libc.so.6 is missing"));
  const profile::Process& process = profile.processes.at(0);
  BOOST_TEST(process.host == "sample");
  BOOST_TEST(process.arguments == (std::vector<std::string>{"/tmp/sample/app", "one", "two"}));
  BOOST_TEST((process.ending == profile::Ending::kNormal));
  BOOST_TEST(std::llround(process.elapsed_ns) == 674'761'356);
  BOOST_TEST(process.timer_samples == 45U);
  BOOST_TEST(profile.threads.size() == 3U);
}

BOOST_AUTO_TEST_CASE(has_its_counts) {
  std::map<std::string, std::uint64_t> calls = arcs();
  BOOST_TEST(calls.size() == 6U);
  BOOST_TEST(calls["root > main"] == 1U);
  BOOST_TEST(calls["root > worker(void*)"] == 2U);
  BOOST_TEST(calls["worker(void*) > shapes::timed(int)"] == 10U);
  BOOST_TEST(calls["shapes::timed(int) > shapes::hot(int)"] == 50'000'000U);
  BOOST_TEST(calls["main > shapes::parse(int)"] == 1U);
  BOOST_TEST(calls["main > nap()"] == 1U);
}

// As measured: how they are shared out may improve from release to release.
BOOST_AUTO_TEST_CASE(has_its_times) {
  std::map<std::string, double> measured_ns;
  std::map<std::string, double> wait_ns;
  for (Id id = 0; id < profile.contexts.size(); ++id) {
    measured_ns[name_of(id)] += profile.contexts[id].measured_ns;
    wait_ns[name_of(id)] += profile.contexts[id].wait_ns;
  }
  BOOST_TEST(std::llround(measured_ns["main"]) == 435'687'440);
  BOOST_TEST(std::llround(measured_ns["worker(void*)"]) == 80'009);
  BOOST_TEST(std::llround(measured_ns["shapes::timed(int)"]) == 790'525'108);
  BOOST_TEST(std::llround(measured_ns["shapes::hot(int)"]) == 71'977'429);
  BOOST_TEST(std::llround(measured_ns["shapes::parse(int)"]) == 207'821'810);
  BOOST_TEST(std::llround(measured_ns["nap()"]) == 20'127'788);
  BOOST_TEST(wait_ns["main"] == 435'529'695);
  BOOST_TEST(wait_ns["nap()"] == 20'082'171);
}

BOOST_AUTO_TEST_CASE(has_its_samples) {
  std::uint64_t all = 0;
  std::uint64_t in_libc = 0;
  for (const profile::Sample& sample : profile.samples) {
    all += sample.count;
    if (sample.below.empty()) continue;
    BOOST_TEST(name_of(sample.context) == "shapes::parse(int)");
    BOOST_TEST(profile.functions[sample.below.back().function].name == "[unknown in libc.so.6]");
    in_libc += sample.count;
  }
  BOOST_TEST(all == 45U);
  BOOST_TEST(in_libc > 0U);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(version_2)

BOOST_AUTO_TEST_CASE(has_its_window_region_and_timeline) {
  const StoredProfile stored("version-2.arcprof");
  BOOST_TEST_REQUIRE(stored.profile.warnings.size() == 2U);
  BOOST_TEST((stored.profile.warnings[0].kind == profile::Warning::Kind::kMissingBinary));
  BOOST_TEST(stored.profile.warnings[1].text.starts_with("The run was too short"));
  BOOST_TEST(std::llround(stored.profile.processes.at(0).elapsed_ns) == 147'022'344);
  const std::map<std::string, std::uint64_t> arcs{
      {"root > main", 0},
      {"main > round", 40},
      {"round > shapes::timed(int)", 40},
      {"shapes::timed(int) > shapes::hot(int)", 20'000'000},
      {"main > shapes::parse(int)", 1},
      {"main > nap()", 1}};
  BOOST_TEST((stored.arcs() == arcs));
  for (const profile::Function& function : stored.profile.functions)
    BOOST_TEST(function.region == (function.name == "round"));

  BOOST_TEST_REQUIRE(stored.profile.timeline.size() == 116U);
  const profile::TimedCall& last = stored.profile.timeline.back();
  BOOST_TEST(stored.name_of(last.callee) == "nap()");
  BOOST_TEST((last.end_ns - last.start_ns) / 100'000 == 201U);
}

BOOST_AUTO_TEST_CASE(has_its_whole_stacks) {
  const StoredProfile stored("version-2-recorded.arcprof");
  BOOST_TEST(std::llround(stored.profile.processes.at(0).elapsed_ns) == 248'211'405);
  BOOST_TEST(stored.profile.threads.size() == 3U);
  for (const std::string& warning : profile::sentences_of(stored.profile.warnings))
    BOOST_TEST(warning.find("damaged") == std::string::npos);
  std::uint64_t samples = 0;
  for (const profile::Sample& sample : stored.profile.samples) samples += sample.count;
  BOOST_TEST(samples == 76U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
