"""How often the true time lies within an estimate's error bar."""

import statistics

from ..builder import ARCPROF
from ..lab import Lab
from ..paths import PROGRAMS
from ..process import Command, progress
from ..table import Target, print_table

PACKAGES = ()
RUNS_IN_A_ROUND = {0.3: 8, 2.0: 2}  # by the seconds that each takes
TARGET = Target("{:.0%}", at_least=0.90)


def measure(lab: Lab) -> None:
    print_table(
        "Six short functions with known shares of the time: how often the truth lay within the"
        " error bar.",
        ["run", "estimates", "samples in a run", "median error bar", "inside", "target"],
        (_row(lab, seconds, runs * lab.rounds) for seconds, runs in RUNS_IN_A_ROUND.items()),
    )


def _row(lab: Lab, seconds: float, runs: int) -> list[str]:
    progress(f"{runs} runs of {seconds} s")
    program = lab.builder.program(PROGRAMS / "known_shares.c", ARCPROF)
    inside, bars, samples = [], [], []
    for _ in range(runs):
        printed = lab.run(Command([program, str(seconds)])).stdout
        steps = {name: int(count) for name, count in map(str.split, printed.splitlines())}
        profile = lab.export()
        functions = [each for each in profile["functions"] if each["name"] in steps]
        running = {each["name"]: each["metrics"]["running"]["self"] for each in functions}
        ns_for_a_step = sum(running.values()) / sum(steps.values())
        for function in functions:
            truth = steps[function["name"]] * ns_for_a_step
            inside.append(abs(running[function["name"]] - truth) <= function["self_error_ns"])
            bars.append(function["self_error_ns"] / truth)
        samples.append(profile["processes"][0]["samples"])
    return [
        f"{seconds:g} s",
        str(len(inside)),
        f"{statistics.median(samples):.0f}",
        f"{statistics.median(bars):.0%}",
        TARGET.judge(statistics.mean(inside)),
        str(TARGET),
    ]
