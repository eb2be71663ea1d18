"""The cost of a call with two busy threads, against the cost with one."""

import statistics

from ..builder import ARCPROF, PLAIN, Variant
from ..lab import Lab
from ..paths import PROGRAMS
from ..process import Command
from ..table import Target, print_table

PACKAGES = ()
CALLS = 100_000_000
ROUNDS_PER_ROUND = 3
TARGET = Target("{:.2f}", at_most=1.1)


def measure(lab: Lab) -> None:
    calls = lab.scaled(CALLS)

    def command(variant: Variant, threads: int, processes: int) -> Command:
        program = lab.builder.program(PROGRAMS / "busy_threads.c", variant)
        at_once = '"$@" & ' * processes + "wait"
        return Command([program, threads, calls]).under("sh", "-c", at_once, "sh")

    def nanoseconds_per_call(variant: Variant, threads: int, processes: int) -> float:
        return lab.run(command(variant, threads, processes)).seconds / calls * 1e9

    # Two processes share nothing, so they show what the machine does when both cores are busy.
    shapes = {"one thread": (1, 1), "two threads": (2, 1), "two processes": (1, 2)}
    rounds = [
        {
            (name, variant): nanoseconds_per_call(variant, *shape)
            for variant in (PLAIN, ARCPROF)
            for name, shape in shapes.items()
        }
        for _ in range(lab.rounds * ROUNDS_PER_ROUND)
    ]

    def row(label: str, variant: Variant) -> list[str]:
        times = [statistics.median(each[name, variant] for each in rounds) for name in shapes]
        ratios = [
            statistics.median(each["two threads", variant] / each[name, variant] for each in rounds)
            for name in ("one thread", "two processes")
        ]
        judged = [TARGET.judge(ratio, applies=variant is ARCPROF) for ratio in ratios]
        return [label, *(f"{time:.2f} ns" for time in times), *judged]

    print_table(
        f"Time for one call, as each thread calls an empty function {calls:,} times."
        f" The target for the ratios is {TARGET}.",
        ["build", *shapes, "two threads over one", "over two processes"],
        [row("plain", PLAIN), row("`auto`", ARCPROF)],
    )
