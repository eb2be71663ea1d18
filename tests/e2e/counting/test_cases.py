"""Runs each program of tests/cases, and holds its profile against the exact counts in case.json.

tests/cases/README.md describes a case.
"""

import shutil

import pytest
from harness import LIGHT_FLAG, MODES, PLUGIN_FLAG, PREFIX, WORK_FLAG, Workspace
from hazard_cases import BUILDS, CASES, as_light, check_run, shell
from toolchains import CLANGS, EVERY_CLANG, require_clang


def builds_by_each_clang(quick_levels=("-O0", "-O2")):
    """A quick run gives the builds to its clangs in turn, so that each case meets two of them."""
    for turn, build in enumerate(BUILDS):
        for clang in EVERY_CLANG:
            is_quick = clang == CLANGS[turn % len(CLANGS)] and build.values[1] in quick_levels
            marks = () if is_quick else pytest.mark.full
            yield pytest.param(*build.values, clang, marks=marks, id=f"{build.id}-clang{clang}")


def build(source, flags, clang, folder):
    require_clang(clang)
    work = Workspace(shutil.copytree(source, folder / "case"), clang)
    flags += f" -g {PLUGIN_FLAG} -I{PREFIX}/include"
    env = {"CC": work.cc, "CXX": work.cxx, "CFLAGS": flags, "LDFLAGS": ""}
    shell(work, CASES[source]["build"], env=env, timeout=300)
    return work


@pytest.mark.parametrize("source, level, clang", builds_by_each_clang())
def test_case(source, level, clang, tmp_path):
    work = build(source, level, clang, tmp_path)
    for mode in MODES:
        check_run(work, CASES[source], mode)


@pytest.mark.parametrize("source, level, clang", builds_by_each_clang(quick_levels=["-O2"]))
def test_case_in_a_light_build(source, level, clang, tmp_path):
    work = build(source, f"{level} {LIGHT_FLAG}", clang, tmp_path)
    check_run(work, as_light(CASES[source]), "auto")


def work_builds():
    """A quick run takes about every fourth, and the one that nearly fills the stack."""
    for turn, each in enumerate(builds_by_each_clang(quick_levels=["-O2"])):
        is_quick = turn // len(EVERY_CLANG) // 2 % 4 == 0
        marks = each.marks if is_quick else pytest.mark.full
        if each.id == "recursion_deep-O0-clang19":
            marks = ()
        yield pytest.param(*each.values, marks=marks, id=each.id)


@pytest.mark.parametrize("source, level, clang", work_builds())
def test_case_in_a_work_build(source, level, clang, tmp_path):
    work = build(source, f"{level} {WORK_FLAG}", clang, tmp_path)
    check_run(work, CASES[source], "auto")
