"""True callers where the machine's stack does not show them: tail calls, OpenMP and fibers."""

import json
import platform
import re

import pytest
from harness import CHECKOUT, PLUGIN_FLAG, PREFIX, PROGRAMS, TOOL, Profile, Workspace
from toolchains import clang_with_openmp

LINKED = [f"-L{PREFIX}/lib", "-larcprof", f"-Wl,-rpath,{PREFIX}/lib"]


def focused(work, function):
    return Profile(json.loads(work.tool("export", "json", "--focus", f"^{function}$").stdout))


def running_ns(profile, name):
    return profile.function(name)["metrics"]["running"]["total"]


def build_tail_calls(work):
    library = work.compile("callers/tail_library.c", output="libtail.so")
    return work.compile("callers/tail_main.c", "callers/tail_other.c", libraries=[library])


@pytest.fixture(scope="module")
def tail_calls(tmp_path_factory):
    return build_tail_calls(Workspace(tmp_path_factory.mktemp("tail_calls")))


def check_commands(work, app, mode):
    work.run(app, env={"ARCPROF_MODE": mode})
    profile = work.profile()
    rounds = 10000
    assert profile.counted_arcs() == {
        (None, "main"): 1,
        ("main", "long_command"): 1,
        ("long_command", "second"): 1,
        ("main", "short_command"): rounds,
        ("short_command", "second"): rounds,
        ("main", "second"): rounds,
        ("second", "third"): 2 * rounds + 1,
        ("third", "leaf"): 2 * rounds + 1,
        ("main", "after"): 2 * rounds,
        ("main", "sorting_command"): rounds,
        ("sorting_command", "sort_pair"): rounds,
        ("sort_pair", "compare"): rounds,
        ("main", "survive"): rounds,
        ("survive", "failing_command"): rounds,
        ("failing_command", "fail"): rounds,
        ("fail", "give_up"): rounds,
        ("main", "dispatch"): 1,
        ("main", "leaf"): 1,
        ("main", "seldom_dispatch"): 1,
    }
    return profile


def test_function_that_ends_in_a_direct_call_is_its_caller(work, tail_calls, mode):
    profile = check_commands(work, tail_calls, mode)
    kept = focused(work, "long_command")
    assert kept.calls("leaf") == 1
    assert profile.function("long_command")["total_ns"] >= kept.function("leaf")["self_ns"] > 1e6


def test_a_total_that_a_tail_call_hides_is_marked(work, tail_calls):
    work.run(tail_calls)
    work.tool("merge", work.profiles, "-o", "merged.arcprof")
    for profile in (work.profile(), work.profile("merged.arcprof")):
        assert [each["name"] for each in profile.functions if each["hides_tail_call"]] == [
            "dispatch"
        ]
    lines = work.tool("report", "--flat", "--sort", "total", "--top", "100").stdout.splitlines()
    assert any("> total lacks a tail call" in line for line in lines)
    assert [line.split()[-1] for line in lines if re.search(r" >[!~]*\d", line)] == ["dispatch"]


def check_chains(work, app, mode):
    result = work.run("sh", "-c", 'ulimit -s 256 && "$0" chains', app, env={"ARCPROF_MODE": mode})
    assert result.stdout == "0 0 21 500\n"


@pytest.mark.parametrize("mode", ["auto", "exact", "off"])
def test_endless_chains_run_in_constant_stack(work, tail_calls, mode):
    check_chains(work, tail_calls, mode)
    if mode == "off":
        return
    arcs = work.profile().counted_arcs()
    assert arcs["ping", "pong"] == arcs["pong", "pang"] == arcs["pang", "ping"] == 200000
    assert arcs["risky_ping", "risky_pong"] == arcs["risky_pong", "risky_ping"] == 40000
    assert arcs["wide_ping", "wide_pong"] == arcs["wide_pong", "wide_ping"] == 200000
    assert arcs["main", "after"] == 1


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the sample is x86-64 assembly")
@pytest.mark.parametrize("plugin", [True, False], ids=["mixed", "alone"])
def test_code_of_hook_abi_1_still_records(work, plugin):
    old = CHECKOUT / "tests/samples/hook-abi-1.s"
    app = work.compile("callers/tail_main.c", "callers/tail_other.c", old, plugin=plugin)
    env = {"ARCPROF_RUNTIME": PREFIX / "lib/libarcprof.so"}
    result = work.run("sh", "-c", 'ulimit -s 256 && "$0" chains && "$0"', app, env=env)
    assert (result.stdout, result.stderr) == ("0 0 21 500\n", "")
    profile = work.profile()
    assert (profile.calls("pang"), profile.calls("third")) == (200000, 20001)
    if plugin:
        assert profile.arc_calls("second", "third") == 20001
        assert profile.arc_calls("main", "after") == 20001


@pytest.mark.full
def test_tail_calls_with_each_clang(tmp_path, clang):
    work = Workspace(tmp_path, clang)
    app = build_tail_calls(work)
    check_commands(work, app, "auto")
    check_chains(work, app, "auto")


# Calls of row() under each function, on all threads.
ROWS = {"few": 60, "many": 540, "dynamic": 80, "inner": 8, "nested": 12}
ROWS |= {"spawn": 100, "split": 200, "tasks": 300, "main": 992}
OPENMP_CLANG = clang_with_openmp()
OPENMP_BUILDS = {
    "plugin": ([f"clang-{OPENMP_CLANG}", PLUGIN_FLAG], []),
    "plugin-O0": ([f"clang-{OPENMP_CLANG}", PLUGIN_FLAG, "-O0"], []),
    "plugin-lto": (
        [f"clang-{OPENMP_CLANG}", PLUGIN_FLAG, "-flto", "-fuse-ld=lld"]
        # lld loads passes from version 15 on.
        + [f"-Wl,--load-pass-plugin={PREFIX}/lib/arcprof/pass.so"] * (OPENMP_CLANG >= 15),
        [],
    ),
    "gcc-pg": (["gcc", "-pg", "-mfentry", "-fno-optimize-sibling-calls", *LINKED], []),
    "gcc-pg-recorded": (["gcc", "-pg", "-fno-optimize-sibling-calls"], [TOOL, "record", "--"]),
    "gcc-functions": (["gcc", "-finstrument-functions", *LINKED], []),
}


@pytest.mark.parametrize(
    "build",
    [
        name if name in ("plugin", "gcc-pg") else pytest.param(name, marks=pytest.mark.full)
        for name in OPENMP_BUILDS
    ],
)
def test_openmp_work_stands_under_its_opener(work, build):
    (compiler, *flags), launcher = OPENMP_BUILDS[build]
    work.run(compiler, "-O2", "-g", "-fopenmp", PROGRAMS / "callers/openmp.c", *flags, "-o", "app")
    env = {"OMP_WAIT_POLICY": "passive"}
    expected = work.run(*launcher, "./app", env=env | {"ARCPROF_MODE": "off"}).stdout
    assert work.run(*launcher, "./app", env=env).stdout == expected
    assert {name: focused(work, name).calls("row") for name in ROWS} == ROWS
    profile = work.profile()
    assert profile.calls("step") == 4 and profile.calls("main") == 1
    assert [arc for arc in profile.counted_arcs() if arc[0] is None] == [(None, "main")]


@pytest.mark.parametrize(
    "compiler", [[f"clang++-{OPENMP_CLANG}", PLUGIN_FLAG], ["g++", "-pg"]], ids=["omp", "gomp"]
)
def test_openmp_data_arrives_unchanged(work, compiler):
    source = PROGRAMS / "callers/openmp_data.cpp"
    work.run(*compiler, "-O2", "-fopenmp", "-fPIC", "-shared", source, "-o", "libdata.so")
    host = work.compile("callers/openmp_host.c", plugin=False)
    for mode in ("auto", "off"):
        result = work.tool("record", "--", host, "./libdata.so", env={"ARCPROF_MODE": mode})
        assert result.stdout == "53 65 15 7403\n"
    assert [arc for arc in work.profile().counted_arcs() if arc[0] is None] == [(None, "main")]


def test_fibers_of_a_library_without_hooks(work, mode):
    library = work.compile("callers/fiber_library.c", output="libfibers.so", plugin=False)
    app = work.compile("callers/fiber_user.c", libraries=[library])
    work.run(app, env={"ARCPROF_MODE": mode})
    profile = work.profile()
    assert profile.counted_arcs() == {
        (None, "main"): 1,
        ("main", "tick"): 200,
        ("main", "light"): 1,
        ("main", "heavy"): 1,
        ("light", "shared"): 1,
        ("heavy", "shared"): 1,
        ("light", "compare"): 50,
        ("shared", "tick"): 4000,
    }
    assert focused(work, "light").calls("tick") == 1000
    assert running_ns(profile, "heavy") > 5 * running_ns(profile, "light")


def test_boost_fibers(work):
    flags = ["-lboost_fiber", "-lboost_context"]
    work.run(work.compile("callers/boost_fibers.cpp", flags=flags))
    profile = work.profile()
    assert profile.arc_calls("light", "crunch") == 100
    assert profile.arc_calls("heavy", "crunch") == 200
    assert running_ns(profile, "heavy") > 5 * running_ns(profile, "light")
