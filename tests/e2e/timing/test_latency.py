"""Percentiles, slowest calls and `arcprof latency`, against the program's own clock."""

import json
import math
import re

import pytest
from harness import CHECKOUT, PREFIX

MS = 1_000_000


@pytest.fixture(scope="module")
def app(module_work):
    return module_work.compile("times/latency.c", flags=[f"-I{PREFIX}/include"])


def play(work, app, scenario, **env):
    """The durations that the program has measured itself."""
    return [int(line.split()[1]) for line in work.run(app, scenario, env=env).stdout.splitlines()]


def test_named_calls_add_up_over_threads_processes_and_merges(work, app):
    # The program's clock would include a sample's time, which a duration leaves out.
    readings = play(work, app, "family", ARCPROF_TIME="store", ARCPROF_SAMPLE_HZ=0)
    inside, outside = sorted(readings[::2]), sorted(readings[1::2])
    work.tool("merge", work.profiles, "-o", "merged")
    for source in (work.profiles, "merged"):
        profile = work.profile(source)
        latency = profile.function("store")["latency"]
        assert (latency["timed_calls"], latency["untimed_calls"]) == (2400, 0)
        for key, share in (("p50_ns", 0.5), ("p90_ns", 0.9), ("p99_ns", 0.99)):
            rank = math.ceil(share * 2400) - 1
            assert 0.95 * inside[rank] <= latency[key] <= 1.05 * outside[rank]
        assert 0.95 * inside[-1] <= latency["max_ns"] <= 1.01 * outside[-1]
        assert not latency["max_is_lower_bound"]

        slowest = latency["slowest"]
        durations = [call["duration_ns"] for call in slowest]
        assert len(slowest) == 10 and durations == sorted(durations, reverse=True)
        for call in slowest:
            whole = pytest.approx(call["duration_ns"], abs=20)
            assert call["running_ns"] + call["blocked_ns"] + call["preempted_ns"] == whole
            assert sum(part["self_ns"] for part in call["inside"]) == whole
            assert call["pid"] in {process["pid"] for process in profile.processes}

        text = work.tool("latency", "store", source).stdout
        assert "All 2400 calls were timed." in text and "typical" in text
        verdict = text.splitlines()[-1]
        assert verdict.startswith("Calls above p99 spend")
        # A busy machine adds a cause of its own.
        assert "blocked in a sleep in throttle, called from make_room" in verdict or re.search(
            r"(8[5-9]|9\d|100)% of their extra time preempted", verdict
        )


def test_a_sample_stands_for_the_untimed_calls(work, app):
    play(work, app, "steady")
    latency = work.profile().function("lookup")["latency"]
    assert latency["untimed_calls"] > 10_000 and latency["drawn_calls"] > 100
    assert latency["timed_calls"] + latency["untimed_calls"] == 40_000
    assert 0.95 * 3000 <= latency["p50_ns"] <= 1.05 * 3000 + 300
    assert 0.95 * 6000 <= latency["p90_ns"] <= 1.05 * 6000 + 300
    assert latency["max_is_lower_bound"]
    text = work.tool("latency", "lookup").stdout
    assert f"{latency['timed_calls']} of 40000 calls" in text and "ARCPROF_TIME=lookup" in text


def test_a_sample_inside_a_hook_leaves_no_call_without_time(work, app):
    play(work, app, "multiplying", ARCPROF_TIME="multiply", ARCPROF_SAMPLE_HZ=10000)
    text = work.tool("latency", "multiply").stdout
    assert "All 1000000 calls were timed." in text
    assert re.search(r"from +to .*\n *(\S+) ", text)[1] != "0"


def test_the_first_calls_never_pass_for_the_distribution(work, app):
    play(work, app, "stalls", ARCPROF_SAMPLE_HZ=0)
    latency = work.profile().function("outer")["latency"]
    assert [latency[key] for key in ("p50_ns", "p90_ns", "p99_ns", "p999_ns")] == [None] * 4
    text = work.tool("latency", "outer").stdout
    assert "no fair sample" in text and "Distribution" not in text


def test_a_rare_stall_bounds_its_untimed_callers(work, app):
    took = play(work, app, "stalls", ARCPROF_TIMELINE="1M")
    profile = work.profile()
    trace = json.loads(work.tool("export", "trace").stdout)["traceEvents"]
    for name, most_ns in zip(("in_callee", "in_system_call", "in_lock"), took, strict=True):
        function = profile.function(name)
        assert function["slowest_is_lower_bound"] and 19 * MS <= function["slowest_ns"] <= most_ns
        call = function["latency"]["slowest"][0]
        assert call["blocked_ns"] >= 10 * MS and call["caller"] == profile.function("outer")["id"]
        place = profile.function("throttle") if name == "in_callee" else function
        assert call["inside"][0]["function"] == place["id"]
        assert max(event["dur"] for event in trace if event["name"] == name) >= 19_000
    assert "in in_lock (blocked on a lock)" in work.tool("latency", "outer").stdout
    outer = profile.function("outer")["latency"]["slowest"]
    assert sum(call["duration_ns"] >= 19 * MS for call in outer) >= 3


def test_a_function_that_turns_slow_is_timed_again(work, app):
    play(work, app, "turning")
    latency = work.profile().function("turns_slow")["latency"]
    assert latency["timed_calls"] > 500 and latency["untimed_calls"] > 90_000
    # Slow calls were drawn, and must not stand for the quick ones before them.
    assert (latency["p50_ns"] or 0) < 1000 and (latency["p90_ns"] or 0) < 1000


def test_a_reset_and_a_pause_leave_calls_out(work, app, mode):
    play(work, app, "reset", ARCPROF_MODE=mode)
    function = work.profile().function("make_room")
    latency = function["latency"]
    assert latency["timed_calls"] == len(latency["slowest"]) == 3
    assert sum(call["duration_ns"] for call in latency["slowest"]) <= 1.05 * function["total_ns"]


def test_the_slowest_call_outlives_the_ring(work, app):
    play(work, app, "early", ARCPROF_TIMELINE="1K")
    export = work.tool("export", "trace")
    trace = json.loads(export.stdout)
    first, inner = [e for e in trace["traceEvents"] if e["name"] in ("make_room", "throttle")][:2]
    assert (first["name"], inner["name"]) == ("make_room", "throttle")
    assert first["args"]["among_slowest"] and first["dur"] >= inner["dur"] >= 20_000
    shown = sum(event["ph"] == "X" for event in trace["traceEvents"])
    assert trace["otherData"]["dropped_calls"] == 2 * 301 + 1 - shown
    assert "rings dropped" in export.stderr


def test_a_call_that_ends_in_a_jump_has_only_lower_bounds(work, app):
    play(work, app, "jumping")
    profile = work.profile()
    latency = profile.function("dispatch")["latency"]
    assert latency["lacks_tail_call"] and latency["max_is_lower_bound"]
    assert latency["slowest"][0]["lower_bound"]
    assert not profile.function("make_room")["latency"]["lacks_tail_call"]
    text = work.tool("latency", "dispatch").stdout
    assert "-fno-optimize-sibling-calls" in text and re.search(r"max\n( *!?>=\S+){5}\n", text)


def test_a_name_that_matches_nothing_is_reported(work, app):
    play(work, app, "reset", ARCPROF_TIME="make_rom, throttle,ns::make_room,zzz")
    work.tool("merge", work.profiles, "-o", "merged")
    for source in (work.profiles, "merged"):
        said = [text for text in work.profile(source).warnings if "to be timed" in text]
        assert [text.split("'")[1] for text in said] == ["make_rom", "ns::make_room", "zzz"]
        assert all(text.endswith("The nearest: make_room.") for text in said[:2])
        assert "inlined" in said[2]


def test_profiles_without_durations_say_why(work):
    samples = CHECKOUT / "tests" / "samples"
    assert "older" in work.tool("latency", "nap", samples / "version-3.arcprof", status=1).stderr
    light = samples / "version-3-light.arcprof"
    assert "light" in work.tool("latency", "nap", light, status=1).stderr
