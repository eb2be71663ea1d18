"""The real programs that are measured: each is a driver and a library that does the work."""

import math
from dataclasses import dataclass
from pathlib import Path

from . import debian_source
from .paths import WORKLOADS

GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


@dataclass(frozen=True)
class Upstream:
    """A library that is compiled file by file, from a folder of a Debian source package."""

    package: str
    folder: str
    programs: tuple[str, ...]  # the files there that are no part of it


@dataclass(frozen=True)
class Workload:
    name: str
    suffix: str
    trial_argument: int
    packages: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    # A synthetic workload is a Fibonacci recursion: no targets, and exponential in its argument.
    synthetic: bool = False
    upstream: Upstream | None = None  # in place of `library`

    @property
    def driver(self) -> Path:
        return WORKLOADS / f"{self.name}_main{self.suffix}"

    @property
    def library(self) -> Path:
        return WORKLOADS / f"{self.name}_lib{self.suffix}"

    def argument_for(self, factor: float) -> int:
        """The argument that makes a run `factor` times as long as the trial run."""
        if self.synthetic:
            return max(1, self.trial_argument + round(math.log(factor, GOLDEN_RATIO)))
        return max(1, round(self.trial_argument * factor))


ALL_WORKLOADS = (
    Workload("fib", ".c", 36, synthetic=True),
    Workload("duk", ".c", 30, ("duktape-dev",), ("-isystem", "/usr/share/duktape")),
    Workload("json", ".cpp", 20, ("nlohmann-json3-dev",)),
    Workload("stb", ".c", 2, ("libstb-dev",)),
    Workload(
        "lua",
        ".c",
        100,
        debian_source.PACKAGES,
        ("-DLUA_USE_POSIX", f"-I{WORKLOADS}"),
        upstream=Upstream("lua5.4", "src", ("lua.c", "luac.c")),
    ),
)
