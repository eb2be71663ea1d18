"""Runs the programs in tests/programs/times, and holds a profile against their own clocks.

Preemption only ever adds waiting. So a running time is compared with the thread's CPU clock, and an
elapsed time must lie between what the program did for certain and what its clock saw from outside.
"""

import os
import re
import shutil
from collections import defaultdict, namedtuple
from pathlib import Path

import pytest
from harness import PROGRAMS

SOURCES = PROGRAMS / "times"
MS = 1_000_000

Reading = namedtuple("Reading", "began elapsed cpu")


def build_vendor(work, output="libvendor.so", flags=()):
    """A library as a vendor ships it: from another compiler, without frame pointers."""
    options = ["-O2", "-g", "-fPIC", "-shared", "-fomit-frame-pointer", "-Wl,-Bsymbolic"]
    work.run("gcc", *options, *flags, SOURCES / "vendor.c", "-o", output)
    return work.folder / output


def has_perf_events():
    """Whether the runtime may open one: it does not try under a seccomp filter."""
    paranoid = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
    filtered = not re.search(r"^Seccomp:\s+0$", Path("/proc/self/status").read_text(), re.M)
    return (paranoid <= 2 or os.geteuid() == 0) and not filtered


def play(work, program, scenario, mode="auto", **env):
    """Returns the profile, and the program's readings by name."""
    shutil.rmtree(work.profiles, ignore_errors=True)
    readings = defaultdict(list)
    for line in work.run(program, scenario, env={"ARCPROF_MODE": mode} | env).stdout.splitlines():
        name, *figures = line.split()
        readings[name].append(Reading(*map(int, figures)))
    profile = work.profile()
    check_consistency(profile)
    return profile, readings


def check_consistency(profile):
    rounding = len(profile.functions) + len(profile.arcs) + 2
    for function in profile.functions:
        assert 0 <= function["wait_ns"] <= function["self_ns"] <= function["total_ns"]
        assert (function["slowest_ns"] or 0) <= function["total_ns"]
        inward = sum(arc["total_ns"] for arc in profile.arcs if arc["callee"] == function["id"])
        assert inward == pytest.approx(function["total_ns"], abs=rounding)
    own = sum(function["self_ns"] for function in profile.functions)
    assert profile.data["overhead_ns"] > 0
    assert own + profile.data["overhead_ns"] == pytest.approx(
        profile.data["elapsed_ns"], abs=rounding
    )


def check_total(total_ns, readings):
    assert total_ns >= 0.95 * sum(reading.cpu for reading in readings)
    assert total_ns <= 1.05 * sum(reading.elapsed for reading in readings)


def running(function):
    return function["self_ns"] - function["wait_ns"]


def running_total(arc):
    return arc["metrics"]["running"]


def clocked(profile, name):
    """Running time with the library code below: samples split that, a whole tick at a time."""
    function = profile.function(name)
    below = (arc for arc in profile.arcs if arc["caller"] == function["id"])
    return running(function) + sum(running_total(arc) for arc in below if arc["calls"] is None)


def timed(ms):
    """What the clock should give for this much CPU time."""
    return pytest.approx(ms * MS, rel=0.1, abs=2 * MS)


def sampled(ms):
    """The same for samples, which may come only with a tick of 10 ms."""
    return pytest.approx(ms * MS, rel=0.25, abs=20 * MS)


def line_times(work, function):
    """A function's self time in the callgrind export, as {line: (running, waiting)}."""
    text = work.tool("export", "callgrind", work.profiles).stdout
    names, times, current, is_call = {}, defaultdict(lambda: (0, 0)), None, False
    for row in text.splitlines():
        if named := re.fullmatch(r"(c?fn)=\((\d+)\)(?: (.*))?", row):
            name = names.setdefault(named[2], named[3])
            current = name if named[1] == "fn" else current
        elif row[:1].isdigit() and not is_call and current == function:
            line, elapsed, ran = map(int, row.split()[:3])
            times[line] = times[line][0] + ran, times[line][1] + elapsed - ran
        is_call = row.startswith("calls=")
    return times


def line_of(source, marker):
    lines = (SOURCES / source).read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if line.endswith(f"// {marker}")]
    return number
