"""What `arcprof record` costs a program that was not rebuilt, and the report that follows."""

from ..builder import PLAIN
from ..lab import Lab
from ..paths import PROGRAMS
from ..process import Command, progress, run
from ..table import MEGABYTE, print_table

PACKAGES = ()
SECONDS = 2.0
TURNS = 1_000_000_000
THREADS = 10_000
PROCESSES = 200


def measure(lab: Lab) -> None:
    lab.builder.prepare(lab.real_workloads, [PLAIN])
    commands = {w.name: lab.command(w, PLAIN, SECONDS) for w in lab.real_workloads}
    deep = lab.builder.program(PROGRAMS / "deep_stack.c", PLAIN)
    for depth in (1_000, 100_000):
        commands[f"{depth:,} frames deep"] = Command([deep, depth, lab.scaled(TURNS)])
    print_table(
        f"Plain builds under `arcprof record`, for runs of about {SECONDS * lab.scale:g} s.",
        ["program", "CPU time over the plain run's", "disk", "report", "whole stacks"],
        [_row(lab, name, command) for name, command in commands.items()],
    )

    empty = lab.builder.program(PROGRAMS / "empty.c", PLAIN)
    threaded = lab.builder.program(PROGRAMS / "short_threads.c", PLAIN)
    threads, processes = lab.scaled(THREADS), lab.scaled(PROCESSES)
    script = Command(["sh", "-c", '"$0"; ' * processes, empty])
    start = _added_seconds(lab, Command([empty]))
    thread = (_added_seconds(lab, Command([threaded, threads])) - start) / threads
    process = (_added_seconds(lab, script) - start) / processes
    print_table(
        "Time added.",
        ["to the command", "to each further program", "to each thread"],
        [[f"{start * 1e3:.1f} ms", f"{process * 1e3:.2f} ms", f"{thread * 1e6:.0f} us"]],
    )


def _added_seconds(lab: Lab, command: Command) -> float:
    return lab.compare(command, {"record": lab.recorded(command)}).added_seconds("record")


def _row(lab: Lab, name: str, command: Command) -> list[str]:
    progress(f"recording {name}")
    ratio = lab.compare_side_by_side(command, {"record": lab.recorded(command)})["record"]
    disk = lab.disk_bytes()
    report = run(lab.tool("report")).seconds
    functions = lab.export()["functions"]
    running = sum(row["self_ns"] - row["wait_ns"] for row in functions)
    unplaced = ("[incomplete stack]", "[not sampled]")
    whole = 1 - sum(row["total_ns"] for row in functions if row["name"] in unplaced) / running
    return [name, f"{ratio:.3f}x", f"{disk / MEGABYTE:.2f} MB", f"{report:.2f} s", f"{whole:.1%}"]
