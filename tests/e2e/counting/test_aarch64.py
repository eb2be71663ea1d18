"""aarch64 programs, cross-built with the host's plugin, run under qemu-user and read by the host's
tool. The speed of an emulator means nothing, so no test asks how fast anything is.
"""

import re
import shutil

import aarch64
import pytest
from aarch64 import OLDEST_CPU, TARGET, CrossWorkspace, qemu
from annotations import line_with, runs_by_line
from harness import CHECKOUT, LIGHT_FLAG, MODES, PREFIX, PROGRAMS, WORK_FLAG, Workspace
from hazard_cases import BUILDS, CASES, as_light, check_run, shell
from toolchains import CLANGS

full = pytest.mark.full
QUICK_CASES = {"exception_across_so", "fork_exec", "longjmp_plain_setjmp", "signal_timer"}
GCC = "aarch64-linux-gnu-gcc"
HOOKS = {"gcc-pg": "-pg", "gcc-functions": "-finstrument-functions", "clang-pg": "-pg"}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return aarch64.install(tmp_path_factory.mktemp("aarch64"))


@pytest.fixture
def cross(tmp_path, prefix):
    return CrossWorkspace(tmp_path, prefix)


def check_case(name, folder, prefix, flags, clang=19, emulator=None, hooks=None):
    """`hooks` is a key of HOOKS, to build with that and not with the plugin."""
    source = CHECKOUT / "tests" / "cases" / name
    case = as_light(CASES[source]) if LIGHT_FLAG in flags else CASES[source]
    built = CrossWorkspace(shutil.copytree(source, folder / "built"), prefix, clang)
    env = {
        "CC": f"{built.cc} {TARGET}",
        "CXX": f"{built.cxx} {TARGET}",
        "CFLAGS": f"{flags} -g {HOOKS.get(hooks, built.plugin_flag)} -I{PREFIX}/include",
        "LDFLAGS": " ".join(built.linked) if hooks else "",
    }
    if hooks and hooks.startswith("gcc"):
        env |= {"CC": GCC, "CXX": GCC.replace("gcc", "g++")}
    lines = [line.replace("-march=native", "-march=armv8-a") for line in case["build"]]
    shell(built, lines, env=env, timeout=300)
    emulator = emulator or qemu()
    if name == "daemon":
        emulator = [*aarch64.SUBREAPER, *emulator]
    aarch64.mirror(built.folder, folder / "run", emulator)
    for mode in MODES:
        check_run(Workspace(folder / "run"), case, mode)


def every_case():
    for build in BUILDS:
        source, level = build.values
        for clang in CLANGS:
            if (source.name, clang) == ("coroutine_hand_over", 14):
                continue  # with -g it makes no tail call there, so the plain build overflows too
            if source.name == "vfork":
                continue  # qemu makes a fork of it, and lets the parent run on
            quick = source.name in QUICK_CASES and (level, clang) == ("-O2", 19)
            marks = [] if quick else [full]
            yield pytest.param(
                source.name, level, clang, marks=marks, id=f"{build.id}-clang{clang}"
            )


@pytest.mark.parametrize("name, level, version", list(every_case()))
def test_case(name, level, version, prefix, tmp_path):
    check_case(name, tmp_path, prefix, level, version)


@pytest.mark.parametrize(
    "name",
    [
        "longjmp_plain_retry",
        pytest.param("exception_plain_catcher", marks=full),
        pytest.param("pthread_cancel_async", marks=full),
        pytest.param("tail_calls_indirect", marks=full),
    ],
)
def test_signed_return_addresses(name, prefix, tmp_path):
    check_case(name, tmp_path, prefix, "-O2 -mbranch-protection=pac-ret+leaf+bti")


@pytest.mark.parametrize(
    "name",
    [
        name if name in ("qsort_callback", "sibling_calls") else pytest.param(name, marks=full)
        for name in (source.name for source in CASES)
    ],
)
def test_light_build(name, prefix, tmp_path):
    check_case(name, tmp_path, prefix, f"-O2 -mbranch-protection=pac-ret+leaf+bti {LIGHT_FLAG}")


@pytest.mark.parametrize("flags", [[], [LIGHT_FLAG]], ids=["default", "light"])
def test_work_build(cross, flags):
    source = PROGRAMS / "work" / "flow.c"
    flags = [WORK_FLAG, "-fno-unroll-loops", f"-I{PREFIX}/include", *flags]
    cross.run(*qemu(), cross.compile(source, flags=flags), "forks")
    assert runs_by_line(cross, "forks", cross.profiles)[line_with(source, "runs 170")] == "170"


def hooked_cases():
    names = (
        "exception_plain_catcher fibers fork longjmp_plain_retry qsort_callback recursion_mutual"
        " siglongjmp signal_timer so_callback threads_contended"
    )
    quick = {("exception_plain_catcher", "gcc-pg"), ("so_callback", "gcc-functions")}
    for name in names.split():
        for hooks in HOOKS:
            yield pytest.param(name, hooks, marks=[] if (name, hooks) in quick else [full])


@pytest.mark.parametrize("name, hooks", list(hooked_cases()))
def test_case_with_the_compilers_own_hooks(name, hooks, prefix, tmp_path):
    check_case(name, tmp_path, prefix, "-O2 -mbranch-protection=pac-ret", hooks=hooks)


def test_mcount_drops_a_returned_frame_above_a_larger_one(cross):
    source = PROGRAMS / "aarch64" / "uneven_frames.c"
    cross.run(GCC, "-O2", "-pg", source, *cross.linked, "-o", "app")
    cross.emulate("./app")
    profile = cross.profile()
    assert profile.counted_arcs() == {
        (None, "main"): 1,
        ("main", "small"): 100,
        ("main", "large"): 100,
    }


@pytest.mark.parametrize("link", [pytest.param("-pie", marks=full), "-static"])
def test_regions(cross, link):
    flags = [f"-I{PREFIX}/include", link]
    archive = [cross.runtime_folder / "libarcprof.a"] if link == "-static" else []
    app = cross.compile("api/regions.cpp", flags=flags, libraries=archive)
    cross.emulate(app, env={"ARCPROF_TIMELINE": "64K"})
    arcs = cross.profile().counted_arcs()
    callers = {"outer": 2, "inner": 1000, "last": 2, "surviving": 2, "ping": 101, "before fork": 1}
    assert {caller: arcs.get((caller, "leaf")) for caller in callers} == callers
    assert arcs["left_open", "forgotten"] == 2000 and arcs["unwound", "thrower"] == 1


def test_files_lie_on_large_pages(cross):
    shim = cross.compile("aarch64/large_pages.c", output="pages.so", plugin=False)
    emulator = qemu("-E", f"LD_PRELOAD={shim}", cpu=OLDEST_CPU)
    check_case("fork", cross.folder, cross.prefix, "-O2", emulator=emulator)
    files = [path.read_bytes() for path in cross.folder.glob("run/profiles-*/*.arcprof")]
    # Header::first_ref, in units of 64 bytes, is where a child's file is mapped after its parent's.
    starts = [64 * int.from_bytes(file[32:36], "little") for file in files]
    assert max(starts) > 0
    assert {figure % 65536 for figure in [*starts, *map(len, files)]} == {0}


@full
@pytest.mark.parametrize(
    "flags",
    [
        "-O3 -mcpu=neoverse-v1",
        "-Oz -fomit-frame-pointer",
        "-O2 -fno-integrated-as -march=armv8.1-a",
        "-O2 -flto -fuse-ld=lld",
        "-O2 -flto=thin -fuse-ld=lld",
        "-O2 -fno-pie -no-pie -mcmodel=large",
    ],
)
@pytest.mark.parametrize("version", CLANGS, ids="clang{}".format)
def test_other_flags(flags, version, prefix, tmp_path):
    check_case(
        "exception_frames", tmp_path, prefix, flags.replace("=lld", f"=lld-{version}"), version
    )


@pytest.mark.parametrize("level", ["armv8-a", pytest.param("armv8.1-a", marks=full)])
def test_handler_cannot_split_a_count(cross, level):
    app = cross.compile("aarch64/interrupted.c", flags=[f"-march={level}"])
    # Otherwise qemu delivers signals only at branches.
    calls = int(cross.emulate("-singlestep", app).stdout)
    assert cross.profile().calls("descend") == calls


def test_sve_registers_are_kept(cross):
    app = cross.compile("aarch64/scalable.c", flags=["-march=armv8.2-a+sve"])
    assert cross.emulate(app).stdout == "0\n"
    assert cross.profile().arc_calls("main", "blend") == 300


def test_library_with_bti_enforced(cross, clang):
    """Debian's start files have no landing pads, so only a library without them can have BTI."""
    cross = CrossWorkspace(cross.folder, cross.prefix, clang)
    source = CHECKOUT / "tests" / "cases" / "so_callback"
    flags = ["-mbranch-protection=standard", "-nostartfiles"]
    library = cross.compile(source / "walk.c", output="libwalk.so", flags=flags)
    assert "BTI" in cross.run("readelf", "-n", library).stdout
    app = cross.compile(source / "main.c", libraries=[library])
    assert cross.emulate(app).stdout == CASES[source]["stdout"]
    profile = cross.profile()
    assert {key: profile.calls(key) for key in CASES[source]["calls"]} == CASES[source]["calls"]


@full
def test_function_beyond_the_reach_of_a_conditional_branch(cross):
    body = '__asm__ volatile(".fill 64, 4, 0xd503201f");\n' * 5000  # nop
    source = cross.write("huge.c", f"int main(void) {{\n{body}}}\n")
    app = cross.compile(source, flags=["-O0"])
    size = re.search(r"^\w+ (\w+) T main$", cross.run("nm", "-S", app).stdout, re.M)[1]
    assert int(size, 16) > 1 << 20
    cross.emulate(app)
    assert cross.profile().calls("main") == 1


@pytest.mark.parametrize("protection", [pytest.param("none", marks=full), "pac-ret"])
def test_times_and_samples(cross, protection):
    flags = ["-fomit-frame-pointer", f"-mbranch-protection={protection}"]
    slept_ns = int(cross.emulate(cross.compile("aarch64/times.c", flags=flags)).stdout)
    profile = cross.profile()
    assert 0.95 * 100e6 < profile.function("nap")["total_ns"] < 1.02 * slept_ns
    assert profile.function("nap")["wait_ns"] > 90e6
    for caller, callee in [
        ("far", "plain_middle"),
        ("plain_middle", "plain_leaf"),
        ("near", "plain_leaf"),
    ]:
        assert profile.arc(caller, callee)["total_ns"] > 75e6


@pytest.mark.parametrize("size", [4096, 65536])
def test_missing_runtime_gets_one_line(cross, size):
    app = cross.compile("aarch64/scalable.c", flags=["-march=armv8.2-a+sve"])
    result = cross.emulate("-p", size, app, env={"ARCPROF_RUNTIME": "/missing.so"})
    assert result.stdout == "0\n"
    assert result.stderr.startswith("arcprof: not recording: cannot load the runtime.")


@pytest.mark.parametrize(
    "target", ["aarch64_be-linux-gnu", "arm-linux-gnueabihf", "aarch64-none-elf"]
)
def test_related_targets_are_refused(cross, target):
    source = cross.write("one.c", "int one(void) { return 1; }\n")
    result = cross.run(cross.cc, f"--target={target}", cross.plugin_flag, "-c", source, status=1)
    assert "Only x86-64 and aarch64 Linux are supported" in result.stderr


def check_runtime(work, folder):
    code = work.run("aarch64-linux-gnu-objdump", "-d", folder / "libarcprof.so").stdout
    users = {
        function.partition(">")[0].partition("<")[2]
        for function in code.split("\n\n")
        if re.search(r"\t[a-z0-9.]+\t(?:[^/<\n]*[ {])?[vqdszp]\d\d?[,.}]", function)
    }
    assert users == {"arcprof_keeping_neon", "arcprof_keeping_sve"}
    assert "AArch64 feature: BTI" in work.run("readelf", "-n", folder / "libarcprof.a").stdout
    needed = work.run("nm", "--undefined-only", folder / "libarcprof.a").stdout
    assert not re.search(r" (mem|str|__aarch64_)", needed)


def test_runtime_uses_no_vector_register(cross):
    check_runtime(cross, cross.runtime_folder)


@full
def test_runtime_built_by_clang(tmp_path):
    prefix = aarch64.install(tmp_path, "-DCMAKE_CXX_COMPILER=clang++-19")
    check_runtime(Workspace(tmp_path), prefix / "lib" / "aarch64-linux-gnu")
    check_case("vector_registers", tmp_path, prefix, "-O2")
