"""The benchmark's real programs compute the same with the plugin, and callgrind counts the same."""

import re
import sys
from pathlib import Path

import pytest
from harness import CHECKOUT, MODES, Workspace

sys.path.append(str(CHECKOUT / "bench"))
from benchmark import callgrind_file  # noqa: E402
from benchmark.workloads import ALL_WORKLOADS  # noqa: E402

WORKLOADS = {workload.name: workload for workload in ALL_WORKLOADS}
# The benchmark fetches a newer Lua, but a test downloads nothing.
LUA_HEADERS = "/usr/share/cargo/registry/lua52-sys-0.1.2/lua/src"
LUA_LIBRARY = CHECKOUT / "tests/programs/workloads/lua52.c"
# An argument, the checksum that a build without the plugin prints for it, and a pattern for a
# symbol of the library, with its calls.
EXPECTED = {
    "fib": (25, 75025, "fib", 242785),
    "duk": (3, 2809916760, "duk_bi_json_object_parse", 3),
    "json": (2, 355004804, "_Z14json_roundtrip.*", 2),
    "stb": (1, 3674294965, "stbi_load_from_memory", 2),
    "lua": (5, 1919357358, "luaB_pcall", 100),
}


def build(work, workload, plugin=True):
    source, flags = workload.library, workload.flags
    if workload.name == "lua":
        source, flags = LUA_LIBRARY, ("-isystem", LUA_HEADERS)
    # Debian's valgrind cannot read DWARF 5.
    options = {"flags": [*flags, "-gdwarf-4", "-lm"], "plugin": plugin}
    library = work.compile(source, output=f"lib{workload.name}.so", **options)
    return work.compile(workload.driver, libraries=[library], **options)


@pytest.mark.parametrize("name", WORKLOADS)
def test_the_checksum_is_unchanged(tmp_path, name, clang):
    argument, checksum, function, calls = EXPECTED[name]
    work = Workspace(tmp_path, clang)
    program = build(work, WORKLOADS[name])
    for mode in (*MODES, "off"):
        result = work.run(program, argument, env={"ARCPROF_MODE": mode, "ARCPROF_DIR": mode})
        assert (result.stdout, result.stderr) == (f"checksum {checksum}\n", ""), mode
    for mode in MODES:
        counted = [
            f["calls"] for f in work.profile(mode).functions if re.fullmatch(function, f["symbol"])
        ]
        assert counted == [calls], mode


def test_counts_on_json_equal_callgrinds_on_the_plain_build(work):
    plain = build(work, WORKLOADS["json"], plugin=False)
    work.run(*callgrind_file.LAUNCHER, plain, 1, env={"LD_BIND_NOW": 1}, timeout=300)
    # Symbols that are not C++ are start-up code from the linker.
    expected = {
        symbol: calls
        for (library, symbol), calls in callgrind_file.read(work.folder).calls.items()
        if library == "libjson.so" and symbol.startswith("_Z")
    }
    assert len(expected) > 20

    work.run(build(work, WORKLOADS["json"]), 1)
    counted = {
        function["symbol"]: function["calls"]
        for function in work.profile().functions
        if function["calls"] and Path(function["object"]).name == "libjson.so"
    }
    assert counted == expected
