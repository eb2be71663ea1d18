"""Run time in each mode, beside gprof and the floors for timing and for being switched off."""

import statistics
from typing import Callable, Mapping, Sequence

from ..builder import ARCPROF, GPROF, PLAIN, TSC_HOOKS, XRAY
from ..lab import Lab
from ..process import progress, run_on_one_core
from ..table import Target, print_table
from ..workloads import Workload

PACKAGES = ("libclang-rt-14-dev", "libclang-rt-19-dev")
SECONDS = 0.75

AUTO, EXACT, OFF = "arcprof, `auto`", "arcprof, `exact`", "arcprof, `off`"
GPROF_LINKED_IN = "gprof, library linked in"
TSC_ONLY = "hooks that only read the TSC"
XRAY_OFF = "XRay, switched off"
ESTIMATE = "the running time that `auto` reports"

Ratios = Mapping[str, float]


def measure(lab: Lab) -> None:
    lab.builder.prepare(lab.workloads, [PLAIN, ARCPROF, GPROF, TSC_HOOKS, XRAY])
    ratios = {workload.name: _ratios(lab, workload) for workload in lab.workloads}
    print_table(
        f"CPU time over the plain build's, for runs of {SECONDS * lab.scale:g} s; median of"
        f" {lab.rounds} pairs, each sharing one core.",
        ["profiler", *ratios],
        (
            [row, *(f"{column[row]:.3f}x" for column in ratios.values())]
            for row in (AUTO, GPROF_LINKED_IN, EXACT, TSC_ONLY, OFF, XRAY_OFF, ESTIMATE)
        ),
    )
    _print_targets(ratios, [workload.name for workload in lab.real_workloads])


def _ratios(lab: Lab, workload: Workload) -> Ratios:
    progress(f"timing {workload.name}")
    # Hooks slow the synthetic workload many times over.
    seconds = SECONDS / 10 if workload.synthetic else SECONDS
    profiled = lab.command(workload, ARCPROF, seconds)
    commands = {
        AUTO: profiled.with_env(ARCPROF_MODE="auto"),
        GPROF_LINKED_IN: lab.command(workload, GPROF, seconds),
        EXACT: profiled.with_env(ARCPROF_MODE="exact"),
        TSC_ONLY: lab.command(workload, TSC_HOOKS, seconds),
        OFF: profiled.with_env(ARCPROF_MODE="off"),
        XRAY_OFF: lab.command(workload, XRAY, seconds),
    }
    ratios = lab.compare_side_by_side(lab.command(workload, PLAIN, seconds), commands)
    return ratios | {ESTIMATE: _reported_over_plain(lab, workload, seconds)}


def _reported_over_plain(lab: Lab, workload: Workload, seconds: float) -> float:
    """Whether the overhead that the report leaves out is the overhead that there was."""
    ratios: list[float] = []
    for _ in range(lab.rounds):
        profiled = lab.in_empty_scratch(lab.command(workload, ARCPROF, seconds))
        plain, _ = run_on_one_core([lab.command(workload, PLAIN, seconds), profiled], lab.scratch)
        ratios.append(lab.running_seconds() / plain.seconds)
    return statistics.median(ratios)


def _print_targets(ratios: Mapping[str, Ratios], real: Sequence[str]) -> None:
    def row(
        what: str, target: Target, applies_to: Sequence[str], figure: Callable[[Ratios], float]
    ) -> list[str]:
        cells = (
            target.judge(figure(column), name in applies_to) for name, column in ratios.items()
        )
        return [what, *cells, f"{target} on {', '.join(applies_to)}"]

    rows = [
        row(
            "time added by `auto`, over gprof's",
            Target("{:.2f}", at_most=1 / 3),
            ["duk", "json", "lua"],
            lambda ratio: (ratio[AUTO] - 1) / (ratio[GPROF_LINKED_IN] - 1),
        ),
        row("`auto`", Target("{:.3f}x", at_most=1.04), ["stb"], lambda ratio: ratio[AUTO]),
        row(
            "time added by `exact`, over the TSC hooks'",
            Target("{:.2f}", at_most=1.3),
            real,
            lambda ratio: (ratio[EXACT] - 1) / (ratio[TSC_ONLY] - 1),
        ),
        row(
            "`off` less XRay switched off, in points",
            Target("{:+.1f}", at_most=3),
            real,
            lambda ratio: 100 * (ratio[OFF] - ratio[XRAY_OFF]),
        ),
    ]
    print_table("The same figures against the targets.", ["what", *ratios, "target"], rows)
