"""What histograms add to the default build, and what a call costs under ARCPROF_TIME."""

import os
import statistics
from pathlib import Path

from ..builder import ARCPROF, PLAIN
from ..lab import Lab
from ..paths import CHECKOUT, PROGRAMS
from ..process import BenchmarkError, Command, output_of, progress, run_on_one_core
from ..table import Target, print_table
from ..workloads import Workload

PACKAGES = ("cmake", "ninja-build")
SECONDS = 0.75
NAMED_CALLS = 10_000_000

POINTS = Target("{:+.1f}", at_most=1)
NAMED_CALL = Target("{:.0f} ns", at_most=40)


def measure(lab: Lab) -> None:
    lab.builder.prepare(lab.real_workloads, [PLAIN, ARCPROF])
    runtimes = [_runtime(lab, "with", ""), _runtime(lab, "without", "-DARCPROF_WITHOUT_LATENCY")]
    print_table(
        "CPU time that histograms, drawn calls and slowest calls add, in hundredths of the plain"
        f" build's;\nmedian of {lab.rounds} runs of {SECONDS * lab.scale:g} s, each sharing one"
        " core with a runtime that lacks them.",
        [*(workload.name for workload in lab.real_workloads), "target"],
        [[*(POINTS.judge(_points(lab, w, runtimes)) for w in lab.real_workloads), str(POINTS)]],
    )
    print_table(
        "CPU time that `ARCPROF_TIME` adds to each call of a tiny function.",
        ["each call", "target"],
        [[NAMED_CALL.judge(_named_call_ns(lab)), str(NAMED_CALL)]],
    )


def _runtime(lab: Lab, name: str, flags: str) -> Path:
    """Both come from the checkout, so that they differ in nothing else."""
    progress(f"building a runtime {name} latency")
    folder = lab.folder / f"runtime-{name}-latency"
    output_of("cmake", "-S", CHECKOUT, "-B", folder, "-G", "Ninja", f"-DCMAKE_CXX_FLAGS={flags}")
    jobs = len(os.sched_getaffinity(0))
    output_of("cmake", "--build", folder, "--parallel", jobs, "--target", "arcprof_runtime")
    return folder / "lib" / "libarcprof.so"


def _points(lab: Lab, workload: Workload, runtimes: list[Path]) -> float:
    progress(f"timing {workload.name}")
    points = []
    for _ in range(lab.rounds):
        profiled = lab.in_empty_scratch(lab.command(workload, ARCPROF, SECONDS))
        pair = [profiled.with_env(ARCPROF_RUNTIME=str(runtime)) for runtime in runtimes]
        plain, full, bare = run_on_one_core(
            [lab.command(workload, PLAIN, SECONDS), *pair], lab.scratch
        )
        if len(list(lab.profiles.iterdir())) != len(pair):
            raise BenchmarkError(f"{profiled} was not recorded with both runtimes")
        points.append(100 * (full.seconds - bare.seconds) / plain.seconds)
    return statistics.median(points)


def _named_call_ns(lab: Lab) -> float:
    calls = lab.scaled(NAMED_CALLS)
    command = Command([lab.builder.program(PROGRAMS / "named_calls.c", ARCPROF), calls])
    added_ns = []
    for _ in range(lab.rounds):
        usual = lab.in_empty_scratch(command)
        counted, timed = run_on_one_core([usual, usual.with_env(ARCPROF_TIME="step")], lab.scratch)
        added_ns.append((timed.seconds - counted.seconds) * 1e9 / calls)
    (step,) = (row for row in lab.export()["functions"] if row["name"] == "step")
    if step["latency"]["timed_calls"] < calls:
        raise BenchmarkError("ARCPROF_TIME did not time every call")
    return statistics.median(added_ns)
