"""What the tests of the heap profile and of its gates share."""

from harness import PROGRAMS

METRICS = ("allocations", "allocated-bytes", "peak-bytes", "leaked-bytes", "short-lived")


def record_heap(work, *command, folder="arcprof.data", env=None, **options):
    variables = {"ARCPROF_DIR": work.folder / folder} | (env or {})
    return work.tool("record", "--heap", "--", *command, env=variables, **options)


def line_of(source, remark):
    """Such as "store.cpp:33", for the one line of tests/programs/heap/SOURCE with that comment."""
    lines = (PROGRAMS / "heap" / source).read_text().splitlines()
    (number,) = (at for at, line in enumerate(lines, 1) if line.endswith(f"// {remark}"))
    return f"{source}:{number}"


def figures(profile, function, metrics=METRICS[:4]):
    return tuple(profile.function(function)["metrics"][metric]["self"] for metric in metrics)


def whole(profile, metric):
    return sum(function["metrics"][metric]["self"] for function in profile.functions)
