"""What grows: the gate on work, and `arcprof scaling`."""

import json
import re
import shutil
from xml.etree import ElementTree

import pytest
from annotations import line_with
from harness import PROGRAMS, WORK_FLAG

LEDGER = PROGRAMS / "work" / "ledger.c"
SIZES = ["250=250", "500=500", "1k=1000", "2e3=2000"]


@pytest.fixture(scope="module")
def runs(module_work):
    """Folders named after their size, `longer` with 3% more rounds of one loop, and `rebuilt`."""
    app = module_work.compile(LEDGER, flags=[WORK_FLAG])
    for size in 250, 500, 1000, 2000:
        module_work.run(app, size, env={"ARCPROF_DIR": size})
    for name, extra in ("rebuilt", 0), ("longer", 3):
        app = module_work.compile(LEDGER, flags=[WORK_FLAG, f"-DEXTRA={extra}"])
        module_work.run(app, 2000, env={"ARCPROF_DIR": name})
    return module_work


def test_an_unchanged_rebuild_passes_any_limit(runs):
    done = runs.tool("diff", "2000", "rebuilt", "--fail", "work=0")
    assert "No function that both sides have has changed its work" in done.stdout


def test_three_percent_more_rounds_trip_the_gate(runs):
    runs.tool("diff", "2000", "longer", "--fail-calls", "0")
    done = runs.tool("diff", "2000", "longer", "--fail", "work=1", status=1)
    loop = line_with(LEDGER, "the loop")
    assert re.search(rf"work of checksum in app: .*, \+3\.\d%, at ledger.c:{loop}\b", done.stderr)
    assert re.search(r"\+\d+ from dearer calls\n", done.stderr) and "more calls" not in done.stderr
    assert re.search(r"Changed work:\n\n.*\n.*\nFAILED .* checksum\n", done.stdout)


def test_a_run_of_another_build_in_the_folder_is_noticed(runs):
    shutil.copytree(runs.folder / "rebuilt", runs.folder / "both")
    runs.run(
        runs.compile(LEDGER, flags=[WORK_FLAG, "-DEXTRA=200"]), 2000, env={"ARCPROF_DIR": "both"}
    )
    text = runs.tool("diff", "2000", "both", "--fail", "work=1").stdout
    assert "The runs in both differ in their work" in text


def test_growth_is_split_into_more_calls_and_dearer_calls(runs):
    rows = json.loads(runs.tool("diff", "500", "1000", "--format", "json").stdout)["functions"]
    by_name = {row["name"]: row for row in rows}
    old = by_name["checksum"]["old"]["metrics"]["work"]["self"]
    assert by_name["checksum"]["growth"]["work"] == {"more_calls": old, "dearer_calls": 0}
    quadratic = by_name["find_duplicate"]
    old = quadratic["old"]["metrics"]["work"]["self"]
    assert quadratic["growth"]["work"]["more_calls"] == old
    assert quadratic["growth"]["work"]["dearer_calls"] == pytest.approx(2 * old, rel=0.02)


def test_the_gate_names_who_makes_the_added_calls(runs):
    said = runs.tool("diff", "500", "1000", "--fail", "work=1", status=1).stderr
    assert re.search(r"work of compare in .*\n.* from more calls \(most by rank\)\n", said)


def test_markdown_keeps_names_as_text(work):
    name = "a|b`c *d* <e> [g](h)"
    source = work.write(
        "named.c",
        f'volatile int sink; void f(void) __asm__("{name}");\n'
        "__attribute__((noinline)) void f(void) { for (int i = 0; i < N; ++i) ++sink; }\n"
        "int main(void) { f(); }",
    )
    for side, rounds in ("old", 1000), ("new", 2000):
        app = work.compile(source, flags=[WORK_FLAG, f"-DN={rounds}"])
        work.run(app, env={"ARCPROF_DIR": side})
    work.tool("diff", "old", "new", "--fail", "work=1", "-o", "summary.MD", status=1)
    html = work.run("cmark-gfm", "--unsafe", "--extension", "table", "summary.MD").stdout
    page = ElementTree.fromstring(f"<page>{html}</page>")
    assert page.find("h3").text == "arcprof: FAILED"
    assert page.find("table/tbody/tr/td/code").text == name
    assert not {"a", "e", "em"} & {element.tag for element in page.iter()}


def test_scaling_puts_the_quadratic_functions_first(runs):
    found = json.loads(runs.tool("scaling", *SIZES, "--format", "json").stdout)["functions"]
    exponents = {function["name"]: function["exponent"] for function in found}
    assert set(list(exponents)[:3]) == {"find_duplicate", "rank", "compare"}
    assert exponents["find_duplicate"] == pytest.approx(2, abs=0.02)
    assert exponents["checksum"] == pytest.approx(1, abs=1e-4)
    assert found[0]["calls"]["exponent"] == pytest.approx(1, abs=1e-4)
    assert sum(function["percent_at_10x"] or 0 for function in found) == pytest.approx(100)
    checksum = next(function for function in found if function["name"] == "checksum")
    assert checksum["percent_at_10x"] == pytest.approx(checksum["percent"] / 10, rel=0.2)

    text = runs.tool("scaling", *SIZES).stdout
    assert re.search(
        r"faster than the input:\n\n.*\n.*\n +(1\.99|2\.00) +1\.00 +good.*find_dup", text
    )


def test_scaling_uses_calls_in_a_default_build(work):
    app = work.compile(LEDGER)
    for size in 250, 500, 1000, 2000:
        work.run(app, size, env={"ARCPROF_DIR": size})
    found = json.loads(work.tool("scaling", *SIZES, "--format", "json").stdout)
    assert found["metric"] == "calls" and found["functions"][0]["name"] == "compare"
    assert [function["superlinear"] for function in found["functions"]].count(True) == 1
    assert "--work" in work.tool("scaling", *SIZES).stdout


def test_scaling_says_when_the_fit_is_poor(runs):
    text = runs.tool("scaling", "1=250", "2=2000", "4=500", "8=1000").stdout
    assert re.search(r"POOR, \d+% .* \?\d.* checksum", text)


def test_a_step_does_not_swamp_the_forecast(work):
    source = work.write(
        "step.c",
        "#include <stdlib.h>\nvolatile int sink;\n"
        "__attribute__((noinline)) void spill(int n) { while (n-- > 0) ++sink; }\n"
        "int main(int count, char** words) {\n"
        "  for (int i = atoi(words[1]) * 100; i > 0; --i) ++sink;\n"
        "  spill(atoi(words[1]) > 500 ? atoi(words[1]) : 0);\n"
        "}\n",
    )
    app = work.compile(source, flags=[WORK_FLAG])
    for size in 250, 500, 1000, 2000:
        work.run(app, size, env={"ARCPROF_DIR": size})
    spill = json.loads(work.tool("scaling", *SIZES, "--format", "json").stdout)["functions"][0]
    assert spill["name"] == "spill" and spill["fit"] == "poor" and spill["exponent"] > 2
    assert spill["percent_at_10x"] == pytest.approx(spill["percent"], rel=0.1)


@pytest.mark.parametrize(
    "sizes, message",
    [
        (SIZES[:2], "too few sizes"),
        ([*SIZES, "1000=500"], "given twice"),
        ([*SIZES, "1,000=500"], "is no size"),
        ([*SIZES, "0=500"], "is no size"),
        ([*SIZES, "500"], "not SIZE=PROFILE"),
    ],
)
def test_scaling_refuses_bad_sizes(runs, sizes, message):
    assert message in runs.tool("scaling", *sizes, status=2).stderr


def test_the_plot_is_logarithmic_on_both_axes(runs):
    runs.tool("scaling", *SIZES, "-o", "plot.html")
    svg = re.search("<svg.*</svg>", (runs.folder / "plot.html").read_text())[0]
    slopes = {}
    for curve in ElementTree.fromstring(svg).iter("g"):
        dots = [(float(dot.get("cx")), float(dot.get("cy"))) for dot in curve.iter("circle")]
        if curve.find("title").text == "strtol":
            assert not dots  # it has only calls, which do not belong on an axis of work
            continue
        steps = [(y0 - y1) / (x1 - x0) for (x0, y0), (x1, y1) in zip(dots, dots[1:])]
        assert steps == pytest.approx([steps[0]] * 3, rel=0.1)
        slopes[curve.find("title").text] = steps[-1]
    assert slopes["find_duplicate"] == pytest.approx(2 * slopes["checksum"], rel=0.03)
