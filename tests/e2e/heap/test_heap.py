"""`arcprof record --heap`, and the outputs that show what it records."""

import os
import re
import shutil
import signal
import subprocess

import pytest
from harness import LIGHT_FLAG, PLUGIN_FLAG, PREFIX, PROGRAMS, TOOL, Workspace
from hazard_cases import CASES, shell
from heap_programs import METRICS, figures, line_of, record_heap, whole

HEADERS = f"-I{PREFIX}/include"
OFF = {"ARCPROF_MODE": "off"}
# Allocations, their bytes, and the bytes that are leaked.
KINDS = {
    "by_malloc": (1500, 24000, 0),
    "by_calloc": (1, 112, 0),
    "by_realloc": (3, 100400, 300),
    "by_alignment": (4, 1158, 0),
    "by_new": (6, 63, 0),
    "by_unusual_new": (7, 63, 0),
    "by_huge_block": (1, 50000001, 0),
    "after_failing": (1, 77, 77),
}
PEAK = {
    "take_early": (1000, 100000, 60000, 1000),
    "take_middle": (100, 200000, 200000, 0),
    "take_late": (100, 250000, 0, 2500),
}


@pytest.fixture(scope="module")
def kinds(module_work):
    return module_work.compile("heap/kinds.cpp", output="kinds")


@pytest.fixture(scope="module")
def lives(module_work):
    return module_work.compile("heap/lives.c", output="lives", flags=[HEADERS])


@pytest.fixture(scope="module")
def plain_lives(module_work):
    return module_work.compile("heap/lives.c", output="plain", flags=[HEADERS], plugin=False)


def is_exact(profile):
    (exact,) = {each["exact"] for each in profile.data["metrics"] if each["name"] in METRICS}
    return exact


def sites(report):
    """The first list of `report --heap`, as {(line, function): allocations}."""
    rows = report.split("Most allocations:")[1].split("\nMost ")[0]
    found = re.findall(r"^ *[\d.]+ +~?(\d+)(?: +\S+){4}  (.+?)  +(\S.*)$", rows, re.MULTILINE)
    return {(line, function): int(count) for count, line, function in found}


@pytest.mark.parametrize("allocator", ["", "libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
def test_every_function_is_counted_once_with_the_size_asked_for(work, kinds, allocator):
    done = record_heap(work, kinds, env={"LD_PRELOAD": allocator})
    assert done.stdout == "done\n" and "arcprof" not in done.stderr and "ld.so" not in done.stderr
    profile = work.profile()
    chosen = ("allocations", "allocated-bytes", "leaked-bytes")
    assert {name: figures(profile, name, chosen) for name in KINDS} == KINDS
    assert is_exact(profile)
    assert not any("alloc" in warning for warning in profile.warnings)


def test_totals_are_those_of_valgrind(work, kinds):
    keep = ["--run-libc-freeres=no", "--run-cxx-freeres=no"]
    plain = work.compile("heap/kinds.cpp", flags=["-gdwarf-4"], plugin=False)
    summary = work.run("valgrind", *keep, plain, "usual").stderr.replace(",", "")
    found = re.search(
        r"at exit: (\d+) bytes in (\d+).*usage: (\d+) allocs \d+ frees (\d+)", summary, re.S
    )
    for folder, program in (("counted", kinds), ("sampled", plain)):
        record_heap(work, program, "usual", folder=folder)
        profile = work.profile(folder)
        totals = [whole(profile, name) for name in ("leaked-bytes", "leaked-blocks", *METRICS[:2])]
        assert totals == [int(number) for number in found.groups()]


def test_report_names_the_lines_even_of_allocations_inside_libraries(work, kinds):
    record_heap(work, kinds)
    report = work.tool("report", "--heap").stdout
    found = sites(report)
    assert found[line_of("kinds.cpp", "first line"), "by_malloc"] == 1000
    assert found[line_of("kinds.cpp", "second line"), "by_malloc"] == 500
    assert found[line_of("kinds.cpp", "reserve's line"), "by_libraries"] == 300
    assert found[line_of("kinds.cpp", "asprintf's line"), "by_libraries"] in (100, 200)
    assert "~" not in report
    assert re.search(r"Most short-lived.*?1000 +1000 .*?by_malloc", report, re.S)
    assert re.search(r"Most leaked.*300B +1 +kinds.cpp:\d+ +by_realloc", report, re.S)


@pytest.mark.parametrize("scene, status", [("peak", 0), ("killed", -signal.SIGKILL)])
def test_the_peak_is_that_of_the_whole_heap_however_the_program_ends(work, lives, scene, status):
    record_heap(work, lives, scene, status=status)
    profile = work.profile()
    assert {name: figures(profile, name) for name in PEAK} == PEAK


def test_blocks_may_be_freed_by_other_threads(work, lives):
    record_heap(work, lives, "threads")
    allocations, size, at_peak, leaked = figures(work.profile(), "take_early")
    assert (allocations, size, leaked) == (200000, 8000000, 200 * 40)
    assert 4 * 1000 * 40 <= at_peak <= 8 * 1000 * 40 + leaked


def test_ended_threads_leave_the_total_right(work, lives):
    record_heap(work, lives, "short_threads")
    profile = work.profile()
    assert figures(profile, "take_middle") == (200, 60000, 0, 0)
    assert figures(profile, "take_late") == (1, 5000, 5000, 0)


def test_a_child_has_only_its_own_blocks_and_merging_adds_them_up(work, lives):
    record_heap(work, lives, "forks")
    work.tool("merge", work.profiles, "-o", "all.arcprof")
    for profile in (work.profile(), work.profile("all.arcprof")):
        assert figures(profile, "take_early") == (100, 10000, 10000, 10000)
        assert figures(profile, "take_middle") == (30, 300, 300, 200)
        assert figures(profile, "take_late") == (5, 50, 50, 50)
        assert is_exact(profile)
    assert work.tool("report", "--heap", "all.arcprof").stdout.count("lives.c:") >= 3


def test_a_window_has_the_blocks_that_were_allocated_in_it(work, lives):
    record_heap(work, lives, "windows")
    snapshot, profile = work.profile("middle.arcprof"), work.profile()
    assert figures(snapshot, "take_early") == figures(profile, "take_early") == (7, 70, 70, 70)
    assert figures(snapshot, "take_middle") == (30, 3000, 3000, 3000)
    assert figures(profile, "take_middle") == (30, 3000, 3000, 2000)
    assert figures(profile, "take_late") == (2, 100, 0, 100)


def test_resets_among_busy_threads_lose_no_free(work, lives):
    record_heap(work, lives, "resets", env={"ARCPROF_SAMPLE_HZ": 10000})
    profile = work.profile()
    assert whole(profile, "leaked-bytes") == whole(profile, "leaked-blocks") == 0
    assert not any("damaged" in warning for warning in profile.warnings)


def test_a_running_process_can_be_reset_and_watched(work, lives):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = {key: value for key, value in os.environ.items() if "ARCPROF" not in key}
    command = [TOOL, "record", "--heap", "--", lives, "serve"]
    with subprocess.Popen(command, cwd=work.folder, env=environment, bufsize=0, **pipes) as server:
        server.stdout.readline()
        assert whole(work.profile(), "leaked-bytes") == 100000
        top = work.tool("top", server.pid, "--metric", "leaked-bytes", "-n", "1", "-d", "0.1")
        assert re.search(r"100kB +100kB .* take_early", top.stdout)
        work.tool("control", "reset", server.pid)
        assert [whole(work.profile(), metric) for metric in METRICS] == [0] * 5
        server.stdin.write(b"more\n")
        server.stdout.readline()
    assert [whole(work.profile(), metric) for metric in METRICS] == [3, 30, 30, 30, 0]


@pytest.mark.parametrize("is_light", [False, True], ids=["plain", "light"])
def test_code_without_contexts_gets_exact_totals_and_estimates(work, plain_lives, is_light):
    program = work.compile("heap/lives.c", flags=[HEADERS, LIGHT_FLAG]) if is_light else plain_lives
    record_heap(work, program, "crowd")
    profile = work.profile()
    assert not is_exact(profile)
    assert whole(profile, "allocations") == pytest.approx(300001, abs=2)
    assert figures(profile, "take_early")[:2] == pytest.approx((270000, 8640000), rel=0.1)
    assert figures(profile, "take_middle")[:2] == pytest.approx((30000, 30000000), rel=0.1)
    assert figures(profile, "take_late") == (1, 10000000, 10000000, 10000000)
    assert profile.function("main")["metrics"]["allocations"]["total"] > 299000
    assert re.search(r"~\d+ .* lives.c:\d+ +take_early", work.tool("report", "--heap").stdout)


def test_a_shell_in_front_leaves_the_figures_exact(work, lives):
    record_heap(work, "sh", "-c", f"{lives} peak; true")
    profile = work.profile()
    assert figures(profile, "take_early") == PEAK["take_early"] and is_exact(profile)


def test_a_live_block_takes_at_most_32_bytes(work, lives):
    without = int(work.tool("record", "--", lives, "memory").stdout)
    assert int(record_heap(work, lives, "memory").stdout) - without <= 32 * 1000000


def test_exports_have_the_metrics(work, lives):
    record_heap(work, lives, "peak")
    folded = work.tool("export", "folded", "--metric", "peak-bytes", "-o", "-").stdout
    assert "main;take_middle 200000\n" in folded
    work.tool("export", "callgrind", "-o", "callgrind.out")
    assert re.search(
        r"100,000 .*take_early", work.run("callgrind_annotate", "callgrind.out").stdout
    )
    work.tool("export", "pprof", "-o", "heap.pb.gz")
    for kind, value in (
        ("alloc_objects", "1000"),
        ("alloc_space", "100000B"),
        ("inuse_objects", "10"),
        ("inuse_space", "1000B"),
    ):
        unit = ["-unit=B"] if value.endswith("B") else []
        top = work.run("go", "tool", "pprof", "-top", f"-sample_index={kind}", *unit, "heap.pb.gz")
        assert re.search(rf"^ *{value} .* take_early$", top.stdout, re.MULTILINE)


def test_a_plugin_of_a_c_program_keeps_its_own_operators(work):
    host = work.compile("heap/host.c")
    plugin = work.compile("heap/own_operators.cpp", output="plugin.so")
    assert record_heap(work, host, plugin).stdout == work.run(host, plugin, env=OFF).stdout == "5\n"
    assert work.profile().function("use_operators")["metrics"]["allocations"]["total"] == 5


def test_a_sanitizer_may_allocate_before_anything_has_started(work):
    work.run("gcc", "-g", "-fsanitize=thread", HEADERS, PROGRAMS / "heap/lives.c", "-o", "app")
    # TSan cannot start under every random layout.
    if work.run("setarch", "-R", "true", status=None).returncode != 0:
        pytest.skip("address randomisation cannot be turned off here")
    record_heap(work, "setarch", "-R", "./app", "peak")
    assert figures(work.profile(), "take_late") == PEAK["take_late"]


def test_an_executable_with_its_own_malloc_gets_a_warning_and_no_figures(work):
    done = record_heap(work, work.compile("heap/unseen.c", flags=["-DOWN_MALLOC"]))
    assert "not recording the heap: the executable has a malloc of its own" in done.stderr
    assert "has a malloc of its own" in work.tool("report", "--heap", status=1).stderr


def test_an_allocator_that_is_called_by_its_own_names_gets_a_warning(work):
    record_heap(work, work.compile("heap/unseen.c", flags=["-l:libjemalloc.so.2"]))
    assert any("mallocx" in warning for warning in work.profile().warnings)


def test_a_static_program_gets_a_warning(work):
    flags = [HEADERS, "-static", PREFIX / "lib" / "libarcprof.a"]
    done = record_heap(work, work.compile("heap/lives.c", flags=flags), "peak")
    assert "its heap cannot be recorded: it is statically linked" in done.stderr


def test_without_the_option_the_report_says_how_to_record(work, lives):
    work.run(lives, "peak")
    for options in (["--heap"], ["--metric", "allocations"]):
        assert "`arcprof record --heap" in work.tool("report", *options, status=1).stderr


@pytest.mark.parametrize(
    "flags, plugin",
    [([PREFIX / "lib" / "libarcprof.a"], True), (["-pg"], False), (["-O0"], True)],
    ids=["archive", "pg", "O0"],
)
def test_other_kinds_of_build_have_the_same_figures(work, flags, plugin):
    record_heap(work, work.compile("heap/lives.c", flags=[HEADERS, *flags], plugin=plugin), "peak")
    profile = work.profile()
    assert {name: figures(profile, name) for name in PEAK} == PEAK


@pytest.mark.full
@pytest.mark.parametrize("source", CASES, ids=lambda source: source.name)
def test_a_hazard_keeps_its_output_and_its_counts(tmp_path, source):
    case = CASES[source]
    work = Workspace(shutil.copytree(source, tmp_path / "case"))
    flags = f"-O2 -g {PLUGIN_FLAG} {HEADERS}"
    shell(work, case["build"], env={"CC": work.cc, "CXX": work.cxx, "CFLAGS": flags, "LDFLAGS": ""})
    command = f"{case['run']}; exit"
    done = record_heap(work, "bash", "-c", command, status=case["exit"])
    assert done.stdout == case["stdout"]
    profile = work.profile()
    assert {key: profile.calls(key) for key in case["calls"]} == case["calls"]
    assert not any("broke off" in warning or "damaged" in warning for warning in profile.warnings)


def test_a_guard_page_above_a_fiber_is_not_read(work):
    work.tool("record", "--heap", "--", work.compile("heap/guard_page.c"))
    assert work.profile().function("body")["metrics"]["allocations"]["self"] == 2
