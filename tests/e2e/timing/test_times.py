"""Self times and totals, against the program's own clocks."""

import functools
import math

import pytest
import timed_programs
from timed_programs import (
    MS,
    SOURCES,
    check_total,
    clocked,
    line_of,
    line_times,
    running,
    sampled,
    timed,
)


@pytest.fixture(scope="module")
def play(module_work):
    program = module_work.compile(SOURCES / "running.c")
    return functools.partial(timed_programs.play, module_work, program)


def warns(profile, words):
    return any(words in warning for warning in profile.warnings)


def test_self_times_and_overhead_add_up_to_the_elapsed_time(play, mode):
    profile, clock = play("empty_calls", mode)
    (process,) = profile.processes
    assert clock["empty_calls"][0].elapsed <= 1.01 * profile.data["elapsed_ns"]
    assert profile.data["elapsed_ns"] <= 1.01 * process["elapsed_ns"]
    assert clocked(profile, "work") == timed(50)


def test_the_cost_of_timing_empty_calls_is_overhead(play):
    profile, clock = play("empty_calls", "exact")
    cpu = clock["chatter"][0].cpu
    assert running(profile.function("chatter")) + running(profile.function("nothing")) < 0.7 * cpu
    assert profile.data["overhead_ns"] > 0.3 * cpu


def test_uneven_callers_get_what_they_spent(play, mode):
    profile, clock = play("uneven", mode)
    for caller in ("often", "once"):
        check_total(profile.function(caller)["total_ns"], clock[caller])
        check_total(profile.arc(caller, "work")["total_ns"], clock[caller])
    assert not profile.function("work")["estimated"]
    assert not warns(profile, "too short")


def test_a_function_that_is_short_for_one_caller_is_still_timed_for_another(play, mode):
    profile, clock = play("short_for_one_caller", mode)
    check_total(profile.arc("lean", "serve")["total_ns"], clock["lean"])
    assert running(profile.function("serve")) >= 0.95 * clock["lean"][0].cpu


def test_a_long_call_after_many_short_ones_keeps_its_time(play, mode):
    profile, clock = play("short_at_first", mode)
    assert running(profile.function("serve")) == sampled(150)
    assert running(profile.function("short_at_first")) == sampled(50)
    assert profile.function("serve")["estimated"] == (mode == "auto")


def test_the_slowest_call_is_never_only_the_slowest_of_a_few(play, mode):
    profile, clock = play("slow_only_when_untimed", mode)
    serve = profile.function("serve")
    assert serve["slowest_is_lower_bound"] == (mode == "auto")
    # Only the time between its first and last sample is known of an untimed call.
    least = (0.5 if mode == "auto" else 0.95) * clock["serve"][0].cpu
    assert least <= serve["slowest_ns"] <= 1.05 * clock["serve"][0].elapsed


def test_recursion_counts_once(play, mode):
    profile, clock = play("recursion", mode)
    for name in ("descend", "ping"):
        check_total(profile.function(name)["total_ns"], clock[name])
        check_total(profile.arc("recursion", name)["total_ns"], clock[name])
        check_total(profile.function(name)["slowest_ns"], clock[name])
    assert profile.arc("descend", "descend")["total_ns"] == 0
    assert profile.arc("pong", "ping")["total_ns"] == 0
    for name in ("ping", "pong"):
        assert clocked(profile, name) == timed(sum(each.cpu for each in clock[f"in_{name}"]) / MS)


def test_threads_are_summed(play, mode):
    profile, clock = play("threads", mode)
    check_total(profile.function("work")["total_ns"], clock["work"])
    assert clocked(profile, "work") == timed(120)
    assert running(profile.function("threads")) < 20 * MS


@pytest.mark.parametrize("source", ["running.c", "throwing.cpp"], ids=["longjmp", "throw"])
def test_time_after_unwinding_belongs_to_the_catcher(work, source):
    program = work.compile(SOURCES / source)
    for mode in ("auto", "exact"):
        profile, clock = timed_programs.play(work, program, "unwinding", mode)
        check_total(profile.function("recover")["total_ns"], clock["recover"])
        assert running(profile.function("recover")) == sampled(60)
        assert running(profile.function("fail")) == sampled(30)
        assert profile.function("relay")["total_ns"] >= 0.95 * 30 * MS


def test_a_childs_samples_belong_to_the_frame_that_it_inherited(work):
    source = work.write(
        "inherit.c",
        """
        #include <sys/wait.h>
        #include <unistd.h>
        int main(void) {
          if (fork() != 0) return wait(0) < 0;
          for (volatile long i = 0; i < 200000000; i++) {}
        }
        """,
    )
    work.run(work.compile(source))
    profile = work.profile()
    assert sum(process["samples"] for process in profile.processes) > 0
    assert [function["instrumented"] for function in profile.matching("main")] == [True]


def test_a_child_does_not_repeat_its_parents_time(play, mode):
    profile, _ = play("forking", mode)
    assert clocked(profile, "work") == timed(60)
    assert clocked(profile, "serve") == timed(30)
    assert running(profile.function("forking")) < 20 * MS


def test_short_functions_share_time_in_proportion(play, mode):
    profile, clock = play("short_calls", mode, ARCPROF_SAMPLE_HZ=4000)
    light, heavy = profile.function("light"), profile.function("heavy")
    both = running(light) + running(heavy)
    assert 0.6 <= both / clock["short_calls"][0].cpu <= 1.05
    chance = math.sqrt(0.75 * 0.25 / profile.processes[0]["samples"])
    assert running(heavy) / both == pytest.approx(0.75, abs=0.08 + 5 * chance)
    assert light["estimated"] == heavy["estimated"] == (mode == "auto")
    assert not profile.function("short_calls")["estimated"]
    assert warns(profile, "too short") == (mode == "auto" and profile.processes[0]["samples"] < 100)


def test_calls_too_short_for_the_clock_are_flagged(play):
    profile, _ = play("empty_calls", "exact")
    assert profile.function("nothing")["below_resolution"]
    assert not profile.function("work")["below_resolution"]


def test_a_short_run_gets_a_warning_and_a_guess(play):
    profile, _ = play("brief")
    assert warns(profile, "too short")
    assert profile.function("light")["estimated"]


def test_estimates_without_samples_get_a_warning(play, mode):
    profile, _ = play("brief", mode, ARCPROF_SAMPLE_HZ=0)
    assert warns(profile, "Sampling was off") == (mode == "auto")


def test_self_time_stands_on_its_line(play, module_work, mode):
    play("lines", mode)
    times = line_times(module_work, "lines")
    assert times[line_of("running.c", "a quarter")][0] == sampled(50)
    assert times[line_of("running.c", "three quarters")][0] == sampled(150)
