"""The exports of real programs, read by their real readers."""

import re

import browser
import pytest
import readers
from report_programs import ODD_NAMES, SOURCES, line_of, record_mixed, record_single


@pytest.fixture(scope="module")
def mixed(module_work):
    return export_all(record_mixed(module_work))


def export_all(work):
    work.tool("export", "callgrind", "-o", "callgrind.out")
    work.tool("export", "gmon", "-o", "gmon")
    for export in "pprof", "folded", "dot":
        work.tool("export", export, "-o", f"out.{export}")
    return work


def number(text):
    return int(text.replace(",", ""))


def test_json_describes_counted_and_sampled_functions(mixed):
    profile = mixed.profile()
    assert profile.data["schema"] == 1
    assert [process["program"] for process in profile.processes] == [f"{mixed.folder}/app"]
    expected = {
        "symbol": "churn",
        "object": f"{mixed.folder}/libfoo.so",
        "file": f"{SOURCES}/library.c",
        "line": line_of("library.c", "void churn"),
        "instrumented": True,
        "calls": 100,
    }
    assert {field: profile.function("churn")[field] for field in expected} == expected
    crunch = profile.function("crunch@libvendor.so")
    assert (crunch["instrumented"], crunch["calls"], crunch["estimated"]) == (False, None, True)
    assert profile.arc("main", "crunch")["calls"] is None
    assert profile.arc(None, "main")["calls"] == 1


def test_json_figures_agree_with_each_other(mixed):
    profile = mixed.profile()
    for function in profile.functions:
        times = [function[field] for field in ("wait_ns", "self_ns", "total_ns")]
        assert all(isinstance(time, int) for time in times)
        assert 0 <= times[0] <= times[1] <= times[2]
        arcs = [arc for arc in profile.arcs if arc["callee"] == function["id"]]
        assert sum(arc["calls"] or 0 for arc in arcs) == (function["calls"] or 0)
        assert sum(arc["total_ns"] for arc in arcs) == pytest.approx(times[2], abs=len(arcs))
    own = sum(function["self_ns"] for function in profile.functions)
    assert own + profile.data["overhead_ns"] == pytest.approx(profile.data["elapsed_ns"])


def test_gprof_shows_arcs_across_libraries(mixed):
    graph = readers.gprof(mixed, "gmon", "-q")
    assert re.search(r" 99/100 +light \[", graph)
    assert re.search(r" 99/100 +churn@libfoo.so \[", graph)
    assert re.search(r" 7/7 +visit@libfoo.so \[", graph)
    assert "<cycle 1 as a whole>" in graph


def test_gprof_shows_running_time_and_invents_no_count(mixed):
    rows = {
        row.split()[-1]: row.split() for row in readers.gprof(mixed, "gmon", "-p").split("\n")[5:-1]
    }
    churn = mixed.profile().function("churn")
    running = (churn["self_ns"] - churn["wait_ns"]) / 1e9
    assert float(rows["churn@libfoo.so"][2]) == pytest.approx(running, abs=0.006)
    assert rows["churn@libfoo.so"][3] == "100"
    assert len(rows["crunch@libvendor.so"]) == 4


def test_callgrind_annotate_shows_arcs_across_libraries(mixed):
    text = readers.callgrind_annotate(mixed, "callgrind.out", "--tree=calling")
    assert re.search(r"> +\S*library.c:churn \(99x\) \[\S*libfoo.so\]", text)
    assert re.search(r"> +\S*main.c:on_item \(7x\) \[\S*app\]", text)
    assert re.search(r"> +\S*vendor.c:crunch \[sampled\]", text)


def test_callgrind_annotate_agrees_with_json_on_totals(mixed):
    text = readers.callgrind_annotate(mixed, "callgrind.out", "--inclusive=yes", "--auto=no")
    profile = mixed.profile()
    whole = re.search(r"^ *([\d,]+) .*PROGRAM TOTALS", text, re.MULTILINE)[1]
    assert number(whole) == pytest.approx(sum(each["self_ns"] for each in profile.functions))
    for name in ("main", "heavy", "churn", "even"):
        total = re.search(rf"^ *([\d,]+) .*\.c:{name} ", text, re.MULTILINE)[1]
        assert number(total) == pytest.approx(profile.function(name)["total_ns"], abs=10)


def test_callgrind_annotate_shows_inlined_lines_and_call_sites(mixed):
    text = readers.callgrind_annotate(mixed, "callgrind.out", "--auto=yes")
    assert re.search(r"^ *[1-9][\d,]* \(.*// the hot inlined line", text, re.MULTILINE)
    assert re.search(r"// the call of churn\n.*=> \S*library.c:churn \(1x\)", text)


def test_kcachegrind_loads_it(mixed):
    assert readers.kcachegrind(mixed, "callgrind.out") == "main"


def test_the_kcachegrind_check_sees_a_fault(mixed, work):
    work.write("bad.out", (mixed.folder / "callgrind.out").read_text() + "nonsense\n")
    with pytest.raises(AssertionError, match="Invalid line"):
        readers.kcachegrind(work, "bad.out")


def test_gprof2dot_keeps_namesakes_apart(mixed):
    edges = readers.gprof2dot(mixed, "callgrind.out", "callgrind")
    assert edges["main", "helper"] == 2
    assert edges["visit", "helper@libfoo.so"] == 1
    assert edges["light", "churn"] == 99


def test_pprof_agrees_with_json(mixed):
    profile = mixed.profile()
    calls, running, waiting = (
        readers.pprof_top(mixed, "out.pprof", index) for index in ("calls", "cpu", "wait")
    )
    for name in "main", "heavy", "churn", "crunch", "even", "odd", "nap":
        function = profile.function(name)
        figures = [each.get(name, (0, 0)) for each in (calls, running, waiting)]
        assert figures[0][0] == (function["calls"] or 0)
        assert figures[2][0] == pytest.approx(function["wait_ns"], abs=50)
        assert figures[1][0] + figures[2][0] == pytest.approx(function["self_ns"], abs=50)
        assert figures[1][1] + figures[2][1] == pytest.approx(function["total_ns"], abs=50)
    assert (calls["helper"][0], calls["helper@libfoo.so"][0]) == (2, 1)


def test_pprof_lists_source_lines(mixed):
    text = readers.pprof(mixed, "out.pprof", "-list", "heavy|churn")
    assert re.search(r"^ +\. +[\d.]+m?s .*// the call of churn", text, re.MULTILINE)
    assert re.search(r"^ +[\d.]+m?s .*// the line that calls mix", text, re.MULTILINE)


def test_folded_stacks_add_up(mixed):
    lines = (mixed.folder / "out.folded").read_text().splitlines()
    stacks = {stack: int(ns) for stack, ns in (line.rsplit(" ", 1) for line in lines)}
    assert len(stacks) == len(lines)
    assert stacks["main;nap;[waiting]"] > 400e6 and stacks["main;heavy;churn"] > 1e6
    for name in "main", "churn", "odd":
        total = sum(ns for stack, ns in stacks.items() if name in stack.split(";"))
        assert total == pytest.approx(mixed.profile().function(name)["total_ns"], abs=len(lines))


@pytest.mark.full
def test_speedscope_opens_folded_stacks_and_pprof(mixed, tmp_path):
    with browser.chromium(tmp_path) as page:
        for name in "out.folded", "out.pprof":
            assert {"churn", "crunch"} <= speedscope_functions(page.driver, mixed.folder / name)


def speedscope_functions(driver, path):
    """The names in its table of functions."""
    driver.get((readers.node_modules() / "speedscope/dist/release/index.html").as_uri())
    driver.implicitly_wait(60)
    driver.find_element("css selector", "input[type=file]").send_keys(str(path))
    driver.find_element("xpath", "//div[text()='Sandwich']").click()
    driver.find_element("xpath", "//td[contains(., 'main')]")
    return {cell.text for cell in driver.find_elements("css selector", "td")}


def test_graphviz_draws_the_call_graph(mixed):
    nodes, edges = readers.graphviz(mixed, "out.dot")
    assert (nodes["churn"][0], nodes["churn"][-1]) == ("libfoo.so", "100 calls")
    assert nodes["crunch"][-1] == "calls not counted"
    assert edges["light", "churn"][0] == "99 calls"
    mixed.tool("export", "dot", "--top", "2", "-o", "top.dot")
    assert len(readers.graphviz(mixed, "top.dot")[0]) == 2
    assert "The heaviest 2 of" in (mixed.folder / "top.dot").read_text()


def test_every_reader_takes_a_build_without_debug_information(work):
    export_all(record_mixed(work, flags=["-g0"]))
    assert ":churn " in readers.callgrind_annotate(work, "callgrind.out")
    assert readers.kcachegrind(work, "callgrind.out") == "main"
    assert "churn@libfoo.so" in readers.gprof(work, "gmon")
    assert readers.pprof_top(work, "out.pprof", "calls")["churn"][0] == 100


def test_odd_names_stay_text(work):
    export_all(record_single(work, "odd_names.c"))
    profile = work.profile()
    assert profile.calls("line\nfn=forged") == profile.calls("latin\ufffd") == 1
    for text in readers.gprof(work, "gmon"), readers.callgrind_annotate(work, "callgrind.out"):
        assert [name for name in ODD_NAMES if name not in text] == []
    assert readers.kcachegrind(work, "callgrind.out") == "main"
    assert readers.gprof2dot(work, "callgrind.out", "callgrind")["main", "(1) numbered"] == 1
    assert set(ODD_NAMES) <= set(readers.pprof_top(work, "out.pprof", "calls"))
    assert set(ODD_NAMES) <= set(readers.graphviz(work, "out.dot")[0])


def test_cxx_names_are_shortened_unless_asked_or_in_json(work):
    export_all(record_single(work, "overloads.cpp"))
    short, full = "shop::add(std::string const&)", "shop::add(std::__cxx11::basic_string<"
    assert short in readers.gprof(work, "gmon")
    assert short in readers.callgrind_annotate(work, "callgrind.out")
    assert short in readers.pprof_top(work, "out.pprof", "calls")
    assert full in work.tool("export", "callgrind", "--full-names").stdout
    assert full in work.tool("export", "json").stdout
