"""Light builds: calls by arc, and times from whole stacks. test_cases.py has their hazards."""

import os
import platform
import re
import subprocess

import pytest
import readers
from harness import CHECKOUT, LIGHT_FLAG, PREFIX, PROGRAMS, UNKNOWN_CALLER, Workspace

MS = 1_000_000
DAY = {
    (None, "main"): 1,
    ("main", "brief"): 1,
    ("main", "lengthy"): 1,
    ("main", "nap"): 1,
    ("brief", "spin"): 1,
    ("lengthy", "relay"): 1,
    ("relay", "spin"): 1,
}
SOURCES = [PROGRAMS / "light/shop.c", PROGRAMS / "light/relay.c", f"-I{PREFIX}/include"]


@pytest.fixture(scope="module")
def app(module_work):
    flags = module_work.tool("flags", "--light").stdout.split()
    module_work.run(module_work.cc, "-O2", "-g", "-Werror", *flags, *SOURCES, "-o", "app")
    return module_work.folder / "app"


@pytest.fixture(scope="module")
def day(module_work, app):
    module_work.run(app, "day")
    return module_work


def stacks(work, *options):
    lines = work.tool("export", "folded", *options, "-o", "-").stdout.splitlines()
    return {line.rpartition(" ")[0]: int(line.rpartition(" ")[2]) for line in lines}


def running(function):
    return function["metrics"]["running"]["total"]


def test_the_flag_alone_gives_calls_and_times(day):
    profile = day.profile()
    assert profile.counted_arcs() == DAY
    assert running(profile.function("brief")) == pytest.approx(100 * MS, rel=0.3)
    assert running(profile.function("lengthy")) == pytest.approx(300 * MS, rel=0.15)
    assert profile.function("spin")["estimated"] and profile.function("spin")["self_error_ns"] > 0
    assert profile.arc("main", "lengthy")["total_ns"] == profile.function("lengthy")["total_ns"]


def test_a_function_that_has_jumped_is_put_back_on_the_stack(day):
    found = stacks(day, "--metric", "running")
    assert max(found, key=found.get) == "main;lengthy;relay;spin"
    assert not day.profile().function("relay")["hides_tail_call"]


def test_a_wait_goes_to_the_function_that_waits(day):
    found = stacks(day, "--metric", "blocked")
    assert max(found, key=found.get) == "main;nap"
    assert day.profile().function("nap")["metrics"]["blocked"]["self"] > 190 * MS


def test_counts_claim_no_path(day):
    assert day.profile().function("main")["metrics"]["calls"] == {"self": 1, "total": None}
    result = day.tool("report", "--flat", "--metric", "calls")
    assert "calls has no totals" in result.stdout + result.stderr
    assert re.search(r"^ *[\d.]+ +\d+ +2 +\? .* spin$", result.stdout, re.MULTILINE)
    focused = day.tool("report", "--flat", "--focus", "lengthy").stdout
    assert "Build without --light" in focused
    assert re.search(r" \? .* spin$", focused, re.MULTILINE)


def test_the_readers_of_gmon_and_callgrind_see_the_calls(day):
    day.tool("export", "gmon", "-o", "gmon")
    assert re.search(r" 1/2 +relay ", readers.gprof(day, day.folder / "gmon", "--graph", "--brief"))
    day.tool("export", "callgrind", "-o", "callgrind.out")
    text = readers.callgrind_annotate(day, "callgrind.out", "--tree=caller", "--threshold=100")
    assert re.search(r"< .*:relay \(1x\)", text)


def test_merge_and_diff(day, work, app):
    day.tool("merge", day.profiles, "-o", work.folder / "merged.arcprof")
    merged = work.profile("merged.arcprof")
    assert merged.counted_arcs() == DAY
    assert merged.library_calls() == day.profile().library_calls()
    for name, count in [("old", 1000), ("new", 1200)]:
        work.run(app, "ticks", count, env={"ARCPROF_DIR": name})
    assert "tick" in work.tool("diff", "old", "new", "--fail-calls", "10", status=1).stdout
    work.tool("diff", "old", "new", "--fail-calls", "30")


def test_each_caller_of_qsort_gets_its_own_comparisons(work, app):
    work.run(app, "sorts")
    profile = work.profile()
    assert profile.arc_calls("sort_once", "compare") == 100
    assert profile.arc_calls("sort_twice", "compare") == 200
    assert not any(UNKNOWN_CALLER in warning for warning in profile.warnings)


def test_an_unknown_caller_is_said_to_be_one(work, app):
    work.run(app, "signal")
    profile = work.profile()
    assert profile.counted_arcs() == {(None, "main"): 1, (UNKNOWN_CALLER, "on_signal"): 1}
    assert any(UNKNOWN_CALLER in warning for warning in profile.warnings)


def test_start_stop_and_reset(work, app):
    work.run(app, "window")
    assert work.profile().counted_arcs() == {("main", "ticks"): 2, ("ticks", "tick"): 204}


def test_a_forked_child_knows_the_frames_that_it_inherits(work, app):
    work.run(app, "fork")
    profile = work.profile()
    assert profile.arc_calls("split", "brief") == 1
    assert profile.function("main")["calls"] == 1
    assert running(profile.function("main")) == pytest.approx(100 * MS, rel=0.3)


def test_the_profile_grows_with_neither_calls_nor_ended_threads(work, app):
    def size(*scene):
        folder = work.folder / "-".join(map(str, scene))
        work.run(app, *scene, env={"ARCPROF_DIR": folder, "ARCPROF_SAMPLE_HZ": 0})
        (file,) = folder.iterdir()
        return int.from_bytes(file.read_bytes()[16:24], "little")  # Header::end

    assert size("ticks", 20_000_000) <= size("ticks", 10) + 4096
    assert size("threads", 2000) <= size("threads", 500) * 1.1
    assert work.profile("threads-2000").arc_calls(None, "worker") == 2000


def test_what_needs_the_clock_names_the_build_that_has_it(work, app):
    for name, value in [("ARCPROF_MODE", "exact"), ("ARCPROF_TIMELINE", "1M")]:
        work.run(app, "ticks", 1, env={name: value, "ARCPROF_DIR": name})
    assert any("without --light" in warning for warning in work.profile("ARCPROF_MODE").warnings)
    trace = work.tool("export", "trace", "ARCPROF_TIMELINE", "-o", "trace.json")
    assert "Build without --light" in trace.stderr


def test_a_running_process_can_be_steered(work, app):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = {key: value for key, value in os.environ.items() if "ARCPROF" not in key}
    with subprocess.Popen(
        [app, "serve"], cwd=work.folder, env=environment, bufsize=0, **pipes
    ) as server:

        def serve_after(command):
            work.tool("control", command, server.pid)
            server.stdin.write(b".")
            server.stdout.readline()
            return work.profile().calls("tick")

        server.stdout.readline()
        counts = [serve_after(command) for command in ("stop", "start", "reset")]
    assert counts == [100, 200, 100]


def test_top_shows_calls_and_times(work, app):
    environment = {key: value for key, value in os.environ.items() if "ARCPROF" not in key}
    options = {"cwd": work.folder, "env": environment, "stdout": subprocess.PIPE}
    with subprocess.Popen([app, "busy"], **options) as busy:
        try:
            busy.stdout.readline()
            top = work.tool("top", busy.pid, "-n", "1", "-d", "0.3").stdout
        finally:
            busy.kill()
    assert re.search(r"^ *~?[\d.]+ .* [\d.]+[kMG] .* tick$", top, re.MULTILINE)


def test_gcc_says_that_it_has_no_light_or_work_build(work):
    flags = [
        "--arcprof-light",
        "--arcprof-work",
        "--arcprof-count-calls=deflate*",
        *SOURCES,
        "-o",
        "app",
    ]
    errors = work.run(PREFIX / "bin/arcprof-cc", *flags, env={"ARCPROF_CC": "gcc"}).stderr
    assert "only clang makes a light build" in errors and "GCC ignores count-calls" in errors
    assert "only clang makes a work build" in errors
    work.run("./app", "ticks", 7)
    assert work.profile().calls("tick") == 7


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the sample is x86-64 assembly")
def test_light_code_and_code_of_hook_abi_1_call_each_other(work):
    sources = [
        "callers/tail_main.c",
        "callers/tail_other.c",
        CHECKOUT / "tests/samples/hook-abi-1.s",
    ]
    env = {"ARCPROF_RUNTIME": PREFIX / "lib/libarcprof.so"}
    app = work.compile(*sources, flags=[LIGHT_FLAG])
    result = work.run("sh", "-c", 'ulimit -s 256 && "$0" chains && "$0"', app, env=env)
    assert (result.stdout, result.stderr) == ("0 0 21 500\n", "")
    profile = work.profile()
    assert profile.calls("pang") == 200000
    assert profile.arc_calls("second", "third") == profile.arc_calls("main", "after") == 20001
    assert any("count no library calls" in warning for warning in profile.warnings)


@pytest.mark.parametrize(
    "flags",
    [
        ["--arcprof-light"],
        ["--arcprof-light", "-flto=thin", "-fuse-ld=lld-19"],
        ["--arcprof-light", "-static"],
        pytest.param(["--arcprof-light", "-flto", "-fno-plt"], marks=pytest.mark.full),
    ],
    ids=" ".join,
)
def test_the_wrapper(tmp_path, flags):
    work = Workspace(tmp_path)
    wrapper = PREFIX / "bin/arcprof-cc"
    work.run(wrapper, "-O2", *flags, *SOURCES, "-o", "app", env={"ARCPROF_CC": work.cc})
    work.run("./app", "sorts")
    profile = work.profile()
    assert profile.arc_calls("sort_twice", "compare") == 200
    assert profile.library_calls()["sort_twice", "qsort"] == 200
    assert profile.function("main")["metrics"]["calls"]["total"] is None
