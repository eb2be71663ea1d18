"""--thread, --focus and --hide in every output, and the outputs that tell threads apart."""

import json
import re
from collections import Counter

import pytest
import readers
from harness import Profile
from report_programs import REGION, record_threads

VISIT_ALL = "visit_all(std::array<int, 5ul> const&)"


@pytest.fixture(scope="module")
def run(module_work):
    return record_threads(module_work)


def filtered(run, *options):
    return Profile(json.loads(run.tool("export", "json", *options).stdout))


def names(profile):
    return {function["name"] for function in profile.functions}


def own_time(profile):
    return sum(function["self_ns"] for function in profile.functions)


def calls_in_trace(run, *options):
    events = json.loads(run.tool("export", "trace", *options).stdout)["traceEvents"]
    return [event for event in events if event["ph"] == "X"]


def test_hiding_std_keeps_what_it_calls_and_the_totals(run):
    whole, hidden = filtered(run), filtered(run, "--hide", "std::")
    assert whole.arc_calls(VISIT_ALL, "visit") == 0
    assert hidden.arc_calls(VISIT_ALL, "visit") == 55
    assert hidden.arc_calls(None, "work") == 2
    assert [name for name in names(hidden) if "std::" in name] == [VISIT_ALL]
    assert own_time(hidden) == pytest.approx(own_time(whole), abs=len(whole.functions))
    for name in "main", "work", VISIT_ALL, "visit", "spin", REGION:
        assert hidden.calls(name) == whole.calls(name)
        assert hidden.function(name)["total_ns"] == whole.function(name)["total_ns"]
    assert hidden.function("[hidden]")["calls"] is None
    assert hidden.data["filter"] == {"thread": [], "focus": [], "hide": ["std::"]}
    assert (whole.data["filter"], hidden.warnings) == (None, whole.warnings)


def test_focus_keeps_only_the_stacks_through_a_function(run):
    whole, focused = filtered(run), filtered(run, "--focus", "^visit$")
    assert (whole.calls("spin"), focused.calls("spin")) == (58, 55)
    assert "main" not in names(focused)
    total = whole.function("visit")["total_ns"]
    assert own_time(focused) == pytest.approx(total, abs=len(whole.functions))
    above = focused.function("work")
    assert (above["calls"], above["self_ns"], above["slowest_ns"]) == (2, 0, None)
    assert above["total_ns"] == pytest.approx(total, abs=1)


@pytest.mark.parametrize(
    "pattern", [VISIT_ALL, "^visit_all$", r"_all\(std", "visit_all@app", "all@threads.cpp"]
)
def test_a_function_can_be_named_in_several_ways(run, pattern):
    assert names(filtered(run)) - names(filtered(run, "--hide", pattern)) == {VISIT_ALL}


def test_threads_are_chosen_by_name_pattern_or_id(run):
    row = r"^ *[\d.]+ .* (\d+)  worker-10 "
    tid = re.search(row, run.tool("report", "--threads").stdout, re.MULTILINE)[1]
    assert filtered(run, "--thread", "worker-1").calls("visit") == 5
    assert filtered(run, "--thread", tid).calls("visit") == 50
    assert filtered(run, "--thread", "worker-1", "--thread", tid).calls("visit") == 55
    assert filtered(run, "--thread", "main").calls("spin") == 3
    workers = filtered(run, "--thread", "^work")
    assert (workers.calls("visit"), workers.calls("main")) == (55, 0)


@pytest.mark.parametrize(
    "options, status, named",
    [
        (["--thread", "absent"], 1, "worker-10"),
        (["--focus", "absent"], 1, "no function matches"),
        (["--thread", "worker-1", "--focus", "^main$"], 1, "chosen threads"),
        (["--hide", "absent"], 0, "No function matches"),
        (["--focus", "a("], 2, "not a regular expression"),
        (["--hide", "f(char**)"], 2, "not a regular expression"),
        (["--hide", ""], 2, "empty"),
        (["--top", "3"], 2, "only for dot"),
    ],
)
def test_a_filter_that_misses_says_so(run, options, status, named):
    assert named in run.tool("export", "folded", *options, status=status).stderr


@pytest.mark.parametrize(
    "output", ["report", "callgrind", "gmon", "pprof", "folded", "dot", "trace"]
)
def test_every_output_is_filtered_and_says_so(run, output):
    command = ["report", "--tree", "--graph"] if output == "report" else ["export", output]
    options = ["--thread", "worker", "--focus", "^visit$", "--hide", "std::", "-o", output]
    assert "filter: Only stacks through '^visit$'" in run.tool(*command, *options).stderr
    if output == "gmon":
        text = readers.gprof(run, output)
    elif output == "pprof":
        text = readers.pprof(run, output, "-raw")
    else:
        text = (run.folder / output).read_text()
    assert "visit_all" in text and "spin" in text
    assert "for_each" not in text and "in_child" not in text
    assert ("Only thread 'worker': 2 of 4" in text) == (output not in ("gmon", "folded"))


def test_the_tree_indents_each_context(run):
    text = run.tool("report", "--tree", "--hide", "std::", "--thread", "worker").stdout
    assert re.search(
        r" 2  work\n(.*\n)*?.* 11    visit_all.*\n.* 55      visit\n.* 55        spin\n", text
    )


def test_pprof_labels_choose_threads_and_processes(run):
    run.tool("export", "pprof", "-o", "all.pb.gz")
    child = filtered(run).processes[1]["pid"]

    def calls(tag):
        top = readers.pprof_top(run, "all.pb.gz", "calls", f"-tagfocus={tag}")
        return top["spin"][0]

    assert calls("thread=worker-10") == 50
    assert calls(f"pid={child}") == calls(f"tid={child}") == 1
    assert calls("process=app") == 58


def test_a_region_is_a_frame_in_every_output(run):
    assert filtered(run).function(REGION)["region"] is True
    assert f"  {REGION}\n" in run.tool("report", "--tree").stdout
    frame = REGION.replace(";", r"\x3b")
    assert f"main;{frame} ;spin " in run.tool("export", "folded").stdout
    run.tool("export", "dot", "--focus", "phase", "-o", "region.dot")
    assert readers.graphviz(run, "region.dot")[1][REGION, "spin"][0] == "1 call"
    run.tool("export", "pprof", "-o", "region.pb.gz")
    assert readers.pprof_top(run, "region.pb.gz", "calls")[REGION] == (1, 2)
    assert [call["cat"] for call in calls_in_trace(run) if call["name"] == REGION] == ["region"]


def test_devtools_nests_the_trace_on_one_clock(run):
    run.tool("export", "trace", "--hide", "std::", "-o", "trace.json")
    threads = readers.trace_engine(run, "trace.json")
    assert sorted(thread["name"] for thread in threads) == ["app", "app", "worker-1", "worker-10"]
    assert {thread["process"] for thread in threads} == {"app"}
    calls = sorted((call for each in threads for call in each["calls"]), key=lambda c: c["ts"])
    written = calls_in_trace(run, "--hide", "std::")
    nested = Counter((call["parent"], call["name"]) for call in calls if call["name"] != "in_child")
    assert nested == Counter(
        (call["args"]["caller"], call["name"]) for call in written if call["name"] != "in_child"
    )
    assert nested[VISIT_ALL, "visit"] == 55
    # The child ran while its parent waited.
    spins = [call["parent"] for call in calls if call["name"] == "spin"]
    assert spins == ["visit"] * 55 + [REGION, "in_child", "main"]


def test_a_focused_trace_keeps_the_calls_around_the_focus(run):
    calls = calls_in_trace(run, "--focus", "phase")
    assert [call["name"] for call in calls] == ["main", REGION, "spin"]


def test_a_trace_says_what_it_lacks(run, work):
    work.run(run.folder / "app")
    assert "ARCPROF_TIMELINE" in work.tool("export", "trace", "-o", "out", status=1).stderr
    assert not (work.folder / "out").exists()
    assert (
        "4 threads have no timeline"
        in work.tool("export", "trace", work.profiles, run.profiles).stderr
    )
