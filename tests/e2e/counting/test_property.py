"""Random programs with recursion, throws, jumps and threads: the profile has exactly their arcs.

For a longer search, set ARCPROF_TEST_SEEDS to a number of seeds.
"""

import os
import random

import pytest
from harness import CLANG_VERSIONS, LIGHT_FLAG, PROGRAMS, Workspace
from random_program import function_name, generate

USUAL_SEEDS = 8 if os.environ.get("ARCPROF_TEST_FULL") == "1" else 4
SEEDS = range(int(os.environ.get("ARCPROF_TEST_SEEDS", USUAL_SEEDS)))
SUPPORT = PROGRAMS / "property"
SETTINGS = {
    "auto": {"ARCPROF_MODE": "auto"},
    "exact": {"ARCPROF_MODE": "exact"},
    "short-of-memory": {"ARCPROF_MAX_MEMORY": "1M"},
}
HOT_CALLS = 2000


def build(folder, seed, light_modules=None):
    """Each module gets its own clang and optimisation level. Beside light ones, none is plain."""
    dice = random.Random(seed)
    parts = []
    for index, module in enumerate(generate(seed, plain_modules=0 if light_modules else 1)):
        work = Workspace(folder, dice.choice(CLANG_VERSIONS))
        source = work.write(f"module{index}.cpp", module.source)
        flags = [f"-I{SUPPORT}", dice.choice(["-O0", "-O1", "-O2", "-O2", "-Os"])]
        flags += [LIGHT_FLAG] if index in (light_modules or []) else []
        output, kind = ("module0.o", ["-c"]) if index == 0 else (f"libmodule{index}.so", [])
        parts.append(
            work.compile(source, output=output, flags=flags + kind, plugin=module.instrumented)
        )
    return Workspace(folder).compile(
        SUPPORT / "driver.cpp", libraries=parts, flags=["-rdynamic"], plugin=False
    )


def arcs_printed(stdout):
    def name(number):
        return None if number < 0 else f"{function_name(number)}(Frame)"

    rows = ([int(word) for word in line.split()] for line in stdout.splitlines())
    return {(name(caller), name(callee)): calls for caller, callee, calls in rows}


@pytest.mark.parametrize("seed", SEEDS)
def test_the_profile_has_exactly_the_programs_arcs(work, seed):
    program = build(work.folder, seed)
    expected = arcs_printed(work.run(program, env={"ARCPROF_MODE": "off"}).stdout)
    assert max(expected.values()) > HOT_CALLS

    for name, env in SETTINGS.items():
        profiles = work.folder / name
        result = work.run(program, env=env | {"ARCPROF_DIR": profiles})
        assert (arcs_printed(result.stdout), result.stderr) == (expected, ""), name
        assert work.profile(profiles).counted_arcs() == expected, name


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_light_and_default_modules_mix(work, seed):
    program = build(work.folder, seed, light_modules=[{0, 2}, {1}, {0, 1, 2, 3}, {1, 3}][seed % 4])
    expected = arcs_printed(work.run(program, env={"ARCPROF_MODE": "off"}).stdout)
    for name, env in SETTINGS.items():
        work.run(program, env=env | {"ARCPROF_DIR": name})
        assert work.profile(name).counted_arcs() == expected, name
