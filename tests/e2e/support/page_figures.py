"""Reads the times that a page shows."""

import re

import pytest

UNITS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}


def nanoseconds(cell):
    found = re.match(r"[!~≥]*([\d.]+)(ns|us|ms|s)", cell)
    return float(found[1]) * UNITS[found[2]] if found else 0


def about(ns):
    """The page shows three digits."""
    return pytest.approx(ns, rel=0.006, abs=5)
