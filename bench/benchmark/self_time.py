"""Asks each profiler where a workload's time goes, in one common form.

A row is a function of the workload, or a whole system library.
"""

import re
from collections import defaultdict
from pathlib import Path
from typing import Iterable, Iterator, Sequence

from . import callgrind_file
from .builder import ARCPROF, GPROF, PLAIN, WORK, Variant
from .lab import Lab
from .process import BenchmarkError, Command, output_of
from .workloads import Workload

Shares = dict[str, float]
# An object's path, a mangled symbol, and self time in any unit.
Cost = tuple[str, str, float]

PERF_HZ = 5000
UFTRACE = ("uftrace", "record", "--no-libcall", "--no-event")
_NANOSECONDS_IN = {"us": 1e3, "ms": 1e6, "s": 1e9}


def overlap(first: Shares, second: Shares) -> float:
    """The sum over rows of the smaller share: 1 is a perfect match."""
    return sum(min(share, second.get(row, 0)) for row, share in first.items())


class Rows:
    """Turns costs into shares of rows. The program's own objects are those of its plain build."""

    def __init__(self, lab: Lab, plain: Sequence[Path]) -> None:
        self._lab = lab
        self._own_objects = {path.name for path in plain}
        self._first_alias = dict(alias for path in plain for alias in _aliases(path))
        self._library_of = dict(export for path in plain for export in _library_exports(path))

    def by_perf(self, command: Command, with_kernel: bool = False) -> Shares:
        """Leaves out the command's child processes."""
        data = self._lab.scratch / "perf.data"
        event = ("cpu-clock", "-g", "--user-callchains") if with_kernel else ("cpu-clock:u",)
        record = ("perf", "record", "-q", "-N", "-e", *event)
        self._lab.run(command.under(*record, "-F", PERF_HZ, "-o", data))
        fields = ("--max-stack=1", "-F", "pid,ip,sym,dso")
        samples = output_of("perf", "script", "-i", data, "--no-demangle", "--no-inline", *fields)
        found = re.findall(r"^ *(\d+)\s+[0-9a-f]+ (.*) \((.*)\)$", samples, re.MULTILINE)
        return self.shares((path, symbol, 1) for pid, symbol, path in found if pid == found[0][0])

    def by_arcprof(self, command: Command) -> Shares:
        self._lab.run(command)
        return self.shares(
            (function["object"], function["symbol"], function["self_ns"] - function["wait_ns"])
            for function in self._lab.export()["functions"]
        )

    def shares(self, costs: Iterable[Cost]) -> Shares:
        rows: Shares = defaultdict(float)
        for path, symbol, cost in costs:
            rows[self._row(Path(path).name, symbol)] += cost
        total = sum(rows.values())
        if total == 0:
            raise BenchmarkError(f"a profile of {', '.join(self._own_objects)} holds no time")
        return {row: cost / total for row, cost in rows.items()}

    def is_own(self, object_name: str, symbol: str) -> bool:
        """Whether it is a function of the program, and not a library's or a stub of the PLT."""
        return object_name in self._own_objects and symbol in self._first_alias

    def _row(self, object_name: str, symbol: str) -> str:
        # arcprof counts a stub of the PLT as part of the function that it leads to.
        if symbol.endswith("@plt"):
            symbol = symbol.removesuffix("@plt")
            if symbol not in self._first_alias:
                object_name = self._library_of.get(symbol, object_name)
        if object_name in self._own_objects:
            return self._first_alias.get(symbol, symbol)
        # arcprof gives the vDSO's code the name of the C library's function that was called.
        if object_name == "[vdso]":
            return "libc.so"
        # Tools differ in whether they follow a library's version links.
        return re.sub(r"\.so\..*", ".so", object_name)


class SelfTime:
    def __init__(self, lab: Lab, workload: Workload) -> None:
        self._lab = lab
        self._workload = workload
        plain = [lab.builder.workload(workload, PLAIN), lab.builder.library(workload, PLAIN)]
        self._rows = Rows(lab, plain)

    def by_perf(self, seconds: float) -> Shares:
        return self._rows.by_perf(self._lab.command(self._workload, PLAIN, seconds))

    def by_arcprof(self, seconds: float, mode: str, variant: Variant = ARCPROF) -> Shares:
        command = self._lab.command(self._workload, variant, seconds)
        return self._rows.by_arcprof(command.with_env(ARCPROF_MODE=mode))

    def by_gprof(self, seconds: float) -> Shares:
        command = self._lab.command(self._workload, GPROF, seconds)
        self._lab.run(command)
        program, data = command.words[0], self._lab.scratch / "gmon.out"
        flat = output_of("gprof", "--brief", "--flat-profile", "--no-demangle", program, data)
        found = re.findall(r"^ *([\d.]+) +[\d.]+ +[\d.]+ .* (\S+)$", flat, re.MULTILINE)
        return self._rows.shares(
            (str(program), symbol, float(percent)) for percent, symbol in found
        )

    def by_uftrace(self, seconds: float) -> Shares:
        command = self._lab.command(self._workload, GPROF, seconds)
        self._lab.run(command.under(*UFTRACE))
        data = self._lab.scratch / "uftrace.data"
        report = output_of("uftrace", "report", "-d", data, "--demangle=no", "-f", "self")
        found = re.findall(r"^ *([\d.]+) +(us|ms|s) +(\S+)$", report, re.MULTILINE)
        return self._rows.shares(
            (str(command.words[0]), symbol, float(time) * _NANOSECONDS_IN[unit])
            for time, unit, symbol in found
        )

    def by_work(self, seconds: float) -> Shares:
        self._lab.run(self._lab.command(self._workload, WORK, seconds))
        return self._rows.shares(
            (function["object"], function["symbol"], function["metrics"]["work"]["self"])
            for function in self._lab.export()["functions"]
        )

    def by_callgrind(self, seconds: float, only_own: bool = False) -> Shares:
        command = self._lab.command(self._workload, PLAIN, seconds)
        self._lab.run(command.under(*callgrind_file.LAUNCHER))
        instructions = callgrind_file.read(self._lab.scratch).instructions
        return self._rows.shares(
            (path, symbol, count)
            for (path, symbol), count in instructions.items()
            if not only_own or self._rows.is_own(path, symbol)
        )


def _aliases(binary: Path) -> Iterator[tuple[str, str]]:
    """Pairs each symbol with the first at its address, as a constructor has several names."""
    first_at: dict[str, str] = {}
    for line in output_of("nm", "--defined-only", binary).splitlines():
        address, _, symbol = line.split(maxsplit=2)
        yield symbol, first_at.setdefault(address, symbol)


def _library_exports(binary: Path) -> Iterator[tuple[str, str]]:
    """Pairs each symbol that the binary's libraries define with the name of its library."""
    for name, path in re.findall(r"(\S+) => (/\S+)", output_of("ldd", binary)):
        for line in output_of("nm", "--dynamic", "--defined-only", path).splitlines():
            yield line.split()[-1].partition("@")[0], name
