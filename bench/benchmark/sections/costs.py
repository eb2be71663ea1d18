"""Start-up, compile time, code size, the report's time, and disk."""

import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..builder import ARCPROF, LIGHT, PLAIN
from ..lab import Lab
from ..paths import PROGRAMS
from ..process import Command, output_of, progress, run
from ..table import MEGABYTE, Target, print_table
from ..workloads import Workload

PACKAGES = ("binutils",)
SECONDS = 1.0
STARTS_PER_ROUND = 20

START_UP = Target("{:.2f} ms", at_most=2)
COMPILE_TIME = Target("{:+.0%}", at_most=0.15)
CODE_SIZE = Target("{:+.0%}", at_most=0.30)
REPORT_TIME = Target("{:.3f} s", at_most=0.2)
DISK = Target("{:.2f} MB", at_most=5)


def measure(lab: Lab) -> None:
    print_table(
        "Time added to a process that does nothing.",
        ["start-up and exit", "target"],
        [[START_UP.judge(_start_up_seconds(lab) * 1e3), str(START_UP)]],
    )
    lab.builder.prepare(lab.real_workloads, [PLAIN, ARCPROF, LIGHT])
    header = ["workload", "compile time", "code size", "light", "code and data", "report", "disk"]
    targets = ["target", *map(str, (COMPILE_TIME, CODE_SIZE, CODE_SIZE, "", REPORT_TIME, DISK))]
    print_table(
        "Building each workload's library, and reading the profile of a run of"
        f" {SECONDS * lab.scale:g} s.\nCode size is that of the `.text` sections; code and data is"
        " all that gets loaded.",
        header,
        [*(_row(lab, workload) for workload in lab.real_workloads), targets],
    )


def _start_up_seconds(lab: Lab) -> float:
    plain, profiled = (
        Command([lab.builder.program(PROGRAMS / "empty.c", variant)])
        for variant in (PLAIN, ARCPROF)
    )
    comparison = lab.compare(plain, {"auto": profiled}, lab.rounds * STARTS_PER_ROUND)
    return comparison.added_seconds("auto")


def _row(lab: Lab, workload: Workload) -> list[str]:
    progress(f"measuring the costs of {workload.name}")
    plain, profiled = (lab.builder.library(workload, variant) for variant in (PLAIN, ARCPROF))
    lab.run(lab.command(workload, ARCPROF, SECONDS))
    disk = lab.disk_bytes()
    report = statistics.median(run(lab.tool("report")).seconds for _ in range(lab.rounds))
    return [
        workload.name,
        COMPILE_TIME.judge(_compile_time_ratio(lab, workload) - 1),
        CODE_SIZE.judge(_code_bytes(profiled) / _code_bytes(plain) - 1),
        CODE_SIZE.judge(_code_bytes(lab.builder.library(workload, LIGHT)) / _code_bytes(plain) - 1),
        CODE_SIZE.judge(_loaded_bytes(profiled) / _loaded_bytes(plain) - 1, applies=False),
        REPORT_TIME.judge(report),
        DISK.judge(disk / MEGABYTE),
    ]


def _compile_time_ratio(lab: Lab, workload: Workload) -> float:
    """Compiling is slow enough for the machine to drift, so a pair runs side by side."""
    sources = lab.builder.library_sources(workload)
    variants = (PLAIN, ARCPROF)
    pair = [Command([*lab.builder.library_compiler(workload, each), *sources]) for each in variants]
    folders = [lab.scratch / variant.name for variant in variants]
    for folder in folders:
        folder.mkdir()
    ratios = []
    with ThreadPoolExecutor(max_workers=2) as pool:
        for _ in range(max(1, lab.rounds // 3)):
            plain, profiled = pool.map(run, pair, folders)
            ratios.append(profiled.seconds / plain.seconds)
    return statistics.median(ratios)


def _code_bytes(binary: Path) -> int:
    sections = map(str.split, output_of("size", "--format=sysv", binary).splitlines())
    return sum(int(words[1]) for words in sections if words and words[0].startswith(".text"))


def _loaded_bytes(binary: Path) -> int:
    text, data, bss = output_of("size", binary).splitlines()[1].split()[:3]
    return int(text) + int(data) + int(bss)
