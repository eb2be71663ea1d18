"""The tool on large input: a report on a million contexts, and a merge of 1,000 profiles."""

import json
import shutil
import statistics
import struct
from pathlib import Path
from typing import Sequence

from ..builder import ARCPROF, Variant
from ..lab import Lab
from ..paths import PROGRAMS
from ..process import BenchmarkError, Command, Word, progress, run
from ..table import MEGABYTE, Target, print_table
from ..workloads import ALL_WORKLOADS

DUK = next(workload for workload in ALL_WORKLOADS if workload.name == "duk")
PACKAGES = ("time", *DUK.packages)
REPORT_SECONDS = Target("{:.2f} s", at_most=2)
REPORT_MEMORY = Target("{:.0f} MB", at_most=500)
MERGE_SECONDS = Target("{:.2f} s", at_most=10)
MERGE_GROWTH = Target("{:.2f}", at_most=1.1)
WITHOUT_LEAF = Variant("arcprof", ("-DWITHOUT_LEAF",), plugin=True)
DISTINCT_RUNS = 20
RANK_OFFSET = 344  # of Header::rank_plus_one, which Header::ranks follows


def measure(lab: Lab) -> None:
    print_table(
        "`arcprof report` on a tree of 1,111,112 contexts, all within the memory budget."
        f" Targets: {REPORT_SECONDS}, and {REPORT_MEMORY}.",
        ["input", "size", "time", "peak memory"],
        _report_rows(lab),
    )
    print_table(
        f"`arcprof merge` on duk: copies of {DISTINCT_RUNS} runs of a second, each copy with a rank"
        f" of its own. Targets: {MERGE_SECONDS}; memory against the first row, {MERGE_GROWTH}.",
        ["profiles", "input", "output", "time", "peak memory", "against the first row"],
        _merge_rows(lab),
    )


def _report_rows(lab: Lab) -> list[list[str]]:
    progress("a million contexts")
    program = Command([lab.builder.program(PROGRAMS / "contexts.c", WITHOUT_LEAF), 6])
    lab.run(program.with_env(ARCPROF_MAX_MEMORY="2G"))
    if any("memory budget" in warning for warning in lab.export()["warnings"]):
        raise BenchmarkError("the tree did not fit the memory budget")
    merged = lab.scratch / "merged.arcprof"
    run(lab.tool("merge", "-o", merged))
    rows = []
    for name, file in (("recorded", next(lab.profiles.iterdir())), ("merged", merged)):
        seconds, peak = _time_tool(lab, "report", file)
        judged = [REPORT_SECONDS.judge(seconds), REPORT_MEMORY.judge(peak / MEGABYTE)]
        rows.append([name, _size([file]), *judged])
    return rows


def _merge_rows(lab: Lab) -> list[list[str]]:
    progress("merging")
    duk = lab.in_empty_scratch(lab.command(DUK, ARCPROF, seconds=1))
    for _ in range(DISTINCT_RUNS):
        run(duk, lab.scratch)
    originals = sorted(lab.profiles.iterdir())
    folder, merged = lab.scratch / "copies", lab.scratch / "merged.arcprof"
    rows, peaks = [], []
    for count in (lab.scaled(100), lab.scaled(1000)):
        copies = _copy_as_ranks(originals, folder, count)
        seconds, peak = _time_tool(lab, "merge", folder, "-o", merged)
        peaks.append(peak)
        ranks = json.loads(run(_tool(lab, "export", "json", merged)).stdout)["ranks"]
        if len(ranks["each"]) != count:
            raise BenchmarkError(f"{len(ranks['each'])} of {count} ranks were merged")
        sizes = [_size(copies), _size([merged])]
        memory = [f"{peak / MEGABYTE:.0f} MB", MERGE_GROWTH.judge(peak / peaks[0])]
        rows.append([f"{count:,}", *sizes, MERGE_SECONDS.judge(seconds), *memory])
        shutil.rmtree(folder)
    return rows


def _copy_as_ranks(originals: Sequence[Path], folder: Path, count: int) -> list[Path]:
    folder.mkdir()
    copies = [folder / f"{rank}.arcprof" for rank in range(count)]
    for rank, copy in enumerate(copies):
        data = bytearray(originals[rank % len(originals)].read_bytes())
        struct.pack_into("<II", data, RANK_OFFSET, rank + 1, count)
        copy.write_bytes(data)
    return copies


def _tool(lab: Lab, *arguments: Word) -> Command:
    return Command([lab.tool().words[0], *arguments])


def _time_tool(lab: Lab, *arguments: Word) -> tuple[float, float]:
    """The median time, and the highest peak of resident memory in bytes."""
    command = _tool(lab, *arguments).under("/usr/bin/time", "--format=%M")
    outcomes = [run(command) for _ in range(min(lab.rounds, 3))]
    peak = max(int(outcome.stderr.split()[-1]) for outcome in outcomes) * 1024
    return statistics.median(outcome.seconds for outcome in outcomes), peak


def _size(files: Sequence[Path]) -> str:
    return f"{sum(file.stat().st_blocks for file in files) * 512 / MEGABYTE:.1f} MB"
