"""Cost and accuracy on redis, leveldb, sqlite and tcc."""

import statistics

from .. import applications
from ..applications import Application
from ..builder import ARCPROF, PLAIN
from ..lab import Lab
from ..process import progress, run_on_one_core
from ..self_time import Rows, overlap
from ..table import Target, print_table
from .overlap import TARGET as OVERLAP
from .overlap import differences

PACKAGES = (*applications.PACKAGES, "linux-perf", "binutils")
REPORTED = Target("{:.3f}x", at_least=0.9, at_most=1.1)
TITLES = {
    "CPU time over the plain build's": "",
    "the running time that `auto` reports": str(REPORTED),
    "overlap with perf": str(OVERLAP),
    "overlap of a second perf run": "",
}


def measure(lab: Lab) -> None:
    columns, worst = [], []
    for application in applications.chosen(lab):
        plain, profiled = application.command(lab, PLAIN), application.command(lab, ARCPROF)
        progress(f"profiling {application.name}")
        rows = Rows(lab, [application.built(lab, PLAIN)])
        reference, again = (rows.by_perf(plain, with_kernel=True) for _ in range(2))
        auto = rows.by_arcprof(profiled)
        overlaps = [OVERLAP.judge(overlap(reference, auto)), f"{overlap(reference, again):.3f}"]
        columns.append([*_times(lab, application), *overlaps])
        worst += [[application.name, *row] for row in differences(reference, auto)]
    print_table(
        f"Whole applications in mode `auto`. Times are medians of {lab.rounds} pairs, each sharing"
        " one core.\nperf's samples in the kernel count for the function that entered it.",
        ["what", *(application.name for application in applications.chosen(lab)), "target"],
        ([title, *cells, target] for (title, target), *cells in zip(TITLES.items(), *columns)),
    )
    print_table("Where `auto` differs most from perf.", ["program", "row", "perf", "auto"], worst)


def _times(lab: Lab, application: Application) -> list[str]:
    costs, reported = [], []
    for _ in range(lab.rounds):
        profiled = lab.in_empty_scratch(application.command(lab, ARCPROF))
        plain, outcome = run_on_one_core([application.command(lab, PLAIN), profiled], lab.scratch)
        costs.append(outcome.seconds / plain.seconds)
        reported.append(lab.running_seconds() / plain.seconds)
    return [f"{statistics.median(costs):.3f}x", REPORTED.judge(statistics.median(reported))]
