"""What `arcprof record --locks` adds to leveldb with four threads, and to one free mutex."""

import statistics
from typing import Callable

from .. import applications
from ..builder import ARCPROF, PLAIN
from ..lab import Lab
from ..paths import PROGRAMS
from ..process import BenchmarkError, Command, progress, run_on_one_core
from ..table import Target, print_table

PACKAGES = applications.PACKAGES
BUILDS = {"the default build": ARCPROF, "the plain build": PLAIN}
COST = Target("{:.3f}x", at_most=1.05)
KEYS = 200_000  # for each thread
PAIRS = 10_000_000


def measure(lab: Lab) -> None:
    (leveldb,) = (each for each in applications.ALL_APPLICATIONS if each.name == "leveldb")
    work = ["--threads=4", "--benchmarks=fillrandom,readrandom", f"--num={lab.scaled(KEYS)}"]
    rows = []
    for name, build in BUILDS.items():
        progress(f"recording locks: {name}")
        database = Command([leveldb.built(lab, build), "--db=database", *work])
        pairs = Command([lab.builder.program(PROGRAMS / "lock_pairs.c", build), lab.scaled(PAIRS)])
        ratios = (_median(lab, ratio, database) for ratio in (_on_one_core, _in_turn))
        added_ns = _median(lab, _added_ns, pairs)
        rows.append([name, *map(COST.judge, ratios), f"{added_ns:.0f} ns"])
    print_table(
        f"`record --locks` over `record`; median of {lab.rounds}. The target is {COST}.",
        ["build", "db_bench, CPU time", "db_bench, elapsed", "one lock and unlock"],
        rows,
    )


def _median(lab: Lab, figure: Callable[[Lab, Command, Command], float], command: Command) -> float:
    with_locks = command.under(lab.tool().words[0], "record", "--locks", "--")
    without = lab.recorded(command)
    return statistics.median(figure(lab, without, with_locks) for _ in range(lab.rounds))


def _on_one_core(lab: Lab, without: Command, with_locks: Command) -> float:
    pair = [lab.in_empty_scratch(command) for command in (without, with_locks)]
    baseline, outcome = run_on_one_core(pair, lab.scratch)
    return outcome.seconds / baseline.seconds


def _in_turn(lab: Lab, without: Command, with_locks: Command) -> float:
    """Here the threads have all cores, and so meet at their locks."""
    first, recorded = lab.run(without), lab.run(with_locks)
    if not any(lock.get("contended") for lock in lab.export()["locks"]):
        raise BenchmarkError("found no contended lock in leveldb")
    return 2 * recorded.seconds / (first.seconds + lab.run(without).seconds)


def _added_ns(lab: Lab, without: Command, with_locks: Command) -> float:
    pair = [lab.in_empty_scratch(command) for command in (without, with_locks)]
    baseline, outcome = run_on_one_core(pair, lab.scratch)
    return float(outcome.stdout) - float(baseline.stdout)
