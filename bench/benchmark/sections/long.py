"""Runs of 5 s or more, beside gprof, perf and gperftools."""

import statistics
from functools import partial
from typing import Callable, Mapping

from .. import applications
from ..builder import ARCPROF, GPROF, LIGHT, PLAIN, Variant
from ..lab import Lab
from ..process import Command, progress
from ..table import Target, print_table

PACKAGES = (*applications.PACKAGES, "linux-perf", "libgoogle-perftools4")
SECONDS = 5.0
CALL_DENSE = ("duk", "json", "lua")

AUTO = "arcprof, `auto`"
HOOKS_ALONE = "the same without samples"
OFF = "arcprof, `off`"
LIGHT_BUILD = "arcprof, light"
TARGETS = {OFF: Target("{:.3f}x", at_most=1.05), LIGHT_BUILD: Target("{:.3f}x", at_most=1.10)}
NO_TARGET = Target("{:.3f}x")
SAMPLER = Target("{:+.1f}", at_most=2)

Build = Callable[[Variant], Command]
Ratios = Mapping[str, float]


def measure(lab: Lab) -> None:
    workloads = [workload for workload in lab.workloads if workload.name in CALL_DENSE]
    lab.builder.prepare(workloads, [PLAIN, ARCPROF, LIGHT, GPROF])
    builds: dict[str, Build] = {
        workload.name: partial(lab.command, workload, seconds=SECONDS) for workload in workloads
    }
    builds |= {each.name: partial(each.command, lab) for each in applications.chosen(lab)}
    ratios = {name: _ratios(lab, name, build) for name, build in builds.items()}
    if not ratios:
        return
    rows = [_row(name, ratios) for name in next(iter(ratios.values()))]
    sampler = (SAMPLER.judge(100 * (each[AUTO] - each[HOOKS_ALONE])) for each in ratios.values())
    print_table(
        f"CPU time over the plain build's, for runs of about {SECONDS * lab.scale:g} s; median of"
        f" {lab.rounds} rounds, in which all share one core.\nThe mean is the geometric one of"
        f" {', '.join(CALL_DENSE)}. gprof has their libraries linked in.",
        ["profiler", *ratios, "mean", "target"],
        [*rows, ["the sampler alone, in points", *sampler, "", str(SAMPLER)]],
    )


def _ratios(lab: Lab, name: str, build: Build) -> Ratios:
    plain, profiled = build(PLAIN), build(ARCPROF)
    commands = {
        AUTO: profiled,
        HOOKS_ALONE: profiled.with_env(ARCPROF_SAMPLE_HZ="0"),
        "arcprof, paused": profiled.with_env(ARCPROF_START="paused"),
        OFF: profiled.with_env(ARCPROF_MODE="off"),
        LIGHT_BUILD: build(LIGHT),
        "arcprof, light, `off`": build(LIGHT).with_env(ARCPROF_MODE="off"),
        "`arcprof record` (no counts)": lab.recorded(plain),
        "gprof": build(GPROF),
        "`perf record -g` (no counts)": plain.under(
            "perf", "record", "-q", "-N", "-g", "-o", "perf.data"
        ),
        "gperftools (no counts)": plain.with_env(
            LD_PRELOAD="libprofiler.so.0", CPUPROFILE="cpu.prof"
        ),
    }
    progress(f"timing {name}")
    return lab.compare_all_at_once(plain, commands, same_output=name in CALL_DENSE)


def _row(name: str, ratios: Mapping[str, Ratios]) -> list[str]:
    target = TARGETS.get(name, NO_TARGET)
    dense = [column[name] for program, column in ratios.items() if program in CALL_DENSE]
    mean = target.judge(statistics.geometric_mean(dense)) if dense else ""
    return [name, *(target.judge(column[name]) for column in ratios.values()), mean, str(target)]
