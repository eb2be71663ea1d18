"""The heap profile's cost beside heaptrack's and gperftools', and its sites in leveldb."""

import re
import resource
import statistics
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Callable

from .. import applications
from ..builder import ARCPROF, PLAIN, Variant
from ..lab import Lab
from ..paths import PROGRAMS
from ..process import BenchmarkError, Command, output_of, progress, run, run_on_one_core
from ..table import Target, print_table
from ..workloads import ALL_WORKLOADS

PACKAGES = (
    *applications.PACKAGES,
    "heaptrack",
    "libgoogle-perftools4",
    "nlohmann-json3-dev",
    "zstd",
)
SECONDS = 1.0
REPEATS = 60
SHORT_RUN = 0.02  # for gperftools, which is about a hundred times slower
BLOCKS = 2_000_000
SITES = 10
COST = Target("{:.2f}x", at_most=1.5)
MEMORY = Target("{:.1f}", at_most=32)
OURS = "`record --heap`"

Pair = tuple[Command, Command]


def measure(lab: Lab) -> None:
    _measure_time(lab)
    _measure_memory(lab)
    _compare_sites(lab)


def _recorded(lab: Lab, command: Command) -> Command:
    return command.under(lab.tool().words[0], "record", "--heap", "--")


def _profilers(lab: Lab, command: Callable[[Variant, float], Command]) -> dict[str, Pair]:
    """The plain and the profiled command of each, given one for a build and a length of run."""
    plain, counted, short = command(PLAIN, 1), command(ARCPROF, 1), command(PLAIN, SHORT_RUN)
    return {
        "the flag alone": (plain, counted),
        OURS: (plain, _recorded(lab, counted)),
        f"{OURS} of the plain build": (plain, _recorded(lab, plain)),
        "heaptrack": (plain, plain.under("heaptrack", "-o", "heaptrack")),
        "gperftools": (short, short.with_env(LD_PRELOAD="libtcmalloc.so.4", HEAPPROFILE="heap")),
    }


def _on_one_core(lab: Lab, plain: Command, command: Command) -> float:
    baseline, outcome = run_on_one_core([plain, lab.in_empty_scratch(command)], lab.scratch)
    return outcome.seconds / baseline.seconds


def _in_turn(lab: Lab, plain: Command, command: Command) -> float:
    """Threads must have a core each, or they would never meet."""

    def cpu_seconds(each: Command) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        lab.run(each)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    first, profiled, last = map(cpu_seconds, (plain, command, plain))
    return 2 * profiled / (first + last)


def _measure_time(lab: Lab) -> None:
    (json,) = (workload for workload in ALL_WORKLOADS if workload.name == "json")

    def workload(build: Variant, length: float) -> Command:
        return lab.command(json, build, SECONDS * length)

    def threaded(threads: int, build: Variant, length: float) -> Command:
        program = lab.builder.program(PROGRAMS / "json_threads.cpp", build)
        return Command([program, threads, lab.scaled(round(REPEATS * length))])

    shapes = {
        "json": (_profilers(lab, workload), _on_one_core),
        "one thread": (_profilers(lab, partial(threaded, 1)), _on_one_core),
        "two threads": (_profilers(lab, partial(threaded, 2)), _in_turn),
    }
    rows: dict[str, list[str]] = {}
    for shape, (pairs, ratio) in shapes.items():
        progress(f"profiling the heap: {shape}")
        for name, (plain, command) in pairs.items():
            median = statistics.median(ratio(lab, plain, command) for _ in range(lab.rounds))
            rows.setdefault(name, []).append(COST.judge(median, (name, shape) == (OURS, "json")))
    print_table(
        f"CPU time over the plain build's; median of {lab.rounds}. The target on json is {COST}.",
        ["profiler", *shapes],
        ([name, *cells] for name, cells in rows.items()),
    )


def _measure_memory(lab: Lab) -> None:
    program = lab.builder.program(PROGRAMS / "live_blocks.c", ARCPROF)

    def bytes_for_a_block(size: int) -> float:
        count = min(BLOCKS, 400_000_000 // size)
        command = Command([program, count, size])
        return (int(lab.run(_recorded(lab, command)).stdout) - int(lab.run(command).stdout)) / count

    sizes = (24, 100, 150, 1000)
    print_table(
        f"Bytes that the heap profile adds for each live block. The target is {MEMORY}.",
        [f"blocks of {size} bytes" for size in sizes],
        [[MEMORY.judge(bytes_for_a_block(size)) for size in sizes]],
    )


def _heaptrack_sites(file: Path, program: Path) -> Counter[str]:
    """Allocations by the line of the program's innermost real frame outside the C++ library."""
    strings, places, traces = [""], [""], [""]
    sites: list[str] = []
    counts: Counter[str] = Counter()
    for line in output_of("zstd", "-dc", file).splitlines():
        kind, _, rest = line.partition(" ")
        if kind == "s":
            strings.append(rest.partition(" ")[2])
        if kind not in ("i", "t", "a", "+"):
            continue
        numbers = [int(word, 16) for word in rest.split()]
        if kind == "i":
            # Its module, then a function, file and line for each inlined frame, the real one last.
            frames = list(zip(numbers[3::3], numbers[4::3]))
            own = [frame for frame in frames if "/include/c++/" not in strings[frame[0]]]
            is_own = own and Path(strings[numbers[1]]).name == program.name
            places.append(f"{Path(strings[own[-1][0]]).name}:{own[-1][1]}" if is_own else "")
        elif kind == "t":
            traces.append(places[numbers[0]] or traces[numbers[1]])
        elif kind == "a":
            sites.append(traces[numbers[1]])
        else:
            counts[sites[numbers[0]]] += 1
    return counts


def _own_sites(lab: Lab) -> Counter[str]:
    report = run(lab.tool("report", "--heap", "--metric", "allocations", "--top", 10_000)).stdout
    counts: Counter[str] = Counter()
    for count, line in re.findall(r"^ *[\d.]+ +(\d+)(?: +\S+){4}  (\S.*?)  ", report, re.MULTILINE):
        outer_lines = (each.split(" > ")[0] for each in line.split(" or "))
        counts[" or ".join(dict.fromkeys(outer_lines))] += int(count)
    return counts


def _compare_sites(lab: Lab) -> None:
    (leveldb,) = (each for each in applications.ALL_APPLICATIONS if each.name == "leveldb")
    # Reads wait for the compaction, so that no count depends on the pace of the other thread.
    work = "--benchmarks=fillseq,compact,readrandom,readseq"
    words = ["--db=database", work, f"--num={lab.scaled(200_000)}"]
    plain, counted = leveldb.built(lab, PLAIN), leveldb.built(lab, ARCPROF)
    lab.run(Command([plain, *words]).under("heaptrack", "-o", "heaptrack"))
    theirs = _heaptrack_sites(lab.scratch / "heaptrack.zst", plain)
    lab.run(_recorded(lab, Command([counted, *words])))
    ours = _own_sites(lab)
    if not ours or not theirs:
        raise BenchmarkError("found no allocations in leveldb")
    ranks = {line: rank for rank, (line, _) in enumerate(theirs.most_common(), 1)}
    rows = [
        [
            site,
            f"{count:,}",
            f"{sum(theirs[line] for line in site.split(' or ')):,}",
            ", ".join(str(ranks.get(line, "-")) for line in site.split(" or ")),
        ]
        for site, count in ours.most_common(SITES)
    ]
    print_table(
        "The lines of leveldb's `db_bench` with the most allocations.",
        ["line", "arcprof", "heaptrack", "heaptrack's rank"],
        [*rows, ["all", f"{ours.total():,}", f"{theirs.total():,}", ""]],
    )
