"""The benchmark's real programs compute the same with the plugin, and callgrind counts the same."""

import re
import sys
from collections import Counter
from pathlib import Path

import pytest
from harness import CHECKOUT, MODES, Workspace

sys.path.append(str(CHECKOUT / "bench"))
from benchmark.workloads import ALL_WORKLOADS  # noqa: E402

WORKLOADS = {workload.name: workload for workload in ALL_WORKLOADS}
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
    # Debian's valgrind cannot read DWARF 5.
    options = {"flags": [*workload.flags, "-gdwarf-4", "-lm"], "plugin": plugin}
    library = work.compile(workload.library, output=f"lib{workload.name}.so", **options)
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


def callgrind_calls(text, library):
    """Calls of each symbol of a library, from output written with --compress-strings=no."""
    calls = Counter()
    fields = {}
    for key, value in re.findall(r"^(ob|cob|cfn|calls)=(.*)$", text, re.MULTILINE):
        fields[key] = value
        if key == "calls" and Path(fields.pop("cob", fields["ob"])).name == library:
            calls[fields["cfn"]] += int(value.split()[0])
    return calls


def test_counts_on_json_equal_callgrinds_on_the_plain_build(work):
    plain = build(work, WORKLOADS["json"], plugin=False)
    work.run(
        *("valgrind", "--tool=callgrind", "--callgrind-out-file=callgrind.out", "--demangle=no"),
        *("--compress-strings=no", "--separate-recs=1", plain, 1),
        env={"LD_BIND_NOW": 1},
        timeout=300,
    )
    seen = callgrind_calls((work.folder / "callgrind.out").read_text(), "libjson.so")
    # The rest is start-up code that the linker adds.
    expected = {symbol: calls for symbol, calls in seen.items() if symbol.startswith("_Z")}
    assert len(expected) > 20

    work.run(build(work, WORKLOADS["json"]), 1)
    counted = {
        function["symbol"]: function["calls"]
        for function in work.profile().functions
        if function["calls"] and Path(function["object"]).name == "libjson.so"
    }
    assert counted == expected
