"""The report on a terminal: width, colour and progress."""

import contextlib
import fcntl
import os
import pty
import re
import shlex
import struct
import subprocess
import termios
import time
from pathlib import Path

import pytest
from harness import TOOL
from report_programs import SOURCES, record_mixed, record_single
from server import eventually

EVERY_PART = ("--objects", "--threads", "--flat", "--tree", "--bottom-up", "--graph")
PROGRESS_DELAY = 0.5


@pytest.fixture(scope="module")
def mixed(module_work):
    return record_mixed(module_work)


def read_to_end(screen):
    output = b""
    with contextlib.suppress(OSError):  # how a terminal says that its other end is closed
        while piece := os.read(screen, 65536):
            output += piece
    os.close(screen)
    return output


def on_terminal(work, *arguments, columns=80, env=None, status=0):
    """What the tool writes to standard output, when that is a terminal."""
    screen, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    command = [TOOL, *arguments, work.profiles]
    with subprocess.Popen(command, stdout=device, env={"TERM": "xterm"} | (env or {})) as tool:
        os.close(device)
        output = read_to_end(screen)
    assert tool.returncode == status
    return output.decode().replace("\r\n", "\n")


def uncoloured(text):
    return re.sub(r"\x1b\[[\d;]*m", "", text)


@pytest.mark.parametrize("columns", [44, 60, 80, 132])
def test_every_line_fits(mixed, columns):
    for parts in (), EVERY_PART:
        lines = uncoloured(on_terminal(mixed, "report", *parts, columns=columns)).splitlines()
        assert [line for line in lines if len(line) > columns] == []
        assert any(re.search(r" 100 .* churn$", line) for line in lines)


def test_long_names_are_shortened_only_on_a_terminal(work):
    options = "report", "--full-names", *EVERY_PART
    piped = record_single(work, "overloads.cpp").tool(*options, env={"COLUMNS": 70}).stdout
    assert max(map(len, piped.splitlines())) > 200
    text = on_terminal(work, *options, columns=200, env={"COLUMNS": "70", "NO_COLOR": "1"})
    assert max(map(len, text.splitlines())) <= 70
    assert "shop::add(...)" in text


def test_colour_is_only_for_a_terminal_that_wants_it(mixed):
    coloured = on_terminal(mixed, "report")
    assert coloured != uncoloured(coloured)
    assert on_terminal(mixed, "report", env={"NO_COLOR": ""}) == coloured
    for env in {"NO_COLOR": "1"}, {"TERM": "dumb"}:
        assert on_terminal(mixed, "report", env=env) == uncoloured(coloured)
    on_terminal(mixed, "report", "-o", mixed.folder / "report.txt")
    assert (mixed.folder / "report.txt").read_text() == mixed.tool("report").stdout


def test_a_bare_report_is_one_screen_whose_commands_work(mixed):
    text = uncoloured(on_terminal(mixed, "report", columns=160))
    assert len(text.splitlines()) < 24
    assert re.search(r"^Hottest: .*% +main > .*(churn|crunch)$", text, re.MULTILINE)
    assert re.search(r"% is in libvendor.so, whose heaviest caller is main", text)
    commands = re.findall(r"^ {12}arcprof (.*)", text.replace("\\\n", ""), re.MULTILINE)
    assert any(command.startswith("annotate churn") for command in commands)
    for command in commands:
        assert mixed.tool(*shlex.split(command)).stdout
    assert "Findings:" in mixed.tool("report", "--summary").stdout
    assert "Findings:" not in mixed.tool("report").stdout


def test_a_slow_call_is_a_finding_unless_it_was_idle(work):
    work.run(work.compile(SOURCES / "outlier.c"), env={"ARCPROF_TIME": "put,take"})
    text = work.tool("report", "--summary").stdout
    assert re.search(r"A call of put took [\d.]+ms; .*\n +arcprof latency put\n", text)
    assert "A call of take" not in text


def test_a_binary_export_is_kept_off_the_terminal(mixed):
    assert on_terminal(mixed, "export", "pprof", status=2) == ""


def is_writing_to_stderr(pid):
    """The file has the number and the arguments of the system call that the process sleeps in."""
    return Path(f"/proc/{pid}/syscall").read_text().split()[1:2] == ["0x2"]


def test_long_work_shows_progress_and_wipes_it(mixed):
    screen, device = pty.openpty()
    termios.tcflow(device, termios.TCOOFF)  # holds the tool up at its first message
    tool = subprocess.Popen(
        [TOOL, "report"],
        env={"ARCPROF_DIR": mixed.profiles},
        stdout=subprocess.DEVNULL,
        stderr=device,
    )
    eventually(lambda: is_writing_to_stderr(tool.pid))
    # Its clock has started by now, and progress shows once that has run for so long.
    time.sleep(PROGRESS_DELAY)
    termios.tcflow(device, termios.TCOON)
    os.close(device)
    message, progress = read_to_end(screen).split(b"\n")
    assert tool.wait() == 0
    assert b"newest run" in message
    assert progress.startswith(b"\rarcprof: reading profiles") and progress.endswith(b"  \r")
