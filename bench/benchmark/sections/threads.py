"""The cost of a call with two busy threads, against the cost with one."""

import statistics

from ..builder import ARCPROF, PLAIN
from ..lab import Lab
from ..paths import PROGRAMS
from ..process import Command
from ..table import Target, print_table

PACKAGES = ()
CALLS = 100_000_000
TARGET = Target("{:.2f}", at_most=1.1)


def measure(lab: Lab) -> None:
    calls = lab.scaled(CALLS)

    def nanoseconds_per_call(threads: int) -> float:
        plain, profiled = (
            Command([lab.builder.program(PROGRAMS / "busy_threads.c", variant), threads, calls])
            for variant in (PLAIN, ARCPROF)
        )
        return lab.compare(plain, {"auto": profiled}, rounds=1).added_seconds("auto") / calls * 1e9

    pairs = [(nanoseconds_per_call(1), nanoseconds_per_call(2)) for _ in range(lab.rounds)]
    costs = [f"{statistics.median(column):.2f} ns" for column in zip(*pairs)]
    ratio = statistics.median(two / one for one, two in pairs)
    print_table(
        f"Time that `auto` adds to a call, as each thread calls one function {calls:,} times.",
        ["one thread", "two threads", "two over one", "target"],
        [[*costs, TARGET.judge(ratio), str(TARGET)]],
    )
