"""Work builds: the metric, and exact counts for lines, call sites and inlined functions."""

import platform
import re
import shutil

import pytest
from annotations import line_with, runs_by_line
from harness import LIGHT_FLAG, PREFIX, PROGRAMS, WORK_FLAG, Workspace

FLOW, THROWS, LEDGER = (PROGRAMS / "work" / name for name in ("flow.c", "throws.cpp", "ledger.c"))
SCENARIOS = {
    "jumps": ["jumps", "jump_on_thirds"],
    "descend": ["descend"],
    "threads": ["worker"],
    "resets": ["resets"],
    "forks": ["forks"],
    "signals": ["signals", "handler"],
}
BUILDS = {"O0": ["-O0"], "O2": ["-fno-unroll-loops"], "light": ["-fno-unroll-loops", LIGHT_FLAG]}


def expected_runs(source, function):
    """From the comments in the function's body."""
    lines = source.read_text().splitlines()
    first = next(n for n, line in enumerate(lines) if re.match(rf"\S.* {function}\(", line))
    body = enumerate(lines[first : lines.index("}", first)], first + 1)
    return {n: found[1] for n, line in body if (found := re.search(r"// runs (\d+)", line))}


def check_runs(work, source, functions, profiles):
    for function in functions:
        expected = expected_runs(source, function)
        found = runs_by_line(work, function, profiles)
        assert expected and {line: found.get(line) for line in expected} == expected


def work_of(profile, figure="self"):
    return {
        function["name"]: function["metrics"]["work"][figure]
        for function in profile.functions
        if function["instrumented"]
    }


@pytest.mark.parametrize("build", BUILDS)
def test_counts_hold_however_a_function_is_left(tmp_path, build, clang):
    work = Workspace(tmp_path, clang)
    app = work.compile(FLOW, flags=[WORK_FLAG, f"-I{PREFIX}/include", *BUILDS[build]])
    for scenario, functions in SCENARIOS.items():
        work.run(app, scenario, env={"ARCPROF_DIR": scenario})
        check_runs(work, FLOW, functions, scenario)
    work.run(work.compile(THROWS, flags=[WORK_FLAG, *BUILDS[build]]))
    check_runs(work, THROWS, ["thrower", "passer", "cleaner", "main"], work.profiles)


@pytest.fixture(scope="module")
def ledger(module_work):
    flags = module_work.tool("flags", "--work").stdout.split()
    module_work.run(module_work.cc, "-O2", "-g", "-Werror", *flags, LEDGER, "-o", "app")
    module_work.run("./app", 1000)
    return module_work


def test_work_is_the_same_in_every_run_mode_and_kind_of_build(ledger, work):
    expected = work_of(ledger.profile())
    assert expected["checksum"] > 1000 * 100
    for flags, mode in ([], "exact"), (["-g0"], "auto"), ([LIGHT_FLAG], "auto"):
        shutil.rmtree(work.profiles, ignore_errors=True)
        work.run(work.compile(LEDGER, flags=[WORK_FLAG, *flags]), 1000, env={"ARCPROF_MODE": mode})
        assert work_of(work.profile()) == expected
    assert set(work_of(work.profile(), "total").values()) == {None}


def test_work_has_totals_by_function_arc_and_context(ledger):
    profile = ledger.profile()
    own, total = work_of(profile), work_of(profile, "total")
    (metric,) = (each for each in profile.data["metrics"] if each["name"] == "work")
    assert metric["exact"] and metric["unit"] == "count"
    assert total["main"] == sum(own.values())
    assert total["rank"] == own["rank"] + own["compare"]
    assert profile.arc("post", "note")["metrics"]["work"] == own["note"]
    folded = ledger.tool("export", "folded", "--metric", "work", "-o", "-").stdout
    assert f"main;post;rank;compare {own['compare']}\n" in folded


def test_a_function_without_counters_has_work_for_each_recorded_call(work):
    source = work.write(
        "straight.c",
        "#include <arcprof/arcprof.h>\n#include <sys/wait.h>\n#include <unistd.h>\n"
        "volatile int sink;\n"
        "__attribute__((noinline)) void step(void) { ++sink; }\n"
        "__attribute__((noinline)) void steps(int count) { while (count-- > 0) step(); }\n"
        "int main(int count, char** words) {\n"
        "  steps(count == 1 ? 1 : 7000);\n"
        "  if (count == 1) return 0;\n"
        "  arcprof_reset();\n"
        "  steps(3000);\n"
        "  if (fork() == 0) steps(2000); else wait(0);\n"
        "}\n",
    )
    app = work.compile(source, flags=[WORK_FLAG, f"-I{PREFIX}/include"])
    work.run(app, env={"ARCPROF_DIR": "once"})
    once = work_of(work.profile("once"))["step"]
    work.run(app, "more")
    assert once > 0 and work_of(work.profile())["step"] == 5000 * once


def test_the_report_says_how_much_time_has_no_work(work):
    source = work.write(
        "fill.c",
        "#include <string.h>\nchar bytes[1 << 16];\nvolatile int size = sizeof bytes;\n"
        "int main(void) { for (int i = 0; i < 60000; ++i) if (memchr(bytes, 1, size)) return 1; }",
    )
    work.run(work.compile(source, flags=[WORK_FLAG]))
    found = re.search(r"Work: .* and took (\d+)% of the running time", work.tool("report").stdout)
    assert int(found[1]) > 80


def test_a_profile_without_work_says_how_to_get_it(work):
    work.run(work.compile(LEDGER), 1)
    assert "arcprof flags --work" in work.tool("report", "--metric", "work", status=1).stderr


@pytest.mark.parametrize("source", [LEDGER, PROGRAMS / "work" / "ranges.cpp"], ids=["C", "C++"])
def test_line_counts_equal_those_of_llvm_cov(work, source):
    coverage = ["-O0", "-fprofile-instr-generate", "-fcoverage-mapping"]
    work.run(work.compile(source, output="covered", flags=coverage, plugin=False), 57)
    work.run("llvm-profdata-19", "merge", "default.profraw", "-o", "counts")
    lcov = work.run("llvm-cov-19", "export", "--format=lcov", "--instr-profile=counts", "covered")
    theirs = {int(n): runs for n, runs in re.findall(r"^DA:(\d+),(\d+)", lcov.stdout, re.M)}

    work.run(work.compile(source, flags=["-O0", WORK_FLAG]), 57)
    ours = {}
    for function in work.profile().functions:
        if function["file"] == str(source) and function["instrumented"]:
            ours |= runs_by_line(work, function["symbol"])
    assert len(ours) > len(theirs) / 2 and "0" in ours.values()
    assert ours == {line: theirs[line] for line in ours}


def test_call_sites_and_inlined_calls_are_counted(ledger):
    assert re.search(
        r"every entry\n.*=> note: 1000 calls.*\n.*\n.*every tenth\n.*=> note: 100 calls",
        ledger.tool("annotate", "post").stdout,
    )
    shares = ledger.tool("annotate", "post", "--metric", "work").stdout
    assert re.search(r"=> note: 1000 calls, ~\d+\n", shares)
    assert re.search(r"=> checksum: 1000 calls, \d+\n", shares)
    checksum = ledger.tool("annotate", "checksum").stdout
    assert re.search(r"the loop\n.*=> mix: 100000 calls, inlined", checksum)
    assert "Inlined mix, 100000 calls" in checksum
    assert re.search(r" 100000 .* mix\b", ledger.tool("report", "--flat", "--inlined").stdout)


def test_what_the_optimiser_has_copied_is_marked(work):
    source = work.write("unrolled.c", LEDGER.read_text().replace("nounroll", "unroll 4"))
    work.run(work.compile(source, flags=[WORK_FLAG]), 10)
    text = work.tool("annotate", "checksum").stdout
    assert "=> mix: calls unknown, inlined" in text and not re.search(r"mix, \d+ calls", text)
    assert re.search(r"~\d+ +\d+ .*sink = sink \* 31", text) and "(~ the optimiser" in text


@pytest.mark.parametrize("debug", ["-g", "-gline-tables-only"])
def test_code_that_has_left_its_loop_gives_no_count_of_calls(work, debug):
    source = work.write(
        "moved.c",
        "long counter, other;\n"
        "static inline void tick(void) { counter++; }\n"
        "static inline void raise_by(long* sum, int step) { *sum += step; }\n"
        "int main(int count, char** words) {\n"
        "  for (int i = 0; i < 1000 * count; ++i) {\n"
        "    tick();\n"
        "    raise_by(&other, count);\n"
        "  }\n"
        "}\n",
    )
    work.run(work.compile(source, flags=[WORK_FLAG, debug]))
    found = re.findall(r"=> \w+: (.*), inlined", work.tool("annotate", "main").stdout)
    assert found and set(found) <= {"1000 calls", "calls unknown"}


def test_callgrind_has_work_by_line_and_exact_sites(ledger):
    ledger.tool("export", "callgrind", "-o", "out")
    text = ledger.run("callgrind_annotate", "--show=work", "--threshold=100", "out").stdout
    totals = re.search(r"([\d,]+) .*PROGRAM TOTALS", text)[1]
    assert int(totals.replace(",", "")) == work_of(ledger.profile(), "total")["main"]
    assert re.search(r"every entry\n.*:note \(1,000x\)", text)
    assert re.search(r"every tenth\n.*:note \(100x\)", text)
    assert re.search(r"^ *[1-9][\d,]{5,} .* sink = sink \* 31", text, re.M)


def test_counts_survive_a_merge_and_stay_off_the_callers_lines(ledger):
    ledger.tool("merge", "-o", "all.arcprof")
    expected = runs_by_line(ledger, "post")
    assert expected[line_with(LEDGER, "every tenth")] == "100"
    assert runs_by_line(ledger, "post", "all.arcprof") == expected
    assert runs_by_line(ledger, "post", "--hide", "checksum|note") == expected


def test_a_killed_process_is_off_by_one_round_at_most(work):
    source = work.write(
        "crash.c",
        "volatile long sink, *volatile place = &sink;\n"
        "int main(void) {\n"
        "  for (int i = 0; i < 1000; ++i) {\n"
        "    if (i == 700) place = 0;\n"
        "    *place = i;\n"
        "  }\n"
        "}\n",
    )
    work.run(work.compile(source, flags=["-O0", WORK_FLAG]), status=-11)
    assert abs(int(runs_by_line(work, "main")[5]) - 701) <= 1


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the program has x86-64 assembly")
def test_no_counter_comes_between_two_pieces_of_assembly(work):
    source = work.write(
        "carry.c",
        "int main(int count, char** words) {\n"
        "  unsigned long low = -1, high = 6;\n"
        '  __asm__ volatile("addq %1, %0" : "+r"(low) : "r"((long)count));\n'
        '  __asm__ volatile("adcq $0, %0" : "+r"(high));\n'
        "  return high;\n"
        "}\n",
    )
    work.run(work.compile(source, flags=[WORK_FLAG]), status=7)


def test_a_fiber_that_sleeps_through_a_fork_counts_on_in_the_child(work):
    source = PROGRAMS / "work" / "fiber.c"
    app = work.compile(source, flags=["-O0", WORK_FLAG])
    work.run(app, env={"ARCPROF_DIR": "alone"})
    check_runs(work, source, ["body"], "alone")
    assert "fibers and several threads" not in work.tool("report", "alone").stdout
    work.run(app, "thread")
    assert "fibers and several threads" in work.tool("report").stdout


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_work_is_counted_after_link_time_inlining(ledger, work, lto):
    wrapper = PREFIX / "bin" / "arcprof-cc"
    flags = ["-O2", "-g", lto, "-fuse-ld=lld", "--arcprof-work"]
    work.run(wrapper, *flags, LEDGER, "-o", "app", env={"ARCPROF_CC": work.cc})
    work.run("./app", 1000)
    assert work_of(work.profile())["checksum"] == work_of(ledger.profile())["checksum"]
    assert re.search(r"Never ran: 0 of (?s:.*) audit\n", work.tool("report", "--unused").stdout)
