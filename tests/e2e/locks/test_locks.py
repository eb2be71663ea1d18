"""`arcprof record --locks`, and the outputs that show what it records."""

import json
import re
import subprocess

import pytest
from harness import CHECKOUT, LIGHT_FLAG, PREFIX, PROGRAMS, TOOL
from server import eventually

MS = 1e6
HEADERS = f"-I{PREFIX}/include"
BUILDS = {
    "default": {"flags": [HEADERS]},
    "light": {"flags": [HEADERS, LIGHT_FLAG]},
    "plain": {"flags": [HEADERS], "plugin": False},
}
# Acquisitions, and how many were contended, for one round of holders.c.
COUNTS = {"table_lock": (5, 2), "index_lock": (3, 1), "queue+8": (2, 0)}


@pytest.fixture(scope="module")
def holders(module_work):
    return module_work.compile("locks/holders.c", output="holders", **BUILDS["default"])


def record(work, *command, options=(), **more):
    return work.tool("record", "--locks", *options, "--", *command, **more)


def line_of(source, remark):
    lines = (PROGRAMS / "locks" / source).read_text().splitlines()
    (number,) = (at for at, line in enumerate(lines, 1) if line.endswith(f"// {remark}"))
    return number


def lock(profile, name):
    """By its variable, or by the line at which it was first taken."""
    (found,) = (
        each
        for each in profile.data["locks"]
        if name == (each["variable"] or each["first_taken"]["line"])
    )
    return found


def users(found):
    return {(user["function"], user["line"]): user for user in found["users"]}


def counts(profile):
    found = {name: lock(profile, name) for name in COUNTS}
    return {name: (each["acquisitions"], each["contended"]) for name, each in found.items()}


def blame(profile, name, part="self"):
    return sum(each["metrics"]["lock-blame"][part] for each in profile.matching(name))


@pytest.mark.parametrize("build", BUILDS)
def test_waiting_is_charged_to_the_holder(work, holders, build):
    program = holders if build == "default" else work.compile("locks/holders.c", **BUILDS[build])
    assert record(work, program).stderr == ""
    profile = work.profile()
    assert counts(profile) == COUNTS

    table = lock(profile, "table_lock")
    slow, wrapped, lone, victim = (
        users(table)[function, line_of("holders.c", function.removesuffix("_holder"))]
        for function in ("slow_holder", "wrapped_holder", "lone_holder", "victim")
    )
    assert slow["held_ns"] >= 120 * MS and wrapped["held_ns"] >= 40 * MS
    assert lone["held_ns"] >= 30 * MS and not table["held_estimated"]
    assert slow["blame_ns"] > 100 * MS and wrapped["blame_ns"] > 20 * MS
    assert lone["blame_ns"] == victim["blame_ns"] == 0
    assert slow["blame_ns"] + wrapped["blame_ns"] == pytest.approx(victim["waited_ns"], abs=2)
    assert victim["waited_ns"] == table["waited_ns"]

    assert blame(profile, "slow_holder") == slow["blame_ns"]
    assert blame(profile, "wrapped_holder") == wrapped["blame_ns"]
    assert blame(profile, "take") == blame(profile, "victim", "total") == 0
    assert blame(profile, "long_reader") == lock(profile, "index_lock")["waited_ns"] > 20 * MS
    waited = sum(lock(profile, name)["waited_ns"] for name in COUNTS)
    assert blame(profile, "main", "total") == pytest.approx(waited, abs=3)

    wakers = {
        line: (user["waits"], user["woken_by"]["function"], user["woken_by"]["line"])
        for (_, line), user in users(lock(profile, "queue+48")).items()
    }
    assert wakers == {
        line_of("holders.c", "impatient"): (1, "[timeout]", None),
        line_of("holders.c", "consumer"): (1, "producer", line_of("holders.c", "producer")),
    }

    busy, reborn = (lock(profile, line_of("holders.c", remark)) for remark in ("busy", "reborn"))
    assert (busy["instances"], busy["acquisitions"], busy["held_estimated"]) == (10, 100000, True)
    assert (reborn["instances"], reborn["acquisitions"]) == (1, 1)


@pytest.mark.parametrize("flags, plugin", [(["-O0"], True), (["-O2"], False)])
def test_cpp_guards_are_seen_through(work, flags, plugin):
    record(work, work.compile("locks/guards.cpp", flags=flags, plugin=plugin))
    profile = work.profile()
    rebuild = line_of("guards.cpp", "rebuild")
    holder = users(lock(profile, rebuild))["store::Table::rebuild()", rebuild]
    assert blame(profile, "store::Table::rebuild()") == holder["blame_ns"] > 40 * MS
    assert list(users(lock(profile, "store::names"))) == [
        ("store::Table::finish()", line_of("guards.cpp", "read"))
    ]
    (wait,) = lock(profile, line_of("guards.cpp", "await"))["users"]
    assert wait["woken_by"]["line"] == line_of("guards.cpp", "notify")
    assert "also counts later locks" in work.tool("report", "--locks").stdout


def test_every_call_has_its_usual_result(work):
    program = work.compile("locks/behaviour.c", plugin=False)
    expected = work.run(program).stdout
    assert expected.endswith("done\n")
    jemalloc = {"LD_PRELOAD": "libjemalloc.so.2"}  # it takes locks itself
    done = record(work, program, options=["--heap"], env=jemalloc)
    assert (done.stdout, done.stderr) == (expected, "")

    profile = work.profile()
    assert {"allocations", "lock-blame"} <= {each["name"] for each in profile.data["metrics"]}
    assert lock(profile, line_of("behaviour.c", "many"))["acquisitions"] == 100000
    assert any("more than 32 locks at once" in warning for warning in profile.warnings)
    shared = lock(profile, line_of("behaviour.c", "other process"))
    assert users(shared)["[unknown holder]", None]["blame_ns"] == shared["waited_ns"] >= 30 * MS
    assert blame(profile, "[unknown holder]") >= shared["waited_ns"]


@pytest.mark.parametrize("plugin", [False, True])
def test_a_deadlock_is_named_while_it_lasts_and_after_a_kill(work, plugin):
    def waits():
        text = " ".join(work.profile().warnings)
        found = re.findall(
            r"Thread (\d+) waits in (\w+) at .*?:(\d+) for (\w+), .*? (\d+) held", text
        )
        return set(found) if len(found) == 2 else None

    command = [TOOL, "record", "--locks", "--", work.compile("locks/deadlock.c", plugin=plugin)]
    with subprocess.Popen(command, cwd=work.folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            main, other = str(process.pid), process.stdout.readline().strip()
            expected = {
                (
                    main,
                    "transfer",
                    str(line_of("deadlock.c", "wants the journal")),
                    "journal",
                    other,
                ),
                (
                    other,
                    "audit",
                    str(line_of("deadlock.c", "wants the accounts")),
                    "accounts",
                    main,
                ),
            }
            assert eventually(waits) == expected
        finally:
            process.kill()
    assert waits() == expected
    assert "2 acquisitions, none of which had to wait" in work.tool("report", "--locks").stdout


def test_guard_pages_in_the_stack_are_not_read(work):
    program = work.compile("locks/guard_pages.c", plugin=False)
    assert record(work, program, "fiber").stdout == "2\n"
    assert record(work, program).stdout == "1000\n"
    assert lock(work.profile(), "counter_lock")["acquisitions"] == 1002


@pytest.mark.parametrize("plugin", [False, True])
def test_a_library_takes_no_names_from_the_one_before_it(work, plugin):
    for each in "ab":
        names = [f"-DLOCK=lock_{each}", f"-DHOLDER=hold_{each}"]
        work.compile("locks/plugin.c", output=f"{each}.so", flags=names, plugin=False)
    assert record(work, work.compile("locks/plugin_host.c", plugin=plugin)).stdout == "same\n"
    taken = {
        (each["variable"], user["function"]): user["acquisitions"]
        for each in work.profile().data["locks"]
        for user in each["users"]
    }
    assert taken == {
        (name, f"hold_{each}"): 3000 for each in "ab" for name in (f"lock_{each}", "host_lock")
    }


@pytest.mark.parametrize("limit", ["-v", "-d"])
def test_a_memory_limit_is_left_to_the_program(work, limit):
    program = work.compile("locks/greedy.c", plugin=False)
    limited = ["sh", "-c", f'ulimit {limit} 150000 && exec "$0"', program]
    megabytes = int(record(work, *limited).stdout)
    profile = work.profile()
    assert sum(each["acquisitions"] for each in profile.data["locks"]) == 300000
    assert any("`ulimit -v`" in warning for warning in profile.warnings)
    assert megabytes >= int(work.tool("record", "--", *limited).stdout) - 7


def test_ends_that_no_call_announces(work):
    record(work, work.compile("locks/unannounced.c", plugin=False))
    profile = work.profile()
    for life in ("first life", "second life"):
        assert lock(profile, line_of("unannounced.c", life))["acquisitions"] == 1
    assert any("are not counted" in warning for warning in profile.warnings)


@pytest.mark.parametrize("step", ["reset", "stop"])
def test_only_the_window_counts(work, holders, step):
    record(work, holders, step)
    profile = work.profile()
    assert counts(profile) == COUNTS
    held = users(lock(profile, "table_lock"))["slow_holder", line_of("holders.c", "slow")]
    assert 100 * MS < blame(profile, "slow_holder") == held["blame_ns"]


def test_a_child_has_its_own_figures_and_a_merge_keeps_them(work, holders):
    record(work, holders, "fork")
    each = [counts(work.profile(file)) for file in work.profiles.iterdir()]
    assert len(each) == 2 and COUNTS in each and COUNTS | {"queue+8": (3, 0)} in each

    work.tool("merge", work.profiles, "-o", "merged.arcprof")
    both, merged = work.profile(), work.profile("merged.arcprof")
    assert counts(merged) == {"table_lock": (10, 4), "index_lock": (6, 2), "queue+8": (5, 0)}
    assert blame(merged, "slow_holder") == pytest.approx(blame(both, "slow_holder"), abs=1)

    report = work.tool("report", "--locks", "merged.arcprof").stdout
    direct = work.tool("report", "--locks", work.profiles).stdout
    assert report.split("Locks:")[1] == direct.split("Locks:")[1]
    assert re.search(r"^ *\d+ms +\d+ms +10 +4 +2 +mutex +table_lock$", report, re.M)
    first = r"Holders of the mutex table_lock:.*\n\n.*\n.*\n.* holders.c:\d+ +slow_holder\n"
    assert re.search(first, report)
    assert re.search(r" 2 +consumer at holders.c:\d+ +producer at holders.c:\d+$", report, re.M)


@pytest.mark.parametrize("name", ["version-4-locks", "merged-1-locks"])
def test_a_stored_profile_keeps_its_locks(work, name):
    sample = CHECKOUT / "tests" / "samples" / name
    locks = work.profile(sample.with_suffix(".arcprof")).data["locks"]
    assert locks == json.loads(sample.with_suffix(".json").read_text())["locks"]
    assert [each.get("acquisitions") for each in locks] == [2, None, 5000]


def test_it_says_how_to_get_what_is_missing(work):
    work.tool("record", "--", "true")
    assert "record --locks" in work.tool("report", "--locks", status=1).stderr
    assert "locks" not in work.profile().data

    source = work.write("static.c", "int main(void) { return 0; }")
    program = work.compile(source, flags=["-static"], plugin=False)
    assert "its locks cannot be recorded: it is statically linked" in record(work, program).stderr
