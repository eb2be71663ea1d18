"""Places in the checkout."""

from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
WORKLOADS = CHECKOUT / "bench" / "workloads"
PROGRAMS = CHECKOUT / "bench" / "programs"
SCRIPTS = CHECKOUT / "scripts"
