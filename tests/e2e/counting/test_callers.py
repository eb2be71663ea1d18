"""True callers where the machine's stack does not show them: tail calls, OpenMP and fibers."""

import json

import pytest
from harness import PLUGIN_FLAG, PREFIX, PROGRAMS, Profile, Workspace


def focused(work, function):
    return Profile(json.loads(work.tool("export", "json", "--focus", f"^{function}$").stdout))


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


@pytest.mark.full
def test_tail_calls_with_each_clang(tmp_path, clang):
    work = Workspace(tmp_path, clang)
    app = build_tail_calls(work)
    check_commands(work, app, "auto")
    check_chains(work, app, "auto")


# Calls of row() under each function, on all threads.
ROWS = {"few": 60, "many": 540, "dynamic": 80, "inner": 8, "nested": 12}
ROWS |= {"spawn": 100, "split": 200, "tasks": 300, "main": 992}
OPENMP_BUILDS = {
    "plugin": (["clang-19", PLUGIN_FLAG], []),
    "plugin-O0": (["clang-19", PLUGIN_FLAG, "-O0"], []),
    "plugin-lto": (
        ["clang-19", PLUGIN_FLAG, "-flto", "-fuse-ld=lld"]
        + [f"-Wl,--load-pass-plugin={PREFIX}/lib/arcprof/pass.so"],
        [],
    ),
}


@pytest.mark.parametrize(
    "build",
    [
        name if name == "plugin" else pytest.param(name, marks=pytest.mark.full)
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
