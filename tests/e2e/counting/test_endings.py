"""However a run ends, its profile has every call, and says what was open."""

import re
from signal import SIGABRT, SIGKILL, SIGSEGV, SIGTERM

import pytest

ARCS = {
    (None, "main"): 1,
    (None, "bystander"): 1,
    ("bystander", "park"): 1,
    ("main", "outer"): 1000,
    ("outer", "inner"): 1000,
    ("inner", "leaf"): 1000,
}


@pytest.fixture(scope="module")
def end(module_work):
    return module_work.compile("endings/end.c", output="end")


def run(work, end, how, status, mode):
    result = work.run("prlimit", "--core=0", end, how, env={"ARCPROF_MODE": mode}, status=status)
    assert (result.stdout, result.stderr) == ("", "")
    profile = work.profile()
    assert profile.counted_arcs() == ARCS
    return profile


@pytest.mark.parametrize(
    "how, status",
    [
        ("_exit", 3),
        ("abort", -SIGABRT),
        ("failed_exec", -SIGABRT),
        ("segv", -SIGSEGV),
        ("term", -SIGTERM),
        ("kill", -SIGKILL),
    ],
)
def test_abnormal_ending_names_the_open_frames(work, end, how, status, mode):
    profile = run(work, end, how, status, mode)
    assert [process["ending"] for process in profile.processes] == ["abnormal"]
    report = work.tool("report").stdout
    assert "did not end normally" in report
    frames = re.findall(r"Open frames in thread \d+: ([^.]*)\.", report)
    assert sorted(frames) == ["bystander > park", "main > outer > inner"]


@pytest.mark.parametrize("how, ending", [("exit", "normal"), ("exec", "exec")])
def test_normal_ending_gets_no_such_warning(work, end, how, ending, mode):
    profile = run(work, end, how, 3, mode)
    assert [process["ending"] for process in profile.processes] == [ending]
    assert "did not end normally" not in work.tool("report").stdout


def test_no_closed_frame_is_named_past_the_budget(work):
    work.run(work.compile("endings/past_the_budget.c"), env={"ARCPROF_MAX_MEMORY": "64K"})
    (warning,) = [text for text in work.profile().warnings if "did not end normally" in text]
    assert "shared" in warning and "closed" not in warning


def test_a_kill_at_any_moment_leaves_a_whole_profile(work, mode):
    program = work.compile("endings/killed_anywhere.c")
    for run_number in range(20):
        work.run(program, 100 + 777 * run_number, env={"ARCPROF_MODE": mode}, status=-SIGKILL)
    profile = work.profile()
    assert profile.calls("main") == 20
    assert not [text for text in profile.warnings if re.search("damaged|cut short|lost", text)]
    # Each run may have stopped inside one call of fan_out.
    rounds = profile.calls("fan_out")
    assert (rounds - 20) * 2048 <= profile.calls("level_11") <= rounds * 2048
