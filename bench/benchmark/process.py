"""Runs and times one command."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Mapping, Sequence

Word = str | int | Path


class BenchmarkError(Exception):
    """A measurement could not be made, or would mean nothing."""


@dataclass(frozen=True)
class Command:
    words: Sequence[Word]
    env: Mapping[str, str] = field(default_factory=dict)

    def under(self, *launcher: Word) -> "Command":
        return Command([*launcher, *self.words], self.env)

    def with_env(self, **variables: str) -> "Command":
        return Command(self.words, {**self.env, **variables})

    def start(self, folder: Path) -> "subprocess.Popen[str]":
        words = [str(word) for word in self.words]
        env = {**os.environ, **self.env}
        return subprocess.Popen(words, cwd=folder, env=env, stdout=subprocess.PIPE, text=True)

    def __str__(self) -> str:
        return shlex.join(map(str, self.words))


@dataclass(frozen=True)
class Outcome:
    seconds: float
    stdout: str
    stderr: str


def run(command: Command, folder: Path | None = None) -> Outcome:
    """Passes on the environment, so that ARCPROF_SAMPLE_HZ and the like can be tried."""
    words = [str(word) for word in command.words]
    env = {**os.environ, **command.env}
    start = time.perf_counter()
    done = subprocess.run(
        words, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=False
    )
    seconds = time.perf_counter() - start
    stdout, stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    if done.returncode != 0:
        raise BenchmarkError(f"status {done.returncode} from {command}\n{stderr[-2000:]}")
    return Outcome(seconds, stdout, stderr)


def run_on_one_core(commands: Sequence[Command], folder: Path) -> list[Outcome]:
    """Runs the commands at once, each in a new folder within `folder`, and gives the CPU time of
    each. They must print little."""
    core = max(os.sched_getaffinity(0))
    children = [
        subprocess.Popen(
            [str(word) for word in command.words],
            cwd=tempfile.mkdtemp(dir=folder),
            env={**os.environ, **command.env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: os.sched_setaffinity(0, {core}),
        )
        for command in commands
    ]
    outcomes = []
    for command, child in zip(commands, children):
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        stdout, stderr = child.communicate()
        if child.returncode != 0:
            raise BenchmarkError(f"status {child.returncode} from {command}\n{stderr[-2000:]}")
        outcomes.append(Outcome(usage.ru_utime + usage.ru_stime, stdout, stderr))
    return outcomes


def output_of(*words: Word) -> str:
    return run(Command(words)).stdout


def progress(message: str) -> None:
    sys.stderr.write(f"[{message}]\n")
