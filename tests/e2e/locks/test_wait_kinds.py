"""Waiting time by its kind, in `report --waits` and in `top`."""

import re
import subprocess

import pytest
from harness import LIGHT_FLAG, TOOL
from server import eventually

UNITS = {"ns": 1e-6, "us": 1e-3, "ms": 1, "s": 1e3}


@pytest.fixture(scope="module")
def program(module_work):
    return module_work.compile("locks/waits.c")


def waiters(report):
    """{(kind, function): milliseconds}"""
    rows = re.findall(r"^(\S+) +([\d.]+)(\w+) .* (\S+)$", report.split("that wait:")[1], re.M)
    return {(kind, name): float(time) * UNITS[unit] for kind, time, unit, name in rows}


def check_kinds(report):
    found = waiters(report)
    for pair in [("sleep", "sleeper"), ("lock", "shut_out"), ("I/O", "reader")]:
        assert found[pair] > 100
    shares = re.findall(r"^ *([\d.]+) +\S+ +(?:lock|I/O|sleep|other|preempted) ", report, re.M)
    assert sum(map(float, shares)) == pytest.approx(100, abs=0.3)
    return found


def test_each_wait_has_its_kind_even_if_it_is_open_at_the_exit(work, program):
    work.run(program)
    report = work.tool("report", "--waits").stdout
    found = check_kinds(report)
    assert found["idle", "unemployed"] > 300 and found.get(("sleep", "unemployed"), 0) < 150

    work.tool("merge", work.profiles, "-o", "merged.arcprof")
    assert waiters(work.tool("report", "--waits", "merged.arcprof").stdout) == found


def test_a_light_build_has_the_kinds_too(work):
    work.run(work.compile("locks/waits.c", flags=[LIGHT_FLAG]))
    report = work.tool("report", "--waits").stdout
    check_kinds(report)
    assert re.search(r"^ +\d+ms +idle ", report, re.M)


def test_top_keeps_idle_threads_out_of_its_waiting(work, program):
    def shares():
        top = work.tool("top", process.pid, "-n", "1", "-d", "0.2", status=None).stdout
        found = {kind: int(share) for share, kind in re.findall(r"(\d+)% ([\w/]+)", top)}
        return found if found.get("idle", 0) > 280 else None

    with subprocess.Popen([program, "stay"], cwd=work.folder) as process:
        try:
            found = eventually(shares)
        finally:
            process.kill()
    expected = {"waiting": 200, "idle": 300, "I/O": 100, "sleep": 100, "lock": 0}
    assert {kind: found[kind] for kind in expected} == pytest.approx(expected, abs=20)


def test_top_and_report_name_a_wait_outside_counted_code_alike(work):
    library = work.compile(work.write("library.c", "void counted(void) {}"), output="libcounted.so")
    source = """
        #include <unistd.h>
        void counted(void);
        int main(void) { counted(); return write(1, "\\n", 1) + pause(); }
    """
    host = work.compile(work.write("host.c", source), libraries=[library], plugin=False)
    command = [TOOL, "record", "--", host]
    with subprocess.Popen(command, cwd=work.folder, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            top = work.tool("top", process.pid, "-n", "1", "-d", "0.1").stdout
            report = work.tool("report", "--waits").stdout
        finally:
            process.kill()
    assert "[outside instrumented code]" in top and "[outside instrumented code]" in report
