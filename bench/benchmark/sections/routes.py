"""Run time of code built with -pg or -finstrument-functions, beside gprof and the plugin."""

from pathlib import Path
from typing import Mapping

from ..builder import ARCPROF, GPROF, PLAIN, Variant
from ..lab import Lab
from ..process import progress
from ..table import Target, print_table
from ..workloads import Workload

PACKAGES = ()
SECONDS = 0.75

FENTRY = Variant("fentry", ("-pg", "-mfentry"))
FUNCTIONS = Variant("functions", ("-finstrument-functions-after-inlining",))

PLUGIN = "the plugin"
UNDER_GPROF = "`-pg`, library linked in, gprof"
SAME_BINARY = "the same executable, arcprof"


def measure(lab: Lab) -> None:
    lab.builder.prepare(lab.workloads, [PLAIN, ARCPROF, GPROF, FENTRY, FUNCTIONS])
    ratios = {workload.name: _ratios(lab, workload) for workload in lab.workloads}
    rows = [
        [route, *(f"{column[route]:.2f}x" for column in ratios.values())]
        for route in next(iter(ratios.values()))
    ]
    target = Target("{:.2f}", at_most=1)
    added = (
        target.judge(
            (ratios[each.name][SAME_BINARY] - 1) / (ratios[each.name][UNDER_GPROF] - 1),
            not each.synthetic,
        )
        for each in lab.workloads
    )
    print_table(
        f"CPU time over the plain build's, for runs of {SECONDS * lab.scale:g} s; median of"
        f" {lab.rounds} pairs, each sharing one core.",
        ["route", *ratios],
        [*rows, [f"time that it adds to `-pg`, over gprof's ({target})", *added]],
    )


def _ratios(lab: Lab, workload: Workload) -> Mapping[str, float]:
    progress(f"timing {workload.name}")
    # Hooks slow the synthetic workload many times over.
    seconds = SECONDS / 10 if workload.synthetic else SECONDS
    runtime = str(Path(str(lab.tool().words[0])).parents[1] / "lib" / "libarcprof.so")
    with_mcount = lab.command(workload, GPROF, seconds)
    with_fentry = lab.command(workload, FENTRY, seconds).with_env(LD_PRELOAD=runtime)
    with_exits = lab.command(workload, FUNCTIONS, seconds).with_env(LD_PRELOAD=runtime)
    commands = {
        PLUGIN: lab.command(workload, ARCPROF, seconds),
        UNDER_GPROF: with_mcount,
        SAME_BINARY: with_mcount.with_env(LD_PRELOAD=runtime),
        "`-pg -mfentry`": with_fentry,
        "`-pg -mfentry`, `off`": with_fentry.with_env(ARCPROF_MODE="off"),
        "`-finstrument-functions-after-inlining`": with_exits,
        "the same, `exact`": with_exits.with_env(ARCPROF_MODE="exact"),
    }
    return lab.compare_side_by_side(lab.command(workload, PLAIN, seconds), commands)
