"""`arcprof diff --fail METRIC=PERCENT`, and the budgets of `arcprof check`."""

import json
import re

import pytest
from heap_programs import line_of, record_heap

PLANTED = (
    line_of("store.cpp", "the planted line") + " > " + line_of("store.cpp", "to_string's line")
)


@pytest.fixture(scope="module")
def runs(module_work):
    """A workspace with a profile of each build of the store, in a folder of its name."""
    for name in "old", "copy", "once", "inline":
        flags = [f"-D{name.upper()}"]
        program = module_work.compile("heap/store.cpp", output=f"{name}.app", flags=flags)
        record_heap(module_work, program, folder=name)
    module_work.run("./old.app", env={"ARCPROF_DIR": "no-heap"})
    return module_work


def test_a_planted_copy_trips_the_gate_which_names_its_function_and_line(runs):
    lines = runs.tool(
        "diff", "old", "copy", "--fail", "allocations=5", status=1
    ).stderr.splitlines()
    assert lines[0] == "arcprof: --fail allocations=5: FAILED"
    assert re.search(rf"allocations of add\(Slice const&\).* 0 -> 20000.* at {PLANTED}$", lines[1])
    assert "the whole run: 20002 -> 40002" in lines[2] and len(lines) == 3


def test_the_same_run_fewer_allocations_and_inlining_all_pass(runs):
    gates = ["--fail", "allocations=0", "--fail=allocated-bytes=0%", "--fail", "peak-bytes=0"]
    for sides in ("old", "old"), ("copy", "old"), ("old", "inline"), ("inline", "old"):
        assert runs.tool("diff", *sides, *gates).stderr.count(": passed") == 3


def test_one_more_allocation_in_all_trips_only_a_limit_of_0(runs):
    runs.tool("diff", "old", "once", "--fail", "allocations=1")
    errors = runs.tool("diff", "old", "once", "--fail", "allocations=0", status=1).stderr
    assert "allocations of main in once.app: 1 -> 2" in errors


def test_the_peak_is_judged_as_a_whole(runs):
    runs.tool("diff", "old", "copy", "--fail", "peak-bytes=1")
    assert "add(" in runs.tool("diff", "old", "copy", "--fail", "peak-bytes=0", status=1).stderr


def test_json_has_the_gate_and_the_line_even_from_merged_files(runs):
    for name in "old", "copy":
        runs.tool("merge", name, "-o", f"{name}.arcprof")
    options = ["--fail", "allocations=0", "--format", "json"]
    data = json.loads(runs.tool("diff", "old.arcprof", "copy.arcprof", *options, status=1).stdout)
    (gate,) = data["gates"]
    first = gate["regressions"][0]
    assert (gate["gate"], first["figure"], first["new"]) == ("allocations", "allocations", 20000)
    assert data["functions"][first["function"]]["name"] == "add(Slice const&)"
    assert first["lines"] == [PLANTED]


def test_estimates_trip_a_gate_only_beyond_their_error(work):
    for name, flags in ("old", []), ("copy", ["-DCOPY"]):
        program = work.compile("heap/store.cpp", output=f"{name}.app", flags=flags, plugin=False)
        record_heap(work, program, folder=name)
    errors = work.tool("diff", "old", "copy", "--fail", "allocations=0", status=1).stderr
    assert "the whole run: 20002 -> 40002" in errors and PLANTED in errors
    assert "make_key" not in errors


def test_a_gate_fails_if_a_side_lacks_its_metric(runs):
    errors = runs.tool("diff", "no-heap", "old", "--fail", "allocations=5", status=1).stderr
    assert re.search(r"no-heap has a run without .*`arcprof record --heap", errors)
    assert "'alocs'" in runs.tool("diff", "old", "old", "--fail", "alocs=5", status=1).stderr


def test_a_process_without_its_heap_lets_nothing_pass(runs):
    record_heap(runs, "sh", "-c", "env -u LD_PRELOAD ./old.app; true", folder="partial")
    errors = runs.tool("diff", "partial", "partial", "--fail", "allocations=5", status=1).stderr
    assert "has a run without the metric" in errors
    assert "have not recorded" in check(runs, "at most 9999 allocations", "partial", 1).stderr


def test_calls_and_times_keep_their_own_rules(runs):
    assert "FAILED" in runs.tool("diff", "inline", "old", "--fail", "calls=5", status=1).stderr
    runs.tool("diff", "old", "inline", "--fail", "calls=0")
    assert "no spread" in runs.tool("diff", "old", "old", "--fail", "running=5", status=1).stderr


@pytest.mark.parametrize("gate", ["allocations", "=5", "allocations=", "allocations=-1"])
def test_a_malformed_gate_is_wrong_usage(runs, gate):
    assert "--fail" in runs.tool("diff", "old", "old", "--fail", gate, status=2).stderr


def check(runs, budget, profile="old", status=0):
    (runs.folder / "budget").write_bytes(budget if isinstance(budget, bytes) else budget.encode())
    return runs.tool("check", "budget", profile, status=status)


BUDGET = """\
# The sound must never wait.
no allocation below audio_callback
at most 1 allocations for each handle_request  # the key

at most 2 `log_line` calls for each `handle_request`
at most 100 kB peak-bytes
no calls of make_key below audio_callback
at most 1000s running time below main
"""


def test_a_budget_that_holds_passes_and_shows_each_figure(runs):
    lines = check(runs, BUDGET).stdout.splitlines()
    assert [line.split(": ")[:2] for line in lines] == [
        [f"budget:{number}", "held"] for number in (2, 3, 5, 6, 7, 8)
    ]
    assert lines[2].endswith("(found 40000 in 20000 calls, or 2 for each)")


def test_a_broken_rule_prints_the_path_that_broke_it(runs):
    done = check(runs, BUDGET, "copy", status=1)
    assert "budget:3: BROKEN: at most 1 allocations for each handle_request" in done.stdout
    path = "main > handle_request(Slice const&) > add(Slice const&)"
    assert f"20000  {path}, at {PLANTED}\n" in done.stdout
    assert "1 of 6 rules broken" in done.stderr


@pytest.mark.parametrize(
    "rule, status",
    [
        ("at most 20000 allocations below add", 0),
        ("at most 19999 allocations below add", 1),
        ("at most 1.99MB allocated bytes below add", 0),
        ("at most 1.89MiB allocated-bytes below add", 1),
        ("at most 1.5 log_line calls per handle_request", 1),
        ("no calls below audio_callback", 0),
        ("no calls below add", 1),
    ],
)
def test_limits_are_exact(runs, rule, status):
    assert ("BROKEN" if status else "held") in check(runs, rule, status=status).stdout


@pytest.mark.parametrize(
    "saved",
    [
        BUDGET.replace("\n", "\r\n").encode("utf-8-sig"),
        BUDGET.encode("utf-16"),
        BUDGET.replace(" ", "\t").replace("`log_line`", "\u201clog_line\u201d").encode(),
        BUDGET.replace(" ", " \u00a0").replace("at", "At").encode(),
    ],
    ids=["windows", "utf-16", "tabs and quotes", "blanks and capitals"],
)
def test_a_budget_may_be_saved_in_any_usual_way(runs, saved):
    def verdicts(budget):
        return re.findall(r"^(\S+ \w+):.*(\(found .*)", check(runs, budget, "copy", 1).stdout, re.M)

    assert verdicts(saved) == verdicts(BUDGET) != []


@pytest.mark.parametrize(
    "rule, message",
    [
        (
            "no allocations below audio_calback",
            "no function in the profile matches 'audio_calback'",
        ),
        ("no log_lime calls", "no function in the profile matches 'log_lime'"),
        ("never allocate", "a rule is in UTF-8, and starts with 'no' or 'at most'"),
        ("no allocations in add", "'allocations in add' is neither a metric"),
        ("at most 1,000 allocations", "'at most' needs a plain number"),
        ("at most 1 000 allocations", "'at most' needs a plain number"),
        ("at most 1.000 allocations", "1.000 might mean thousands"),
        ("at most 64M peak-bytes", "'M' is no unit"),
        ("at most 3ms allocations", "the amount of allocations takes no unit"),
        ("at most 3 running", "the amount of running takes a unit of time"),
        ("no alocations", "the profile has no metric 'alocations'"),
    ],
)
def test_a_bad_rule_is_an_error_with_its_line(runs, rule, message):
    assert f"budget:2: {message}" in check(runs, f"# first\n{rule}\n", status=1).stderr


def test_a_budget_needs_a_rule_and_the_profile_its_metric(runs):
    assert "has no rule" in check(runs, "# nothing\n", status=1).stderr
    assert "record --heap" in check(runs, "no allocations", "no-heap", status=1).stderr
