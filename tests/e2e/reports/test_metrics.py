"""--metric, and the metrics in each output, as their real readers see them."""

import json
import re
import shutil

import pytest
import readers
from harness import CHECKOUT
from report_programs import record_mixed

SAMPLES = CHECKOUT / "tests" / "samples"


@pytest.fixture(scope="module")
def mixed(module_work):
    return record_mixed(module_work)


def first_row(work, *options):
    table = work.tool("report", "--flat", *options).stdout.split("Flat profile:")[1]
    return next(line.split() for line in table.splitlines() if re.match(r" *\d+\.\d\d ", line))


def test_the_json_has_each_metric_of_each_function_and_arc(mixed):
    profile = mixed.profile()
    metrics = {each["name"]: (each["unit"], each["exact"]) for each in profile.data["metrics"]}
    expected = {"running": ("ns", False), "waiting": ("ns", False), "calls": ("count", True)}
    assert metrics.items() >= expected.items()
    for function in profile.functions:
        values = function["metrics"]
        assert values.keys() == metrics.keys()
        assert values["calls"]["self"] == function["calls"]
        assert values["waiting"]["self"] == function["wait_ns"]
        for part in ("self", "total"):
            elapsed = values["running"][part] + values["waiting"][part]
            assert elapsed == pytest.approx(function[f"{part}_ns"], abs=1)
    assert profile.function("light")["metrics"]["calls"] == {"self": 1, "total": 100}
    assert profile.arc("light", "churn")["metrics"]["calls"] == 99


def test_only_an_estimate_has_an_error_bar(mixed):
    profile = mixed.profile()
    crunch, main = profile.function("crunch"), profile.function("main")
    assert crunch["estimated"] and 0 < crunch["total_error_ns"] < crunch["total_ns"]
    assert not main["estimated"] and main["total_error_ns"] == 0


def test_the_metric_chooses_what_the_report_ranks_by(mixed):
    assert first_row(mixed, "--metric", "running")[-1] in ("churn", "crunch")
    assert first_row(mixed, "--metric", "waiting")[-1] in ("nap", "churn", "crunch")
    by_calls = first_row(mixed, "--metric", "calls")
    assert (by_calls[2], by_calls[-1]) == ("100", "churn")
    assert first_row(mixed, "--metric", "calls", "--sort", "total")[-1] == "main"


def test_exports_of_one_value_hold_the_chosen_metric(mixed):
    folded = mixed.tool("export", "folded", "--metric", "calls").stdout.splitlines()
    assert {"main;light;churn 99", "main;heavy;churn 1"} <= set(folded)
    assert not any("crunch" in line or "[waiting]" in line for line in folded)

    mixed.tool("export", "dot", "--metric", "calls", "-o", "calls.dot")
    boxes, _ = readers.graphviz(mixed, "calls.dot")
    assert any(line.startswith("calls total 100 ") for line in boxes["light"])

    mixed.tool("export", "gmon", "--metric", "calls", "-o", "by-calls")
    flat = readers.gprof(mixed, "by-calls", "--flat-profile")
    assert re.search(r"(?m)^ *[\d.]+ +100\.00 +100\.00 +100 .* churn@", flat)

    mixed.tool("report", "--graph", "--metric", "calls", "-o", "calls.txt")
    assert readers.gprof2dot(mixed, "calls.txt", "prof")["light", "churn@libfoo.so"] == 99


def test_exports_of_every_metric_have_calls_and_waiting(mixed):
    mixed.tool("export", "callgrind", "-o", "all.callgrind")
    listing = readers.callgrind_annotate(mixed, "all.callgrind", "--show=calls", "--auto=no")
    assert re.search(r"(?m)^ *100 \(.*:churn ", listing)

    mixed.tool("export", "pprof", "--metric", "waiting", "-o", "waits.pb.gz")
    assert "Type: wait\n" in readers.pprof(mixed, "waits.pb.gz", "-top")


def test_annotate_shows_the_calls_that_each_line_makes(mixed):
    text = mixed.tool("annotate", "light", "--metric", "calls").stdout
    assert re.search(r"(?m)^100\.0 +99 +\d+ .*churn", text)


@pytest.mark.parametrize("command", [["report"], ["annotate", "main"], ["export", "json"]])
def test_a_missing_metric_is_an_error_that_lists_the_others(mixed, command):
    result = mixed.tool(*command, "--metric", "runing", status=1)
    assert "no metric 'runing'; it has running, waiting, calls" in result.stderr
    assert result.stdout == ""


def test_a_run_without_hooks_says_how_to_count_calls(work):
    work.tool("record", "--", shutil.which("true"))
    assert "arcprof flags" in work.tool("report", "--metric", "calls", status=1).stderr


def test_diff_filters_both_sides(mixed):
    def calls(*options):
        sides = (mixed.profiles, mixed.profiles)
        result = json.loads(mixed.tool("diff", *sides, "--format", "json", *options).stdout)
        return {f["name"]: (f["old"]["calls"], f["new"]["calls"]) for f in result["functions"]}

    assert calls()["churn"] == (100, 100)
    assert calls("--focus", "^light$")["churn"] == (99, 99)
    assert "light" not in calls("--hide", "^light$", "--thread", "main")
    refused = mixed.tool("diff", mixed.profiles, mixed.profiles, "--thread", "nobody", status=1)
    assert f"in {mixed.profiles}: no thread matches" in refused.stderr


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.arcprof")), ids=lambda path: path.stem)
def test_a_stored_profile_keeps_the_figures_that_its_release_gave(work, sample):
    def figures(profile):
        names = {None: None} | {f["id"]: f["name"] for f in profile["functions"]}
        found = {"overhead": profile["overhead_ns"]}
        for function in profile["functions"]:
            for key in ("calls", "self_ns", "wait_ns", "total_ns", "slowest_ns"):
                found[function["name"], key] = function[key] or 0
            if work := function.get("metrics", {}).get("work"):
                found[function["name"], "work"] = work["self"]
        for arc in profile["arcs"]:
            for key in ("calls", "total_ns"):
                found[names[arc["caller"]], names[arc["callee"]], key] = arc[key] or 0
        return found

    released = figures(json.loads(sample.with_suffix(".json").read_text()))
    now = figures(work.profile(sample).data)
    assert now.keys() == released.keys()
    for key, value in released.items():
        assert now[key] == pytest.approx(value, rel=0, abs=0 if "calls" in key else 1), key
