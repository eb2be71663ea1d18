"""The hooks cause no report from a sanitizer, and hide none."""

import pytest
from harness import MODES, Workspace

FINDINGS = {"address,undefined": "heap-use-after-free", "thread": "data race"}


@pytest.mark.parametrize("sanitizer", FINDINGS)
def test_sanitized_program(tmp_path, clang, sanitizer):
    work = Workspace(tmp_path, clang)
    flags = [f"-fsanitize={sanitizer}"]
    work.compile("pass/library.c", output="library.so", flags=flags)
    work.compile("sanitizers/clean.cpp", flags=flags)
    # Older sanitizers cannot start under the wide address randomisation of newer kernels.
    command = ["setarch", "-R", "./app"]
    if work.run("setarch", "-R", "true", status=None).returncode != 0:
        command = ["./app"]

    for mode in MODES:
        result = work.run(*command, env={"ARCPROF_MODE": mode, "ARCPROF_DIR": mode})
        assert (result.stdout, result.stderr) == ("0 100\n", "")
        profile = work.profile(mode)
        assert profile.arc_calls(None, "worker") == 3
        assert profile.arc_calls("main", "worker") == 1
        assert profile.arc_calls("worker", "leaf") == 4000
        assert profile.arc_calls("library_run", "private_leaf") == 100
        assert sum(process["samples"] for process in profile.processes) > 0

    assert FINDINGS[sanitizer] in work.run(*command, "faulty", status=None).stderr
