"""Ten times the usual functions, contexts, threads and libraries; short threads; forks."""

import shutil
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator

from ..builder import ARCPROF, PLAIN, Variant
from ..lab import Lab
from ..paths import PROGRAMS
from ..process import BenchmarkError, Command, Word, progress, run
from ..table import MEGABYTE, Target, print_table

PACKAGES = ("time",)
CALLS_PER_FUNCTION = 1000
SIZE = Target("{:.2f} MB")
SHORT_THREADS_SIZE = Target("{:.2f} MB", at_most=64)

# Gives the command that runs a scenario in a variant's build. It prints "calls N".
Build = Callable[[Variant], Command]


@dataclass(frozen=True)
class Scenario:
    name: str
    build: Build
    size_target: Target = SIZE
    most_rounds: int = 3


def measure(lab: Lab) -> None:
    print_table(
        "Synthetic programs in `auto`, at a usual size and at ten times that. Every count is"
        " checked against the program's own.",
        ["program", "plain", "added", "memory added", "disk", "report", "target"],
        [_scenario_row(lab, scenario) for scenario in _scenarios(lab)],
    )
    print_table(
        "A fork whose child makes one call and exits.",
        ["leaf contexts in the parent", "plain", "added", "disk for each child"],
        [_fork_row(lab, depth) for depth in (0, 3, 5)],
    )


def _scenarios(lab: Lab) -> Iterator[Scenario]:
    for count in (lab.scaled(1000), lab.scaled(10_000)):
        yield Scenario(f"{count:,} functions", _program(lab, _write_functions(lab, count)))
    for depth in (5, 6):
        yield Scenario(
            f"{10**depth:,} leaf contexts", _program(lab, PROGRAMS / "contexts.c", depth)
        )
    for count in (lab.scaled(32), lab.scaled(320)):
        busy = _program(lab, PROGRAMS / "busy_threads.c", count, 1_000_000)
        yield Scenario(f"{count} threads at once", busy)
    for count in (lab.scaled(50), lab.scaled(500)):
        yield Scenario(f"{count} libraries", _libraries(lab, count))
    count = lab.scaled(100_000)
    short = _program(lab, PROGRAMS / "short_threads.c", count)
    yield Scenario(f"{count:,} short threads", short, SHORT_THREADS_SIZE, most_rounds=1)


def _program(lab: Lab, source: Path, *arguments: Word) -> Build:
    return lambda variant: Command([lab.builder.program(source, variant), *arguments])


def _libraries(lab: Lab, count: int) -> Build:
    def build(variant: Variant) -> Command:
        library = lab.builder.program(PROGRAMS / "plugin.c", variant, shared=True)
        copies = [shutil.copy(library, library.with_name(f"copy{i}.so")) for i in range(count)]
        return _program(lab, PROGRAMS / "load_libraries.c", *copies)(variant)

    return build


def _write_functions(lab: Lab, count: int) -> Path:
    """Writes a program whose main calls `count` different functions."""
    names = [f"function_{index}" for index in range(count)]
    lines = ["#include <stdio.h>", f'#include "{PROGRAMS / "leaf.h"}"']
    lines += [f"void {name}(void) {{ leaf(); KEEP_FRAME(); }}" for name in names]
    lines += [
        f"void (*functions[])(void) = {{{', '.join(names)}}};",
        "int main(void) {",
        f"  for (int round = 0; round < {CALLS_PER_FUNCTION}; round++)",
        f"    for (int i = 0; i < {count}; i++) functions[i]();",
        f'  puts("calls {count * CALLS_PER_FUNCTION}");',
        "}",
    ]
    source = lab.folder / f"functions_{count}.c"
    source.parent.mkdir(parents=True, exist_ok=True)
    source.write_text("\n".join(lines))
    return source


def _scenario_row(lab: Lab, scenario: Scenario) -> list[str]:
    progress(scenario.name)
    plain, profiled = scenario.build(PLAIN), scenario.build(ARCPROF)
    comparison = lab.compare(plain, {"auto": profiled}, min(lab.rounds, scenario.most_rounds))
    plain_peak = _peak_bytes(lab, plain)
    added_peak = _peak_bytes(lab, profiled) - plain_peak
    report_seconds = run(lab.tool("report")).seconds
    _check_calls(lab, scenario.name, comparison.stdout)
    return [
        scenario.name,
        f"{comparison.baseline_seconds:.3f} s",
        f"{comparison.added_seconds('auto'):.3f} s",
        scenario.size_target.judge(added_peak / MEGABYTE),
        scenario.size_target.judge(comparison.disk_bytes["auto"] / MEGABYTE),
        f"{report_seconds:.2f} s",
        str(scenario.size_target),
    ]


def _fork_row(lab: Lab, depth: int) -> list[str]:
    forks = lab.scaled(200)
    forking, alone = (_program(lab, PROGRAMS / "contexts.c", depth, n) for n in (forks, 0))
    lab.run(alone(ARCPROF))
    parent_disk = lab.disk_bytes()

    plain_seconds, added_seconds = [], []
    for _ in range(lab.rounds):
        plain, profiled = lab.run(forking(PLAIN)), lab.run(forking(ARCPROF))
        plain_seconds.append(float(plain.stderr))
        added_seconds.append(float(profiled.stderr) - float(plain.stderr))
    children_disk = lab.disk_bytes() - parent_disk
    _check_calls(lab, "forks", profiled.stdout)
    return [
        f"{10**depth:,}",
        f"{statistics.median(plain_seconds) / forks * 1e3:.2f} ms",
        f"{statistics.median(added_seconds) / forks * 1e3:.2f} ms",
        f"{children_disk / forks / 1e3:.0f} kB",
    ]


def _peak_bytes(lab: Lab, command: Command) -> int:
    """GNU time is small; a direct child would start from this interpreter's peak."""
    kibibytes = lab.run(command.under("/usr/bin/time", "--format=%M")).stderr.split()[-1]
    return int(kibibytes) * 1024


def _check_calls(lab: Lab, name: str, stdout: str) -> None:
    """Holds the last run's profile against the count that the program printed."""
    made = int(stdout.split()[-1])
    counted = sum(f["calls"] or 0 for f in lab.export()["functions"] if f["name"] == "leaf")
    if counted != made:
        raise BenchmarkError(f"{name}: {counted} calls counted, {made} made")
