"""The timeline, a watching `top`, a snapshot, and a server's growth under steady load."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..builder import ARCPROF, PLAIN, Variant
from ..lab import Lab
from ..paths import CHECKOUT, PROGRAMS
from ..process import BenchmarkError, Command, progress, run, run_on_one_core
from ..table import Target, print_table
from ..workloads import Workload

PACKAGES = ()
SECONDS = 0.75
WATCHED_SECONDS = 2.0
LOAD_SECONDS = 60
SERVER = CHECKOUT / "examples" / "server"
INCLUDE = f"-I{CHECKOUT / 'include'}"

TIMELINE = Target("{:+.1f} points", at_most=3)
TOP = Target("{:+.1%}", at_most=0.02)
SNAPSHOT = Target("{:.1f} ms", at_most=10)


def measure(lab: Lab) -> None:
    workloads = [workload for workload in lab.workloads if workload.name in ("duk", "json")]
    print_table(
        "CPU time that a timeline of 4M adds to `auto`, in points of the plain build's; what `top`"
        " costs\nthe program that it watches once a second; and a snapshot after a run of"
        f" {lab.scale:g} s.",
        ["workload", "timeline", "`top`", "snapshot"],
        [*(_row(lab, w) for w in workloads), ["target", str(TIMELINE), str(TOP), str(SNAPSHOT)]],
    )
    print_table(
        "The server of `examples/server`, with a timeline of 1M, under steady load.",
        ["after", "resident memory", "disk"],
        _server_growth(lab),
    )


def _row(lab: Lab, workload: Workload) -> list[str]:
    progress(f"watching {workload.name}")
    return [
        workload.name,
        TIMELINE.judge(_timeline_points(lab, workload)),
        TOP.judge(_watched_ratio(lab, workload) - 1),
        SNAPSHOT.judge(_snapshot_seconds(lab, workload) * 1e3),
    ]


def _timeline_points(lab: Lab, workload: Workload) -> float:
    auto = lab.command(workload, ARCPROF, SECONDS).with_env(ARCPROF_DIR=str(lab.profiles))
    plain = lab.command(workload, PLAIN, SECONDS)
    ratios = lab.compare_side_by_side(
        auto, {"timeline": auto.with_env(ARCPROF_TIMELINE="4M"), "plain": plain}
    )
    return 100 * (ratios["timeline"] - 1) / ratios["plain"]


def _watch(lab: Lab) -> str:
    """Watches the scratch folder's process until it ends."""
    for _ in range(100):
        time.sleep(0.02)
        try:
            return run(lab.tool("top")).stdout
        except BenchmarkError:
            continue
    raise BenchmarkError("top found no process to watch")


def _watched_ratio(lab: Lab, workload: Workload) -> float:
    command = lab.command(workload, ARCPROF, WATCHED_SECONDS)
    unwatched = command.with_env(ARCPROF_DIR=str(lab.scratch / "unwatched"))
    ratios = []
    with ThreadPoolExecutor() as pool:
        for _ in range(lab.rounds):
            pair = [unwatched, lab.in_empty_scratch(command)]
            tables = pool.submit(_watch, lab)
            alone, watched = run_on_one_core(pair, lab.scratch)
            if "calls/s" not in tables.result():
                raise BenchmarkError("the run was too short for top; raise --scale")
            ratios.append(watched.seconds / alone.seconds)
    return statistics.median(ratios)


def _snapshot_seconds(lab: Lab, workload: Workload) -> float:
    source = PROGRAMS / "snapshot_at_exit.c"
    library = lab.builder.program(source, Variant("api", (INCLUDE,)), shared=True)
    outcome = lab.run(lab.command(workload, ARCPROF, 1).with_env(LD_PRELOAD=str(library)))
    if not (lab.scratch / "snapshot-0.arcprof").exists():
        raise BenchmarkError("no snapshot was written")
    return statistics.median(map(float, outcome.stderr.split()))


def _resident_kilobytes(pid: int) -> int:
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("Rss:"))


def _server_growth(lab: Lab) -> list[list[str]]:
    progress("loading the server")
    profiled = Variant("server", (INCLUDE,), plugin=True)
    plugins = [
        lab.builder.program(SERVER / f"{name}.c", profiled, shared=True)
        for name in ("primes", "collatz")
    ]
    load = lab.builder.program(SERVER / "load.c", PLAIN)
    command = Command([lab.builder.program(SERVER / "server.c", profiled), *plugins])
    command = lab.in_empty_scratch(command).with_env(ARCPROF_TIMELINE="1M")
    seconds = lab.scaled(LOAD_SECONDS)
    rows = []
    with command.start(lab.scratch) as server, ThreadPoolExecutor() as pool:
        try:
            assert server.stdout is not None
            port = server.stdout.readline().strip()
            clients = pool.submit(run, Command([load, port, seconds + 1]))
            for sixth in range(1, 7):
                time.sleep(seconds / 6)
                memory, disk = _resident_kilobytes(server.pid), lab.disk_bytes() // 1024
                rows.append([f"{seconds * sixth / 6:.0f} s", f"{memory} KiB", f"{disk} KiB"])
            clients.result()
        finally:
            server.kill()
    return rows
