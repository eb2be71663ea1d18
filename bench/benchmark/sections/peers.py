"""Run time and disk beside gperftools, XRay, uftrace and callgrind."""

from ..builder import ARCPROF, GPROF, PLAIN, XRAY_PROFILING
from ..lab import DataLost, Lab
from ..process import BenchmarkError, Command, progress
from ..self_time import UFTRACE
from ..table import MEGABYTE, print_table
from ..workloads import Workload

PACKAGES = (
    "libclang-rt-14-dev",
    "libclang-rt-19-dev",
    "libgoogle-perftools4",
    "uftrace",
    "valgrind",
)
# Short, since a tracer writes gigabytes a second and callgrind is some 70 times slower.
SECONDS = 0.06
MOST_ROUNDS = 3


def measure(lab: Lab) -> None:
    lab.builder.prepare(lab.real_workloads, [PLAIN, ARCPROF, GPROF, XRAY_PROFILING])
    rounds = min(lab.rounds, MOST_ROUNDS)
    rows: dict[str, list[str]] = {}
    for workload in lab.real_workloads:
        progress(f"running the peers on {workload.name}")
        plain = lab.command(workload, PLAIN, SECONDS)
        for name, command in _commands(lab, workload, plain).items():
            rows.setdefault(name, []).append(_cell(lab, plain, name, command, rounds))
    print_table(
        f"Run time over the plain build's, start-up included, and disk, for runs of"
        f" {SECONDS * lab.scale:g} s; median of {rounds} paired runs.",
        ["profiler", *(workload.name for workload in lab.real_workloads)],
        ([name, *cells] for name, cells in rows.items()),
    )


def _commands(lab: Lab, workload: Workload, plain: Command) -> dict[str, Command]:
    profiled = lab.command(workload, ARCPROF, SECONDS)
    with_mcount = lab.command(workload, GPROF, SECONDS)
    return {
        "arcprof, `auto`": profiled.with_env(ARCPROF_MODE="auto"),
        "arcprof, `exact`": profiled.with_env(ARCPROF_MODE="exact"),
        "gperftools (no counts)": plain.with_env(
            LD_PRELOAD="libprofiler.so.0", CPUPROFILE="cpu.prof"
        ),
        "gprof, library linked in": with_mcount,
        "XRay's profiling mode, library linked in": lab.command(workload, XRAY_PROFILING, SECONDS),
        "uftrace, library linked in": with_mcount.under(*UFTRACE),
        "callgrind (instructions, not time)": plain.under("valgrind", "-q", "--tool=callgrind"),
    }


def _cell(lab: Lab, plain: Command, name: str, command: Command, rounds: int) -> str:
    try:
        comparison = lab.compare(plain, {name: command}, rounds)
    except DataLost:
        return "fails"
    disk = comparison.disk_bytes[name]
    if disk == 0:
        raise BenchmarkError(f"{name} recorded nothing")
    return f"{comparison.ratios[name]:.2f}x, {disk / MEGABYTE:.3g} MB"
