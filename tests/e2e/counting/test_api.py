"""<arcprof/arcprof.h>: windows, snapshots and regions."""

import re

import pytest
from harness import PREFIX, PROGRAMS, Workspace

INCLUDE = f"-I{PREFIX}/include"
PAUSED = {"ARCPROF_START": "paused"}
SLACK_NS = 2_000_000


@pytest.fixture(scope="module")
def windows(module_work):
    return module_work.compile("api/windows.c", flags=[INCLUDE])


def test_counts_are_those_of_the_windows(work, windows, mode):
    result = work.run(windows, "two_windows", env=PAUSED | {"ARCPROF_MODE": mode})
    least, most = map(int, result.stdout.split())
    profile = work.profile()
    assert profile.counted_arcs() == {
        ("two_windows", "work"): 2,
        ("two_windows", "nap"): 2,
        ("work", "tiny"): 5300,
    }
    assert profile.matching("outside") == []
    # The frames that were open keep their places, and have no calls.
    assert profile.arc(None, "main")["calls"] == profile.arc("main", "two_windows")["calls"] == 0
    main, nap = (profile.function(name)["total_ns"] for name in ("main", "nap"))
    assert least - SLACK_NS < nap <= main < most + SLACK_NS


def test_snapshots_and_resets(work, windows, mode):
    work.run(windows, "resets", env={"ARCPROF_MODE": mode})
    first, second, paused, empty = (
        work.profile(f"{name}.arcprof") for name in ("first", "second", "paused", "empty")
    )
    assert (first.calls("main"), first.calls("tiny"), first.calls("outside")) == (1, 1000, 1)
    assert first.processes[0]["ending"] == "snapshot"
    assert second.counted_arcs() == {("resets", "work"): 1, ("work", "tiny"): 20}
    assert paused.counted_arcs() == second.counted_arcs()
    assert empty.functions == [] and empty.processes[0]["elapsed_ns"] == 0
    assert work.profile().counted_arcs() == {("resets", "work"): 1, ("work", "tiny"): 3}
    assert not [text for text in first.warnings + second.warnings if "damaged" in text]


@pytest.mark.parametrize("command", [["report"], ["export", "callgrind"], ["export", "json"]])
def test_a_program_that_never_starts_has_an_empty_profile(work, windows, command):
    work.run(windows, "none", env=PAUSED, status=2)
    assert "main" not in work.tool(*command).stdout


def test_a_window_covers_every_thread(work, windows, mode):
    work.run(windows, "threads", env={"ARCPROF_MODE": mode})
    assert work.profile().counted_arcs() == {("worker", "work"): 4, ("work", "tiny"): 800_000}


def test_threads_and_handlers_may_all_steer_at_once(work, windows):
    work.run(windows, "races", env={"ARCPROF_TIMELINE": "4K"})
    assert work.profile().counted_arcs() == {("races", "work"): 1, ("work", "tiny"): 42}
    assert not [text for text in work.profile("racing.arcprof").warnings if "damaged" in text]


def test_a_wait_that_spans_the_window_is_cut_to_it(work, windows):
    napped, least, most = map(int, work.run(windows, "long_sleep").stdout.split())
    profile = work.profile()
    for name, shortest in ("sleeper", least - SLACK_NS), ("nap", napped - SLACK_NS):
        assert shortest < profile.function(name)["total_ns"] < most + SLACK_NS
        assert shortest * 0.9 < profile.function(name)["wait_ns"]
    assert least - SLACK_NS < profile.processes[0]["elapsed_ns"] < most + SLACK_NS
    assert napped - SLACK_NS < profile.function("nap")["slowest_ns"] < most + SLACK_NS


def test_a_wait_from_before_the_window_stays_out_of_it(work, windows):
    work.run(windows, "wakes")
    profile = work.profile()
    assert 0.049e9 < profile.function("job_worker")["total_ns"] < profile.processes[0]["elapsed_ns"]


def test_call_sites_get_only_their_time_in_the_window(work, windows):
    work.run(windows, "three_sites")
    sites = re.findall(
        r"=> nap_and_steer: .*?([\d.]+)(\w+)$", work.tool("annotate", "three_sites").stdout, re.M
    )
    first, second, third = (float(n) * {"s": 1, "ms": 1e-3}.get(unit, 0) for n, unit in sites)
    assert first < 0.049 < second and third > 0.199


def test_a_child_inherits_the_pause_and_steers_only_itself(work, windows):
    work.run(windows, "forks", env=PAUSED)
    assert work.profile().counted_arcs() == {("forks", "work"): 1, ("work", "tiny"): 6}


def test_misuse_returns_errors_and_harms_nothing(work, windows):
    work.write("kept", "precious")
    assert work.run(windows, "misuse").stderr == ""
    assert (work.folder / "kept").read_text() == "precious"
    assert sorted(path.name for path in work.folder.iterdir()) == ["arcprof.data", "kept", "pipe"]
    assert work.profile().counted_arcs() == {
        (None, "main"): 1,
        ("main", "misuse"): 1,
        ("misuse", "work"): 1,
        ("work", "tiny"): 11,
    }


def test_a_file_that_has_lost_its_window_says_so(work, windows):
    work.run(windows, "resets")
    snapshot = work.folder / "second.arcprof"
    snapshot.write_bytes(snapshot.read_bytes()[:-64])
    assert "those of the whole run" in " ".join(work.profile(snapshot).warnings)


@pytest.mark.parametrize(
    "variable, value", [("ARCPROF_START", "later"), ("ARCPROF_TIMELINE", "4 parsecs")]
)
def test_a_bad_setting_is_named_and_ignored(work, windows, variable, value):
    run = work.run(windows, "none", env={variable: value}, status=2)
    assert run.stderr.count("\n") == 1 and f"{variable}='{value}'" in run.stderr
    assert work.profile().calls("main") == 1


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_regions_are_frames(tmp_path, clang, level):
    work = Workspace(tmp_path, clang)
    app = work.compile("api/regions.cpp", flags=[INCLUDE, level])
    for mode in ("auto", "exact"):
        work.run(app, env={"ARCPROF_MODE": mode, "ARCPROF_DIR": mode})
        profile = work.profile(mode)
        arcs = profile.counted_arcs()
        assert {caller: calls for (caller, callee), calls in arcs.items() if callee == "leaf"} == {
            "outer": 2,
            "inner": 1000,
            "last": 2,
            "surviving": 2,
            "sometimes_leaves_one_open": 20,
            "around": 1,
            "ping": 101,
            "pong": 200,
            "in fiber": 1,
            "at home": 2,
            "_Z3foov": 2,
            '<b>&"\n;': 1,
            "before fork": 1,
            "main": 1,
        }
        assert arcs["outer", "inner"] == 1000 and arcs["left_open", "forgotten"] == 2000
        assert arcs["surviving", "unwound"] == arcs["unwound", "thrower"] == 1
        assert (arcs["ping", "level"], arcs["pong", "level"]) == (101, 100)
        assert arcs["before fork", "ends_last"] == 1 and profile.function("last")["calls"] == 2
        assert not profile.function("inner")["estimated"]
        assert not [name for name in arcs if "arcprof" in name[1]]


def test_names_beyond_the_limit_share_a_region(work):
    work.run(work.compile("api/regions.cpp", flags=[INCLUDE]), "many")
    profile = work.profile()
    assert profile.arc_calls("n8191", "leaf") == 1
    assert profile.arc_calls("[other regions]", "leaf") == 10_000 - 8192


STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-Wl,--fatal-warnings"]


@pytest.mark.parametrize(
    "compiler",
    [
        ["gcc", "-std=c89"],
        ["gcc", "-O2", "-static", "-flto"],
        ["g++", "-xc++", "-std=c++98", "-Wold-style-cast", "-Wzero-as-null-pointer-constant"],
        ["clang-19", "-O2", "-fno-pie", "-no-pie", "-Wconversion"],
        ["clang++-19", "-xc++", "-std=c++20", "-fsanitize=address,undefined"],
    ],
    ids=" ".join,
)
def test_without_the_runtime_it_builds_and_does_nothing(work, compiler):
    work.run(*compiler, *STRICT, INCLUDE, PROGRAMS / "api/every_call.c", "-o", "app")
    assert work.run("./app").stdout == "0 " * 7
    assert [path.name for path in work.folder.iterdir()] == ["app"]


def test_without_the_runtime_no_fork_or_handler_waits_for_the_loader(work):
    work.run(work.compile("api/impatient.c", flags=[INCLUDE], plugin=False))


def test_a_runtime_that_is_loaded_later_is_found(work):
    plugin = work.compile("pass/library.c", output="libplugin.so")
    source = """#include <arcprof/arcprof.h>
        #include <dlfcn.h>
        int main(int count, char** words) {
          return arcprof_reset() || !dlopen(words[1], RTLD_NOW) || arcprof_snapshot("s.arcprof");
        }"""
    work.run(work.compile(work.write("host.c", source), flags=[INCLUDE], plugin=False), plugin)
    assert work.profile("s.arcprof").processes[0]["ending"] == "snapshot"


def test_mode_off_does_nothing(work):
    app = work.compile("api/every_call.c", flags=[INCLUDE])
    assert work.run(app, env={"ARCPROF_MODE": "off"}).stdout == "0 " * 7
    assert [path.name for path in work.folder.iterdir()] == ["app"]


@pytest.mark.parametrize("route", ["plugin", "preloaded", "static"])
def test_every_route_reaches_the_runtime(work, route):
    static = [PREFIX / "lib/libarcprof.a", "-static"] if route == "static" else []
    app = work.compile("api/every_call.c", flags=[INCLUDE, *static], plugin=route != "preloaded")
    preload = {"LD_PRELOAD": PREFIX / "lib/libarcprof.so"} if route == "preloaded" else {}
    assert work.run(app, env=preload).stdout == "1 " + "0 " * 6
    assert work.profile("snapshot.arcprof").calls("part") == 1
