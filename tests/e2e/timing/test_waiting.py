"""Time off the CPU: how much, in which function and on which line."""

import functools

import pytest
import timed_programs
from timed_programs import MS, SOURCES, build_vendor, clocked, line_of, line_times, running, timed

WAIT = 100 * MS  # the least that waiting.c waits


@pytest.fixture(scope="module")
def play(module_work):
    program = module_work.compile(SOURCES / "waiting.c", libraries=[build_vendor(module_work)])
    return functools.partial(timed_programs.play, module_work, program)


def check_wait(wait_ns, reading, least=WAIT):
    assert 0.9 * least <= wait_ns <= 1.05 * (reading.elapsed - reading.cpu) + MS


@pytest.mark.parametrize("name", ["on_sleep", "on_pipe", "on_mutex", "on_condition"])
def test_a_wait_is_told_from_work_and_stands_on_its_line(play, module_work, name, mode):
    profile, clock = play(name, mode)
    check_wait(profile.function(name)["wait_ns"], clock[name][0])
    assert clocked(profile, name) == timed(30)
    _, waited = line_times(module_work, name)[line_of("waiting.c", f"waits {name}")]
    check_wait(waited, clock[name][0])


def test_a_wait_in_an_uninstrumented_library_belongs_to_its_caller(play, mode):
    profile, clock = play("on_library", mode)
    check_wait(profile.function("on_library")["wait_ns"], clock["on_library"][0])
    assert clocked(profile, "on_library") == timed(30)


def test_a_busy_system_call_takes_no_share_of_anothers_wait(play, module_work):
    _, clock = play("two_sites")
    _, waited = line_times(module_work, "two_sites")[line_of("waiting.c", "asleep in the kernel")]
    check_wait(waited, clock["two_sites"][0])


def test_many_short_waits_are_not_taken_for_work(play, mode):
    profile, clock = play("short_waits", mode)
    (reading,) = clock["short_waits"]
    assert sum(map(running, profile.functions)) <= 1.1 * reading.cpu + 5 * MS
    # The rest of the waiting is preemption, wherever that struck.
    assert profile.function("nap")["wait_ns"] >= 0.5 * 1000 * 50_000
    assert profile.function("nap")["wait_ns"] <= 1.05 * (reading.elapsed - reading.cpu) + MS


def test_idle_threads_wait_until_the_exit_and_bury_nothing(play, module_work, mode):
    profile, _ = play("idle_threads", mode)
    for name, threads in (("idle", 4), ("idle_in_library", 1)):
        assert profile.function(name)["wait_ns"] >= 0.9 * threads * WAIT
        assert running(profile.function(name)) < 10 * MS
    report = module_work.tool("report", "--flat", "--top", "1").stdout
    assert " busy\n" in report.split("Flat profile:")[1]


@pytest.mark.parametrize("way", ["sleep", "lock", "library"])
def test_a_quick_function_that_blocks_once_is_charged_with_the_wait(play, way, mode):
    profile, clock = play(f"once_by_{way}", mode)
    quick = profile.function(f"quick_{way}")
    assert quick["calls"] == 1_000_000
    # A known limit: nothing marks a wait inside uninstrumented code below an untimed function.
    waiter = profile.function("once_by_library") if (way, mode) == ("library", "auto") else quick
    check_wait(waiter["wait_ns"], clock[f"once_by_{way}"][0])
    if mode == "exact":
        assert quick["slowest_ns"] >= 0.9 * WAIT


def test_the_slowest_call_and_when_it_began(play, mode):
    profile, clock = play("requests", mode)
    request = profile.function("request")
    assert 0.95 * 60 * MS <= request["slowest_ns"]

    # The clocks have different origins, so place the call by what came before and after it.
    calls = clock["request"]
    since_main = request["slowest_at_ns"] - profile.function("requests")["slowest_at_ns"]
    unexplained = clock["requests"][0].elapsed - sum(call.elapsed for call in calls)
    began = clock["requests"][0].began + since_main
    assert any(
        call.began - unexplained - MS <= began <= call.began + call.elapsed - 55 * MS
        for call in calls
        if 1.05 * call.elapsed >= request["slowest_ns"]
    )
