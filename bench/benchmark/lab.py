"""What every section works with: the settings, the builder and a scratch folder for runs."""

import json
import shutil
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Mapping, Sequence

from .builder import PLAIN, Builder, Variant
from .process import BenchmarkError, Command, Outcome, Word, run, run_on_one_core
from .workloads import Workload

# How arcprof and uftrace say that they have stopped recording.
_COMPLAINTS = ("arcprof:", "is not recorded")
_TRACER_CRASHED = "child terminated by signal"


class DataLost(BenchmarkError):
    """A profiler stopped recording or crashed the program, which would make it look fast."""


def _check_recorded(command: Command, outcome: Outcome) -> None:
    if any(complaint in outcome.stderr for complaint in _COMPLAINTS):
        raise DataLost(f"{command} did not record everything: {outcome.stderr}")


@dataclass(frozen=True)
class Comparison:
    """Named commands against a baseline. Times are medians over the rounds."""

    stdout: str
    baseline_seconds: float
    ratios: Mapping[str, float]
    disk_bytes: Mapping[str, int]

    def added_seconds(self, name: str) -> float:
        return (self.ratios[name] - 1) * self.baseline_seconds


class Lab:
    def __init__(
        self,
        prefix: Path,
        folder: Path,
        clang: int,
        workloads: Sequence[Workload],
        application_names: Sequence[str],
        rounds: int,
        scale: float,
    ) -> None:
        self.folder = folder
        self.workloads = workloads
        self.real_workloads = [workload for workload in workloads if not workload.synthetic]
        self.application_names = application_names
        self.rounds = rounds
        self.scale = scale
        self.builder = Builder(folder, prefix, clang)
        self.scratch = folder / "last-run"
        self.profiles = self.scratch / "arcprof.data"
        self._tool = prefix / "bin" / "arcprof"
        self._trial_seconds: dict[Workload, float] = {}

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def command(self, workload: Workload, variant: Variant, seconds: float) -> Command:
        """Runs a workload for as much work as takes the plain build about `seconds`."""
        if workload not in self._trial_seconds:
            trial = Command([self.builder.workload(workload, PLAIN), workload.trial_argument])
            self._trial_seconds[workload] = min(run(trial).seconds for _ in range(2))
        argument = workload.argument_for(seconds * self.scale / self._trial_seconds[workload])
        return Command([self.builder.workload(workload, variant), argument])

    def run(self, command: Command) -> Outcome:
        """Runs in an emptied scratch folder, where the command's files stay until the next run."""
        try:
            outcome = run(self.in_empty_scratch(command), self.scratch)
        except BenchmarkError as error:
            if _TRACER_CRASHED in str(error):
                raise DataLost(str(error)) from error
            raise
        _check_recorded(command, outcome)
        return outcome

    def in_empty_scratch(self, command: Command) -> Command:
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(parents=True)
        return command.with_env(ARCPROF_DIR=str(self.profiles))

    def compare(
        self, baseline: Command, commands: Mapping[str, Command], rounds: int | None = None
    ) -> Comparison:
        """Holds each run against the baseline runs just before and after it, as machines drift."""
        ratios: dict[str, list[float]] = {name: [] for name in commands}
        disk_bytes = {}
        reference = self.run(baseline)
        baseline_seconds = [reference.seconds]
        for _ in range(rounds or self.rounds):
            for name, command in commands.items():
                outcome = self.run(command)
                if outcome.stdout != reference.stdout:
                    raise BenchmarkError(f"{name} changed the output of {command}")
                disk_bytes[name] = self.disk_bytes()
                baseline_seconds.append(self.run(baseline).seconds)
                ratios[name].append(outcome.seconds / statistics.mean(baseline_seconds[-2:]))
        medians = {name: statistics.median(values) for name, values in ratios.items()}
        return Comparison(
            reference.stdout, statistics.median(baseline_seconds), medians, disk_bytes
        )

    def compare_side_by_side(
        self, baseline: Command, commands: Mapping[str, Command]
    ) -> dict[str, float]:
        """Medians of ratios of CPU time. Each pair shares one core, so both meet the same noise."""
        ratios: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(self.rounds):
            for name, command in commands.items():
                pair = [baseline, self.in_empty_scratch(command)]
                plain, outcome = run_on_one_core(pair, self.scratch)
                _check_recorded(command, outcome)
                if outcome.stdout != plain.stdout:
                    raise BenchmarkError(f"{name} changed the output of {command}")
                ratios[name].append(outcome.seconds / plain.seconds)
        return {name: statistics.median(values) for name, values in ratios.items()}

    def compare_all_at_once(
        self, baseline: Command, commands: Mapping[str, Command], same_output: bool
    ) -> dict[str, float]:
        """The same for long runs, in about half the time: one run of the baseline serves all."""
        ratios: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(self.rounds):
            group = [self.in_empty_scratch(command) for command in commands.values()]
            plain, *outcomes = run_on_one_core([baseline, *group], self.scratch)
            for (name, command), outcome in zip(commands.items(), outcomes):
                _check_recorded(command, outcome)
                if same_output and outcome.stdout != plain.stdout:
                    raise BenchmarkError(f"{name} changed the output of {command}")
                ratios[name].append(outcome.seconds / plain.seconds)
        return {name: statistics.median(values) for name, values in ratios.items()}

    def recorded(self, command: Command) -> Command:
        return command.under(self._tool, "record", "--")

    def tool(self, *arguments: Word) -> Command:
        """An arcprof command that reads the last run's profiles."""
        return Command([self._tool, *arguments, self.profiles])

    def export(self) -> Any:
        """The last run's profiles, as `export json` gives them."""
        output = self.scratch / "profile.json"
        run(self.tool("export", "json", "-o", output))
        return json.loads(output.read_text())

    def running_seconds(self) -> float:
        """The running time that the last run's profiles report."""
        functions = self.export()["functions"]
        return float(sum(row["self_ns"] - row["wait_ns"] for row in functions)) / 1e9

    def disk_bytes(self) -> int:
        """The disk space of all that the last run wrote."""
        files = (path for path in self.scratch.rglob("*") if path.is_file())
        return sum(path.stat().st_blocks * 512 for path in files)
