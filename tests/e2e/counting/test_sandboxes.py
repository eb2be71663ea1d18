"""Programs that change their root, their user or their namespaces keep their whole profile."""

import os
import re
import subprocess

import pytest

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


@pytest.fixture(scope="module")
def server(module_work):
    return module_work.compile("running/workers.c", output="server")


@pytest.fixture(autouse=True)
def jail(work):
    """The new root, in which nothing may ever be made."""
    folder = work.folder / "jail"
    folder.mkdir()
    yield folder
    assert not list(folder.iterdir())


@pytest.fixture(scope="module")
def namespaces():
    if subprocess.run(["unshare", "--mount", "--pid", "--fork", "true"]).returncode != 0:
        pytest.skip("needs the right to make namespaces")


def lost_children(profile):
    return [warning for warning in profile.warnings if "could not be recorded" in warning]


@pytest.mark.parametrize("how", ["root", "user", "root,user", "mounts"])
def test_later_children_are_recorded(work, server, how, request):
    if how == "mounts":
        request.getfixturevalue("namespaces")
    result = work.run(server, how, 3)
    assert (result.stdout, result.stderr) == ("3\n", "")  # no descriptor has stayed open
    profile = work.profile()
    assert len(profile.processes) == 7 and not lost_children(profile)
    handle = profile.function("handle")
    assert (handle["calls"], handle["object"]) == (6010, str(server))


def test_children_grow_side_by_side(work, server, mode):
    assert work.run(server, "root,user,large", 2, env={"ARCPROF_MODE": mode}).stderr == ""
    profile = work.profile()
    assert profile.calls("fan_out") == 4
    assert sum(profile.calls(f"level_{level}") for level in range(12)) == 4 * 4095
    assert not [warning for warning in profile.warnings if "damaged" in warning]


def test_children_are_in_the_newest_run_and_in_a_merged_file(work, server):
    work.run(server, "user", 2)
    work.run(server, "user,killed", 1)
    work.tool("merge", "-o", "merged.arcprof")
    profile = work.profile("merged.arcprof")
    assert profile.calls("handle") == 2010
    assert len([warning for warning in profile.warnings if "did not end normally" in warning]) == 1


def test_children_of_a_plain_program_are_recorded(work):
    plain = work.compile("running/workers.c", plugin=False)
    result = work.tool("record", "--", plain, "root,user", 2)
    assert result.stdout == "3\n" and "not recording" not in result.stderr
    assert len(work.profile().processes) == 5


@pytest.mark.parametrize(
    "how, cause", [("unseen,root", "changed its root"), ("unseen,user", "permission denied")]
)
def test_children_that_are_lost_are_reported(work, server, how, cause):
    result = work.run(server, how, 3)
    assert re.fullmatch(f"arcprof: not recording a child process: .*{cause}.*\n", result.stderr)
    work.tool("merge", "-o", "merged.arcprof")
    for profile in (work.profile(), work.profile("merged.arcprof")):
        assert profile.calls("handle") == 10
        assert lost_children(profile)[0].startswith("Child processes of server")
    for side in (work.profiles, "merged.arcprof"):
        gate = work.tool("diff", side, side, "--fail-calls", "5", status=1)
        assert "has lost calls" in gate.stderr


def test_children_past_the_room_for_them_are_reported(work, server):
    # A sixteenth of the address space is 2 MB, which holds a few dozen.
    result = work.run("prlimit", f"--as={32 << 20}", server, "user", 100)
    assert "the room for children" in result.stderr
    profile = work.profile()
    assert 10 < len(profile.processes) < 201 and lost_children(profile)


def test_a_file_that_has_lost_its_children_says_so(work, server):
    work.run(server, "user", 1)
    (file,) = work.profiles.iterdir()
    os.truncate(file, 1 << 20)
    profile = work.profile()
    assert profile.calls("handle") == 10
    assert any("profiles of child processes" in warning for warning in profile.warnings)


@pytest.fixture(scope="module")
def spawner(module_work):
    return module_work.compile("running/spawner.c", output="spawner")


def newest_run(work):
    """Its calls of leaf, and the number of runs."""
    said = work.tool("merge", "-o", "newest.arcprof").stderr
    runs = re.search(r"the newest of (\d+) runs", said)
    return work.profile("newest.arcprof").calls("leaf"), int(runs[1]) if runs else 1


@pytest.mark.parametrize("proc", [[], ["--mount-proc"]], ids=["outer_proc", "own_proc"])
def test_runs_in_pid_namespaces_stay_apart(work, namespaces, spawner, proc):
    for _ in range(3):
        work.run("unshare", "--pid", "--fork", *proc, spawner, spawner)
    assert newest_run(work) == (2, 3)


def test_containers_that_start_together_stay_apart(work, namespaces, spawner):
    work.run(work.compile("running/container.c", plugin=False), 8, spawner, spawner)
    assert newest_run(work) == (2, 8)


def test_a_run_includes_the_containers_that_it_starts(work, namespaces, spawner):
    work.run(work.compile("running/container.c"), 2, spawner, spawner)
    assert newest_run(work) == (4, 1)
