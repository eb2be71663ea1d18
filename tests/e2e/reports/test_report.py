"""`arcprof report` on real programs."""

import re
import signal

import pytest
import readers
from report_programs import ODD_NAMES, record_mixed, record_single

TITLES = {"--objects": "Objects:", "--flat": "Flat profile:", "--graph": "Call graph:"}


@pytest.fixture(scope="module")
def mixed(module_work):
    return record_mixed(module_work)


def flat_rows(work, *options):
    """Each row's words, with the object and the name last."""
    table = work.tool("report", "--flat", *options).stdout.split("Flat profile:")[1]
    return [line.split() for line in table.splitlines() if re.match(r" *\d+\.\d\d ", line)]


def test_the_default_report_has_every_part_in_order(mixed):
    text = mixed.tool("report").stdout
    assert text.startswith(f"Program:  {mixed.folder}/app ")
    assert re.search(r"mode auto, (TSC|monotonic) clock, [1-9]\d* samples", text)
    places = [text.index("\n" + title) for title in ("Overhead:", *TITLES.values())]
    assert places == sorted(places)


@pytest.mark.parametrize("option", TITLES)
def test_an_option_chooses_its_part(mixed, option):
    text = mixed.tool("report", option).stdout
    assert [title for title in TITLES.values() if title in text] == [TITLES[option]]


def test_the_flat_profile_has_counts_and_objects(mixed):
    calls = {tuple(row[-2:]): row[3] for row in flat_rows(mixed)}
    assert calls["libfoo.so", "churn"] == "100"
    assert calls["app", "on_item"] == "7"
    assert calls["app", "helper"] == "2"
    assert calls["libfoo.so", "helper"] == "1"
    assert calls["libvendor.so", "crunch"] == "?"


@pytest.mark.parametrize(
    "key, first", [("calls", "churn"), ("total", "main"), ("self", "churn|crunch")]
)
def test_the_flat_profile_can_be_sorted(mixed, key, first):
    (row,) = flat_rows(mixed, "--sort", key, "--top", "1")
    assert row[-1] in first.split("|")


def test_it_can_be_sorted_by_name(mixed):
    # Which other rows there are depends on where samples happen to fall.
    certain = ["churn", "crunch", "helper", "helper", "main", "on_item"]
    names = [row[-1] for row in flat_rows(mixed, "--sort", "name")]
    assert [name for name in names if name in certain] == certain


def test_a_long_sleep_is_listed_apart_from_the_hot_spots(mixed):
    assert {row[-1] for row in flat_rows(mixed, "--top", "2")} == {"churn", "crunch"}
    waits = mixed.tool("report", "--flat", "--top", "3").stdout.split("Flat profile:")[0]
    assert re.search(r"Longest waits:.*(nap|sleep)", waits, re.DOTALL)


def test_a_hot_uninstrumented_library_gets_a_hint(mixed):
    text = mixed.tool("report", "--objects").stdout
    assert re.search(r"Hint: libvendor.so takes \d+% and is not instrumented", text)
    assert "Hint: libfoo.so" not in text


def test_arc_times_are_measured(mixed):
    text = mixed.tool("report", "--graph").stdout
    arcs = re.findall(r"^ +([\d.]+) +[\d.]+ +(\d+)/100 +churn@libfoo.so ", text, re.MULTILINE)
    seconds = {int(calls): float(time) for time, calls in arcs}
    assert seconds[1] > seconds[99]


def test_gprof2dot_reads_the_default_report(mixed):
    mixed.tool("report", "-o", "report.txt")
    assert "<cycle 1 as a whole>" in (mixed.folder / "report.txt").read_text()
    edges = readers.gprof2dot(mixed, "report.txt", "prof")
    assert edges["light", "churn@libfoo.so"] == 99
    assert edges["visit@libfoo.so", "on_item"] == 7
    assert edges["odd@libfoo.so", "even@libfoo.so"] == 5


def test_gprof2dot_reads_a_graph_cut_at_any_length(mixed):
    for top in range(1, len(mixed.profile().functions) + 1):
        mixed.tool("report", "--graph", "--top", top, "-o", "top.txt")
        edges = readers.gprof2dot(mixed, "top.txt", "prof")
        assert len({name for edge in edges for name in edge}) <= top


def test_the_report_of_a_killed_run_warns(mixed, work):
    work.run(mixed.folder / "app", "die", status=-signal.SIGKILL)
    assert re.search(r"^Warning: .*\bmain\b", work.tool("report").stdout, re.MULTILINE)


def test_cxx_names_are_shortened_unless_asked(work):
    text = record_single(work, "overloads.cpp").tool("report", "--flat").stdout
    assert " shop::add(std::string const&)\n" in text
    assert " shop::add(std::vector<std::string> const&)\n" in text
    assert "shop::add(std::__cxx11::basic_string<" in work.tool("report", "--full-names").stdout


def test_odd_names_stay_text(work):
    record_single(work, "odd_names.c").tool("report", "-o", "report.txt")
    text = (work.folder / "report.txt").read_text(encoding="utf-8")
    assert [name for name in ODD_NAMES if f" {name}\n" not in text] == []
    assert "\x1b" not in text
    edges = readers.gprof2dot(work, "report.txt", "prof")
    assert len([callee for caller, callee in edges if caller == "main"]) == 6
