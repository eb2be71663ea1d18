"""The command line: chooses sections, installs packages, and builds arcprof if need be."""

import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Sequence

from . import hardware
from .applications import ALL_APPLICATIONS
from .lab import Lab
from .paths import CHECKOUT, SCRIPTS
from .process import BenchmarkError, output_of, progress
from .sections import (
    costs,
    errors,
    gate,
    heap,
    html,
    latency,
    live,
    locks,
    long,
    overhead,
    overlap,
    peers,
    real,
    record,
    recursion,
    routes,
    scale,
    threads,
    tool,
    totals,
    work,
)
from .workloads import ALL_WORKLOADS

SECTIONS = {
    module.__name__.rpartition(".")[2]: module
    for module in (
        overhead,
        long,
        threads,
        overlap,
        real,
        totals,
        errors,
        costs,
        peers,
        scale,
        recursion,
        routes,
        record,
        heap,
        latency,
        locks,
        work,
        gate,
        live,
        tool,
        html,
    )
}
PROGRAM_NAMES = [each.name for each in ALL_WORKLOADS] + [each.name for each in ALL_APPLICATIONS]


def main() -> int:
    options = _parse_arguments()
    sections = options.sections or list(SECTIONS)
    names = options.workloads or PROGRAM_NAMES
    workloads = [workload for workload in ALL_WORKLOADS if workload.name in names]
    folder = options.folder.resolve()

    packages = [f"clang-{options.clang}"]
    packages += [package for workload in workloads for package in workload.packages]
    packages += [package for name in sections for package in SECTIONS[name].PACKAGES]
    try:
        subprocess.run([SCRIPTS / "install-packages", *dict.fromkeys(packages)], check=True)
        prefix = options.prefix.resolve() if options.prefix else _build_arcprof(folder / "arcprof")
    except (BenchmarkError, subprocess.CalledProcessError) as error:
        print(f"bench/run: {error}", file=sys.stderr)
        return 1

    print(f"Command: `{shlex.join(['bench/run', *sys.argv[1:]])}`\n")
    print(f"Machine: {hardware.describe(options.clang)}.\n")
    lab = Lab(prefix, folder, options.clang, workloads, names, options.rounds, options.scale)
    return _measure(lab, sections)


def _measure(lab: Lab, sections: Sequence[str]) -> int:
    """A section that fails, as where perf is forbidden, does not stop the others."""
    status = 0
    for name in sections:
        print(f"## {name.capitalize()}\n", flush=True)
        try:
            SECTIONS[name].measure(lab)
        except BenchmarkError as error:
            print(f"bench/run: section {name}: {error}", file=sys.stderr)
            status = 1
    return status


def _build_arcprof(folder: Path) -> Path:
    progress("building arcprof")
    subprocess.run([SCRIPTS / "setup"], check=True)
    output_of("cmake", "-S", CHECKOUT, "-B", folder, "-G", "Ninja")
    output_of("cmake", "--build", folder, "--parallel", len(os.sched_getaffinity(0)))
    return folder


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description="Measures arcprof against its targets and its peers, and prints Markdown.",
        epilog="sections:\n"
        + "\n".join(f"  {name:9} {module.__doc__}" for name, module in SECTIONS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", help="default: all")
    parser.add_argument(
        "-w",
        "--workload",
        dest="workloads",
        action="append",
        choices=PROGRAM_NAMES,
        help="or application; may be repeated; default: all",
    )
    parser.add_argument("-r", "--rounds", type=int, default=7, help="paired runs (default: 7)")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the length of runs")
    parser.add_argument("--clang", type=int, default=19, help="major version (default: 19)")
    parser.add_argument(
        "--prefix", type=Path, help="an install or build folder (default: build the checkout)"
    )
    parser.add_argument(
        "--folder",
        type=Path,
        default=CHECKOUT / "build-bench",
        help="keeps built programs between runs (default: build-bench)",
    )
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.sections if name not in SECTIONS]:
        parser.error(f"no section {unknown[0]}; choose from {', '.join(SECTIONS)}")
    if options.rounds < 1 or options.scale <= 0:
        parser.error("--rounds and --scale must be positive")
    return options
