"""Each compiler, linker and kind of executable."""

from itertools import product

import pytest
from harness import PLUGIN_FLAG, PROGRAMS, Workspace
from toolchains import CLANGS, LINKERS, STATIC_RUNTIME, linker_flag, mostly_full

TWINS_ARCS = {(None, "main"): 1, ("main", "castor"): 3000, ("main", "pollux"): 5000}
SECTIONS = ["-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
POSITIONS = {"pie": ["-fPIE", "-pie"], "fixed": ["-fno-pic", "-no-pie"]}


def check_twins(work):
    result = work.run("./app")
    assert (result.stdout, result.stderr) == ("8000\n", "")
    assert work.profile().counted_arcs() == TWINS_ARCS


def addresses(work, binary):
    rows = (line.split() for line in work.run("nm", "--defined-only", binary).stdout.splitlines())
    return {row[-1]: row[0] for row in rows}


@pytest.mark.parametrize(
    "clang, linker, position",
    mostly_full(
        product(CLANGS, LINKERS, POSITIONS),
        (14, "gold", "fixed"),
        (19, "lld", "fixed"),
        (22, "bfd", "pie"),
    ),
)
def test_stripped_with_unused_sections_dropped(tmp_path, clang, linker, position):
    work = Workspace(tmp_path, clang)
    flags = [linker_flag(linker, clang), "-Wl,--fatal-warnings", *SECTIONS, *POSITIONS[position]]
    work.compile("toolchains/twins.c", flags=flags)
    assert "never_called" not in addresses(work, "app")
    work.run("strip", "app")
    check_twins(work)


@pytest.mark.parametrize(
    "clang, linker", mostly_full(product(CLANGS, ["gold", "lld"]), (19, "gold"), (22, "lld"))
)
def test_identical_code_folding(tmp_path, clang, linker):
    work = Workspace(tmp_path, clang)
    flags = [linker_flag(linker, clang), "-Wl,--icf=all", *SECTIONS]
    plain = addresses(work, work.compile("toolchains/twins.c", flags=flags, plugin=False))
    assert plain["castor"] == plain["pollux"]
    work.compile("toolchains/twins.c", flags=flags)
    check_twins(work)


@pytest.mark.parametrize("linker", mostly_full(product(LINKERS), ("bfd",)))
@pytest.mark.parametrize("kind", mostly_full(product(["so", "o"]), ("o",)))
def test_objects_of_every_clang_in_one_process(work, linker, kind):
    parts = [
        Workspace(work.folder, clang).compile(
            "toolchains/part.cpp",
            output=f"part{clang}.{kind}",
            flags=[f"-DPART=part{clang}", "-c" if kind == "o" else "-Wl,-z,defs"],
        )
        for clang in CLANGS
    ]
    declarations = "".join(f"void part{clang}(void);" for clang in CLANGS)
    calls = "".join(f"part{clang}();" for clang in CLANGS)
    main = work.write("main.c", f"{declarations} int main(void) {{ {calls} return 0; }}")
    work.compile(main, libraries=parts, flags=[linker_flag(linker, 19)])
    assert work.run("./app").stderr == ""
    expected = {(None, "main"): 1}
    for clang in CLANGS:
        expected |= {("main", f"part{clang}"): 1, (f"part{clang}", "shared"): 1}
    profile = work.profile()
    assert (profile.counted_arcs(), len(profile.processes)) == (expected, 1)


# gold cannot make a static PIE.
STATIC_LINKS = [
    (clang, linker, flags)
    for clang, linker in product(CLANGS, LINKERS)
    for flags in ("-static", "-static-pie", "-static -flto", "-static -flto=thin")
    if (linker, flags) != ("gold", "-static-pie")
]


@pytest.mark.parametrize(
    "clang, linker, flags",
    mostly_full(STATIC_LINKS, (19, "bfd", "-static"), (22, "lld", "-static-pie")),
)
def test_static_executable(tmp_path, clang, linker, flags):
    work = Workspace(tmp_path, clang)
    flags = [*flags.split(), linker_flag(linker, clang), "-Wl,--fatal-warnings", *SECTIONS]
    work.compile("pass/keys.c", libraries=[STATIC_RUNTIME], flags=flags)
    assert "INTERP" not in work.run("readelf", "-lW", "app").stdout
    result = work.run("./app")
    assert (result.stdout, result.stderr) == ("0 wrong, 10 destroyed\n", "")
    profile = work.profile()
    assert [profile.arc_calls(None, name) for name in ("main", "worker", "idler")] == [1, 10, 10]
    # By chance, a sample may fall into so short a run.
    assert [text for text in profile.warnings if "run was too short" not in text] == []


def test_static_executable_without_the_archive_says_so(work):
    result = work.run(work.compile("pass/keys.c", flags=["-static", "-Wl,--fatal-warnings"]))
    assert result.stdout == "0 wrong, 10 destroyed\n"
    assert result.stderr.startswith("arcprof: not recording") and result.stderr.count("\n") == 1
    assert "libarcprof.a" in result.stderr


@pytest.mark.parametrize("level", mostly_full(product(["-O0", "-O2"]), ("-O0",)))
def test_fortran(work, level):
    helper = work.compile(work.write("c.c", "void in_c(void) {}"), output="c.o", flags=["-c"])
    source = PROGRAMS / "toolchains" / "sums.f90"
    work.run("flang-new-19", level, "-g", PLUGIN_FLAG, source, helper, "-o", "app", timeout=300)
    result = work.run("./app")
    assert (result.stdout, result.stderr) == ("55\n", "")
    profile = work.profile()
    (fib,) = (function for function in profile.functions if function["symbol"] == "_QMsumsPfib")
    assert (fib["file"], fib["line"]) == (str(source), 4)
    assert fib["calls"] == 177 if level == "-O0" else 0 < fib["calls"] <= 177
    assert profile.calls("in_c") == 7
