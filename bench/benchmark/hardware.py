"""Describes the machine and the compiler that the figures come from."""

import os
import platform
import re
from pathlib import Path

from .process import output_of


def describe(clang: int) -> str:
    cpuinfo = Path("/proc/cpuinfo").read_text()
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", cpuinfo, re.MULTILINE))
    processor = fields.get("model name", platform.machine())
    if "cpu family" in fields:
        processor += f" (family {fields['cpu family']}, model {fields['model']})"
    virtual = ", virtual" if "hypervisor" in fields.get("flags", "").split() else ""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    compiler = output_of(f"clang-{clang}", "-dumpversion").strip()
    return (
        f"{processor}, {len(os.sched_getaffinity(0))} cores{virtual}, {memory:.0f} GiB; "
        f"Linux {platform.release()}; clang {compiler} at -O2"
    )
