"""Memory and disk follow the number of contexts, and nothing else."""

import struct

import pytest

MIB = 1 << 20
LEVELS = 12


@pytest.fixture(scope="module")
def contexts(module_work):
    return module_work.compile("limits/contexts.c", output="contexts")


@pytest.fixture(scope="module")
def many(module_work):
    return module_work.compile("limits/many.c", output="many")


def disk_use(folder):
    """Of each profile, in rising order."""
    return sorted(path.stat().st_blocks * 512 for path in folder.iterdir())


def bytes_besides_durations(folder):
    """Histograms and slowest calls fill up with the number of calls, to a limit of their own."""
    (data,) = (path.read_bytes() for path in folder.iterdir())
    offset, end = struct.unpack_from("<IQ", data, 12)
    others = 0
    while offset < end:
        kind, _flags, size = struct.unpack_from("<HHI", data, offset)
        others += 0 if kind in (50, 51) else size
        offset += size
    return others


def arcs_of_contexts(rounds):
    arcs = {(None, "main"): 1, ("main", "fan_out"): rounds}
    for callee in range(LEVELS):
        arcs["fan_out", f"level_{callee}"] = rounds
        for caller in range(callee):
            arcs[f"level_{caller}", f"level_{callee}"] = rounds * 2**caller
    return arcs


def test_within_the_budget_there_is_no_warning(work, contexts, mode):
    work.run(contexts, 50, env={"ARCPROF_MODE": mode})
    profile = work.profile()
    assert profile.counted_arcs() == arcs_of_contexts(50)
    assert not [warning for warning in profile.warnings if "budget" in warning]


@pytest.mark.parametrize("budget", [64, 256])
def test_past_the_budget_counts_stay_exact(work, contexts, mode, budget):
    env = {"ARCPROF_MODE": mode, "ARCPROF_MAX_MEMORY": f"{budget}K"}
    result = work.run(contexts, 50, env=env)
    assert (result.stdout, result.stderr) == (f"{50 * 4095}\n", "")
    assert work.profile().counted_arcs() == arcs_of_contexts(50)
    assert "ARCPROF_MAX_MEMORY" in work.tool("report").stdout
    assert disk_use(work.profiles)[0] <= 1.5 * budget * 1024


def test_fork_past_the_budget(work, contexts, mode):
    work.run(contexts, 50, "fork", env={"ARCPROF_MODE": mode, "ARCPROF_MAX_MEMORY": "64K"})
    assert work.profile().counted_arcs() == arcs_of_contexts(100)


@pytest.mark.parametrize("budget", ["256M", "128K"])
def test_signals_while_the_tree_grows(work, mode, budget):
    program = work.compile("limits/interrupted.c")
    ticks = int(work.run(program, env={"ARCPROF_MODE": mode, "ARCPROF_MAX_MEMORY": budget}).stdout)
    expected = arcs_of_contexts(100)
    for caller, callee in [(9, 10), (9, 11), (10, 11)]:
        expected[f"level_{caller}", f"level_{callee}"] += ticks
    expected["on_tick", "level_9"] = ticks
    profile = work.profile()
    assert profile.calls("on_tick") == ticks
    arcs = {ends: calls for ends, calls in profile.counted_arcs().items() if ends[1] != "on_tick"}
    assert arcs == expected


def test_disk_does_not_follow_calls(work, contexts, mode):
    for rounds in (100, 2000):
        env = {"ARCPROF_MODE": mode, "ARCPROF_DIR": rounds, "ARCPROF_SAMPLE_HZ": 0}
        work.run(contexts, rounds, env=env)
    assert disk_use(work.folder / "2000")[0] <= 1.5 * disk_use(work.folder / "100")[0]


def test_100000_short_threads(work, many):
    result = work.run(many, "threads", 100_000, timeout=300)
    assert result.stderr == ""
    assert int(result.stdout) * 1024 < 64 * MIB
    assert disk_use(work.profiles)[0] < 4 * MIB
    profile = work.profile()
    assert profile.arc_calls(None, "task") == 100_000
    assert profile.arc_calls("task", "leaf") == 300_000


def test_children_do_not_copy_a_large_parent(work, many, mode):
    assert work.run(many, "forks", 200, env={"ARCPROF_MODE": mode}).stderr == ""
    *children, parent = disk_use(work.profiles)
    assert len(children) == 200
    assert parent > MIB / 2 and max(children) <= 32 * 1024
    profile = work.profile()
    assert [profile.calls(name) for name in ("main", "fan_out", "leaf")] == [1, 1, 600]


def test_reloading_a_library_takes_no_more_room(work, many, mode):
    library = work.compile("pass/library.c", output="library.so")
    peaks = []
    for loads in (50, 2000):
        env = {"ARCPROF_MODE": mode, "ARCPROF_DIR": loads, "ARCPROF_SAMPLE_HZ": 0}
        peaks.append(int(work.run(many, "loads", loads, library, env=env).stdout))
    assert peaks[1] < peaks[0] + 1024
    few, plenty = (bytes_besides_durations(work.folder / name) for name in ("50", "2000"))
    assert plenty <= few + 4096
    assert work.profile(work.folder / "2000").function("private_leaf")["calls"] == 200_000
