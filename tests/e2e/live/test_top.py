"""`arcprof top`, in tmux and in a pipe, against a server with plugins."""

import re
import shlex
import threading

import pytest
from harness import TOOL
from server import Server, build_server, eventually


@pytest.fixture(scope="module")
def command(module_work):
    return build_server(module_work)


@pytest.fixture
def server(work, command):
    with Server(work, command) as running:
        yield running


class Terminal:
    def __init__(self, work, shell_command):
        self.work = work
        self.tmux("-f", "/dev/null", "new-session", "-d", "-x", "120", "-y", "30", shell_command)

    def tmux(self, *arguments):
        return self.work.run(
            "tmux", "-u", "-S", "tmux", *arguments, env={"SHELL": "/bin/sh"}
        ).stdout

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def shows(self, pattern):
        """The screen, once the pattern is on it."""
        found = eventually(
            lambda: re.search(pattern, self.tmux("capture-pane", "-p"), re.MULTILINE)
        )
        return found.string


def rows_of(table):
    """{function: (self%, total%, wait%, calls/s, thread, object)} of one batch table."""
    row = r"^ *(\S+) +(\S+) +(\S+) +(\S+)  (\d+ threads|\S+) +(\S+) +(.+)$"
    return {match[-1]: match[:-1] for match in re.findall(row, table, re.MULTILINE)}


def test_the_screen_sorts_and_opens_callers_and_callees(work, server):
    top = shlex.join([str(TOOL), "top", "-d", "0.3", str(server.pid)])
    with server.under_load():
        terminal = Terminal(work, f"{top}; echo status $?; sleep 60")
        try:
            screen = terminal.shows(r"\*self%.*\n.*worker-\d/\d+ +lib(primes|collatz).so")
            assert f"server (pid {server.pid})" in screen and "5 threads" in screen
            terminal.press("c")
            terminal.shows(r"\*calls/s.*\n.*libcollatz.so +next_term\n.*libprimes.so +is_prime")
            terminal.press("Space")
            terminal.shows("held")
            terminal.press("Enter")
            terminal.shows(r"Callers of next_term.*\n.*length_from\nCallees of next_term\n\n")
            terminal.press("Down", "Enter")
            terminal.shows(r"Callers of length_from.*\n.*handle\nCallees.*\n.*next_term")
            terminal.press("Left", "Left", "w")
            terminal.shows(r"\*wait% +kind.*\n.*(idle|I/O) .*\d threads +server +(work|serve)$")
            terminal.press("H")
            assert (
                len(re.findall(r"worker-\d/\d+ +server +work$", terminal.shows("worker-4"), re.M))
                > 1
            )
            terminal.tmux("resize-window", "-x", "20", "-y", "4")
            terminal.press("End", "Home", "Space")
            terminal.tmux("resize-window", "-x", "120", "-y", "30")
            work.tool("control", "stop", server.pid)
            terminal.shows("is paused")
            terminal.press("q")
            terminal.shows("^status 0")
        finally:
            terminal.tmux("kill-server")


def test_a_table_covers_only_its_own_interval(work, server):
    server.ask("collatz 2000")
    with server.under_load():
        options = ["-n", "2", "-d", "0.5", "--sort", "calls", "--top", "500"]
        busy = work.tool("top", server.pid, *options).stdout
    tables = busy.split("\n\n")
    assert len(tables) == 2 and "\x1b" not in busy
    rows = rows_of(tables[1])
    assert list(rows)[1] == "next_term" and rows["is_prime"][5] == "libprimes.so"
    assert re.fullmatch(r"[\d.]+[kM]", rows["next_term"][3]) and rows["main"][3] == "0"

    idle = rows_of(work.tool("top", server.file, "--batch", "--count", "1", "-d", "0.2").stdout)
    assert "next_term" not in idle
    assert 95 < float(idle["main"][2]) < 105 and idle["work"][4] == "4 threads"


def test_it_ends_with_its_reader_or_its_process(work, server):
    top = shlex.join([str(TOOL), "top", "-d", "0.1", str(server.pid)])
    piped = work.run("bash", "-o", "pipefail", "-c", f"{top} | head -1")
    assert piped.stdout.startswith("server (pid") and piped.stderr == ""

    script = f"{top} | (read line; kill {server.pid}; cat)"
    threading.Thread(target=server.process.wait).start()
    assert "the process has ended" in work.run("bash", "-o", "pipefail", "-c", script).stderr


@pytest.mark.parametrize("option", [["-d", "0"], ["-d", "soon"], ["-n", "0"], ["--sort", "age"]])
def test_wrong_usage(work, option):
    work.tool("top", "1", *option, status=2)
