"""Records the programs in tests/programs/reports, which the tests of every output share."""

from harness import PREFIX, PROGRAMS

SOURCES = PROGRAMS / "reports"

REGION = r'phase; "two" \N &lt; 2'

# How the text outputs must spell the functions of odd_names.c.
ODD_NAMES = (
    r"line\x0afn=forged",
    r"red\x1b[31m\x0c",
    "(1) numbered",
    "<b>bold</b> & {}",
    r"latin\xe9",
)


def record_mixed(work, sources=SOURCES, flags=()):
    """An executable with one instrumented library and one that is not."""
    library = work.compile(sources / "library.c", output="libfoo.so", flags=flags)
    vendor = work.compile(sources / "vendor.c", output="libvendor.so", flags=flags, plugin=False)
    work.run(work.compile(sources / "main.c", libraries=[library, vendor], flags=flags))
    return work


def record_single(work, source):
    work.run(work.compile(SOURCES / source))
    return work


def line_of(source, marker):
    """The number of the one line that holds `marker`."""
    lines = (SOURCES / source).read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if marker in line]
    return number


def record_threads(work):
    """threads.cpp, with every call timed and on the timeline."""
    app = work.compile(SOURCES / "threads.cpp", flags=["-O1", "-fno-inline", f"-I{PREFIX}/include"])
    work.run(app, env={"ARCPROF_MODE": "exact", "ARCPROF_TIMELINE": "64K"})
    return work
