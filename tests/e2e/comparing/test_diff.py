"""`arcprof diff`, on two builds that differ in all that a rebuild may change."""

import json
import re
import shutil

import pytest
from harness import CHECKOUT, PROGRAMS

SOURCES = PROGRAMS / "compare"


def build(work, folder, program, soname, blank_lines=0, flags=(), library_plugin=True):
    def source(name, as_name, prefix=""):
        text = "\n" * blank_lines + prefix + (SOURCES / name).read_text()
        return work.write(f"{folder}/{as_name}", text)

    library = work.compile(
        source("library.c", "library.c"),
        output=f"{folder}/libwork.so",
        flags=flags,
        plugin=library_plugin,
    )
    sides = [
        source("side.c", f"{side}/side.c", f"#define SIDE {side}\n") for side in ("east", "west")
    ]
    return work.compile(
        source("main.c", "main.c"),
        *(sides[::-1] if blank_lines else sides),
        output=f"{folder}/{program}",
        libraries=[library.rename(library.with_name(soname))],
        flags=flags,
    )


class Builds:
    def __init__(self, work):
        self.work = work
        self.old = build(work, "one", "app", "libwork.so.1.2")
        flags = ["-funique-internal-linkage-names", "-DSTEP=new_step"]
        self.new = build(work, "two/deeper", "app-2", "libwork-2.0.so.2", 7, flags)
        self.folders = 0
        self.baseline = self.record(self.old)

    def record(self, program, runs=1, **env):
        self.folders += 1
        folder = self.work.folder / f"runs{self.folders}"
        for _ in range(runs):
            self.work.run(program, env={"ARCPROF_DIR": folder, **env}, status=None)
        return folder

    def diff(self, *arguments, status=0):
        return self.work.tool("diff", *arguments, status=status)

    def json(self, *arguments, status=0):
        return json.loads(self.diff(*arguments, "--format", "json", status=status).stdout)


@pytest.fixture(scope="module")
def builds(module_work):
    return Builds(module_work)


def counts(diff):
    return sorted(
        (f["name"], f["status"], f["old"] and f["old"]["calls"], f["new"] and f["new"]["calls"])
        for f in diff["functions"]
        if (f["old"] or f["new"])["calls"] is not None and f["name"] != "setting"
    )


def test_functions_are_matched_across_a_rebuild(builds):
    new = builds.record(builds.new, EAST=1500)
    assert counts(builds.json(builds.baseline, new)) == [
        ("east", "matched", 1, 1),
        ("helper", "matched", 1000, 1500),
        ("helper", "matched", 3000, 3000),
        ("library", "matched", 1, 1),
        ("main", "matched", 1, 1),
        ("nap", "matched", 1, 1),
        ("new_step", "new", None, 100),
        ("old_step", "vanished", 100, None),
        ("west", "matched", 1, 1),
    ]
    text = builds.diff(builds.baseline, new).stdout
    changed, rest = text.split("Changed calls:")[1].split("New functions:")
    fresh, vanished = rest.split("Vanished functions:")
    assert ["1000", "1500", "+500", "+50.0%", "app-2", "helper"] in [
        line.split()[:6] for line in changed.splitlines()
    ]
    assert "new_step" in fresh and "old_step" in vanished

    builds.diff(builds.baseline, new, "-o", "diff.html")
    page = (builds.work.folder / "diff.html").read_text()
    assert page.lower().startswith("<!doctype html")


@pytest.mark.parametrize(
    "east, west, percent, status",
    [(1000, 3000, "0", 0), (1001, 3000, "0", 1), (1100, 3000, "10", 0), (1101, 10, "10%", 1)],
)
def test_the_gate_on_calls_is_exact(builds, east, west, percent, status):
    new = builds.record(builds.new, EAST=east, WEST=west)
    said = builds.diff(builds.baseline, new, "--fail-calls", percent, status=status).stderr
    assert ("passed" in said) == (status == 0)
    assert (f"1000 -> {east}" in said) == (status == 1)


def test_a_new_hot_function_trips_the_gate(builds):
    flags = ["-DSTEP=new_step", "-DSTEPS=1000"]
    new = builds.record(build(builds.work, "hot", "app", "libwork.so", flags=flags))
    builds.diff(builds.baseline, new, "--fail-calls", "25")
    said = builds.diff(builds.baseline, new, "--fail-calls", "20", status=1).stderr
    assert "calls of new_step in libwork.so: 1000, all new" in said


def test_figures_are_for_one_run_and_a_baseline_may_be_merged(builds):
    builds.work.tool("merge", builds.baseline, "-o", "base.arcprof")
    three = builds.record(builds.new, runs=3)
    diff = builds.json("base.arcprof", three, "--fail-calls", "0")
    assert (diff["old"]["runs"], diff["new"]["runs"]) == (1, 3)
    assert ("helper", "matched", 3000, 3000) in counts(diff)

    builds.work.tool("merge", three, "-o", "three.arcprof")
    said = builds.diff("three.arcprof", builds.baseline, "--fail-calls", "5", status=1).stderr
    assert "number of processes" in said


def test_the_gate_on_time_trips_only_beyond_the_spread(builds):
    old = builds.record(builds.old, runs=3, NAP_MS=1)
    slow = builds.record(builds.new, runs=3, NAP_MS=400)
    diff = builds.json(old, slow, "--fail-time", "50", status=1)
    assert diff["functions"][diff["gates"][0]["regressions"][0]["function"]]["name"] == "nap"
    builds.diff(slow, old, "--fail-time", "1000")
    builds.diff(slow, slow, "--fail-time", "0")

    builds.work.run(builds.old, env={"ARCPROF_DIR": old, "NAP_MS": 900})
    assert "within the runs' spread" in builds.diff(old, slow, "--fail-time", "50").stderr
    assert (
        "3 or more runs" in builds.diff(builds.baseline, slow, "--fail-time", "5", status=1).stderr
    )


def test_waiting_does_not_lead_the_tables_unless_it_trips_a_gate(builds):
    old = builds.record(builds.old, runs=3, NAP_MS=1)
    slow = builds.record(builds.new, runs=3, NAP_MS=100)
    assert " nap\n" not in builds.diff(old, slow).stdout
    text = builds.diff(old, slow, "--fail-time", "50", status=1).stdout
    assert re.search(r"\n\nChanged times, waiting included:.*\n\n.*\n.*\nFAILED .* nap\n", text)

    passed = builds.diff(slow, slow, "--fail-time", "5").stderr
    assert int(re.search(r"could have shown a growth of (\d+)% in the whole run", passed)[1]) >= 5
    assert "to see less" in passed


def test_a_fall_is_never_over_the_limit(builds):
    old, new = (builds.work.folder / name for name in ("higher", "lower"))
    for folder, counts in (old, (137, 178, 249)), (new, (114, 167, 271)):
        for count in counts:
            builds.work.run(builds.old, env={"ARCPROF_DIR": folder, "EAST": count})
    assert "over the limit" not in builds.diff(old, new, "--fail-calls", "2").stderr
    assert "over the limit" in builds.diff(new, old, "--fail-calls", "2").stderr


def test_a_warning_is_printed_once(builds):
    for side in "many-old", "many-new":
        for argument in range(3):
            builds.work.run(builds.old, argument, env={"ARCPROF_DIR": side})
    done = builds.diff("many-old", "many-new")
    assert (done.stdout + done.stderr).count("too short for the estimated times") == 1


def test_so_is_one_whose_figure_differs_between_the_sides(work):
    old, new = (CHECKOUT / "tests" / "samples" / f"version-{n}.arcprof" for n in (1, 2))
    assert "it has 45 samples" in work.tool("report", old).stdout
    assert "it has 28 samples" in work.tool("report", new).stdout
    done = work.tool("diff", old, new)
    assert (done.stdout + done.stderr).count("too short for the estimated times") == 1


def test_percentiles_are_compared_and_gated(work):
    source = work.write(
        "tail.c",
        "#include <stdlib.h>\n#include <unistd.h>\nvolatile int sink;\n"
        "__attribute__((noinline)) void serve(int us) {\n"
        "  for (int i = 0; i < 5000; ++i) sink = i;\n"
        "  if (us != 0) usleep(us);\n"
        "}\n"
        "int main(void) {\n"
        '  for (int i = 0; i < 100; ++i) serve(i % 5 == 0 ? atoi(getenv("US")) : 0);\n'
        "}\n",
    )
    app = work.compile(source)
    for side, tail_us in ("old", 1), ("new", 20000):
        for _ in range(3):
            work.run(app, env={"ARCPROF_DIR": side, "ARCPROF_TIME": "serve", "US": tail_us})
    done = work.tool("diff", "old", "new", "--fail", "p90=100", status=1)
    assert re.search(r"p90 of serve in app: .* -> (19|2\d)\.\dms", done.stderr)
    assert re.search(r"Changed latency:.*\n\n.*\n.*\nFAILED .* serve\n", done.stdout)
    work.tool("diff", "new", "old", "--fail", "p90=100")
    too_few = work.tool("diff", "new", "old", "--fail", "p99.9=100", status=1)
    assert "No function has a p99.9" in too_few.stderr


def cut_short(builds):
    folder = builds.record(builds.new)
    (file,) = folder.iterdir()
    file.write_bytes(file.read_bytes()[:2048])
    return folder


def with_a_foreign_file(builds):
    folder = builds.record(builds.new)
    (folder / "lost.arcprof").write_text("not a profile")
    return folder


def merged_with_damage(builds):
    builds.work.tool("merge", with_a_foreign_file(builds), "-o", "damaged.arcprof")
    return "damaged.arcprof"


def without_hooks_in_the_library(builds):
    return builds.record(build(builds.work, "plain", "app", "libwork.so", library_plugin=False))


def another_program(builds):
    return builds.record(builds.work.compile("cluster/main.c", "cluster/work.c", output="other"))


@pytest.mark.parametrize(
    "make, reason",
    [
        (cut_short, "damaged"),
        (with_a_foreign_file, "damaged"),
        (merged_with_damage, "damaged"),
        (lambda builds: builds.record(builds.new, CRASH=1), "did not end normally"),
        (without_hooks_in_the_library, "No function of libwork.so is counted"),
        (another_program, "different programs"),
    ],
)
def test_no_gate_passes_on_doubtful_input(builds, make, reason):
    new = make(builds)
    assert reason in builds.diff(builds.baseline, new).stdout
    for gate in ("--fail-calls", "--fail-time"):
        assert reason in builds.diff(builds.baseline, new, gate, "1000", status=1).stderr


def test_wrong_use(builds):
    old = builds.baseline
    builds.diff(old, status=2)
    builds.diff(old, old, "--fail-calls", "nan", status=2)
    assert "does not exist" in builds.diff(old, "nowhere", "--fail-calls", "5", status=1).stderr
    copy = shutil.copy(next(old.iterdir()), builds.work.folder / "copy.arcprof")
    assert "being read" in builds.diff(old, copy, "-o", copy, status=1).stderr


def test_each_run_may_have_a_folder_of_its_own(builds, tmp_path):
    for run in "abc":
        shutil.copytree(builds.record(builds.old), tmp_path / run)
    assert builds.json(builds.baseline, tmp_path, "--fail-calls", 0)["new"]["runs"] == 3
