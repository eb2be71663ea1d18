"""`arcprof merge`, and what every command makes of its result."""

import json
import os
import random
import re
import shutil

import merged_format as fmt
import pytest
from harness import CHECKOUT, TOOL

SAMPLE = CHECKOUT / "tests" / "samples" / "merged-1.arcprof"
WITH_METRICS = SAMPLE.with_name("merged-1-metrics.arcprof")
SHARES = (1, 2, 3, 4)


@pytest.fixture(scope="module")
def files(module_work):
    library = module_work.compile("cluster/work.c", output="libwork.so")
    app = module_work.compile("cluster/main.c", libraries=[library])
    for share in SHARES:
        ranked = {"PMI_RANK": share % 3, "PMI_SIZE": 3}  # so one rank has two files
        module_work.run(app, share, env={"ARCPROF_DIR": f"run{share}", **ranked})
    return [next((module_work.folder / f"run{share}").iterdir()) for share in SHARES]


def merge(work, name, *parts):
    work.tool("merge", *parts, "-o", name)
    return work.folder / name


def named_latency(profile, function):
    """Names in place of ids, which depend on the order of the functions."""
    names = {None: None} | {each["id"]: each["name"] for each in profile.functions}
    latency = function["latency"]
    return latency and latency | {
        "slowest": [
            call
            | {
                "caller": names[call["caller"]],
                "inside": {
                    names[part["function"]]: part | {"function": None} for part in call["inside"]
                },
            }
            for call in latency["slowest"]
        ]
    }


def assert_same_figures(found, expected):
    assert found.counted_arcs() == expected.counted_arcs()
    assert sorted(map(str, found.processes)) == sorted(map(str, expected.processes))
    assert found.warnings == expected.warnings
    assert found.data["elapsed_ns"] == pytest.approx(expected.data["elapsed_ns"], abs=1)
    assert found.data["overhead_ns"] == pytest.approx(expected.data["overhead_ns"], abs=1)
    for function in expected.functions:
        if not function["instrumented"]:
            continue
        same = found.function(function["name"])
        for field, value in function.items():
            if field.endswith("_error_ns"):
                # A merge pools the samples of its processes, which gives another valid bar.
                assert same[field] > 0 or value == 0, (function["name"], field)
            elif field == "latency":
                assert named_latency(found, same) == named_latency(expected, function)
            elif field == "metrics":
                for name, values in value.items():
                    assert same[field][name] == pytest.approx(values, abs=1), function["name"]
            elif field.endswith("_ns") and value is not None:
                assert same[field] == pytest.approx(value, abs=1), (function["name"], field)
            elif field not in ("id", "below_resolution"):
                assert same[field] == value, (function["name"], field)


def test_a_merged_file_has_the_figures_of_its_parts(module_work, files):
    direct = module_work.profile(*files)
    assert direct.calls("cell") == 500_000
    assert_same_figures(module_work.profile(merge(module_work, "all.arcprof", *files)), direct)
    some = merge(module_work, "some.arcprof", *files[:3])
    assert_same_figures(module_work.profile(some, files[3]), direct)


def test_each_program_keeps_its_time_outside_instrumented_code(module_work, files, work):
    work.run(shutil.copy(module_work.folder / "app", work.folder / "twin"))
    parts = (files[0], work.profiles)
    for profile in (work.profile(*parts), work.profile(merge(work, "both", *parts))):
        for program in ("app", "twin"):
            assert profile.function(f"[outside instrumented code]@{program}")["self_ns"] > 0


def test_stages_may_part_a_process_from_its_next_image(module_work, files, work):
    work.tool("record", "--", "sh", "-c", f"exec {module_work.folder / 'app'}")
    images = sorted(work.profiles.iterdir())
    parts = [merge(work, f"part{index}", image) for index, image in enumerate(images)]
    merged = work.profile(merge(work, "whole", *parts))
    assert [process["ending"] for process in merged.processes] == ["exec", "normal"]
    assert merged.warnings == work.profile().warnings


def test_order_grouping_and_cores_change_nothing(module_work, files):
    a, b, c, d = files
    flat = module_work.profile(merge(module_work, "flat", *files)).data
    left, right = merge(module_work, "left", d, b), merge(module_work, "right", c, a)
    assert module_work.profile(merge(module_work, "pairs", left, right)).data == flat
    assert (
        module_work.profile(merge(module_work, "chain", c, merge(module_work, "x", left, a))).data
        == flat
    )
    module_work.run(
        "taskset", "-c", min(os.sched_getaffinity(0)), TOOL, "merge", *files, "-o", "one"
    )
    assert module_work.profile("one").data == flat
    assert [rank["rank"] for rank in flat["ranks"]["each"]] == [0, 1, 2]


def without_error_bars(text):
    return re.sub(r" \+-[\d.]+\w+", "", text).splitlines()


def test_every_command_opens_it_without_the_binaries(module_work, files, work):
    merged = shutil.copy(merge(module_work, "whole.arcprof", *files), work.folder)
    expected = without_error_bars(module_work.tool("annotate", "cell", *files).stdout)
    library = module_work.folder / "libwork.so"
    hidden = library.rename(library.with_name("hidden"))
    try:
        annotated = work.tool("annotate", "cell", merged)
        assert without_error_bars(annotated.stdout) == expected
        assert "missing" not in annotated.stderr
        report = work.tool(
            "report", "--flat", "--graph", "--tree", "--threads", "--objects", merged
        )
        assert "500000" in report.stdout and "libwork.so" in report.stdout
        for export in ("callgrind", "gmon", "pprof", "folded", "dot", "html"):
            work.tool("export", export, merged, "-o", export)
        work.tool("diff", merged, merged, "--fail-calls", "0")
    finally:
        hidden.rename(library)
    assert "merged file" in work.tool("report", env={"ARCPROF_DIR": work.folder}).stderr


def test_warnings_last_through_stages(module_work, files, work):
    work.run(module_work.folder / "app", env={"CRASH": 1}, status=-6)
    work.write("foreign.arcprof", "text")
    (work.folder / "cut.arcprof").write_bytes(files[0].read_bytes()[:4096])
    said = work.tool("merge", work.profiles, "foreign.arcprof", "cut.arcprof", "-o", "first").stderr
    assert "foreign.arcprof is not" in said and "cut.arcprof is cut short" in said
    warnings = " ".join(work.profile(merge(work, "second", "first", files[1])).warnings)
    for part in ("foreign.arcprof is not", "cut.arcprof is cut short", "main > fetch"):
        assert part in warnings


def test_a_merged_file_beside_its_own_parts_is_noticed(files, work):
    merged = merge(work, "all.arcprof", *files)
    assert "counted twice" in " ".join(work.profile(merged, files[0]).warnings)
    assert "counted twice" in work.tool("merge", merged, files[0], "-o", "twice").stderr
    assert "being read" in work.tool("merge", work.folder, "-o", merged, status=1).stderr


def test_a_failure_keeps_the_old_output(files, work):
    output = work.write("out.arcprof", "precious")
    work.write("foreign.arcprof", "text")
    assert "is not" in work.tool("merge", "foreign.arcprof", "-o", output, status=1).stderr
    assert "No space" in work.tool("merge", *files, "-o", "/dev/full", status=1).stderr
    work.tool("merge", *files, status=2)
    assert output.read_text() == "precious"
    assert len(list(work.folder.iterdir())) == 2


def test_version_1_still_opens(work):
    profile = work.profile(SAMPLE)
    assert profile.counted_arcs() == {
        (None, "main"): 2,
        (None, "worker(void*)"): 4,
        ("worker(void*)", "shapes::timed(int)"): 20,
        ("shapes::timed(int)", "shapes::hot(int)"): 100_000_000,
        ("main", "shapes::parse(int)"): 2,
        ("main", "nap()"): 2,
    }
    nap = profile.function("nap()@main.cpp")
    figures = [nap[field] for field in ("line", "self_ns", "wait_ns", "slowest_ns")]
    assert figures == [9, 40_220_904, 40_137_679, 20_119_871]
    assert profile.function("shapes::parse(int)")["total_ns"] == 308_037_793
    assert profile.data["overhead_ns"] == 185_610_715
    assert [(p["host"], p["rank"]) for p in profile.processes] == [("node0", 0), ("node1", 1)]
    total = profile.data["ranks"]["functions"][nap["id"]]["total_ns"]
    assert (total["min"], total["max"], total["max_rank"]) == (20_101_033, 20_119_871, 1)
    assert "foreign.arcprof is not" in profile.warnings[0] and "91 samples" in profile.warnings[1]
    assert "\n9 40218243 80564 40137679 2\n" in work.tool("export", "callgrind", SAMPLE).stdout


def with_record(kind, *values):
    return fmt.join([*fmt.split(SAMPLE.read_bytes()), (kind, fmt.numbers(*values))])


def flipped(at):
    data = bytearray(SAMPLE.read_bytes())
    data[at] ^= 1
    return bytes(data)


@pytest.mark.parametrize(
    "make, reason",
    [
        (lambda: SAMPLE.read_bytes()[:-9], "cut short"),
        (lambda: SAMPLE.read_bytes() * 2, "damaged"),
        (lambda: flipped(-12), "damaged"),
        (lambda: fmt.join(fmt.split(SAMPLE.read_bytes()), version=2), "newer arcprof"),
        (lambda: fmt.join([]), "damaged"),
        (lambda: fmt.join([])[:12] + b"\x01\xff\xff\xff\xff", "damaged"),
        (lambda: with_record(fmt.OBJECT, 1 << 60), "damaged"),
        (lambda: with_record(fmt.LOCATION, 1 << 40), "damaged"),
        (lambda: with_record(fmt.NODE, 1, 1 << 20, 1, 0, 0, 0), "damaged"),
        (lambda: with_record(fmt.NODE, 1, 0, 1, 0, 0, 0), "damaged"),  # that nothing calls
        (lambda: with_record(fmt.LINE, 1, 0, 1 << 120, 0), "damaged"),
        (lambda: with_record(fmt.CALL, 0, 1, 0, 1 << 63, 0, 0, 0), "damaged"),
        (lambda: with_record(fmt.METRIC, 3, *b"a b", 1, 0), "damaged"),
        (lambda: with_record(fmt.METRIC, 7, *b"running", 2, 0), "damaged"),  # in bytes
        (lambda: with_record(fmt.VALUES, 1, 1, 1, 5), "damaged"),  # of no declared metric
    ],
)
def test_a_bad_file_is_refused_whole(work, make, reason):
    (work.folder / "bad.arcprof").write_bytes(make())
    assert reason in work.tool("report", "bad.arcprof", status=1).stderr


def test_unknown_records_and_fields_are_skipped(work):
    records = [(kind, content + b"\x07") for kind, content in fmt.split(SAMPLE.read_bytes())]
    (work.folder / "later").write_bytes(fmt.join([(99, b"later"), *records]))
    assert work.profile("later").data == work.profile(SAMPLE).data


def test_depth_is_no_danger(work):
    depth = 20_000
    records = [r for r in fmt.split(SAMPLE.read_bytes()) if r[0] < fmt.NODE]
    records += [(fmt.NODE, fmt.numbers(1, parent, 1, 0, 0, 0)) for parent in range(depth)]
    records += [(fmt.LINE, fmt.numbers(depth, 0, 1000 << 16, 0))]
    records += [(fmt.CALL, fmt.numbers(node, node + 1, 0, 2, 0, 0, 0)) for node in range(depth)]
    (work.folder / "deep").write_bytes(fmt.join(records))
    small_stack = ("prlimit", "--stack=262144", TOOL)
    work.run(*small_stack, "merge", "deep", "-o", "again")
    diff = json.loads(work.run(*small_stack, "diff", "deep", "again", "--format", "json").stdout)
    (function,) = diff["functions"]
    assert (function["new"]["calls"], function["new"]["total_ns"]) == (depth, 1000)


@pytest.mark.full
def test_no_forged_content_ends_the_tool_by_a_signal(work):
    chance = random.Random(1)
    commands = [("report", "--flat", "--graph", "--tree", "--threads"), ("merge", "-o", "out")]
    commands += [("export", name, "-o", name) for name in ("json", "callgrind", "pprof", "html")]
    commands += [("diff", SAMPLE, "--fail-calls", "1")]
    statuses = set()
    for _ in range(700):
        records = fmt.split(chance.choice([SAMPLE, WITH_METRICS]).read_bytes())
        index = chance.randrange(len(records))
        kind, content = records[index]
        at = chance.randrange(len(content))
        value = chance.choice([0, 1, 2, chance.randrange(20), 2**32 - 1, 2**62, 2**91])
        records[index] = kind, content[:at] + fmt.numbers(value) + content[at + 1 :]
        (work.folder / "forged").write_bytes(fmt.join(records))
        statuses.add(work.tool(*chance.choice(commands), "forged", status=None).returncode)
    assert statuses == {0, 1}


def test_it_has_no_main_thread(work):
    assert (
        "sums threads by name" in work.tool("report", SAMPLE, "--thread", "main", status=2).stderr
    )
