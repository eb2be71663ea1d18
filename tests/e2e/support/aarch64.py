"""Builds programs for aarch64 as docs/aarch64.md says, and runs them under qemu-user."""

import shlex
import shutil
import sys

from harness import CHECKOUT, CLANG_VERSIONS, PREFIX, Workspace

SYSROOT = "/usr/aarch64-linux-gnu"
TARGET = "--target=aarch64-linux-gnu"
# Every extension, but with a cheaper signature than the real one, which takes qemu very long.
NEWEST_CPU = "max,pauth-impdef=on"
OLDEST_CPU = "cortex-a53"
# Runs a command with PR_SET_CHILD_SUBREAPER, which qemu does not let its guest ask for.
SUBREAPER = [
    sys.executable,
    "-c",
    "import ctypes, os, sys; ctypes.CDLL(None).prctl(36, 1); os.execvp(sys.argv[1], sys.argv[1:])",
]


def install(folder, *options):
    """Returns a prefix with the pass, and the aarch64 runtime beside it."""
    prefix = folder / "prefix"
    shutil.copytree(PREFIX / "lib" / "arcprof", prefix / "lib" / "arcprof")
    work = Workspace(folder)
    toolchain = CHECKOUT / "cmake" / "aarch64-linux-gnu.cmake"
    configure = ["-G", "Ninja", "--toolchain", toolchain, "-DARCPROF_WERROR=ON", *options]
    work.run("cmake", "-S", CHECKOUT, "-B", "build", *configure, timeout=300)
    work.run("cmake", "--build", "build", "-j1", timeout=600)
    work.run("cmake", "--install", "build", "--prefix", prefix)
    return prefix


def qemu(*options, cpu=NEWEST_CPU):
    """With glib's own allocator, qemu 7.2 can hang in a child that a threaded program forks."""
    return ["env", "G_SLICE=always-malloc", "qemu-aarch64", "-L", SYSROOT, "-cpu", cpu, *options]


def is_executable(path):
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF" and path.suffix not in (".so", ".o")


def mirror(built, folder, emulator):
    """Fills `folder` with links to the files in `built`, but with a script for each executable.

    So a shell line, and a program that starts another, work without binfmt_misc.
    """
    for path in sorted(built.rglob("*")):
        copy = folder / path.relative_to(built)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            continue
        if is_executable(path):
            command = f'{shlex.join(emulator)} -s "$stack"K -0 "$0" {shlex.quote(str(path))}'
            stack = 'stack=$(ulimit -s); [ "$stack" != unlimited ] || stack=8192'
            copy.write_text(f'#!/bin/sh\n{stack}\nexec {command} "$@"\n')
            copy.chmod(0o755)
        else:
            copy.symlink_to(path)


class CrossWorkspace(Workspace):
    """A workspace whose `compile` builds for aarch64."""

    def __init__(self, folder, prefix, clang=CLANG_VERSIONS[-1]):
        super().__init__(folder, clang)
        self.prefix = prefix
        self.plugin_flag = f"-fpass-plugin={prefix}/lib/arcprof/pass.so"
        self.runtime_folder = prefix / "lib" / "aarch64-linux-gnu"
        self.linked = [f"-L{self.runtime_folder}", "-larcprof", f"-Wl,-rpath,{self.runtime_folder}"]

    def compile(self, *sources, flags=(), plugin=True, **options):
        flags = [TARGET, *([self.plugin_flag] if plugin else []), *flags]
        return super().compile(*sources, flags=flags, plugin=False, **options)

    def emulate(self, *command, cpu=NEWEST_CPU, **options):
        return self.run(*qemu(cpu=cpu), *command, **options)
