"""Totals of long calls, against the program's own clock."""

import statistics
from collections import defaultdict
from typing import Any

from ..builder import ARCPROF
from ..lab import Lab
from ..paths import PROGRAMS
from ..process import BenchmarkError, Command
from ..table import Target, print_table

PACKAGES = ()
PROGRAM_ROUNDS = 6
TARGET = Target("{:+.1%}", at_least=-0.05, at_most=0.05)
ANY_CALLER = "*"


def measure(lab: Lab) -> None:
    program = lab.builder.program(PROGRAMS / "long_calls.c", ARCPROF)
    errors = defaultdict(list)
    for _ in range(lab.rounds):
        outcome = lab.run(Command([program, lab.scaled(PROGRAM_ROUNDS)], {"ARCPROF_MODE": "auto"}))
        totals = _totals(lab.export())
        for caller, callee, nanoseconds in map(str.split, outcome.stdout.splitlines()):
            if (caller, callee) not in totals:
                raise BenchmarkError(f"the profile lacks {caller} -> {callee}")
            errors[caller, callee].append(totals[caller, callee] / int(nanoseconds) - 1)

    print_table(
        "Totals in `auto` of calls longer than 1 ms: the error against the program's own clock.",
        ["total of", "median", "worst", "target"],
        (
            [
                f"`{callee}`" + ("" if caller == ANY_CALLER else f" under `{caller}`"),
                TARGET.judge(statistics.median(values)),
                TARGET.judge(max(values, key=abs)),
                str(TARGET),
            ]
            for (caller, callee), values in errors.items()
        ),
    )


def _totals(profile: Any) -> dict[tuple[str, str], int]:
    names = {function["id"]: function["name"] for function in profile["functions"]}
    totals = {(ANY_CALLER, f["name"]): f["total_ns"] for f in profile["functions"]}
    for arc in profile["arcs"]:
        if arc["caller"] is not None:
            totals[names[arc["caller"]], names[arc["callee"]]] = arc["total_ns"]
    return totals
