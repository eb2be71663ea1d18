"""The time that Chromium takes to open `export html`, with many calling contexts."""

import os
import statistics
import tempfile
from pathlib import Path

from ..builder import ARCPROF
from ..lab import Lab
from ..paths import PROGRAMS
from ..process import BenchmarkError, Command, Outcome, progress, run
from ..table import MEGABYTE, Target, print_table

PACKAGES = ("chromium",)
OPENING = Target("{:.2f} s", at_most=2)
TARGET_DEPTH = 5

_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1400,1000",
)


def measure(lab: Lab) -> None:
    print_table(
        "From the file to a painted page in headless Chromium, less the time for an empty page."
        " With their callers, the contexts are about twice the leaf contexts.",
        ["leaf contexts", "export", "file", "opens in", "target"],
        [_row(lab, depth) for depth in (4, TARGET_DEPTH, 6)],
    )


def _row(lab: Lab, depth: int) -> list[str]:
    leaves = f"{10**depth:,}"
    progress(f"a page of {leaves} leaf contexts")
    program = Command([lab.builder.program(PROGRAMS / "contexts.c", ARCPROF), depth])
    # With the default budget, most of the paths would be merged.
    lab.run(program.with_env(ARCPROF_MAX_MEMORY="2G"))
    page, empty = lab.scratch / "profile.html", lab.scratch / "empty.html"
    export_seconds = run(lab.tool("export", "html", "-o", page)).seconds
    empty.write_text("<!DOCTYPE html>")
    if f">{leaves}</td>" not in _chromium(page, "--dump-dom").stdout:
        raise BenchmarkError(f"the page does not show the leaf's {leaves} calls")

    paint = f"--screenshot={lab.scratch / 'page.png'}"
    seconds = statistics.median(
        _chromium(page, paint).seconds - _chromium(empty, paint).seconds for _ in range(lab.rounds)
    )
    return [
        leaves,
        f"{export_seconds:.2f} s",
        f"{page.stat().st_size / MEGABYTE:.1f} MB",
        OPENING.judge(seconds, applies=depth == TARGET_DEPTH),
        str(OPENING) if depth == TARGET_DEPTH else "",
    ]


def _chromium(page: Path, task: str) -> Outcome:
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        flags = [*_FLAGS, *as_root, f"--user-data-dir={folder}", task]
        return run(Command(["chromium", *flags, page.as_uri()]))
