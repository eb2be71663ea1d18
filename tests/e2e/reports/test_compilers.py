"""Every report names the compiler that built the counted code."""

import pytest
from harness import PREFIX, PROGRAMS, Workspace

CALLS = PROGRAMS / "pass" / "calls.c"


def name_of(work, compiler):
    option = "-dumpfullversion" if compiler == "gcc" else "-dumpversion"
    version = work.run(compiler, option).stdout.strip()
    return f"{'GCC' if compiler == 'gcc' else 'clang'} {version}"


def test_the_names_outlive_the_binaries_and_a_merge(work):
    library = Workspace(work.folder, 14).compile("pass/library.c", output="library.so")
    app = work.compile("pass/loader.c", flags=["-Wl,--gc-sections", "-fuse-ld=lld-19", "-s"])
    work.run(app, library)
    work.run("rm", app, library)
    names = [name_of(work, "clang-14"), name_of(work, "clang-19")]
    work.tool("merge", "-o", "merged.arcprof")
    for profile in work.profiles, "merged.arcprof":
        assert work.profile(profile).processes[0]["compilers"] == names
        assert f"Compiler: {', '.join(names)}\n" in work.tool("report", profile).stdout
    assert all(name in work.tool("export", "html", "-o", "-").stdout for name in names)


def test_one_executable_may_have_two_and_uncounted_code_has_none(work):
    def part(clang, **options):
        source = work.write(f"{clang}.c", f"void by{clang}(void) {{}}")
        return Workspace(work.folder, clang).compile(
            source, output=f"{clang}.o", flags=["-c"], **options
        )

    work.run(work.compile(CALLS, libraries=[part(22), part(14, plugin=False)]))
    (process,) = work.profile().processes
    assert process["compilers"] == [name_of(work, "clang-19"), name_of(work, "clang-22")]


@pytest.mark.parametrize("compiler", ["gcc", "clang-14"])
def test_code_built_with_pg(work, compiler):
    work.run(compiler, "-O2", "-pg", CALLS, PREFIX / "lib" / "libarcprof.a", "-o", "app")
    work.run("./app")
    assert work.profile().processes[0]["compilers"] == [name_of(work, compiler)]


def test_diff_warns_of_different_compilers(work):
    for clang in 14, 19:
        work.run(Workspace(work.folder, clang).compile(CALLS), env={"ARCPROF_DIR": f"by{clang}"})
    old, new = name_of(work, "clang-14"), name_of(work, "clang-19")
    text = work.tool("diff", "by14", "by19").stdout
    assert f"different compilers, {old} against {new}" in text
    same = work.tool("diff", "by19", "by19").stdout
    assert f"built by {new}" in same and "different compilers" not in same
