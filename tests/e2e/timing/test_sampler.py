"""The program never notices the sampler, and the report warns when the program kept it out."""

import shutil

import pytest
from harness import PREFIX, require_program
from timed_programs import has_perf_events

UNNOTICED = "0 interrupted, 3 descriptors, 1 thread\n"


@pytest.fixture(scope="module")
def program(module_work):
    plain = module_work.compile("sampler/plain.c", output="plain.so", plugin=False)
    return module_work.compile(
        "sampler/signals.c", libraries=[plain], flags=[f"-I{PREFIX}/include"]
    )


@pytest.fixture
def play(work, program):
    """Runs a scenario, checks its output and its counts, and returns its profile."""

    def run(scenario, output, **env):
        shutil.rmtree(work.profiles, ignore_errors=True)
        result = work.run(program, *scenario.split(), env=env)
        assert result.stdout == output
        profile = work.profile()
        assert profile.calls("leaf") == int(result.stderr)
        return profile

    return run


def samples(profile):
    return sum(process["samples"] for process in profile.processes)


def signal_warnings(profile):
    return " ".join(warning for warning in profile.warnings if "SIGURG" in warning)


@pytest.mark.parametrize("rate", ["", "10000"], ids=["default", "fastest"])
def test_no_interruption_descriptor_or_thread(play, mode, rate):
    profile = play("unnoticed", UNNOTICED, ARCPROF_MODE=mode, ARCPROF_SAMPLE_HZ=rate)
    assert samples(profile) > 0


@pytest.mark.parametrize("scenario", ["perf_refused", "perf_fatal"])
def test_timer_stands_in_where_perf_events_are_forbidden(play, scenario):
    assert samples(play(scenario, UNNOTICED, ARCPROF_SAMPLE_HZ=10000)) > 0


def test_rate_zero_takes_no_samples(play):
    profile = play("work", "", ARCPROF_SAMPLE_HZ=0)
    assert samples(profile) == 0
    assert signal_warnings(profile) == ""


def test_own_handler_gets_no_sample(play, mode):
    profile = play("own_handler", "default 1, handled 1\n", ARCPROF_MODE=mode)
    assert "own handler" in signal_warnings(profile)


def test_handler_from_uninstrumented_code_is_noticed(play, mode):
    profile = play("plain_handler", "handled 1\n", ARCPROF_MODE=mode)
    assert "own handler" in signal_warnings(profile)


@pytest.mark.parametrize("scenario, output", [("ignored", "ignored 1\n"), ("reset_all", "done\n")])
def test_sampling_goes_on_when_the_signal_is_ignored_or_reset(play, scenario, output):
    profile = play(scenario, output)
    assert samples(profile) > 0
    assert signal_warnings(profile) == ""


@pytest.mark.parametrize("scenario", ["blocked", "blocked_for_a_while"])
def test_the_signal_blocked_by_name_gets_a_warning(play, scenario):
    assert "blocked" in signal_warnings(play(f"by_name {scenario}", "done\n"))


def test_a_server_that_blocks_all_signals_is_sampled_unawares(work, program):
    assert work.run(program, "server").stdout == "worker 1\nmain 1, got it 1\n1\n1\n"
    profile = work.profile()
    assert samples(profile) >= 5
    assert signal_warnings(profile) == ""


def test_steering_does_not_pass_for_a_blocked_signal(play):
    assert signal_warnings(play("steering", "")) == ""


def test_a_perf_event_stands_in_for_a_timer_that_is_refused(work, program):
    if not has_perf_events():
        pytest.skip("perf events are forbidden here")
    work.run("prlimit", "--sigpending=0", program, "work")
    assert samples(work.profile()) >= 20


def test_a_thread_without_timer_or_perf_event_gets_a_warning(work, program):
    work.run("prlimit", "--sigpending=0", program, "execs_without_perf")
    assert any("ulimit -i" in warning for warning in work.profile().warnings)


@pytest.mark.parametrize(
    "scenario, output",
    [
        ("waits", "-1\n"),
        ("polls", "0\n"),
        ("polls_in_library", "0\n"),
        ("reads", "-1\n"),
        ("reads_blocking_late", "-1\n"),
        ("reads_in_thread", "-1\n"),
    ],
)
def test_no_sample_is_pending_when_the_program_looks(play, scenario, output):
    assert "blocked" in signal_warnings(play(f"by_name {scenario}", output))
    assert signal_warnings(play(scenario, output)) == ""


@pytest.mark.parametrize("how", [[], ["by_name"]], ids=["all", "by_name"])
def test_no_sample_is_pending_after_exec(work, program, how):
    assert work.run(program, *how, "execs").stdout == "SigPnd:\t0000000000000000\n"


def test_handler_without_an_alternate_stack_keeps_its_room(play):
    play("large_handler", "done\n")


def test_samples_need_no_room_on_a_fibers_stack(work, mode):
    result = work.run(work.compile("sampler/small_stack.c"), env={"ARCPROF_MODE": mode})
    profile = work.profile()
    assert profile.calls("leaf") + profile.calls("body") == int(result.stdout)
    assert samples(profile) > 0


def test_a_sample_inside_a_hook_spoils_no_duration(work):
    program = work.compile("sampler/short_calls.c")
    result = work.run(program, env={"ARCPROF_MODE": "exact", "ARCPROF_SAMPLE_HZ": 10000})
    assert work.profile().function("leaf")["slowest_ns"] <= 1.1 * int(result.stdout)


def test_gdb_does_not_stop_for_samples(work, program):
    commands = ["break work", "run", "backtrace", "finish", "continue"]
    options = [word for command in commands for word in ("-ex", command)]
    result = work.run(require_program("gdb"), "-nx", "-batch", *options, "--args", program, "work")
    if "ptrace" in result.stderr:
        pytest.skip("ptrace is forbidden here")
    assert "SIGURG" not in result.stdout
    assert " in main (" in result.stdout and "exited normally" in result.stdout
    profile = work.profile()
    assert profile.arc_calls("main", "work") == 1
    assert samples(profile) > 0
