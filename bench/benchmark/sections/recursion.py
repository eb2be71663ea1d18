"""Programs whose functions all call each other, and which so have very many paths."""

from typing import Callable

from ..applications import PACKAGES as APPLICATION_PACKAGES
from ..applications import TCC
from ..builder import ARCPROF, GPROF, PLAIN, Variant
from ..lab import Lab
from ..paths import PROGRAMS
from ..process import Command, progress
from ..table import MEGABYTE, Target, print_table

PACKAGES = APPLICATION_PACKAGES
TIME = Target("{:.2f}x", at_most=2.5)
DISK = Target("{:.1f} MB", at_most=32)


def measure(lab: Lab) -> None:
    def synthetic(variant: Variant) -> Command:
        program = lab.builder.program(PROGRAMS / "mutual_recursion.c", variant)
        return Command([program, lab.scaled(500_000)])

    programs: dict[str, Callable[[Variant], Command]] = {
        "50 functions": synthetic,
        "tcc, compiling itself once": lambda variant: TCC.command(lab, variant, 0),
        "tcc, for a second": lambda variant: TCC.command(lab, variant, 0.2),
    }
    rows = []
    for name, command in programs.items():
        progress(f"timing {name}")
        runs = lab.compare(command(PLAIN), {"gprof": command(GPROF), "auto": command(ARCPROF)})
        rows.append(
            [
                name,
                f"{runs.baseline_seconds:.3f} s",
                f"{runs.ratios['gprof']:.2f}x",
                TIME.judge(runs.ratios["auto"]),
                DISK.judge(runs.disk_bytes["auto"] / MEGABYTE),
            ]
        )
    print_table(
        f"Run time over the plain build's, start-up included; median of {lab.rounds} paired runs.",
        ["program", "plain", "gprof", "`auto`", "its disk"],
        [*rows, ["target", "", "", str(TIME), str(DISK)]],
    )
