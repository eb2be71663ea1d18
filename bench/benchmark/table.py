"""Markdown tables of figures and their targets."""

from dataclasses import dataclass
from typing import Iterable, Sequence

MEGABYTE = 1e6


@dataclass(frozen=True)
class Target:
    """Bounds on a figure, and how the figure is written."""

    style: str
    at_most: float | None = None
    at_least: float | None = None

    def judge(self, figure: float, applies: bool = True) -> str:
        """Writes the figure, marked if the target applies to it and is missed."""
        too_high = self.at_most is not None and figure > self.at_most
        too_low = self.at_least is not None and figure < self.at_least
        text = self.style.format(figure)
        return f"**{text} (missed)**" if applies and (too_high or too_low) else text

    def __str__(self) -> str:
        bounds = (("at least", self.at_least), ("at most", self.at_most))
        return ", ".join(
            f"{words} {self.style.format(bound)}" for words, bound in bounds if bound is not None
        )


def print_table(caption: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [header, *rows]
    widths = [max(3, *(len(line[column]) for line in lines)) for column in range(len(header))]
    lines.insert(1, ["-" * width for width in widths])
    print(f"{caption}\n")
    for line in lines:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(line, widths)) + " |")
    print(flush=True)
