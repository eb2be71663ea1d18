"""Counted frames and sampled frames form one stack."""

import json
import sys
import sysconfig

import pytest
from harness import PROGRAMS, TOOL, Profile

LAUNCHERS = {"flag": [], "record": [TOOL, "record", "--"]}
launchers = pytest.mark.parametrize("launcher", LAUNCHERS.values(), ids=LAUNCHERS)


def running_ns(profile, name):
    """The total of all functions of that name."""
    return sum(each["metrics"]["running"]["total"] for each in profile.matching(name))


def stacks(work):
    """Each stack of functions, with its running time."""
    lines = work.tool("export", "folded", "--metric", "running").stdout.splitlines()
    return {tuple(stack.split(";")): int(ns) for stack, ns in (n.rsplit(" ", 1) for n in lines)}


def share_under(times, caller, callee):
    """How much of the time in `callee` has a function above it whose name holds `caller`."""
    inside = {stack: ns for stack, ns in times.items() if callee in stack}
    under = [ns for s, ns in inside.items() if any(caller in name for name in s[: s.index(callee)])]
    return sum(under) / sum(inside.values())


def check_arcs_add_up(profile):
    for function in profile.functions:
        arcs_ns = sum(arc["total_ns"] for arc in profile.arcs if arc["callee"] == function["id"])
        assert arcs_ns == pytest.approx(function["total_ns"], rel=1e-6, abs=100), function["name"]


@launchers
def test_plain_callers_keep_the_time_of_a_counted_library(work, launcher):
    library = work.compile("callers/callback_library.c", output="libwork.so")
    work.run(*launcher, work.compile("callers/callback_host.c", libraries=[library], plugin=False))
    profile = work.profile()
    assert profile.counted_arcs() == {(None, "work"): 20, ("work", "add"): 20}
    times = stacks(work)
    assert 0.75 < share_under(times, "heavy", "add") < 0.98
    assert share_under(times, "main", "add") > 0.999
    check_arcs_add_up(profile)
    assert "recursive" not in work.tool("report", "--tree").stdout
    # Nothing says how many of the calls were heavy's.
    kept = Profile(json.loads(work.tool("export", "json", "--focus", "^heavy$").stdout))
    assert kept.function("work")["calls"] is None and kept.function("work")["estimated"]


@pytest.mark.parametrize("mode", [pytest.param("auto", marks=pytest.mark.full), "exact"])
def test_a_callback_stands_under_qsort(work, mode):
    work.run(work.compile("callers/sorting.c"), env={"ARCPROF_MODE": mode})
    profile = work.profile()
    assert profile.arc_calls("sort_values", "compare") == profile.calls("compare") > 20000
    assert profile.function("compare")["estimated"] == (mode == "auto")
    assert running_ns(profile, "key") > 0.5 * running_ns(profile, "sort_values") > 0
    times = stacks(work)
    assert share_under(times, "qsort", "compare") > 0.999
    assert share_under(times, "sort_values", "compare") > 0.999
    assert {stack[0] for stack in times if "compare" in stack} == {"main"}
    check_arcs_add_up(profile)
    folded = {stack: ns for stack, ns in times.items() if stack[-1] == "again"}
    hottest = max(folded, key=folded.get)
    assert hottest[:2] == ("main", "again") and any("qsort" in name for name in hottest)


@pytest.mark.parametrize(
    "launcher", [pytest.param([], marks=pytest.mark.full), LAUNCHERS["record"]], ids=list(LAUNCHERS)
)
def test_python_keeps_the_time_of_its_extension(work, launcher):
    flags = [f"-I{sysconfig.get_path('include')}"]
    work.compile("callers/extension.c", output="extension.so", flags=flags)
    script = "import extension\nfor _ in range(5000): extension.spin(20000)"
    work.run(*launcher, sys.executable, "-c", script)
    assert work.profile().calls("spin") == 5000
    times = stacks(work)
    assert share_under(times, "_PyEval_EvalFrameDefault", "spin") > 0.999
    assert share_under(times, "Py_RunMain", "spin") > 0.999


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang-19", marks=pytest.mark.full)])
def test_sampled_openmp_workers_stand_under_the_opener(work, compiler):
    flags = ["-O2", "-fopenmp", "-fno-optimize-sibling-calls"]
    work.run(compiler, *flags, PROGRAMS / "callers/openmp.c", "-o", "app")
    work.tool("record", "--", "./app", "1", "2", "3", env={"OMP_WAIT_POLICY": "passive"})
    times = stacks(work)
    assert share_under(times, "many", "row") > 0.7
    assert share_under(times, "main", "row") > 0.9
