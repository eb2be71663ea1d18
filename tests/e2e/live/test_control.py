"""`arcprof control`, and reading a process that is running."""

import os
import shutil
import subprocess
import time

import pytest
from harness import CHECKOUT, PREFIX
from server import Server, build_server, eventually


@pytest.fixture(scope="module")
def command(module_work):
    return build_server(module_work)


def test_a_running_process_is_steered_by_pid_file_or_folder(work, command, mode):
    def calls():
        return work.profile(server.file).calls("is_prime")

    with Server(work, command, {"ARCPROF_START": "paused", "ARCPROF_MODE": mode}) as server:
        assert server.ask("primes 1002") == ["168"]
        assert calls() == 0
        assert "is recording" in work.tool("control", "start", server.pid).stderr
        assert "already recording" in work.tool("control", "start", server.pid).stderr
        server.ask("primes 5002")
        assert calls() == 5000
        assert "is paused" in work.tool("control", "stop", server.file).stderr
        server.ask("primes 702", "collatz 50")
        assert calls() == 5000
        work.tool("control", "start", "arcprof.data")
        server.ask("primes 32")
        assert calls() == 5030
        assert "was reset" in work.tool("control", "reset", server.pid).stderr
        assert calls() == 0
        # These contexts are new, so the file grows past the windows that the tool has put in it.
        server.ask("primes 9", "collatz 100", "snapshot 0")
        server.quit()
    for profile in work.profile(), work.profile("server.arcprof"):
        assert (profile.calls("is_prime"), profile.calls("length_from")) == (7, 99)
        assert (
            profile.arc("work", "serve")["calls"] >= 1 and profile.arc(None, "work")["calls"] == 0
        )
        assert not [text for text in profile.warnings if "damaged" in text]


def test_the_file_grows_around_the_tools_windows(work):
    app = work.compile("live/growing.c", flags=[f"-I{PREFIX}/include"])
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([app], cwd=work.folder, **pipes) as process:
        process.stdout.readline()
        for depth in range(8, 14):
            work.tool("control", "reset", process.pid)
            process.stdin.write(f"{depth}\n")
            assert process.stdout.readline() == "0\n"
            profile = work.profile()
            assert profile.calls("leaf") == 2**depth
            assert not [text for text in profile.warnings if "damaged" in text]
            work.tool("control", "start", process.pid)
        process.stdin.close()
    assert process.returncode == 0


def test_every_output_of_a_busy_process_is_consistent(work, command):
    with Server(work, command, {"ARCPROF_TIMELINE": "16K"}) as server, server.under_load():
        server.ask("primes 100", "collatz 100")
        before = 0
        for _ in range(5):
            profile = work.profile()
            assert profile.processes[0]["ending"] == "running"
            assert not [text for text in profile.warnings if "damaged" in text]
            assert profile.calls("is_prime") == profile.arc_calls("handle", "is_prime") >= before
            before = profile.calls("is_prime")
            assert all(f["total_ns"] + 1 >= f["self_ns"] >= f["wait_ns"] for f in profile.functions)
        for export in ("callgrind", "gmon", "pprof", "folded", "dot", "html", "trace"):
            assert "damaged" not in work.tool("export", export, "-o", export).stderr
        assert "worker-4" in work.tool("report", "--threads").stdout
        assert "divisor" in work.tool("annotate", "is_prime").stdout


def test_a_sleeping_process_shows_only_the_time_since_a_reset(work, command):
    def main_after_waiting(least_ns):
        def look():
            main = work.profile().function("main")
            return main["wait_ns"] > least_ns and main

        return eventually(look)

    with Server(work, command) as server:
        server.ask("primes 100")
        main_after_waiting(0.3e9)
        before = time.monotonic_ns()
        work.tool("control", "reset", server.pid)
        reset = time.monotonic_ns()
        main_after_waiting(0.1e9)
        least = time.monotonic_ns() - reset
        main = work.profile().function("main")
        assert 0.9 * least < main["wait_ns"] <= main["total_ns"] < time.monotonic_ns() - before
        # Long enough that the stop, and no clock reading of the server's, must give the time.
        main_after_waiting(1.5e9)
        work.tool("control", "stop", server.pid)
        stopped = work.profile().function("main")["total_ns"]
    # It has been killed in its sleep.
    assert work.profile().function("main")["total_ns"] == pytest.approx(stopped, rel=0.001)


def test_a_process_lives_on_without_its_main_thread(work):
    source = """#include <pthread.h>
        #include <stdio.h>
        static pthread_t first;
        static void* stay(void* unused) {
          pthread_join(first, 0), puts("alone"), fflush(stdout), getchar();
          return unused;
        }
        int main(void) {
          pthread_t other;
          first = pthread_self(), pthread_create(&other, 0, stay, 0), pthread_exit(0);
        }"""
    app = work.compile(work.write("orphan.c", source))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([app], cwd=work.folder, **pipes) as process:
        process.stdout.readline()
        assert work.profile().processes[0]["ending"] == "running"
        assert "is paused" in work.tool("control", "stop", process.pid).stderr


def test_steering_does_not_make_the_file_grow_for_ever(work, command):
    with Server(work, command) as server:
        server.ask("primes 1000", "collatz 100")
        sizes = []
        for action in ["stop", "start", "reset"] * 4:
            work.tool("control", action, server.pid)
            sizes.append(server.file.stat().st_size)
    assert sizes[2] == sizes[-1]


@pytest.mark.parametrize("tool_command", [["control", "stop"], ["top"]], ids=" ".join)
def test_a_target_that_cannot_be_steered_is_explained(work, command, tool_command):
    def refusal(target):
        result = work.tool(*tool_command, target, status=1)
        assert result.stdout == "" and result.stderr.count("\n") == 1
        return result.stderr

    assert "is not being profiled" in refusal(os.getpid())
    assert "does not exist" in refusal("absent.arcprof")
    assert "not an arcprof profile" in refusal(CHECKOUT / "README.md")
    with Server(work, command) as server, Server(work, command) as other:
        assert f"{server.pid}" in refusal("arcprof.data")
        copy = shutil.copy(server.file, work.folder / "copy.arcprof")
        assert "this is a copy" in refusal(copy)
        other.file.unlink()
        assert "has been deleted" in refusal(other.pid)
    content = server.file.read_bytes()
    assert f"no process {server.pid} is running" in refusal(server.pid)
    assert "it has ended" in refusal(server.file)
    assert "no running process" in refusal("arcprof.data")
    assert server.file.read_bytes() == content


def test_wrong_usage(work):
    assert "start" in work.tool("control", "pause", "1", status=2).stderr
    work.tool("control", "start", status=2)


def test_a_function_is_named_for_timing_while_it_runs(work, command):
    def latency():
        work.tool("control", "reset", server.pid)
        server.ask("primes 5002")
        return work.profile().function("is_prime")["latency"] or {"timed_calls": 0}

    with Server(work, command) as server:
        server.ask("primes 20000")
        assert latency()["timed_calls"] < 5000
        said = work.tool("control", "time", server.pid, "is_prime", "is_prim").stderr
        assert "will time every call" in said and "The nearest: is_prime." in said
        assert eventually(lambda: latency()["timed_calls"] == 5000)
        # The process may also stand last, and its functions need not have run yet.
        work.tool("control", "time", "next_term", server.pid)
        server.ask("collatz 1000")
        term = work.profile().function("next_term")
        assert term["latency"]["timed_calls"] == term["calls"] > 1000
        assert "room" in work.tool("control", "time", server.pid, "x" * 2000, status=1).stderr
        work.tool("control", "time", server.pid, status=2)
        work.tool("control", "stop", server.pid, "is_prime", status=2)
