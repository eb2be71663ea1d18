"""Runs callgrind so that its output is simple to read, and reads it."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

LAUNCHER = (
    "valgrind",
    "--quiet",
    "--tool=callgrind",
    "--callgrind-out-file=callgrind.out",
    "--compress-strings=no",
    "--demangle=no",
    "--separate-recs=1",
)

# An object's base name, and a mangled symbol.
Function = tuple[str, str]


@dataclass
class CallgrindProfile:
    instructions: Counter[Function] = field(default_factory=Counter)
    calls: Counter[Function] = field(default_factory=Counter)


def read(folder: Path) -> CallgrindProfile:
    """Reads what LAUNCHER left in the folder that it ran in."""
    profile = CallgrindProfile()
    names: dict[str, str] = {}
    lines = iter((folder / "callgrind.out").read_text().splitlines())
    for line in lines:
        key, equals, value = line.partition("=")
        if key == "calls":
            callee_object = names.pop("cob", names["ob"])
            profile.calls[Path(callee_object).name, names["cfn"]] += int(value.split()[0])
            next(lines)  # the call's inclusive cost
        elif equals:
            names[key] = value
        elif line and line[0] in "0123456789+-*":
            profile.instructions[Path(names["ob"]).name, names["fn"]] += int(line.split()[1])
    return profile
