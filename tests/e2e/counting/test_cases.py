"""Runs each program of tests/cases, and holds its profile against the exact counts in case.json.

tests/cases/README.md describes a case.
"""

import shutil

import pytest
from harness import MODES, PLUGIN_FLAG, PREFIX, Workspace
from hazard_cases import BUILDS, CASES, check_run, shell
from toolchains import CLANGS, EVERY_CLANG, require_clang


def builds_by_each_clang():
    """A quick run gives the builds to its clangs in turn, so that each case meets two of them."""
    for turn, build in enumerate(BUILDS):
        for clang in EVERY_CLANG:
            marks = () if clang == CLANGS[turn % len(CLANGS)] else pytest.mark.full
            yield pytest.param(*build.values, clang, marks=marks, id=f"{build.id}-clang{clang}")


@pytest.mark.parametrize("source, level, clang", builds_by_each_clang())
def test_case(source, level, clang, tmp_path):
    require_clang(clang)
    case = CASES[source]
    work = Workspace(shutil.copytree(source, tmp_path / "case"), clang)
    flags = f"{level} -g {PLUGIN_FLAG} -I{PREFIX}/include"
    env = {"CC": work.cc, "CXX": work.cxx, "CFLAGS": flags, "LDFLAGS": ""}
    shell(work, case["build"], env=env, timeout=300)
    for mode in MODES:
        check_run(work, case, mode)
