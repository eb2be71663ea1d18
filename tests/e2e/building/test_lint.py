"""The project's own checks find what they are there to find."""

import pytest
from harness import CHECKOUT


def layout_faults(work, files):
    work.run("git", "init")
    for name, text in files.items():
        work.write(name, text)
    result = work.run(CHECKOUT / "scripts" / "check-layout", work.folder, status=None)
    assert (result.returncode == 0) == (result.stderr == "")
    return result.stderr


def test_includes_may_run_downward(work):
    text = '#include "runtime/base/a.h"\n#include "runtime/tree/b.h"\n#include <arcprof/arcprof.h>'
    assert layout_faults(work, {"runtime/tree/x86_64/c.cpp": text}) == ""


@pytest.mark.parametrize(
    "file, included",
    [
        ("runtime/base/a.h", '"runtime/tree/b.h"'),
        ("runtime/base/a.h", "<runtime/base/../tree/b.h>"),
        ("runtime/base/a.h", '"../tree/b.h"'),
        ("tools/cli/a.cpp", '"runtime/tree/b.h"'),
        ("include/arcprof/a.h", '"pass/b.h"'),
    ],
)
def test_an_include_that_runs_upward_or_across_is_named(work, file, included):
    files = {file: f"\n#include {included}", "runtime/tree/b.h": ""}
    assert layout_faults(work, files).startswith(f"{file}:2: ")


def test_a_new_folder_needs_a_place_in_the_order(work):
    assert "add its folder" in layout_faults(work, {"tools/new/a.h": ""})


def test_a_folder_has_45_files_at_most(work):
    assert layout_faults(work, {f"pass/{number}.h": "" for number in range(45)}) == ""
    assert layout_faults(work, {"pass/more.h": ""}).startswith("pass: 46 files")
