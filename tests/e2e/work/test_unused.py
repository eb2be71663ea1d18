"""The functions that never ran, and the order of those that did."""

import re

import pytest
from harness import LIGHT_FLAG, PROGRAMS, WORK_FLAG

LEDGER = PROGRAMS / "work" / "ledger.c"


def unused(work, *arguments):
    """The names that never ran, and those that may have run inlined."""
    text = work.tool("report", "--unused", *arguments).stdout.partition("Never ran:")[2]
    return [
        {line.split()[-1] for line in part.splitlines()[3:] if line}
        for part in text.partition("Never called:")[::2]
    ]


@pytest.mark.parametrize("flags", [[], [LIGHT_FLAG], [WORK_FLAG], ["-g0", "-s"]], ids=str)
def test_unused_lists_what_never_ran(work, flags):
    work.run(work.compile(LEDGER, flags=flags), 20)
    assert unused(work) == [{"audit"}, {"rounded"}]


def test_unused_covers_all_runs_and_libraries_that_never_ran(work):
    library = work.compile(work.write("idle.c", "void idle(void) {}"), output="libidle.so")
    app = work.compile(LEDGER, libraries=["-Wl,--no-as-needed", library], flags=["-O0"])
    work.run(app, 20)
    work.run(app, -1)
    assert unused(work, work.profiles) == [{"idle"}, set()]


@pytest.mark.parametrize(
    "compiler, hooks", [("gcc", "-pg"), ("clang-19", "-finstrument-functions")]
)
def test_unused_works_without_the_plugin(work, compiler, hooks):
    plain = work.write("plain.c", "#include <stdio.h>\nvoid unhooked(void) { puts(__func__); }")
    work.run(compiler, "-c", plain)
    work.run(compiler, "-O1", "-fno-inline", hooks, LEDGER, "plain.o", "-o", "app")
    work.tool("record", "--", "./app", 20)
    assert unused(work) == [set(), {"audit"}]


def test_unused_says_why_it_cannot_tell(work):
    app = work.compile(LEDGER)
    work.run(app, 1)
    work.tool("merge", "-o", "all.arcprof")
    assert "merged file" in work.tool("report", "--unused", "all.arcprof", status=1).stderr
    app.unlink()
    assert "--search-path" in work.tool("report", "--unused", status=1).stderr


@pytest.mark.parametrize(
    "kind, option",
    [("order", "--symbol-ordering-file"), ("order-call-graph", "--call-graph-ordering-file")],
)
def test_lld_puts_the_hot_functions_together(work, kind, option):
    hot = ["f3", "f14", "f27"]
    text = "volatile int sink;\n" + "".join(
        f"__attribute__((noinline)) void f{n}(void) {{ sink += {n}; }}\n" for n in range(30)
    )
    calls = "".join(f"{name}();" for name in hot)
    source = work.write("many.c", f"{text}int main(void) {{ for (int i = 1e5; i--;) {{{calls}}} }}")
    work.run(work.compile(source))
    work.tool("export", kind, "-o", "order.txt")

    def span(*flags):
        flags = ["-ffunction-sections", "-fuse-ld=lld", "-Wl,--fatal-warnings", *flags]
        app = work.compile(source, output="ordered", flags=flags, plugin=False)
        symbols = work.run("nm", "--numeric-sort", "--just-symbols", app).stdout.split()
        functions = [name for name in symbols if re.fullmatch(r"f\d+", name)]
        places = [functions.index(name) for name in hot]
        return max(places) - min(places)

    assert span() == 24
    assert span(f"-Wl,{option}=order.txt") == 2
