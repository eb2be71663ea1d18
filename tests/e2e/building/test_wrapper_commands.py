"""What the real compiler takes, the wrapper takes; and what that compiles, gets hooks."""

import shutil

import pytest
from build_systems import ALL_CALLS, CC, CXX, calls_of, copy_sources

OTHERS = "step.c twice.cpp"


@pytest.fixture(autouse=True)
def sources(work):
    copy_sources(work)


def run_script(work, compiler, script):
    """`cc` and `cxx` are the wrappers."""
    functions = f'cc() {{ "{CC}" "$@"; }}; cxx() {{ "{CXX}" "$@"; }}'
    return work.run("bash", "-ec", f"{functions}\n{script}", env={"ARCPROF_CC": compiler})


@pytest.mark.parametrize(
    "compiler, script",
    [
        ("clang-19", f"cc -c -- main.c; cc -static -- main.o {OTHERS}"),
        ("clang-19", f"echo '-static -- main.c' >words; cc @words {OTHERS}"),
        ("clang-19", f"cc @<(echo -static main.c) {OTHERS}"),
        ("clang-19", f"echo -static >my.cfg; cc --config ./my.cfg main.c {OTHERS}"),
        ("clang-19", f"cc --compile main.c -Werror; cc --static main.o {OTHERS}"),
        ("clang-19", f"mv main.c main.inc; cc --language=c main.inc --language none {OTHERS}"),
        ("clang-19", "mv twice.cpp twice.C++; cc main.c step.c twice.C++"),
        ("clang-19", f"cc -c main.c {OTHERS}; ar rc liball.a *.o; cc -static -L. -lall"),
        ("gcc", f"cc --static-pie main.c {OTHERS}"),
        ("gcc", f"cc -c main.c {OTHERS}; cc -nostdlib -no-pie -Wl,-r *.o -o all; cc all"),
        (
            "gcc",
            f"echo -Xlinker --relocatable >r; cc -nostdlib -no-pie @r main.c -o m; cc m {OTHERS}",
        ),
        ("gcc", f"cc -c main.c {OTHERS}; ar rc all.a *.o; cc -Wl,all.a"),
    ],
)
def test_every_spelling_gives_a_program_that_records(work, compiler, script):
    run_script(work, compiler, script)
    assert calls_of(work, "./a.out") == ALL_CALLS


def test_a_precompiled_module_gets_hooks(work):
    work.write("m.cppm", "export module m; export int leaf() { return 0; }")
    work.write("user.cpp", "import m; int main() { return leaf(); }")
    script = """cxx -std=c++20 --precompile m.cppm -o m.pcm; cxx -c m.pcm
        cxx -std=c++20 -fmodule-file=m=m.pcm user.cpp m.o"""
    assert run_script(work, "clang-19", script).stderr == ""
    work.run("./a.out")
    assert [f["calls"] for f in work.profile().functions if f["symbol"] == "_ZW1m4leafv"] == [1]


@pytest.mark.parametrize(
    "compiler, flags, reason",
    [
        ("clang-19", "-c --target=bpf", "it is for bpf"),
        ("clang-19", "-c -m32", "it is for i386"),
        ("clang-19", "-nostdlib -static -Wl,-e,step", "without the C library"),
        ("gcc", "-nostdlib -static -Wl,-e,step", "without the C library"),
    ],
)
def test_code_that_cannot_have_hooks_is_built_without(work, compiler, flags, reason):
    work.run(compiler, *flags.split(), "step.c", "-o", "out")
    shutil.move(work.folder / "out", work.folder / "plain")
    (line,) = run_script(work, compiler, f"cc {flags} step.c -o out").stderr.splitlines()
    assert "will not be recorded" in line and reason in line
    assert (work.folder / "out").read_bytes() == (work.folder / "plain").read_bytes()


def test_an_option_that_lacks_its_value_takes_none_of_the_wrappers(work):
    before = set(work.folder.iterdir())
    work.run(CC, "-c", "step.c", "-o", env={"ARCPROF_CC": "clang-19"}, status=1)
    assert set(work.folder.iterdir()) == before
