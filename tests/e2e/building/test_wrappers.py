"""arcprof-cc and arcprof-c++, alone and under real build systems."""

import os
import shutil

import pytest
from build_systems import (
    ALL_CALLS,
    CC,
    CXX,
    GCC_NOTICE,
    Ccache,
    calls_exported_by,
    calls_of,
    copy_install,
    copy_sources,
    litter,
    upgrade_plugin,
)
from harness import CHECKOUT, CLANG_VERSIONS, PREFIX
from toolchains import LTO_NOTICE

full = pytest.mark.full
SOURCES = ("main.c", "step.c", "twice.cpp")
WITH_CLANG = {"ARCPROF_CC": "clang-19"}
WITH_GCC = {"ARCPROF_CC": "gcc"}
AS_COMPILERS = {"CC": CC, "CXX": CXX}


@pytest.fixture(autouse=True)
def sources(work):
    copy_sources(work)


def build(work, *flags, env=WITH_CLANG):
    """Builds in one command, and gives the calls."""
    work.run(CC, "-O2", "-Werror", *SOURCES, *flags, "-o", "app", env=env)
    return calls_of(work, "./app")


def make(work, *arguments, env):
    return work.run("make", "-f", "plain.mk", *arguments, env=AS_COMPILERS | env)


@pytest.mark.parametrize(
    "compiler", ["", "gcc", *(pytest.param(f"clang-{v}", marks=full) for v in CLANG_VERSIONS)]
)
def test_make(work, compiler):
    messages = make(work, env={"ARCPROF_CC": compiler}).stderr.splitlines()
    assert len(messages) == (2 if compiler == "gcc" else 0)  # one for each link
    assert all(GCC_NOTICE in message for message in messages)
    assert calls_of(work, "./app") == ALL_CALLS
    assert work.profile().arc_calls("main@app", "twice@libtwice.so") == 1
    assert not (work.folder / "gmon.out").exists()


@full
@pytest.mark.parametrize("compiler", ["clang-19", "gcc"])
def test_autoconf_automake_and_libtool(work, compiler):
    work.run("autoreconf", "--install", timeout=600)
    env = {"ARCPROF_CC": compiler}
    assert work.run("./configure", f"CC={CC}", f"CXX={CXX}", env=env, timeout=600).stderr == ""
    assert "arcprof:" not in (work.folder / "config.log").read_text()
    made = work.run("make", env=env, timeout=600)
    assert (GCC_NOTICE in made.stderr) == (compiler == "gcc")
    assert litter(work.folder) == []
    assert calls_of(work, "./app") == ALL_CALLS
    assert work.profile().calls("twice@libtwice.so.0.0.0") == 1


@pytest.mark.parametrize("compiler", [pytest.param("clang-19", marks=full), "gcc"])
def test_autoconf_probes_are_quiet_and_leave_nothing(work, compiler):
    work.write(
        "configure.ac",
        "AC_INIT\nAC_PROG_CC\nAC_LANG_WERROR\n"
        "AC_RUN_IFELSE([AC_LANG_PROGRAM()], [], [AC_MSG_ERROR([no run])])\n",
    )
    work.run("autoconf", "-o", "probes")  # under another name, only its files give it away
    work.run("./probes", f"CC={CC} --arcprof-compiler={compiler}")
    assert litter(work.folder) == []


def test_a_script_named_configure_may_call_its_probes_anything(work):
    script = work.write(
        "configure",
        '#!/bin/sh\nset -e\necho "int main(void) { return 0; }" > try.c\n'
        '("$CC" try.c -o try; ./try)\nmake -f plain.mk\n',
    )
    script.chmod(0o755)
    work.run(script, env=AS_COMPILERS | WITH_CLANG)
    assert litter(work.folder) == []
    assert calls_of(work, "./app") == ALL_CALLS


@pytest.mark.parametrize("compiler", ["clang-19", pytest.param("gcc", marks=full)])
def test_meson(work, compiler):
    env = AS_COMPILERS | {"ARCPROF_CC": compiler}
    work.run("meson", "setup", "out", env=env, timeout=300)
    work.run("ninja", "-C", "out", "-j1", env=env, timeout=300)
    assert litter(work.folder) == []
    assert calls_of(work, "out/app") == ALL_CALLS


@full
@pytest.mark.parametrize("compiler", ["clang-19", "gcc"])
def test_cmake(work, compiler):
    work.write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.20)
        project(App C CXX)
        include(CheckCSourceRuns)
        check_c_source_runs("int main(void) { return 0; }" runs)
        try_run(status compiles "${CMAKE_BINARY_DIR}" "${CMAKE_SOURCE_DIR}/try.c")
        if(NOT runs OR NOT status EQUAL 0)
          message(FATAL_ERROR "a probe failed")
        endif()
        add_library(twice SHARED twice.cpp)
        add_executable(app main.c step.c)
        target_link_libraries(app twice)
        """,
    )
    work.write("try.c", "int main(void) { return 0; }\n")
    env = AS_COMPILERS | {"ARCPROF_CC": compiler, "ARCPROF_DIR": work.profiles}
    work.run("cmake", "-S", ".", "-B", "out", env=env, timeout=300)
    work.run("cmake", "--build", "out", env=env, timeout=300)
    assert litter(work.folder) == []
    assert calls_of(work, "out/app") == ALL_CALLS


@pytest.mark.parametrize(
    "env, flag",
    [
        (WITH_CLANG, "-static"),
        (WITH_GCC, "-static"),
        pytest.param(WITH_CLANG, "-static-pie", marks=full),
        pytest.param(WITH_GCC, "-static-pie", marks=full),
    ],
)
def test_a_static_link_gets_the_archive(work, env, flag):
    work.write("link flags", f"'{flag}'")
    assert build(work, "@link flags", env=env) == ALL_CALLS
    assert "INTERP" not in work.run("readelf", "-l", "app").stdout


@full
def test_a_cross_build_gets_the_runtime_for_its_machine(work):
    prefix = copy_install(work.folder / "prefix")
    shutil.rmtree(prefix / "lib" / "aarch64-linux-gnu", ignore_errors=True)
    wrapper = prefix / "bin" / "arcprof-cc"
    clang = ("--arcprof-compiler=clang-19", "--target=aarch64-linux-gnu", "-static")
    assert "will not be recorded" in work.run(wrapper, *clang, *SOURCES).stderr

    toolchain = CHECKOUT / "cmake" / "aarch64-linux-gnu.cmake"
    work.run("cmake", "-S", CHECKOUT, "-B", "cross", f"-DCMAKE_TOOLCHAIN_FILE={toolchain}")
    work.run("cmake", "--build", "cross", timeout=900)
    work.run("cmake", "--install", "cross", "--prefix", prefix)
    for options in (clang, ["--arcprof-compiler=aarch64-linux-gnu-gcc"]):
        work.run(wrapper, *options, "-O2", *SOURCES, "-o", "app")
        assert calls_of(work, "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "./app") == ALL_CALLS


@pytest.mark.parametrize(
    "flags",
    [
        "-flto",
        "-flto -fuse-ld=lld-19",
        "-flto -fuse-ld=mold",
        pytest.param("-flto=thin -fuse-ld=gold", marks=full),
    ],
)
def test_the_hooks_go_in_after_link_time_inlining(work, flags):
    assert build(work, *flags.split()) == {"main": 1}


@pytest.mark.parametrize(
    "compiler, linker",
    [
        ("clang-14", "bfd"),
        pytest.param("clang-19", "lld-22", marks=full),
        pytest.param("clang-14", "lld-14", marks=full),
    ],
)
def test_a_link_that_must_keep_the_hooks_of_the_compile_step_says_so(work, compiler, linker):
    command = (CC, "-O2", "-flto", f"-fuse-ld={linker}", *SOURCES, "-o", "app")
    result = work.run(*command, env={"ARCPROF_CC": compiler})
    (line,) = (result.stdout + result.stderr).splitlines()
    assert line.startswith(LTO_NOTICE)
    assert calls_of(work, "./app") == ALL_CALLS


@full
def test_gcc_with_lto_and_without_frame_pointers(work):
    flags = ("-flto", "-fno-inline", "-fno-ipa-pure-const", "-fomit-frame-pointer")
    assert build(work, *flags, env=WITH_GCC) == ALL_CALLS


@pytest.mark.parametrize(
    "option, kept",
    [
        ("exclude=st?p", {"main", "twice"}),
        pytest.param("include=step", {"step"}, marks=full),
        pytest.param("exclude-file=*.cpp", {"main", "step"}, marks=full),
        pytest.param("include-file=*.cpp", {"twice"}, marks=full),
        pytest.param("min-size=5", {"main"}, marks=full),
    ],
)
def test_filters(work, option, kept):
    assert build(work, f"--arcprof-{option}") == {name: ALL_CALLS[name] for name in kept}


def test_a_changed_list_makes_make_compile_again(work):
    names = work.write("my.list", "exclude step\n")
    arguments = ("CPPFLAGS=--arcprof-list=my.list",)
    make(work, *arguments, env=WITH_CLANG)
    assert calls_of(work, "./app") == {"main": 1, "twice": 1}
    names.write_text("exclude twice\n")
    make(work, *arguments, env=WITH_CLANG)
    assert calls_of(work, "./app") == {"main": 1, "step": 10}


@pytest.mark.parametrize(
    "flags, counted",
    [
        ("--arcprof-exclude=st?p", "main twice"),
        ("--arcprof-include=step --arcprof-include-file=*.cpp -g -pipe -fPIC", "step twice"),
        ("--arcprof-list=hot.list -flto -fno-inline", "main step"),
        # GCC 12 cannot write the hooks of position-independent code in this syntax.
        pytest.param("--arcprof-min-size=5 -masm=intel -fno-pie -no-pie", "main", marks=full),
    ],
)
def test_gcc_leaves_out_functions(work, flags, counted):
    work.write("hot.list", "exclude twice\n")
    assert build(work, *flags.split(), env=WITH_GCC) == {f: ALL_CALLS[f] for f in counted.split()}


def test_gcc_knows_a_files_folder_without_debug_information(work):
    (work.folder / "third_party").mkdir()
    work.write("third_party/step.c", (work.folder / "step.c").read_text())
    for source, has_hook in (("step.c", True), ("third_party/step.c", False)):
        work.run(CC, "--arcprof-exclude-file=third_party", "-c", source, env=WITH_GCC)
        assert ("__fentry__" in work.run("objdump", "--reloc", "step.o").stdout) == has_hook


def test_a_bad_list_stops_gcc(work):
    work.write("hot.list", "exlude step\n")
    result = work.run(CC, "--arcprof-list=hot.list", "-c", "step.c", env=WITH_GCC, status=1)
    assert "hot.list:1: bad line 'exlude step'" in result.stderr


@pytest.mark.parametrize("compiler", ["clang-14", "gcc"])
def test_what_needs_no_hooks_is_the_compilers_own(work, compiler):
    work.write("empty.s", "")
    for words in (
        ["--version"],
        ["-E", "-P", "step.c"],
        ["-Werror", "-c", "empty.s"],
        ["-MM", "step.c"],
        ["missing.o"],
    ):
        own = work.run(compiler, *words, status=None)
        wrapped = work.run(CC, *words, env={"ARCPROF_CC": compiler}, status=own.returncode)
        assert wrapped.stdout == own.stdout
        assert own.returncode != 0 or wrapped.stderr == ""


def test_a_source_may_come_from_standard_input(work):
    script = 'cat step.c | "$0" -O2 -static -x c - main.c -x c++ twice.cpp -o app'
    work.run("sh", "-c", script, CC, env=WITH_CLANG)
    assert calls_of(work, "./app") == ALL_CALLS


def test_the_compiler_is_chosen_by_option_then_variable_then_its_partner(work):
    def chosen(wrapper, *words, **env):
        return work.run(wrapper, *words, "--version", env=env).stdout.splitlines()[0]

    assert "version 14" in chosen(CC, "--arcprof-compiler=clang-14", ARCPROF_CC="gcc")
    assert "version 14" in chosen(CXX, ARCPROF_CC="gcc", ARCPROF_CXX="clang++-14")
    assert chosen(CXX, ARCPROF_CC="ccache gcc-12").startswith("g++-12 ")
    assert "version 14" in chosen(CC, ARCPROF_CXX="clang++-14")


def test_a_link_to_a_wrapper_may_bear_the_compilers_name(work):
    (work.folder / "links").mkdir()
    (work.folder / "links" / "gcc").symlink_to(CC)
    env = WITH_GCC | {"PATH": f"{work.folder}/links:{os.environ['PATH']}"}
    work.run("links/gcc", *SOURCES, "-o", "app", env=env)
    assert calls_of(work, "./app") == ALL_CALLS


@pytest.mark.parametrize(
    "compiler, arguments, message",
    [
        ("no-such-cc", "-c step.c", "cannot find the compiler 'no-such-cc'"),
        ("true", "-c step.c", "does not answer as clang or GCC would"),
        ("arcprof-cc", "-c step.c", "cannot be its own compiler"),
        ("./script", "--version", "leads back to a wrapper"),
        ("gcc", "--arcprof-exlude=f", "there is no option --arcprof-exlude"),
        ("gcc", "--arcprof-list", "write --arcprof-list=VALUE"),
    ],
)
def test_bad_settings_are_named(work, compiler, arguments, message):
    work.write("script", f'#!/bin/sh\nexec "{CC}" --arcprof-compiler=gcc "$@"\n').chmod(0o755)
    result = work.run(CC, *arguments.split(), env={"ARCPROF_CC": compiler}, status=1)
    assert message in result.stderr


@pytest.mark.parametrize("place", ["before", "behind", pytest.param("depend", marks=full)])
def test_ccache_never_serves_a_stale_object(work, place):
    prefix = copy_install(work.folder / "my prefix")
    cache = Ccache(work)
    names = work.write("my.list", "exclude nothing\n")

    def compile_step(*options, compiler="clang-19"):
        """Whether the object came from the cache, and which hook it has."""
        command = [prefix / "bin" / "arcprof-cc", "--arcprof-list=my.list", *options]
        env = cache.env | {"ARCPROF_CC": f"ccache {compiler}" if place == "behind" else compiler}
        if place == "depend":
            env["CCACHE_DEPEND"] = 1
        launcher = [] if place == "behind" else ["ccache"]
        work.run(*launcher, *command, "-Werror", "-MMD", "-c", "step.c", env=env)
        code = work.run("objdump", "--disassemble", "--reloc", "--section=.text", "step.o").stdout
        hook = "plugin" if "_arcprof" in code else "pg" if "__fentry__" in code else None
        return cache.outcomes()[0] == 1, hook

    assert compile_step() == (False, "plugin")
    assert compile_step() == (place != "depend", "plugin")
    upgrade_plugin(prefix)
    assert compile_step() == (False, "plugin")
    assert compile_step("--arcprof-exclude=step") == (False, None)
    names.write_text("exclude step\n")
    assert compile_step() == (False, None)
    assert compile_step(compiler="gcc") == (False, None)
    names.write_text("exclude nothing\n")
    assert compile_step(compiler="gcc") == (False, "pg")
    assert compile_step(compiler="g++") == (False, "pg")


def test_the_plain_flag_with_a_digest_tells_ccache_of_a_new_plugin(work):
    prefix = copy_install(work.folder / "prefix")
    tool = shutil.copy2(PREFIX / "bin" / "arcprof", prefix / "bin")
    cache = Ccache(work)

    def outcomes():
        flags = work.run(tool, "flags", "--ccache").stdout.split()
        assert flags[0] == work.run(tool, "flags").stdout.strip()
        work.run("ccache", "clang-19", *flags, "-Werror", "-c", "step.c", env=cache.env)
        return cache.outcomes()

    assert [outcomes(), outcomes()] == [(0, 1), (1, 0)]
    upgrade_plugin(prefix)
    assert outcomes() == (0, 1)


@pytest.mark.parametrize("link", ["", pytest.param("-static", marks=full)])
def test_pkg_config_works_wherever_the_install_is(work, link):
    prefix = copy_install(work.folder / "my prefix")
    work.write(
        "Makefile",
        "CFLAGS = -O2 -Werror $(shell pkg-config --cflags arcprof)\n"
        "app: main.o step.o twice.cpp\n"
        f"\t$(CC) $(CFLAGS) {link} $^ $(shell pkg-config --libs arcprof) -o $@\n",
    )
    env = {"PKG_CONFIG_PATH": prefix / "lib" / "pkgconfig", "CC": "clang-19"}
    assert str(PREFIX) not in work.run("make", env=env).stdout
    assert calls_of(work, "./app") == ALL_CALLS
    version = work.run("pkg-config", "--modversion", "arcprof", env=env).stdout
    assert work.tool("--version").stdout == f"arcprof {version}"


@full
def test_pkg_config_serves_meson_and_gcc(work):
    env = {"PKG_CONFIG_PATH": PREFIX / "lib" / "pkgconfig", "CC": "clang-19", "CXX": "clang++-19"}
    work.write(
        "meson.build",
        "project('app', 'c', 'cpp', default_options: ['werror=true'])\n"
        f"executable('app', {list(SOURCES)}, dependencies: dependency('arcprof'))\n",
    )
    work.run("meson", "setup", "out", env=env, timeout=300)
    work.run("ninja", "-C", "out", "-j1", timeout=300)
    assert calls_of(work, "out/app") == ALL_CALLS

    flags = work.run("pkg-config", "--cflags-only-I", "--libs", "arcprof", env=env).stdout.split()
    work.run("gcc", "-pg", *SOURCES, *flags, "-o", "app")
    assert calls_of(work, "./app") == ALL_CALLS


def test_pkg_config_gives_the_export_library(work):
    env = {"PKG_CONFIG_PATH": PREFIX / "lib" / "pkgconfig"}
    flags = work.run("pkg-config", "--cflags", "--libs", "arcprof-export", env=env).stdout.split()
    work.compile(work.folder / "exporter.c", flags=flags)
    assert calls_exported_by(work, "./app") == 1


def test_a_mistyped_list_stays_out_of_the_dependency_file(work):
    source = work.write("one.c", "int one(void) { return 1; }")
    work.run(PREFIX / "bin/arcprof-cc", "--arcprof-list=typo", "-MMD", "-c", source, status=1)
    assert all("typo" not in path.read_text() for path in work.folder.glob("*.d"))
