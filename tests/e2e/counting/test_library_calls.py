"""The calls that instrumented code makes into libraries, held against callgrind's."""

import re
from collections import Counter

import pytest
from harness import LIGHT_FLAG, Workspace
from toolchains import CLANGS, mostly_full

KINDS = {"default": [], "light": [LIGHT_FLAG]}
CALLERS = ("fixed_sizes", "other_sizes", "allocate", "format")
CALL = r"^(cob=.*\n)?(?:cfi=.*\n)?cfn=(.*)\ncalls=(\d+)"
OPTIONS = ("-O2", "-O0", "-Os", "-Oz", "-O2 -mavx2", "-O2 -fno-builtin", "-O2 -fno-plt")


@pytest.fixture(params=KINDS.values(), ids=KINDS)
def kind(request):
    return request.param


def calls_seen_by_callgrind(work, app):
    """Of all that lies outside the program, by caller. A stub's are its caller's."""
    options = ["--tool=callgrind", "--compress-strings=no", "--callgrind-out-file=out"]
    work.run("valgrind", *options, app, env={"ARCPROF_MODE": "off", "LD_BIND_NOW": 1})
    calls = Counter()
    for entry in (work.folder / "out").read_text().split("\nfn=")[1:]:
        caller = entry.partition("\n")[0]
        for other_object, callee, count in re.findall(CALL, entry, re.MULTILINE):
            if other_object or callee.startswith("__llvm_arcprof_stub"):
                calls[caller] += int(count)
    return {caller: calls[caller] for caller in CALLERS}


@pytest.mark.parametrize(
    "clang, options, build",
    mostly_full(
        [(clang, options, build) for clang in CLANGS for options in OPTIONS for build in KINDS],
        (19, "-O2", "default"),
        (22, "-Os", "light"),
        (14, "-O0", "default"),
    ),
)
def test_no_call_that_the_code_generator_makes_is_missed(tmp_path, clang, options, build):
    work = Workspace(tmp_path, clang)
    app = work.compile("library_calls/copies.cpp", flags=[*options.split(), *KINDS[build]])
    work.run(app)
    profile = work.profile()
    own = {name: profile.function(name)["metrics"]["library-calls"]["self"] for name in CALLERS}
    assert own == calls_seen_by_callgrind(work, app)
    assert own["fixed_sizes"] >= 10_000


def test_calls_stand_on_the_library_function_and_its_arcs(work, kind):
    plain = work.compile("library_calls/copies.cpp", output="plain", plugin=False)
    assert (
        work.run(work.compile("library_calls/copies.cpp", flags=kind)).stdout
        == work.run(plain).stdout
    )
    profile = work.profile()
    calls = profile.library_calls()
    for callee in ("memcpy", "strlen", "memset"):
        assert calls["other_sizes", callee] == 1000
    for callee in ("malloc", "free", "operator new(unsigned long)"):
        assert calls["allocate", callee] == 1000
    assert [callee for caller, callee in calls if caller == "compute"] == ["sin"]
    malloc = profile.function("malloc@libc.so.6")
    assert (malloc["library_calls"], malloc["calls"], malloc["instrumented"]) == (1000, None, False)
    assert profile.function("allocate")["library_calls"] is None

    flat = work.tool("report", "--flat", "--top", "100").stdout
    assert "* only calls from instrumented code" in flat
    assert re.search(r" \*1000 .* strlen$", flat, re.MULTILINE)
    assert re.search(r" \*1000 +strlen", work.tool("report", "--graph", "--top", "100").stdout)
    work.tool("merge", work.profiles, "-o", "merged.arcprof")
    assert work.profile("merged.arcprof").library_calls() == calls


def test_a_budget_may_limit_them(work, kind):
    def check(rule, status):
        return work.tool("check", work.write("budget", rule), status=status)

    work.run(work.compile("library_calls/copies.cpp", flags=kind))
    check("at most 1000 strlen calls below other_sizes", 0)
    check("no malloc calls below other_sizes", 0)
    broken = check("at most 999 strlen calls below other_sizes", 1).stdout
    assert re.search(r"1000 .*other_sizes.* > strlen", broken)
    if kind:
        assert "Build without --light" in check("no malloc calls below main", 1).stderr
    else:
        assert "(found 1000)" in check("no malloc calls below main", 1).stdout


def test_math_that_the_code_generator_may_call_has_no_count(work):
    exact = work.write("exact.c", "#include <math.h>\ndouble exact(double x) { return sin(x); }")
    loose = "#include <math.h>\ndouble exact(double);\n"
    loose += "int main(int n, char** v) { return exact(n) != sin(n); }"
    objects = [
        work.compile(exact, output="exact.o", flags=["-c"]),
        work.compile(
            work.write("loose.c", loose), output="main.o", flags=["-c", "-fno-math-errno"]
        ),
    ]
    work.run(work.compile(libraries=[*objects, "-lm"]))
    assert work.profile().library_calls() == {}


@pytest.fixture
def user(work, kind):
    vendor = work.compile("library_calls/vendor.c", output="libvendor.so", plugin=False)
    flags = [*kind, "-fplugin-arg-arcprof-count-calls=vendor_p*"]
    return work.compile(
        "library_calls/user.c", "library_calls/namesake.c", flags=flags, libraries=[vendor]
    )


def test_other_libraries_by_pattern_but_never_the_programs_own_function(work, user):
    work.run(user)
    profile = work.profile()
    assert profile.library_calls() == {("main", "vendor_pack"): 50}
    assert profile.function("vendor_pack")["object"].endswith("libvendor.so")
    assert profile.function("random")["calls"] == 50


def test_samples_get_the_name_that_the_program_called(work, user):
    work.run(user, 200)
    profile = work.profile()
    memcpy = profile.function("memcpy")
    assert memcpy["library_calls"] == profile.calls("copy")
    assert memcpy["self_ns"] > 0.7 * profile.function("main")["total_ns"]
    names = " ".join(function["name"] for function in profile.functions)
    assert not re.search(r"memcpy@plt|__mem|__llvm", names)
    row = work.tool("report", "--flat", "--top", "1").stdout
    assert re.search(r" \*\d+ +~[\d.]+[nu]s .* memcpy$", row, re.MULTILINE)
