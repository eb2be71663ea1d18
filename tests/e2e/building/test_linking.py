"""Links that rearrange, hide or spread out what the hooks rely on."""

import os
from itertools import product

import pytest
from harness import PLUGIN_FLAG, Workspace
from toolchains import CLANGS, LINKERS, STATIC_RUNTIME, linker_flag, mostly_full

EXPORTED = '__attribute__((visibility("default")))'
SOURCES = {
    "main.c": "int encode(int); int main(void) { return encode(1) + encode(2) != 23; }",
    "codec.c": f"int look_up(int); {EXPORTED} int encode(int x) {{ return look_up(x) + 1; }}",
    "table.c": "int look_up(int x) { return x * 7; }",
}
ARCS = {(None, "main"): 1, ("main", "encode"): 2, ("encode", "look_up"): 2}
HIDING = {"hidden": "--localize-hidden", "all_but_one": "--keep-global-symbol=encode"}


def compile_sources(work, *flags, compiler=None):
    for name, text in SOURCES.items():
        work.write(name, text)
    work.run(compiler or work.cc, "-O2", "-c", *SOURCES, *flags)
    return ["main.o", "codec.o", "table.o"]


def check_app(work, *link_command):
    work.run(*link_command, "-o", "app")
    assert work.run("./app").stderr == ""
    assert work.profile().counted_arcs() == ARCS


@pytest.mark.parametrize(
    "linker, hiding, first",
    mostly_full(
        product([*LINKERS, "mold"], HIDING, ["main.o", "all.o"]),
        ("bfd", "hidden", "main.o"),
        ("lld", "all_but_one", "all.o"),
        ("mold", "hidden", "main.o"),
    ),
)
def test_objects_whose_symbols_were_made_local(work, linker, hiding, first):
    compile_sources(work, PLUGIN_FLAG, "-fvisibility=hidden")
    work.run("ld", "-r", "codec.o", "table.o", "-o", "all.o")
    work.run("objcopy", HIDING[hiding], "all.o")
    objects = sorted(["main.o", "all.o"], key=lambda name: name != first)
    check_app(work, work.cc, *objects, linker_flag(linker, 19), "-Wl,--gc-sections")


@pytest.mark.parametrize(
    "clang, model, linker",
    mostly_full(
        product(CLANGS, ["medium", "large"], ["bfd", "lld"]),
        (14, "medium", "bfd"),
        (19, "large", "lld"),
        (22, "large", "bfd"),
    ),
)
def test_over_2_gb_of_static_data(tmp_path, clang, model, linker):
    work = Workspace(tmp_path, clang)
    flags = [PLUGIN_FLAG, f"-mcmodel={model}"]
    objects = compile_sources(work, *flags)
    big = work.write("big.c", "char big[3ul << 30]; char* first(void) { return big; }")
    check_app(work, work.cc, *flags, big, *objects, linker_flag(linker, clang))


@pytest.mark.parametrize("hooks", ["plugin", "-pg", "-pg -mfentry"])
def test_mold_takes_the_archive_before_libc(work, hooks):
    flags = [PLUGIN_FLAG] if hooks == "plugin" else hooks.split()
    objects = compile_sources(work, *flags)
    check_app(work, work.cc, "-static", "-fuse-ld=mold", *flags, *objects, STATIC_RUNTIME)


def test_the_archive_leaves_no_weak_reference_of_libgfortran_null(work):
    source = work.write("main.f90", "program p\ncall work()\nprint '(i1)', 7\nend\n")
    helper = work.compile(work.write("c.c", "void work_(void) {}"), output="c.o", flags=["-c"])
    work.run("gfortran", "-static", source, helper, STATIC_RUNTIME, "-o", "app")
    assert work.run("./app").stdout == "7\n"
    assert work.profile().calls("work_") == 1


def test_a_static_program_with_hooks_of_its_own_is_recorded(work):
    objects = compile_sources(work, PLUGIN_FLAG)
    own = work.write("own.c", "void __cyg_profile_func_enter(void* a, void* b) {}")
    check_app(work, work.cc, "-static", *objects, own, STATIC_RUNTIME)


def test_a_c_library_from_before_dlsym_joined_it_needs_no_ldl(work):
    """The stand-in has all else that the program and the hooks use, and is only linked against."""
    objects = compile_sources(work, PLUGIN_FLAG)
    needed = work.run("nm", "--undefined-only", "--format=just-symbols", *objects).stdout.split()
    real = work.run(work.cc, "-print-file-name=libc.so.6").stdout.strip()
    offered = work.run("nm", "-D", "--defined-only", "--format=just-symbols", real).stdout.split()
    names = {name.partition("@")[0] for name in offered} & {*needed, "__libc_start_main"}
    assert "dlsym" in names
    stubs = "".join(f"void {name}(void) {{}}" for name in names if not name.startswith("dl"))
    os.mkdir(work.folder / "old")
    stand_in = ["-shared", "-nostdlib", "-w", "-Wl,-soname,libc.so.6", "-o", "old/libc.so"]
    work.run("gcc", "-fno-builtin", work.write("stubs.c", stubs), *stand_in)
    check_app(work, work.cc, *objects, "-nodefaultlibs", "old/libc.so")
