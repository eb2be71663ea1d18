// The reader, and everything after it, on damaged and extreme files.
#include <llvm/Support/Compiler.h>

#include <fmt/core.h>

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cstring>
#include <fstream>
#include <random>

#include "arcprof/internal/child_area.h"
#include "names/names.h"
#include "tests/fuzz/pipeline.h"
#include "tests/unit/file_builder.h"
#include "tests/unit/text_checks.h"
#include "tools/analysis/merge/read_profiles.h"
#include "tools/formats/report/report.h"
#include "tools/support/error.h"

namespace arcprof::test {
namespace {

using format::Ref;
using formats::Results;

constexpr std::uint64_t kAbsurd = std::uint64_t{1} << 60;

std::string sample(const std::string& name = "version-1") {
  std::ifstream file(ARCPROF_SAMPLES "/" + name + ".arcprof", std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// A sample with a copy of itself as its child. That has two parts, with an unwritten one between.
std::string sample_with_child() {
  using format::kBlock;
  const auto padded = [](std::string bytes) {
    bytes.resize((bytes.size() + kBlock - 1) / kBlock * kBlock);
    return bytes;
  };
  const auto part = [&](const std::string& bytes) {
    const auto blocks = static_cast<std::uint32_t>(1 + bytes.size() / kBlock);
    return padded(bytes_of(format::ChildPart{.child = 1, .skip = 1, .blocks = blocks})) + bytes;
  };
  const std::string own = padded(sample("version-2"));
  const std::string area =
      part(own.substr(0, kBlock)) + std::string(kBlock, '\0') + part(own.substr(kBlock));
  format::Header header{};
  std::memcpy(&header, own.data(), sizeof header);
  header.child_area = own.size() / kBlock;
  header.child_area_used = area.size() / kBlock;
  return bytes_of(header) + own.substr(sizeof header) + area;
}

bool warns(const profile::Profile& profile, std::string_view part) {
  return std::ranges::any_of(
      profile::sentences_of(profile.warnings),
      [&](const std::string& warning) { return warning.find(part) != std::string::npos; });
}

std::uint64_t calls_of(const Results& results, std::string_view name) {
  for (const analysis::VertexId id : results.graph.vertices.ids()) {
    if (results.function(id).name == name) return results.graph.vertices[id].calls;
  }
  return 0;
}

std::string refusal_of(std::string_view bytes) {
  try {
    run_pipeline(bytes);
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

// Every damaged file below also has this sound part, which must survive.
struct Damaged : FileBuilder {
  Damaged() { call("sound", 7, 1000); }

  Results check() {
    Results results = run_pipeline(bytes());
    BOOST_TEST(warns(results.profile, "damaged"));
    BOOST_TEST(calls_of(results, "sound") == 7U);
    return results;
  }
};

// "S_", "S0_" ... "SZ_", "S10_": how a symbol refers to its own parts.
std::string substitution(int index) {
  if (index-- == 0) return "S_";
  const std::string_view digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  return fmt::format("S{}{}_", index >= 36 ? digits.substr(index / 36, 1) : "", digits[index % 36]);
}

// f(P<int>, P<P<int>, P<int>>, ...): each parameter is twice the one before.
std::string doubling_symbol(int parameters) {
  std::string symbol = "_Z1f1PIiE";
  for (int i = 1; i < parameters; ++i) symbol += fmt::format("S_I{0}{0}E", substitution(i));
  return symbol;
}

BOOST_AUTO_TEST_SUITE(reader)

BOOST_AUTO_TEST_CASE(a_cut_file_is_refused_or_gives_part_and_says_so) {
  const std::string whole = sample();
  BOOST_TEST(has(refusal_of(""), "is empty"));
  for (std::size_t size = 1; size < format::kShortestHeader; size += 7)
    BOOST_TEST(has(refusal_of(whole.substr(0, size)), "cut short inside its header"));
  std::uint64_t saved = 0;
  for (std::size_t size = format::kShortestHeader; size < whole.size(); size += 251) {
    const Results results = run_pipeline(whole.substr(0, size));
    BOOST_TEST(warns(results.profile, "cut short"));
    BOOST_TEST(calls_of(results, "shapes::hot(int)") >= saved);
    saved = calls_of(results, "shapes::hot(int)");
  }
  BOOST_TEST(saved == 50'000'000U);
}

BOOST_AUTO_TEST_CASE(a_child_inside_the_file_is_read_whole_or_missed_aloud) {
  const std::uint64_t alone = calls_of(run_pipeline(sample("version-2")), "shapes::hot(int)");
  const std::string whole = sample_with_child();
  const Results both = run_pipeline(whole);
  BOOST_TEST(alone != 0U);
  BOOST_TEST(calls_of(both, "shapes::hot(int)") == 2 * alone);
  BOOST_TEST(!warns(both.profile, "damaged"));
  for (std::size_t size = sample("version-2").size(); size < whole.size(); size += 2000) {
    const Results results = run_pipeline(whole.substr(0, size));
    BOOST_TEST(warns(results.profile, "profiles of child processes"));
    BOOST_TEST(calls_of(results, "shapes::hot(int)") >= alone);
  }
}

// A sanitized build is slow, and stops once each sample has had its turn.
constexpr int kDamageRounds = LLVM_ADDRESS_SANITIZER_BUILD != 0 ? 336 : 1000;

// The pipeline checks its own results. The fuzzer goes on from here.
BOOST_AUTO_TEST_CASE(seeded_damage_gives_consistent_results_or_a_refusal) {
  const std::string samples[] = {sample(),
                                 sample("version-2"),
                                 sample("version-2-recorded"),
                                 sample("version-3"),
                                 sample("version-3-heap"),
                                 sample("version-3-light"),
                                 sample("version-4-locks"),
                                 sample("version-4-work"),
                                 sample("version-4-latency"),
                                 sample_with_child()};
  std::mt19937_64 random(1);
  int opened = 0;
  int warned = 0;
  for (int round = 0; round < kDamageRounds; ++round) {
    const std::string& whole = samples[round / 24 % std::size(samples)];
    std::string bytes = whole;
    for (int change = 0; change <= round % 8; ++change) {
      // The header, code and trees come first, and stack bytes fill most of the rest.
      const std::size_t at = random() % (whole.size() >> (random() % 4)) / 4 * 4;
      const std::size_t from = random() % whole.size() / 4 * 4;
      const auto shift = random() % 32;
      const auto number = static_cast<std::uint32_t>(random()) >> shift;
      bytes.replace(at, 4, round % 3 == 0 ? whole.substr(from, 4) : bytes_of(number));
    }
    BOOST_TEST_CHECKPOINT("round " << round);
    try {
      warned += warns(run_pipeline(bytes).profile, "damaged") ? 1 : 0;
      ++opened;
    } catch (const Error& error) {
      BOOST_TEST(has(error.what(), "/proc/self/fd/"));
    }
  }
  BOOST_TEST(opened > kDamageRounds * 9 / 10);
  BOOST_TEST(warned > kDamageRounds / 10);
}

BOOST_AUTO_TEST_CASE(unknown_kinds_and_longer_records_are_skipped) {
  FileBuilder file;
  const Ref future = file.add(format::Slots{}, std::string(200, 'x'));
  format::Edge edge{};
  edge.caller = file.root;
  edge.callee = file.node(file.root, file.function("f"));
  edge.calls = 3;
  file.add(edge, "a later field");
  std::string bytes = file.bytes();
  bytes[future * format::kUnit] = 20;
  const Results results = run_pipeline(bytes);
  BOOST_TEST(results.profile.warnings.empty());
  BOOST_TEST(calls_of(results, "f") == 3U);
}

BOOST_AUTO_TEST_CASE(an_impossible_clock_is_refused) {
  FileBuilder file;
  file.header.latest_clock[0].monotonic_ns = 0;
  BOOST_TEST(has(refusal_of(file.bytes()), "its clock is impossible"));
}

BOOST_FIXTURE_TEST_CASE(a_node_cannot_be_its_own_parent, Damaged) {
  const Ref looping = function("looping");
  edge(root, node(looping + 1, looping), 1);
  BOOST_TEST(calls_of(check(), "looping") == 0U);
}

BOOST_FIXTURE_TEST_CASE(more_calls_than_fit_the_run_are_dropped, Damaged) {
  call("timed", kAbsurd);
  slot(call("untimed", 1), kAbsurd);
  const Results results = check();
  BOOST_TEST(calls_of(results, "timed") == 0U);
  BOOST_TEST(calls_of(results, "untimed") == 1U);
}

BOOST_FIXTURE_TEST_CASE(counts_do_not_wrap_around, Damaged) {
  const Ref counted = call("f", 0);
  slot(counted, UINT64_MAX);
  slot(counted, 6);
  BOOST_TEST(calls_of(check(), "f") == 0U);
}

BOOST_FIXTURE_TEST_CASE(more_time_than_the_run_had_is_dropped, Damaged) {
  call("f", 1, 60 * kSecond);
  BOOST_TEST(check().graph.whole[profile::kRunning] == 1000);
}

BOOST_FIXTURE_TEST_CASE(an_exit_long_after_the_last_calibration_is_dropped, Damaged) {
  header.exit_tick = 60 * kSecond;
  BOOST_TEST(check().profile.processes[0].elapsed_ns == kSecond);
}

BOOST_FIXTURE_TEST_CASE(an_impossible_cost_of_the_hooks_is_dropped, Damaged) {
  header.interval_cost = kAbsurd;
  BOOST_TEST(check().profile.processes[0].interval_cost_ns == 0);
}

BOOST_FIXTURE_TEST_CASE(a_slot_for_no_edge_is_missed, Damaged) {
  slot(1 << 25, 5);
  BOOST_TEST(check().graph.arcs.size() == 1U);
}

BOOST_FIXTURE_TEST_CASE(an_image_with_a_wrong_checksum_is_not_used, Damaged) {
  format::Object object{};
  object.image_size = 4;
  add(object, std::string("[vdso]\0\177ELF", 11));
  for (const profile::Object& each : check().profile.objects) BOOST_TEST(each.path != "[vdso]");
}

BOOST_AUTO_TEST_CASE(a_running_process_may_count_on_an_edge_that_was_not_read) {
  FileBuilder file;
  file.slot(file.call("f", 2) + 2, 5);
  const Results results = run_pipeline(file.bytes());
  BOOST_TEST(results.profile.warnings.empty());
  BOOST_TEST(calls_of(results, "f") == 2U);
}

BOOST_AUTO_TEST_CASE(untimed_calls_at_many_sites_become_one_edge) {
  FileBuilder file;
  const Ref callee = file.node(file.root, file.function("f"));
  for (int site = 0; site < 1000; ++site) file.slot(file.edge(file.root, callee, 1), 2);
  const Results results = run_pipeline(file.bytes());
  BOOST_TEST(std::ranges::count(results.profile.edges, false, &profile::Edge::timed) == 1);
  BOOST_TEST(calls_of(results, "f") == 3000U);
}

BOOST_AUTO_TEST_CASE(a_long_chain_needs_no_stack) {
  constexpr std::uint64_t kDepth = 300'000;
  FileBuilder file;
  const Ref functions[] = {file.function("even"), file.function("odd")};
  Ref caller = file.root;
  for (std::uint64_t depth = 0; depth < kDepth; ++depth) {
    const Ref callee = file.node(caller, functions[depth % 2], 10);
    file.edge(std::exchange(caller, callee), callee, 1);
  }
  const Results results = run_pipeline(file.bytes());
  BOOST_TEST(calls_of(results, "odd") == kDepth / 2);
  BOOST_TEST(results.graph.cycles.at(0).total[profile::kElapsed] == 10 * kDepth);
}

BOOST_AUTO_TEST_CASE(many_bad_files_give_few_warnings) {
  FileBuilder file;
  file.call("f", kAbsurd);
  const MemoryFile damaged(file.bytes());
  const MemoryFile foreign("something else");
  std::vector<std::filesystem::path> files(100, damaged.path());
  files.resize(200, foreign.path());
  const profile::Profile profile = analysis::read_profiles(files, {}).profile;
  BOOST_TEST(profile.processes.size() == 100U);
  BOOST_TEST(profile::sentences_of(profile.warnings).size() == 22U);
  BOOST_TEST(warns(profile, "90 more files are damaged."));
  BOOST_TEST(warns(profile, "90 more files are left out."));
}

BOOST_AUTO_TEST_CASE(a_name_that_would_explode_stays_mangled) {
  BOOST_TEST(names::full_name(doubling_symbol(2)).starts_with("f(P<int>, P<P<int>, P<int>"));
  std::string packs = "_Z1fIJiiiiiiiiEEv";
  for (int level = 0; level < 30; ++level) packs += "DpPFT_";
  packs += "v" + std::string(30, 'E');
  // A conversion operator's type can name a pack before the pack is read.
  const std::string forward = "_ZN1AcvPFvDpPFT_DpT_EEIJ" + std::string(4000, 'i') + "EEEv";
  BOOST_TEST(names::full_name("_ZN1AcvT_IiEEv") == "A::operator int<int>()");
  for (const std::string& symbol : {doubling_symbol(60), packs, forward})
    BOOST_TEST(names::full_name(symbol) == symbol);
}

BOOST_AUTO_TEST_CASE(a_deeply_nested_name_stays_mangled) {
  BOOST_TEST(names::full_name("_Z1fPPPi") == "f(int***)");
  for (const std::string& symbol :
       {"_Z1f" + std::string(8000, 'P') + "i",
        "_Z1fI" + std::string(4000, 'J') + std::string(4001, 'E') + "vv"})
    BOOST_TEST(names::full_name(symbol) == symbol);
}

BOOST_AUTO_TEST_CASE(a_huge_name_is_not_repeated_in_full) {
  FileBuilder file;
  file.call(std::string(100'000, 'x'), 1);
  BOOST_TEST(formats::report(run_pipeline(file.bytes()), {}).size() < 20'000U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace arcprof::test
