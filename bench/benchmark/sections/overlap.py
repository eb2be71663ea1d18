"""How well self times agree with perf's samples of the plain build."""

from typing import Callable

from ..builder import ARCPROF, GPROF, LIGHT, PLAIN
from ..lab import DataLost, Lab
from ..process import output_of, progress
from ..self_time import SelfTime, Shares, overlap
from ..table import Target, print_table

PACKAGES = ("linux-perf", "binutils", "uftrace", "valgrind")
SECONDS = 5.0
TARGET = Target("{:.3f}", at_least=0.92)
DIFFERENCES_SHOWN = 6

AUTO, LIGHT_BUILD = "arcprof, `auto`", "arcprof, light"
TARGETS = {AUTO: TARGET, LIGHT_BUILD: Target("{:.3f}", at_least=0.94)}
OTHERS: dict[str, Callable[[SelfTime], Shares]] = {
    "a second perf run": lambda self_time: self_time.by_perf(SECONDS),
    "gprof, library linked in": lambda self_time: self_time.by_gprof(SECONDS / 2),
    # These need no long run to gather samples.
    "arcprof, `exact`": lambda self_time: self_time.by_arcprof(SECONDS / 10, "exact"),
    "uftrace, library linked in": lambda self_time: self_time.by_uftrace(SECONDS / 100),
    "callgrind": lambda self_time: self_time.by_callgrind(SECONDS / 100),
}


def measure(lab: Lab) -> None:
    lab.builder.prepare(lab.real_workloads, [PLAIN, ARCPROF, LIGHT, GPROF])
    rows: dict[str, list[str]] = {}
    worst = []
    for workload in lab.real_workloads:
        progress(f"profiling {workload.name}")
        self_time = SelfTime(lab, workload)
        reference = self_time.by_perf(SECONDS)
        for name, variant in (AUTO, ARCPROF), (LIGHT_BUILD, LIGHT):
            shares = self_time.by_arcprof(SECONDS, "auto", variant)
            rows.setdefault(name, []).append(TARGETS[name].judge(overlap(reference, shares)))
            worst += [[workload.name, name, *row] for row in differences(reference, shares)]
        for name, profile in OTHERS.items():
            try:
                cell = TARGET.judge(overlap(reference, profile(self_time)), applies=False)
            except DataLost:
                cell = "fails"
            rows.setdefault(name, []).append(cell)

    print_table(
        f"Overlap with `perf record -e cpu-clock:u` on plain runs of {SECONDS * lab.scale:g} s: the"
        " sum over rows of the smaller share of self time.\nA row is a function of the workload, or"
        " a whole system library. The slower tools get shorter runs.",
        ["profiler", *(workload.name for workload in lab.real_workloads), "target"],
        ([name, *cells, str(TARGETS.get(name, ""))] for name, cells in rows.items()),
    )
    header = ["workload", "profiler", "row", "perf", "arcprof"]
    print_table("Where arcprof differs most from perf.", header, worst)


def differences(reference: Shares, shares: Shares) -> list[list[str]]:
    pairs = {row: (reference.get(row, 0), shares.get(row, 0)) for row in reference | shares}
    worst = sorted(pairs, key=lambda row: -abs(pairs[row][0] - pairs[row][1]))
    return [
        [f"`{_short_name(row)}`", *(f"{share:.1%}" for share in pairs[row])]
        for row in worst[:DIFFERENCES_SHOWN]
    ]


def _short_name(symbol: str) -> str:
    name = output_of("c++filt", "--no-params", symbol).strip()
    return name if len(name) <= 60 else "..." + name[-57:]
