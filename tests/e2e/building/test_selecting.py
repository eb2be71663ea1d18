"""Choosing what to instrument, by settings and by list files."""

import shutil
from itertools import product

import pytest
from harness import PLUGIN_FLAG, PROGRAMS, Workspace
from toolchains import CLANGS, mostly_full

NAMES = PROGRAMS / "selecting" / "names.cpp"
SYMBOLS = {
    "main": "main",
    "area_int": "_ZN3geo4areaEi",
    "area_text": "_ZN3geo4areaEPKc",
    "index": "_ZNK3geo4GridIlEixEi",
    "fill": "_ZN3geo4GridIlE4fillEl",
    "label": "_ZN3geo5labelB5cxx11Ev",
    "hidden": "_ZN12_GLOBAL__N_16hiddenEv",
    "large": "large",
    "header": "from_header",
}
ALL = set(SYMBOLS)
GEO = {"area_int", "area_text", "index", "fill", "label"}


def settings(*words):
    return [f"-fplugin-arg-arcprof-{word}" for word in words]


def counted(work):
    """Runs ./app, and returns which functions of names.cpp have calls."""
    shutil.rmtree(work.profiles, ignore_errors=True)
    assert work.run("./app").stderr == ""
    calls = {f["symbol"].partition(".")[0]: f["calls"] for f in work.profile().functions}
    assert all(calls.get(symbol) in (None, 1) for symbol in SYMBOLS.values())
    return {key for key, symbol in SYMBOLS.items() if calls.get(symbol)}


@pytest.fixture(scope="module")
def counted_with(module_work):
    """Gives the functions that are counted under some settings. The source is parsed only once."""
    work = module_work
    work.compile(NAMES, output="names.bc", flags=["-c", "-emit-llvm"], plugin=False)

    def build(*words):
        work.run(work.cxx, PLUGIN_FLAG, *settings(*words), "names.bc", "-o", "app")
        return counted(work)

    return build


@pytest.mark.parametrize(
    "words, expected",
    [
        (["stamp=1"], ALL),
        (["exclude=geo::area", "exclude=hidden"], ALL - {"area_int", "area_text", "hidden"}),
        (["include=geo::area(char const *)", "include=_ZN3geo5l*"], {"area_text", "label"}),
        (["include=geo::Grid::operator[]", "include=geo::label"], {"index", "label"}),
        (["include=geo::Grid<long>::f?ll", "include=*char*", "include=area"], {"fill"}),
        (["exclude=*::area", "include=geo::*"], GEO - {"area_int", "area_text"}),
        (["exclude-file=vendor"], ALL - {"header"}),
        (["include-file=*/vendor/*.h", "include=large"], {"header", "large"}),
        (["include-file=programs/**/*.h", "include-file=sel*.cpp"], {"header"}),
        ([f"exclude-file={NAMES}", "exclude-file=ender"], {"header"}),
        (["min-size=100"], {"large"}),
    ],
    ids=lambda value: " ".join(value).replace(str(NAMES), "") if isinstance(value, list) else "",
)
def test_settings(counted_with, words, expected):
    assert counted_with(*words) == expected


# With -c the front end runs inside the driver, and otherwise in a process of its own.
@pytest.mark.parametrize(
    "clang, steps",
    mostly_full([(clang, steps) for clang in CLANGS for steps in (1, 2)], (14, 1), (22, 2)),
)
def test_settings_reach_every_clang(tmp_path, clang, steps):
    work = Workspace(tmp_path, clang)
    work.write("my list", "exclude geo::*\n")
    work.write("more", '"-fplugin-arg-arcprof-list=my list"')
    flags = [*settings("exclude-file=header.h"), "@more", "-Werror"]
    if steps == 1:
        work.compile(NAMES, flags=flags)
    else:
        work.run(work.cxx, work.compile(NAMES, output="names.o", flags=["-c", *flags]), "-o", "app")
    assert counted(work) == {"main", "hidden", "large"}


@pytest.mark.parametrize(
    "clang, holds",
    mostly_full(product(CLANGS, ["settings", "plugin_too"]), (14, "settings"), (22, "plugin_too")),
)
def test_settings_in_a_configuration_file(tmp_path, clang, holds):
    work = Workspace(tmp_path, clang)
    work.write("configuration/more", "\n".join(settings("exclude=geo::*")))
    plugin = PLUGIN_FLAG if holds == "plugin_too" else ""
    file = work.write("configuration/my.cfg", f"# why\n{plugin}\n@more\n")
    flags = ["-c", "--config", file, *settings("exclude=large")]
    work.run(
        work.cxx, work.compile(NAMES, output="names.o", flags=flags, plugin=not plugin), "-o", "app"
    )
    assert counted(work) == ALL - GEO - {"large"}


REGEXES = {
    "exclude": [
        "parse_.*",
        "geo::.+",
        r"f\d",
        "f[0-9]",
        "f[ab]",
        "fo+",
        "f$",
        "A::operator.*",
        "f..",
    ],
    "exclude-file": [".*_test.c", "src/.*", r"a\.c", "a.c|b.c", "^src", "a.[ch]", "a.c$"],
}
GLOBS = {
    "exclude": ["f*", "f.resume", "A::operator+", "A::operator[]", "f[abi:cxx11]", "f(int (&)[3])"]
    + ["printf(char const*, ...)", "main::$_0::*", "f(*)::{lambda()#1}::*"],
    "exclude-file": ["parser.*", "*.c", "../*", "./src/*", "c++/*", "**/x.h", "pages/[id]/*"],
}


def test_a_pattern_that_looks_like_a_regular_expression_gets_a_warning(work):
    def messages(rules):
        work.write("list", "".join(f"{word} {pattern}\n" for word, pattern in rules))
        command = (work.cc, "-c", work.write("empty.c", ""), PLUGIN_FLAG, *settings("list=list"))
        return work.run(*command).stderr.splitlines()

    for word, patterns in REGEXES.items():
        lines = messages((word, pattern) for pattern in patterns)
        places = [line.split()[2] for line in lines if "looks like a regular expression" in line]
        assert places == [f"list:{number + 1}:" for number in range(len(patterns))]
    assert messages((word, pattern) for word in GLOBS for pattern in GLOBS[word]) == []


LIST = "include geo::*\ninclude-file vendor\nexclude geo::area(int)\nmin-size 1\n"


@pytest.mark.parametrize(
    "content",
    [
        LIST.encode(),
        LIST.replace("\n", "\r\n").encode("utf-8-sig"),
        LIST.replace("\n", "\r\n").encode("utf-16"),
        ("# why\n\n \t" + LIST.replace(" ", " \t ").replace("\n", "  # so \n\n  ")).encode(),
        LIST.replace(" ", "=").replace("\n", "\r").rstrip().encode(),
    ],
    ids=["plain", "crlf_and_bom", "utf16", "spaces_and_comments", "equals_and_cr"],
)
def test_list_reads_the_same_however_it_was_saved(module_work, counted_with, content):
    (module_work.folder / "list").write_bytes(content)
    assert counted_with("list=list") == GEO - {"area_int"} | {"header"}


def refusal(work, *words):
    source = work.write("empty.c", "")
    result = work.run(work.cc, "-c", source, PLUGIN_FLAG, *settings(*words), status=1)
    assert not (work.folder / "empty.o").exists()
    return result.stderr


def test_bad_lines_are_named_with_their_numbers(work):
    faults = {
        "exlude f": "it must start with include, exclude",
        "exclude": "the pattern is missing",
        "min-size -3": "min-size needs a whole number",
        "exclude f g": "give one pattern at a time",
        "exclude ^f": "a pattern is not a regular expression",
        "exclude src/f.c": "for a path, use",
    }
    work.write("list", "\ufeff# fine\r\n\r\n" + "\r\n".join(faults) + "\r\nexclude \x1b[2J\r\n")
    errors = refusal(work, "list=list")
    for number, (line, fault) in enumerate(faults.items(), start=3):
        assert f"arcprof: list:{number}: bad line '{line}': {fault}" in errors
    assert "list:9: bad line" in errors and "\x1b" not in errors


def test_bad_settings_are_named(work):
    errors = refusal(work, "list=absent", "min-size=many", "exclude=f,g", "speed=11")
    assert "cannot read the list 'absent': No such file" in errors
    for setting in ("min-size=many", "exclude=f,g", "speed=11"):
        assert f"bad setting '{setting}'" in errors


def test_excluded_time_shows_through_samples(work):
    """Even before the first counted call, and on a thread that makes none."""
    work.run(work.compile("selecting/spinners.c", flags=settings("include=counted")))
    profile = work.profile()
    assert profile.counted_arcs() == {(None, "counted"): 1}
    for name in ("spin_early", "spin_aside"):
        function = profile.function(name)
        assert (function["instrumented"], function["calls"]) == (False, None)
        assert function["self_ns"] - function["wait_ns"] > 0.05e9


def test_excluded_functions_keep_their_site_hooks(work):
    work.compile("selecting/sites.c", flags=settings("exclude=out_*"))
    assert work.run("./app").stdout == "default, 0 signals\n"
    profile = work.profile()
    assert profile.counted_arcs() == {(None, "main"): 1, ("main", "waiter"): 1}
    assert profile.function("waiter")["wait_ns"] > 0.04e9
    assert profile.processes[0]["ending"] == "exec"


def test_suggested_list_removes_the_hot_calls(work):
    work.run(work.compile("selecting/hot.cpp"))
    before = work.profile()
    assert before.calls("void hot<long>(long)") == before.calls("odd # name*") == 1_000_000
    work.tool("suggest", "-o", "list")
    assert "1000000 calls: void hot<long>(long)" in (work.folder / "list").read_text()
    work.tool("merge", "-o", "merged.arcprof")
    assert "1000000 calls: void hot<long>(long)" in work.tool("suggest", "merged.arcprof").stdout

    shutil.rmtree(work.profiles)
    assert work.run(work.compile("selecting/hot.cpp", flags=settings("list=list"))).stdout == "0\n"
    assert work.profile().counted_arcs() == {(None, "main"): 1, ("main", "batch"): 50}
    assert work.tool("suggest").stdout.startswith("# No function is called often enough")
