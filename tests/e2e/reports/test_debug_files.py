"""Names and lines from debug information, as linkers leave it and distributions ship it."""

import re
import shutil

import pytest
from harness import PLUGIN_FLAG, PROGRAMS

BUILD_ID = "0123456789abcdef0123"  # linkers do not pad the note of an id of this length
LIBRARY = ["-O2", "-g", "-fPIC", "-shared", "library.c"]
WITH_ID = [*LIBRARY, f"-Wl,--build-id=0x{BUILD_ID}", "-o", "libone.so"]


@pytest.fixture(autouse=True)
def sources(work):
    shutil.copytree(PROGRAMS / "debug_files", work.folder, dirs_exist_ok=True)


def record(work):
    work.compile(work.folder / "main.c", libraries=["./libone.so"])
    work.run("./app")


def listed(work, *options, env=None):
    """The titles in the listing of `inner`, as (inlined function or "", file)."""
    text = work.tool("annotate", "inner", *options, env=env).stdout
    titles = re.findall(r"^(?:Inlined (.*), [\d.]+%, from )?(\S+):$", text, re.M)
    return {(name, path.removeprefix(f"{work.folder}/")) for name, path in titles}


WHOLE = {("", "library.c"), ("mix", "mix.h")}


def large_function(head):
    """At address 0 it reaches over all other code."""
    body = "".join(f"  sink += {number};\n" for number in range(1500))
    return f"static volatile long sink;\n{head} {{\n{body}}}\n"


@pytest.mark.parametrize(
    "compiler, linker, place",
    [
        ("clang-19", "bfd", "same file"),
        ("clang-19", "lld", "other file"),
        ("gcc", "gold", "same file"),
        ("gcc", "bfd", "other file"),
    ],
)
def test_collected_code_has_no_lines(work, compiler, linker, place):
    work.write("dead.c", large_function('__attribute__((visibility("hidden"))) void dead(void)'))
    dead = ["-include", "dead.c"] if place == "same file" else ["dead.c"]
    flags = ["-ffunction-sections", "-Wl,--gc-sections", f"-fuse-ld={linker}"]
    work.run(compiler, *dead, *WITH_ID, *flags)
    assert "dead" not in work.run("nm", "libone.so").stdout.replace("dead.c", "")
    record(work)
    assert listed(work) == WHOLE


def test_the_dropped_copy_of_an_inline_function_has_no_lines(work):
    work.write("large.h", large_function("[[gnu::noinline]] inline void large()"))
    for name in "ab":
        work.write(f"{name}.cpp", f'#include "large.h"\nvoid {name}() {{ large(); }}\n')
    sources = ["main.c", "library.c", "a.cpp", "b.cpp"]
    work.run(work.cc, "-O2", "-g", PLUGIN_FLAG, "-fuse-ld=lld", *sources, "-o", "app")
    work.run("./app")
    assert listed(work) == WHOLE


@pytest.mark.parametrize("flag", ["-gsplit-dwarf", "-gz=zlib", "-gz=zstd", "-gdwarf-4"])
def test_forms_of_dwarf(work, flag):
    work.run(work.cc, flag, "-fuse-ld=lld-19", *WITH_ID)
    record(work)
    assert listed(work) == WHOLE


@pytest.mark.parametrize(
    "flag, options",
    [("-gdwarf-4", ["--relative"]), ("-gdwarf-5", []), ("-gdwarf-5", ["--dwarf-5"])],
    ids=["dwarf4", "dwarf5", "debug_sup"],
)
def test_dwz(work, flag, options):
    work.run("gcc", flag, *WITH_ID)
    work.run("gcc", flag, *LIBRARY, "-O1", "-o", "libtwo.so")
    common = work.write(".dwz/common.debug", "")
    work.run("dwz", *options, "-m", common, "libone.so", "libtwo.so")
    # As in a package, the build id leads through a link to a file in another folder.
    work.run("objcopy", "--only-keep-debug", "libone.so", "one.debug")
    work.run("strip", "libone.so")
    link = work.write(f"store/.build-id/{BUILD_ID[:2]}/{BUILD_ID[2:]}.debug", "")
    link.unlink()
    link.symlink_to(work.folder / "one.debug")
    record(work)
    assert listed(work, "--search-path", "store") == WHOLE

    common.rename(work.folder / "store" / common.name)
    assert listed(work, "--search-path", "store") == WHOLE
    shutil.copy(work.folder / "libtwo.so", work.folder / "store" / common.name)
    assert {name for name, _ in listed(work, "--search-path", "store")} == {"", "[unnamed]"}


def test_symbols_in_gnu_debugdata(work):
    work.run("gcc", *WITH_ID)
    # As Fedora does, keep only the symbols that the dynamic table lacks.
    work.run("objcopy", "--only-keep-debug", "libone.so", "mini")
    work.run("objcopy", "--strip-all", "--keep-symbol=inner", "mini")
    work.run("xz", "mini")
    work.run("objcopy", "--strip-all", "--add-section=.gnu_debugdata=mini.xz", "libone.so")
    record(work)
    assert work.profile().arc("exported", "inner")["total_ns"] > 0


def test_a_library_without_section_headers(work):
    work.run("gcc", *WITH_ID)
    work.run("objcopy", "--only-keep-debug", "libone.so", work.write("store/libone.so.debug", ""))
    work.compile(work.folder / "main.c", libraries=["./libone.so"])
    work.run("llvm-objcopy-19", "--strip-sections", "libone.so")
    work.run("./app")
    profile = work.profile()
    assert not any("has changed" in warning for warning in profile.warnings)
    assert profile.arc("exported", "[unknown in libone.so]")["total_ns"] > 0
    assert listed(work, "--search-path", "store") == WHOLE


def test_debuginfods_cache(work):
    work.run("gcc", *WITH_ID)
    cached = work.folder / "cached"
    work.run("objcopy", "--only-keep-debug", "libone.so", work.write("cached/debuginfo", ""))
    work.run("strip", "libone.so")
    record(work)
    (work.folder / "libone.so").rename(cached / "executable")
    assert not work.profile().matching("inner")
    for variable, cache in [
        ("DEBUGINFOD_CACHE_PATH", "."),
        ("XDG_CACHE_HOME", "debuginfod_client"),
        ("HOME", ".cache/debuginfod_client"),
    ]:
        shutil.copytree(cached, work.folder / variable / cache / BUILD_ID)
        env = {variable: work.folder / variable}
        assert listed(work, env=env) == WHOLE
        assert "is missing" not in work.tool("report", env=env).stdout
