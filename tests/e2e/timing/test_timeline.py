"""What ARCPROF_TIMELINE records, as `export trace` shows it."""

import collections
import json
import signal

import pytest
from harness import PREFIX


@pytest.fixture(scope="module")
def app(module_work):
    return module_work.compile("live/timeline.cpp", flags=[f"-I{PREFIX}/include"])


class Trace:
    """Each call gets a "path" from its place in time. Calls that do not nest fail the test."""

    def __init__(self, work, app, scenario, size="1M", mode="exact", status=0):
        work.run(app, scenario, env={"ARCPROF_TIMELINE": size, "ARCPROF_MODE": mode}, status=status)
        self.data = json.loads(work.tool("export", "trace").stdout)
        self.dropped = self.data["otherData"]["dropped_calls"]
        self.calls = [event for event in self.data["traceEvents"] if event["ph"] == "X"]
        stacks = collections.defaultdict(list)
        for call in self.calls:
            call["end"] = call["ts"] + call["dur"]
            stack = stacks[call["pid"], call["tid"]]
            while stack and stack[-1]["end"] <= call["ts"] and stack[-1]["end"] < call["end"]:
                stack.pop()
            assert not stack or stack[-1]["ts"] <= call["ts"] <= call["end"] <= stack[-1]["end"]
            stack.append(call)
            call["path"] = ">".join(frame["name"] for frame in stack)

    def paths(self):
        return [call["path"] for call in self.calls]

    def only(self, name):
        (call,) = [call for call in self.calls if call["name"] == name]
        return call


def test_exact_holds_every_call(work, app):
    trace = Trace(work, app, "steady")
    assert collections.Counter(trace.paths()) == {
        "main": 1,
        "main>steady": 1,
        "main>steady>batch": 40,
        "main>steady>batch>tiny": 2000,
        "main>steady>batch>nap": 40,
    }
    assert trace.dropped == 0
    assert all(
        call["args"]["caller"] == ([None] + call["path"].split(">"))[-2] for call in trace.calls
    )
    assert all(list(call["args"]) == ["caller"] for call in trace.calls)
    assert all(call["dur"] >= 199 for call in trace.calls if call["name"] == "nap")
    assert work.profile().calls("tiny") == 2000


def test_auto_leaves_out_tiny_hot_functions(work, app):
    trace = Trace(work, app, "steady", mode="auto")
    counts = collections.Counter(c["path"] for c in trace.calls if "lower_bound" not in c["args"])
    assert counts["main>steady>batch"] == counts["main>steady>batch>nap"] == 40
    assert counts["main>steady>batch>tiny"] < 2000 == work.profile().calls("tiny")
    left_out = 2000 - counts["main>steady>batch>tiny"]
    assert {"name": "tiny", "calls": 2000, "untimed_calls": left_out} in (
        trace.data["otherData"]["untimed_functions"]
    )
    assert f"leaves out {left_out} calls" in " ".join(trace.data["otherData"]["notes"])


def test_the_last_moments_survive_a_crash(work, app):
    trace = Trace(work, app, "crash", size="4K", status=-signal.SIGKILL)
    assert trace.paths()[:3] == ["main", "main>crash", "main>crash>steady"]
    assert trace.paths()[-2:] == ["main>crash>steady>batch>nap", "main>crash>last_words"]
    assert trace.only("last_words")["args"] == {"caller": "crash", "unfinished": True}
    assert trace.only("steady")["args"] == {"caller": "crash", "among_slowest": True}
    assert trace.only("crash")["args"]["began_earlier"]
    assert 120 < sum("among_slowest" not in call["args"] for call in trace.calls) < 140
    # A ring of this size holds three naps.
    assert sum(call["name"] == "nap" for call in trace.calls) >= 10
    assert trace.dropped + len(trace.calls) == sum(
        f["calls"] or 0 for f in work.profile().functions
    )


def test_throws_jumps_and_switches_end_the_frames_that_they_leave(work, app, mode):
    paths = [
        path.removeprefix("main>leaps>") for path in Trace(work, app, "leaps", mode=mode).paths()
    ]
    assert paths[2:] == [
        *("dive", "dive>dive", "dive>dive>dive", "nap"),
        *("dive", "dive>dive", "nap"),
        *("on_fiber", "on_fiber>nap", "tiny", "on_fiber", "on_fiber>nap"),
    ]


def test_a_pause_pushes_nothing_out_of_the_ring(work, app, mode):
    trace = Trace(work, app, "window", size="1K", mode=mode)
    assert trace.paths()[:4] == [
        "main",
        "main>window",
        "main>window>wanted",
        "main>window>wanted>batch",
    ]
    assert trace.paths()[-1] == "main>window>wanted>batch>nap" and len(trace.calls) <= 7
    assert trace.dropped == 0
    assert trace.only("main")["dur"] * 1000 == pytest.approx(
        work.profile().processes[0]["elapsed_ns"], abs=100
    )


def test_threads_that_come_and_go_in_a_pause_push_nothing_out(work, app):
    calls = [
        call for call in Trace(work, app, "churn", size="1K").calls if call["name"] == "in_child"
    ]
    assert len({call["tid"] for call in calls}) == 5


def test_deep_regions_all_end(work, app):
    calls = Trace(work, app, "nest").calls
    assert len(calls) == 2003 and all(list(call["args"]) == ["caller"] for call in calls)


def test_rings_leave_room_for_a_window(work, app):
    limits = {"ARCPROF_MAX_MEMORY": "1M", "ARCPROF_TIMELINE": "1M"}
    work.run("sh", "-c", f"ulimit -v 400000; exec {app} churn", env=limits)
    assert work.profile().calls("in_child") == 5 and work.profile().calls("in_thread") == 0


def test_threads_and_processes_are_on_one_clock(work, app):
    trace = Trace(work, app, "family")
    calls = [trace.only(name) for name in ("nap", "in_thread", "in_child", "tiny")]
    assert all(earlier["end"] <= later["ts"] for earlier, later in zip(calls, calls[1:]))
    assert len({call["tid"] for call in calls}) == 3 and len({call["pid"] for call in calls}) == 2
    assert trace.only("in_child")["path"] == "main>family>in_child"
    names = [e["args"]["name"] for e in trace.data["traceEvents"] if e["name"] == "thread_name"]
    assert any("helper" in name for name in names)


def test_a_ring_that_has_no_room_loses_no_call(work, app):
    run = work.run("sh", "-c", f"ulimit -f 4096; ARCPROF_TIMELINE=64M exec {app} steady")
    assert run.stderr == ""
    assert work.profile().calls("tiny") == 2000
    assert "ARCPROF_TIMELINE" in work.tool("export", "trace", status=1).stderr
