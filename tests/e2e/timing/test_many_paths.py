"""Functions that all call each other have more paths than are worth keeping."""

import random
from collections import Counter

import pytest
from timed_programs import SOURCES, running

RULES = 40
HOTTEST = 7


def parser():
    """Rules call each other at random, and count their own arcs. One has ten times the work."""
    choices = random.Random(1)
    lines = [
        '#include "stopwatch.h"',
        f"static long arcs[{RULES}][{RULES}], fuel;",
        "static unsigned long seed = 1;",
        "INLINE unsigned pick(void) { return (seed = seed * 6364136223846793005UL + 1) >> 33; }",
        *(f"FRAME void rule{rule}(int depth);" for rule in range(RULES)),
    ]
    for rule in range(RULES):
        cases = " ".join(
            f"case {number}: arcs[{rule}][{callee}]++; rule{callee}(depth - 1); break;"
            for number, callee in enumerate(choices.sample(range(RULES), 5))
        )
        lines.append(
            f"void rule{rule}(int depth) {{ fuel--; SPIN({400 if rule == HOTTEST else 40});"
            " for (int k = pick() % 3 + (depth > 9); k > 0 && depth > 0 && fuel > 0; k--)"
            f" switch (pick() % 5) {{ {cases} }} }}"
        )
    lines.append(
        f"""
        FRAME void small_input(void) {{ for (fuel = 500000; fuel > 0;) rule0(12); }}
        FRAME void large_input(void) {{ for (fuel = 2000000; fuel > 0;) rule0(12); }}
        int main(void) {{
          small_input();
          large_input();
          printf("%lld\\n", cpu_ns());
          for (int a = 0; a < {RULES}; a++)
            for (int b = 0; b < {RULES}; b++)
              if (arcs[a][b]) printf("rule%d rule%d %ld\\n", a, b, arcs[a][b]);
        }}
        """
    )
    return "\n".join(lines)


@pytest.fixture(scope="module")
def run(module_work):
    """The plain build's CPU time, the arcs that the program counted, and its profile."""
    source = module_work.write("parser.c", parser())
    flags = [f"-I{SOURCES}"]
    plain = module_work.run(module_work.compile(source, output="plain", flags=flags, plugin=False))
    _, *rows = module_work.run(module_work.compile(source, flags=flags)).stdout.splitlines()
    arcs = Counter({(caller, callee): int(n) for caller, callee, n in map(str.split, rows)})
    return int(plain.stdout.split()[0]), arcs, module_work.profile()


def test_counts_stay_exact_in_little_space(run, module_work):
    _, arcs, profile = run
    assert {arc: profile.arc_calls(*arc) for arc in arcs} == arcs
    assert sum(file.stat().st_size for file in module_work.profiles.iterdir()) < 8 << 20


def test_self_times_leave_out_the_cost_of_the_paths(run):
    plain_ns, _, profile = run
    assert 0.5 * plain_ns < sum(map(running, profile.functions)) < 2 * plain_ns
    assert max(profile.functions, key=running)["name"] == f"rule{HOTTEST}"


def test_callers_of_the_recursion_keep_their_totals(run):
    _, _, profile = run
    small, large = profile.function("small_input"), profile.function("large_input")
    assert not small["estimated"] and not large["estimated"]
    assert large["metrics"]["calls"]["total"] == pytest.approx(2_000_000, abs=100)
    assert profile.function("rule1")["estimated"]


def test_the_report_says_where_paths_were_merged(run):
    (warning,) = [warning for warning in run[2].warnings if "merged" in warning]
    assert "rule0" in warning
