"""Time that samples or the clock alone would give to the wrong function, or to none."""

import functools
from pathlib import Path

import pytest
import timed_programs
from timed_programs import MS, SOURCES, build_vendor, clocked, running, timed


@pytest.fixture(scope="module")
def play(module_work):
    program = module_work.compile(SOURCES / "elusive.c", libraries=[build_vendor(module_work)])
    return functools.partial(timed_programs.play, module_work, program)


def check_running(profile, clock, name, within):
    assert running(profile.function(name)) == pytest.approx(clock[name][0].cpu, rel=within)


def metric(function, name):
    return function["metrics"][name]["self"]


@pytest.mark.parametrize("scenario", ["fixed_rate", "fixed_rate_without_perf"])
def test_stages_of_a_loop_in_step_with_the_tick_get_their_own_time(play, scenario):
    profile, clock = play(scenario)
    for name, within in ("decode", 0.35), ("mix", 0.25):
        function = profile.function(name)
        # A busy machine puts the loop out of step, and may leave it only a few dozen samples. Their
        # error bar then says so. This is three standard deviations.
        chance = 1.5 * function["self_error_ns"]
        assert running(function) == pytest.approx(clock[name][0].cpu, rel=within, abs=chance)


@pytest.mark.parametrize("scenario", ["short_threads", "short_children"])
def test_time_of_threads_too_short_for_a_sample_reaches_its_function(play, scenario):
    profile, clock = play(scenario)
    check_running(profile, clock, "checksum", within=0.35)
    assert profile.function("checksum")["estimated"]


def test_page_faults_are_the_time_of_the_function_that_meets_them(play, mode):
    profile, clock = play("page_faults", mode)
    check_running(profile, clock, "touch", within=0.25)
    check_running(profile, clock, "compute", within=0.35)


def test_a_wait_for_memory_stays_with_the_function_that_loads(play, mode):
    profile, clock = play("cache_misses", mode)
    check_running(profile, clock, "follow", within=0.4)
    # AMD's processors finish a load before they read the clock, which then needs no correction.
    if mode == "auto" or "GenuineIntel" in Path("/proc/cpuinfo").read_text():
        assert profile.function("follow")["self_estimated"]


@pytest.mark.skipif(not timed_programs.has_perf_events(), reason="perf events are forbidden here")
def test_a_run_of_a_third_of_a_second_gives_a_useful_profile(play):
    profile, _ = play("brief_run")
    (process,) = profile.processes
    assert process["samples"] >= 300
    assert profile.warnings == []
    both = running(profile.function("decode")) + running(profile.function("mix"))
    assert running(profile.function("mix")) / both == pytest.approx(0.75, abs=0.12)


def test_preemption_follows_running_time_and_is_never_blocking(play, module_work):
    profile, clock = play("preempted")
    (work,), (asleep,) = clock["brief_run"], clock["asleep"]
    functions = [profile.function(name) for name in ("brief_run", "decode", "mix")]
    lost = sum(metric(function, "preempted") for function in functions)
    assert work.elapsed - work.cpu > 100 * MS
    assert lost == pytest.approx(work.elapsed - work.cpu, rel=0.25)
    for function in functions:
        share = running(function) / sum(map(running, functions))
        assert metric(function, "preempted") == pytest.approx(share * lost, abs=0.15 * lost)
    for function in [*functions, profile.function("rival")]:
        assert metric(function, "blocked") < 0.1 * lost
    assert 85 * MS <= metric(profile.function("preempted"), "blocked") <= asleep.elapsed + 30 * MS

    report = module_work.tool("report", "--flat").stdout
    waits = report.split("Longest waits")[1].split("Flat profile")[0]
    assert "Preempted:" in report and " preempted\n" in waits and " mix\n" not in waits


def test_a_wait_that_no_listed_call_explains_finds_its_function(play):
    profile, _ = play("unlisted_waits")
    assert profile.calls("fetch") == profile.calls("decode") == 200_000
    assert metric(profile.function("fetch"), "blocked") >= 0.8 * 10 * 30 * MS


def test_a_suspend_scales_no_time(play, mode):
    profile, clock = play("suspended", mode)
    if "suspend" not in clock:
        pytest.skip("time namespaces are forbidden here")
    assert clocked(profile, "before_suspend") == timed(50)
    assert clocked(profile, "after_suspend") == timed(100)
