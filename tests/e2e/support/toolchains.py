"""Every supported clang and linker, for the tests that must go through them all."""

import shutil
from pathlib import Path

import pytest
from harness import PREFIX

CLANGS = (14, 19, 22)
# `scripts/test --full` fetches the others too.
EVERY_CLANG = range(14, 23)
LINKERS = ("bfd", "gold", "lld")
STATIC_RUNTIME = PREFIX / "lib" / "libarcprof.a"
LINK_TIME_FLAG = f"-Wl,--load-pass-plugin={PREFIX}/lib/arcprof/pass.so"
GNU_LINK_TIME_FLAG = f"-Wl,--plugin={PREFIX}/lib/arcprof/pass.so"
LTO_NOTICE = "arcprof: in this link the hooks keep -flto from inlining across files"


def require_clang(clang):
    """Not every machine can get those that are not in CLANGS."""
    has_pass = (PREFIX / "lib" / "arcprof" / f"pass-{clang}.so").exists()
    if clang not in CLANGS and not (has_pass and shutil.which(f"clang-{clang}")):
        pytest.skip(f"clang-{clang} is not on PATH, or has no pass")


def clang_with_openmp():
    """Debian allows only one version of LLVM's OpenMP library at a time."""
    found = [each for each in EVERY_CLANG if Path(f"/usr/lib/llvm-{each}/lib/libomp.so").exists()]
    return found[0] if found else 19


def linker_flag(linker, clang):
    """lld must be the compiler's own, to read its bitcode."""
    return f"-fuse-ld=lld-{clang}" if linker == "lld" else f"-fuse-ld={linker}"


def mostly_full(combinations, *quick):
    """Parameters for all the combinations, of which only those named run by default."""
    combinations = list(combinations)
    assert set(quick) <= set(combinations)
    return [
        pytest.param(*each, marks=() if each in quick else pytest.mark.full)
        for each in combinations
    ]
