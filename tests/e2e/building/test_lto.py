"""Link-time optimisation, with hooks from the compiler or from the linker."""

import shutil
from itertools import product

import pytest
from harness import CHECKOUT, Workspace
from toolchains import (
    CLANGS,
    GNU_LINK_TIME_FLAG,
    LINK_TIME_FLAG,
    LINKERS,
    LTO_NOTICE,
    linker_flag,
    mostly_full,
)

KINDS = ("-flto", "-flto=thin")
LLD_WITH_PLUGINS = (19, 22)
AS_COMPILED = {
    (None, "main"): 1,
    ("main", "tiny"): 100,
    ("main", "pure"): 100,
    ("main", "wrapper"): 100,
    ("wrapper", "namesake()"): 100,
    ("main", "relay"): 100,
    ("relay", "thrower"): 100,
    ("main", "namesake()"): 10,
}
AS_LINKED = {
    (None, "main"): 1,
    ("main", "pure"): 100,
    ("main", "thrower"): 100,
    ("main", "namesake()"): 110,
}


def compile_both(work, *flags):
    return [
        work.compile(f"lto/{name}.cpp", output=f"{name}.o", flags=["-c", *flags])
        for name in ("main", "library")
    ]


def link_and_run(work, objects, *flags, notices=None):
    shutil.rmtree(work.profiles, ignore_errors=True)
    link = work.run(work.cxx, *objects, *flags, "-Wl,--fatal-warnings", "-o", "app", timeout=300)
    if notices is not None:
        assert [line[: len(LTO_NOTICE)] for line in link.stdout.splitlines()] == [
            LTO_NOTICE
        ] * notices
    result = work.run("./app")
    assert (result.stdout, result.stderr) == ("343200 10\n", "")
    return work.profile()


@pytest.mark.parametrize(
    "clang, kind, linker",
    mostly_full(product(CLANGS, KINDS, LINKERS), (19, "-flto", "bfd"), (22, "-flto=thin", "gold")),
)
def test_any_linker_keeps_the_compilers_hooks(tmp_path, clang, kind, linker):
    work = Workspace(tmp_path, clang)
    objects = compile_both(work, kind)
    flags = [kind, "-O2", linker_flag(linker, clang)]
    assert link_and_run(work, objects, *flags, notices=1).counted_arcs() == AS_COMPILED

    work.compile("lto/repeats.c", output="repeats.o", flags=["-c", kind])
    work.run(work.cxx, "repeats.o", "library.o", *flags, "-o", "repeats")
    assert work.run("./repeats", env={"ARCPROF_DIR": "other"}).stdout == "3\n"
    assert work.profile("other").calls("pure") == 3


@pytest.mark.parametrize(
    "clang, kind, debug, linker",
    mostly_full(
        product(LLD_WITH_PLUGINS, KINDS, ["-g", "-g0"], LINKERS),
        (19, "-flto=thin", "-g", "lld"),
        (22, "-flto", "-g0", "lld"),
        (19, "-flto", "-g", "gold"),
        (22, "-flto=thin", "-g0", "bfd"),
    ),
)
def test_the_linker_instruments_after_inlining(tmp_path, clang, kind, debug, linker):
    work = Workspace(tmp_path, clang)
    objects = compile_both(work, kind, debug)
    flags = [linker_flag(linker, clang), LINK_TIME_FLAG if linker == "lld" else GNU_LINK_TIME_FLAG]
    profile = link_and_run(work, objects, kind, "-O2", *flags, notices=0)
    assert profile.counted_arcs() == AS_LINKED
    for file, calls in (("library.cpp", 100), ("main.cpp", 10)):
        function = profile.function(f"namesake()@{file}")
        assert (function["symbol"], function["calls"]) == ("_ZL8namesakev", calls)


@pytest.mark.parametrize(
    "clang, kind, compiled",
    mostly_full(product(LLD_WITH_PLUGINS, KINDS, ["-O0", "-O2"]), (19, "-flto=thin", "-O2")),
)
def test_link_at_O0(tmp_path, clang, kind, compiled):
    work = Workspace(tmp_path, clang)
    objects = compile_both(work, kind, compiled)
    profile = link_and_run(work, objects, kind, "-O0", linker_flag("lld", clang), LINK_TIME_FLAG)
    assert profile.counted_arcs() == AS_COMPILED


@pytest.mark.full
@pytest.mark.parametrize("clang", LLD_WITH_PLUGINS)
def test_warm_thin_cache_loses_no_call(tmp_path, clang):
    work = Workspace(tmp_path, clang)
    objects = compile_both(work, "-flto=thin")
    flags = ["-flto=thin", "-O2", linker_flag("lld", clang), "-Wl,--thinlto-cache-dir=cache"]
    assert link_and_run(work, objects, *flags).counted_arcs() == AS_COMPILED
    again = link_and_run(work, objects, *flags, LINK_TIME_FLAG)
    assert again.counted_arcs() in (AS_COMPILED, AS_LINKED)

    # Settings are in the bitcode, and so in the cache's key.
    objects = compile_both(work, "-flto=thin", "-fplugin-arg-arcprof-exclude=pure")
    profile = link_and_run(work, objects, *flags, LINK_TIME_FLAG)
    assert (profile.calls("pure"), profile.calls("thrower")) == (0, 100)


@pytest.mark.parametrize("kind", mostly_full(product(KINDS), ("-flto",)))
def test_lld_keeps_each_objects_own_choice(work, kind):
    work.compile("lto/main.cpp", output="main.o", flags=["-c", kind], plugin=False)
    choice = "-fplugin-arg-arcprof-exclude=pure"
    work.compile("lto/library.cpp", output="library.o", flags=["-c", kind, choice])
    flags = [kind, "-O2", linker_flag("lld", 19), LINK_TIME_FLAG]
    profile = link_and_run(work, ["main.o", "library.o"], *flags)
    assert profile.counted_arcs() == {(None, "thrower"): 100, (None, "namesake()"): 100}


@pytest.mark.parametrize(
    "clang, kind, at_link_time",
    mostly_full(product(LLD_WITH_PLUGINS, KINDS, [False, True]), (22, "-flto=thin", False)),
)
def test_coroutines(tmp_path, clang, kind, at_link_time):
    work = Workspace(tmp_path, clang)
    flags = [kind, linker_flag("lld", clang)] + [LINK_TIME_FLAG] * at_link_time
    work.compile(CHECKOUT / "tests" / "cases" / "coroutines" / "main.cpp", flags=flags)
    assert work.run("./app").stdout == "804 1\n"
    profile = work.profile()
    (body,) = (f["name"] for f in profile.functions if f["symbol"] == "_Z6sourcei.resume")
    assert (profile.arc_calls("pump", body), profile.arc_calls(body, "produce")) == (202, 200)
