"""The programs of tests/cases, and the check of a run against its case.json."""

import json
from collections import Counter

import pytest
from harness import CHECKOUT, UNKNOWN_CALLER

CASES = {
    path.parent: json.loads(path.read_text())
    for path in sorted((CHECKOUT / "tests" / "cases").glob("*/case.json"))
}
BUILDS = [
    pytest.param(source, level, id=source.name + level)
    for source, case in CASES.items()
    for level in (["-O2"] if "needs_optimization" in case else ["-O2", "-O0"])
]


def shell(work, lines, **options):
    # With a last line of its own, bash reports a death by signal N as status 128 + N.
    script = "\n".join(["set -e", "ulimit -c 0", *lines, "exit 0"])
    return work.run("bash", "-c", script, **options)


def as_light(case):
    """What a light build must give: it cannot know who is above uninstrumented code."""
    unknown = case.get("unknown_in_light", [])
    arcs = Counter()
    for caller, callee, calls in case["arcs"]:
        arcs[UNKNOWN_CALLER if [caller, callee] in unknown else caller, callee] += calls
    return case | {"arcs": [[*pair, calls] for pair, calls in arcs.items()]}


def check_run(work, case, mode):
    profiles = work.folder / f"profiles-{mode}"
    env = {"ARCPROF_MODE": mode, "ARCPROF_DIR": profiles}
    result = shell(work, [case["run"]], env=env, status=case["exit"])
    assert result.stdout == case["stdout"], mode
    assert "arcprof:" not in result.stderr, mode

    profile = work.profile(profiles)
    calls = {key: profile.calls(key) for key in case["calls"]}
    arcs = [
        [caller, callee, profile.arc_calls(caller, callee)] for caller, callee, _ in case["arcs"]
    ]
    assert calls == case["calls"], mode
    assert arcs == case["arcs"], mode
