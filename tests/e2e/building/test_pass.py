"""The one flag in every kind of build, and the settings that choose what is recorded."""

import re
import shutil

import pytest
from harness import CHECKOUT, PLUGIN_FLAG, PREFIX, PROGRAMS, Workspace

CALLS = PROGRAMS / "pass" / "calls.c"
CALLS_ARCS = {(None, "main"): 1, ("main", "branch"): 1000, ("branch", "leaf"): 2000}
OPT_OUT = PROGRAMS / "pass" / "opt_out.c"
ATTRIBUTE = "__attribute__((no_instrument_function))"


@pytest.fixture
def each(tmp_path, clang):
    """An empty workspace, once for each clang."""
    return Workspace(tmp_path, clang)


@pytest.mark.parametrize("built_by", ["the build", "clang"])
def test_runtime_uses_no_vector_register_and_little_of_libc(work, built_by):
    """Hooks run where the compiler keeps values in vector registers, which memcpy would change."""
    runtime = PREFIX / "lib" / "libarcprof.so"
    if built_by == "clang":
        work.run("cmake", CHECKOUT, "-G", "Ninja", env={"CC": work.cc, "CXX": work.cxx})
        work.run("ninja", "arcprof_runtime", timeout=300)
        runtime = work.folder / "lib" / "libarcprof.so"
    needed = work.run("nm", "-D", "--undefined-only", runtime).stdout.splitlines()
    names = {line.split()[1].partition("@")[0] for line in needed if line.split()[0] == "U"}
    # The stand-ins for libgomp are ordinary functions. The archive has all but them.
    for_libgomp = {"dlclose", "dlerror", "dlopen", "dlvsym"}
    archive = work.run("nm", "--undefined-only", PREFIX / "lib" / "libarcprof.a").stdout.split()
    assert "getauxval" in archive and for_libgomp.isdisjoint(archive)
    assert names - for_libgomp <= {
        "__environ",
        "__errno_location",
        "__libc_single_threaded",
        "__register_atfork",
        "_dl_find_object",
        "_r_debug",
        "dl_iterate_phdr",
        "environ",
        "getauxval",
        "pthread_key_create",
        "pthread_key_delete",
        "pthread_self",
        "pthread_setspecific",
    }
    code = work.run("objdump", "-d", runtime).stdout
    assert "rdtsc" in code and not re.search(r"%[xyz]mm", code)


def check_calls(work, **options):
    result = work.run("./app", **options)
    assert (result.stdout, result.stderr) == ("3000\n", "")
    assert work.profile().counted_arcs() == CALLS_ARCS


def verified_ir(work, clang, *command):
    work.run(*command, PLUGIN_FLAG, "-g", "-c", "-emit-llvm", "-o", "out.bc", timeout=300)
    # Broken debug information is only a warning.
    assert work.run(f"opt-{clang}", "-passes=verify", "-disable-output", "out.bc").stderr == ""
    return "out.bc"


@pytest.mark.parametrize("language", ["c", "c++"])
@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz", "-Og"])
def test_every_level(each, language, level):
    compiler = each.cc if language == "c" else each.cxx
    assert each.run(compiler, level, PLUGIN_FLAG, "-x", language, CALLS, "-o", "app").stderr == ""
    check_calls(each)


@pytest.mark.parametrize(
    "flags",
    [
        PLUGIN_FLAG,
        "-fno-pic -no-pie",
        "-fPIC -mcmodel=large",
        "-masm=intel",
        "-fno-integrated-as",
        "-fcf-protection=full -fstack-protector-all -fno-plt",
        "-fno-asynchronous-unwind-tables -g0",
        "-ffunction-sections -fdata-sections -Wl,--gc-sections -fuse-ld=gold",
        "-flto -fuse-ld=gold",
        "-flto=thin -fuse-ld=gold",
        "-save-temps",
    ],
    ids=lambda flags: "plugin_twice" if flags == PLUGIN_FLAG else flags,
)
def test_other_flags(each, flags):
    each.compile(CALLS, flags=flags.split())
    check_calls(each)


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_link_time_inlining_into_a_plain_function(each, lto):
    each.compile("pass/lto_library.c", output="library.o", flags=["-c", lto])
    each.compile(
        "pass/lto_plain.c", libraries=["library.o"], flags=[lto, "-fuse-ld=gold"], plugin=False
    )
    assert each.run("./app").stdout == "12700\n"
    assert each.profile().calls("twice") == 100


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_odd_constructs(each, clang, level):
    source = PROGRAMS / "pass" / "odd_constructs.c"
    each.run(each.cc, verified_ir(each, clang, each.cc, level, "-fexceptions", source), "-o", "app")
    assert each.run("./app").stdout == "197550 10100\n"
    names = "computed_goto assembly_goto dynamic_frame by_value windows keeps_most write".split()
    expected = {(None, "main"): 1} | {("main", name): 100 for name in names}
    assert each.profile().counted_arcs() == expected


def test_real_code_passes_the_verifier(each, clang):
    source = PROGRAMS / "pass" / "real_code.cpp"
    each.run(each.cxx, verified_ir(each, clang, each.cxx, "-O2", source), "-o", "app")
    assert each.run("./app").stdout == '{"a":[1,2.5,"three"]}\nno b\n'
    assert each.profile().arc_calls(None, "main") == 1


def check_opted_out(work, *command, **options):
    assert work.run(*command, PLUGIN_FLAG, **options).stderr == ""
    if "-c" in command:
        work.run(command[0], "opt_out.o")
    work.run("./a.out")
    assert work.profile().counted_arcs() == {(None, "main"): 1, ("main", "leaf"): 100}


@pytest.mark.parametrize("language", ["c", "c++"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_no_instrument_function_in_the_source(each, language, level):
    source = each.write("source", f"#define QUIET {ATTRIBUTE}\n{OPT_OUT.read_text()}")
    check_opted_out(each, each.cc, level, "-x", language, source)


# With -c the front end runs inside the driver, and otherwise in a process of its own.
@pytest.mark.parametrize("step", [["-c"], []], ids=["compile", "compile_and_link"])
@pytest.mark.parametrize("route", ["-I", "-include", "-D", "CPATH"])
def test_no_instrument_function_through_a_macro(each, route, step):
    each.write("headers/quiet.h", '#include "detail/attributes.h"\n')
    each.write("headers/detail/attributes.h", f"#define QUIET {ATTRIBUTE}\n")
    flags = {
        "-I": ["-Iheaders"],
        "-include": ["-include", "headers/quiet.h"],
        "-D": [f"-DQUIET={ATTRIBUTE}"],
    }.get(route, [])
    env = {"CPATH": "headers"} if route == "CPATH" else {}
    check_opted_out(each, each.cc, "-O2", OPT_OUT, *flags, *step, env=env)


@pytest.mark.parametrize("step", [["-c"], []], ids=["compile", "compile_and_link"])
@pytest.mark.parametrize("route", ["-include", "-include-pch"])
def test_no_instrument_function_from_a_precompiled_header(work, route, step):
    text = f"#define QUIET {ATTRIBUTE}" if step else f"{ATTRIBUTE} void hidden(void);"
    work.write("headers/deep.h", text)
    header = work.write("all.h", "#include <deep.h>")
    work.run(work.cc, "-O2", "-Iheaders", "-x", "c-header", header, "-o", "all.h.pch")
    name = "all.h" if route == "-include" else "all.h.pch"
    check_opted_out(work, work.cc, "-O2", route, name, OPT_OUT, *step)


@pytest.mark.parametrize("route", ["-fmodule-file=m=m.pcm", "-fprebuilt-module-path=."])
def test_no_instrument_function_from_a_module(work, route):
    text = f"""export module m;
        export inline {ATTRIBUTE} int there() {{ return 0; }}
        export {ATTRIBUTE} int here() {{ return 0; }}"""
    compiler = (work.cxx, "-std=c++20", PLUGIN_FLAG)
    work.run(*compiler, "-c", work.write("m.cppm", text), "-fmodule-output=m.pcm")
    user = work.write("user.cpp", "import m; int main() { return there() + here(); }")
    assert work.run(*compiler, route, user, "m.o").stderr == ""
    work.run("./a.out")
    counted = {function["symbol"] for function in work.profile().functions if function["calls"]}
    assert counted == {"main", "_ZGIW1m"}  # the module's initializer


def test_no_instrument_function_leaves_the_dependency_file_alone(each):
    command = [each.cc, "-c", OPT_OUT, f"-DQUIET={ATTRIBUTE}", "-MD", "-MF", "deps", "-o", "out.o"]
    each.run(*command)
    expected = (each.folder / "deps").read_text()
    each.run(*command, PLUGIN_FLAG)
    assert (each.folder / "deps").read_text() == expected
    assert sorted(path.name for path in each.folder.iterdir()) == ["deps", "out.o"]


def test_unsupported_clang_gets_a_message(each, clang):
    shutil.copy(PREFIX / "lib" / "arcprof" / "pass.so", each.folder)
    result = each.run(each.cc, "-c", CALLS, "-fpass-plugin=./pass.so", status=1)
    assert f"arcprof: this compiler is based on LLVM {clang}, and there is no pass" in result.stderr
    assert f"-DARCPROF_LLVM_VERSIONS={clang}" in result.stderr and result.stderr.count("\n") == 1


def test_unsupported_target_gets_a_message(each):
    result = each.run(each.cc, "-m32", "-c", OPT_OUT, PLUGIN_FLAG, status=1)
    assert "Only x86-64 and aarch64 Linux are supported" in result.stderr
    assert "Stack dump" not in result.stderr


def test_monotonic_clock(work, mode):
    work.compile(CALLS)
    check_calls(work, env={"ARCPROF_CLOCK": "monotonic", "ARCPROF_MODE": mode})
    (process,) = work.profile().processes
    assert (process["clock"], process["mode"]) == ("monotonic", mode)
    assert f"mode {mode}, monotonic clock" in work.tool("report").stdout


@pytest.mark.parametrize("arguments", [[], ["clear"]], ids=["plainly", "environment_cleared"])
def test_mode_off_leaves_no_file_and_no_signal(work, arguments):
    library = work.compile("pass/library.c", output="library.so")
    work.compile("pass/loader.c")
    result = work.run("./app", library, *arguments, env={"ARCPROF_MODE": "off"})
    assert (result.stdout, result.stderr) == ("100, 0 handlers\n", "")
    assert not work.profiles.exists()


@pytest.mark.parametrize("fate", ["deleted", "stripped"])
def test_names_need_no_binary(work, fate):
    binaries = [work.compile("pass/loader.c"), work.compile("pass/library.c", output="library.so")]
    if fate == "stripped":
        work.run("strip", *binaries)
    work.run(*binaries)
    if fate == "deleted":
        work.run("rm", *binaries)
    profile = work.profile()
    assert profile.arc_calls("main@app", "library_run@library.so") == 1
    leaf = profile.function("private_leaf@library.so")
    assert (leaf["calls"], leaf["line"]) == (100, 3)
    assert leaf["file"] == str(PROGRAMS / "pass" / "library.c")
