"""Threads that are still parked when the process ends have their names."""

import signal
from functools import partial

import pytest


NAMES = ["by_itself", "by_prctl", "by_main"]


@pytest.fixture(params=["plugin", "record"])
def start(request, work):
    app = work.compile("running/named_threads.c", plugin=request.param == "plugin")
    return (
        partial(work.run, app)
        if request.param == "plugin"
        else partial(work.tool, "record", "--", app)
    )


def test_after_an_exit(work, start):
    start("exit")
    assert set(work.tool("report", "--threads").stdout.split()) >= {*NAMES, "unseen"}


def test_after_a_kill(work, start):
    """This reads the file, since a report leaves out a thread that was killed before any sample."""
    start("kill", status=-signal.SIGKILL)
    (file,) = work.profiles.iterdir()
    assert [name for name in NAMES if f"{name}\0".encode() in file.read_bytes()] == NAMES
