"""Work builds: their cost, and their figures beside callgrind's and llvm-cov's."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .. import callgrind_file
from ..builder import ARCPROF, LIGHT, PLAIN, WORK, Variant
from ..lab import Lab
from ..process import Command, output_of, progress, run
from ..self_time import SelfTime, overlap
from ..table import Target, print_table
from ..workloads import Workload
from .overlap import differences

PACKAGES = ("binutils", "libclang-rt-19-dev", "valgrind")
SECONDS = 1.0
SHORT_SECONDS = 0.05
COST = Target("{:.2f}x", at_most=1.5)
OVERLAP = Target("{:.3f}", at_least=0.92)
EQUAL = Target("{:.2%}", at_least=1)
LINES_SHOWN = 8
COVERED_RUNS = 8

LIGHT_WORK = Variant("light-work", (*LIGHT.flags, *WORK.flags), plugin=True)
UNOPTIMISED = Variant("work-O0", ("-O0", *LIGHT_WORK.flags), plugin=True, shared=False)
COVERAGE = ("-fprofile-instr-generate", "-fcoverage-mapping", "-mllvm", "-system-headers-coverage")
COVERED = Variant("coverage", ("-O0", *COVERAGE), shared=False)
CACHEGRIND = ("valgrind", "--quiet", "--tool=cachegrind", "--cache-sim=no")

Lines = Counter[tuple[str, int]]  # runs, by the base name of a file and a line


def measure(lab: Lab) -> None:
    lab.builder.prepare(lab.real_workloads, [PLAIN, ARCPROF, WORK, LIGHT_WORK])
    _measure_cost(lab)
    _compare_with_callgrind(lab)
    _compare_with_llvm_cov(lab)


def _measure_cost(lab: Lab) -> None:
    rows: dict[str, list[str]] = {}
    for workload in lab.real_workloads:
        progress(f"timing the work build of {workload.name}")
        builds = {"the flag alone": ARCPROF, "`--work`": WORK, "`--work --light`": LIGHT_WORK}
        ratios = lab.compare_side_by_side(
            lab.command(workload, PLAIN, SECONDS),
            {name: lab.command(workload, build, SECONDS) for name, build in builds.items()},
        )
        short = lab.command(workload, PLAIN, SHORT_SECONDS)
        peers = {"callgrind": callgrind_file.LAUNCHER, "cachegrind": CACHEGRIND}
        commands = {name: short.under(*launcher) for name, launcher in peers.items()}
        ratios |= lab.compare(short, commands, rounds=min(lab.rounds, 3)).ratios
        for name, ratio in ratios.items():
            rows.setdefault(name, []).append(COST.judge(ratio, name == "`--work`"))
    print_table(
        f"Time over the plain build's; median of {lab.rounds} pairs. Valgrind's runs are of"
        f" {SHORT_SECONDS * lab.scale:g} s, start-up included. The target for `--work` is {COST}.",
        ["profiler", *(workload.name for workload in lab.real_workloads)],
        ([name, *cells] for name, cells in rows.items()),
    )


def _compare_with_callgrind(lab: Lab) -> None:
    cells, worst = [], []
    for workload in lab.real_workloads:
        progress(f"counting the instructions of {workload.name}")
        self_time = SelfTime(lab, workload)
        theirs = self_time.by_callgrind(SHORT_SECONDS, only_own=True)
        ours = self_time.by_work(SHORT_SECONDS)
        cells.append(OVERLAP.judge(overlap(theirs, ours)))
        worst += [[workload.name, *row] for row in differences(theirs, ours)]
    print_table(
        "Overlap of self work with callgrind's instructions, in the plain build's own functions.",
        [*(workload.name for workload in lab.real_workloads), "target"],
        [[*cells, str(OVERLAP)]],
    )
    print_table("Where the two differ most.", ["workload", "row", "callgrind", "work"], worst)


def _compare_with_llvm_cov(lab: Lab) -> None:
    """Leaves out lines without code, and those on which llvm-cov's own runs differ, since
    interpreters seed their hashes with addresses."""
    rows, examples = [], []
    for workload in lab.real_workloads:
        progress(f"counting the lines of {workload.name}")
        theirs, *repeats = (_covered_lines(lab, workload) for _ in range(COVERED_RUNS))
        steady = {line for line in theirs if all(each[line] == theirs[line] for each in repeats)}
        ours = _annotated_lines(lab, workload)
        shared = [line for line in ours if line in steady]
        others = [line for line in shared if ours[line] != theirs[line]]
        rows.append([workload.name, str(len(shared)), EQUAL.judge(1 - len(others) / len(shared))])
        examples += [
            [workload.name, f"{file}:{line}", str(theirs[file, line]), str(ours[file, line])]
            for file, line in others[:: max(1, len(others) // LINES_SHOWN)][:LINES_SHOWN]
        ]
    print_table(
        "Lines with code, in functions that ran, whose counts at -O0 equal llvm-cov's.",
        ["workload", "lines", "equal"],
        rows,
    )
    print_table("Some of the others.", ["workload", "line", "llvm-cov", "arcprof"], examples)


def _covered_lines(lab: Lab, workload: Workload) -> Lines:
    program = lab.builder.workload(workload, COVERED)
    lab.run(Command([program, 1]))
    counts = lab.scratch / "counts"
    output_of("llvm-profdata-19", "merge", lab.scratch / "default.profraw", "-o", counts)
    lcov = output_of("llvm-cov-19", "export", "--format=lcov", "--instr-profile", counts, program)
    lines: Lines = Counter()
    for path, records in re.findall(r"^SF:(.*?)\n(.*?)^end_of_record", lcov, re.M | re.S):
        for line, runs in re.findall(r"^DA:(\d+),(\d+)", records, re.M):
            lines[Path(path).name, int(line)] = int(runs)
    return lines


def _annotated_lines(lab: Lab, workload: Workload) -> Lines:
    lab.run(Command([lab.builder.workload(workload, UNOPTIMISED), 1]))
    merged = lab.scratch / "merged.arcprof"
    run(lab.tool("merge", "-o", merged))
    names = [
        f"{function['symbol']}@{Path(function['file']).name}"
        for function in lab.export()["functions"]
        if function["instrumented"]
    ]
    with ThreadPoolExecutor(max_workers=2) as pool:
        texts = pool.map(
            lambda name: output_of(lab.tool().words[0], "annotate", name, merged), names
        )
    lines: Lines = Counter()
    for text in texts:
        for title, table in re.findall(r"^(\S.*):\n((?:.+\n)+)", text, re.M):
            ends = [re.search(rf"\b{column}\b", table) for column in ("runs", "line")]
            if ends[0] is None or ends[1] is None:
                continue
            for row in table.splitlines()[1:]:
                runs = row[: ends[0].end()].rpartition(" ")[2]
                line = row[ends[0].end() : ends[1].end()].strip()
                if runs.isdigit() and line.isdigit():
                    lines[Path(title.split()[-1]).name, int(line)] += int(runs)
    return lines
