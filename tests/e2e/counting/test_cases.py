"""Runs each program of tests/cases, and holds its profile against the exact counts in case.json.

tests/cases/README.md describes a case.
"""

import shutil

import pytest
from harness import MODES, PLUGIN_FLAG, PREFIX, Workspace
from hazard_cases import BUILDS, CASES, check_run, shell


@pytest.mark.parametrize("source, level", BUILDS)
def test_case(source, level, clang, tmp_path):
    case = CASES[source]
    work = Workspace(shutil.copytree(source, tmp_path / "case"), clang)
    flags = f"{level} -g {PLUGIN_FLAG} -I{PREFIX}/include"
    env = {"CC": work.cc, "CXX": work.cxx, "CFLAGS": flags, "LDFLAGS": ""}
    shell(work, case["build"], env=env, timeout=300)
    for mode in MODES:
        check_run(work, case, mode)
