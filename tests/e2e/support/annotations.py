"""Reads the line counts that `arcprof annotate` prints."""

import re


def runs_by_line(work, function, *arguments):
    """{line: its cell in the column `runs`} for the function's own file."""
    listing = work.tool("annotate", function, *arguments).stdout.split("\nInlined ")[0].splitlines()
    titles = next(line for line in listing if re.search(r"\bruns +line\b", line))
    runs_end, line_end = (re.search(rf"\b{title}\b", titles).end() for title in ("runs", "line"))
    rows = (
        (line[runs_end:line_end].strip(), line[:runs_end].rpartition(" ")[2]) for line in listing
    )
    return {int(number): cell for number, cell in rows if number.isdigit() and cell}


def line_with(source, text):
    (number,) = (n for n, line in enumerate(source.read_text().splitlines(), 1) if text in line)
    return number
