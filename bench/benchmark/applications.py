"""Whole applications from Debian's source packages, each built by its own build system."""

import os
import shlex
import shutil
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from . import debian_source
from .builder import PLAIN, Variant
from .lab import Lab
from .paths import PROGRAMS
from .process import Command, Word, progress, run

PACKAGES = (*debian_source.PACKAGES, "make", "cmake", "pkgconf", "tcl", "libgmock-dev")
_JOBS = f"-j{len(os.sched_getaffinity(0))}"


@dataclass(frozen=True)
class Application:
    name: str
    package: str
    program: str  # within the source folder, once it is built
    # The commands that build it there, given the C and the C++ compiler with their flags.
    build: Callable[[str, str], list[list[Word]]]
    # A run of 5 s or so, given the program, the plain build's, and a factor for its length.
    words: Callable[[Path, Path, float], list[Word]]

    def built(self, lab: Lab, variant: Variant) -> Path:
        compilers = [
            shlex.join(map(str, lab.builder.compiler(Path(f"any{suffix}"), variant)))
            for suffix in (".c", ".cpp")
        ]
        folder = lab.builder.folder_for([self.name, *compilers], variant)
        if not (folder / self.program).exists():
            source = lab.builder.source_of(self.package)
            progress(f"building {self.name} ({variant.name})")
            shutil.rmtree(folder, ignore_errors=True)
            shutil.copytree(source, folder, symlinks=True)
            for words in self.build(*compilers):
                run(Command(words), folder)
        return folder / self.program

    def command(self, lab: Lab, variant: Variant, length: float = 1) -> Command:
        program, plain = self.built(lab, variant), self.built(lab, PLAIN)
        return Command(self.words(program, plain, length * lab.scale))


def _build_redis(cc: str, _cxx: str) -> list[list[Word]]:
    return [["make", _JOBS, f"CC={cc}", "MALLOC=libc", "USE_SYSTEMD=no"]]


def _run_redis(server: Path, plain: Path, scale: float) -> list[Word]:
    return [PROGRAMS / "redis_under_load.sh", server, plain.parent, round(500_000 * scale)]


def _build_leveldb(_cc: str, cxx: str) -> list[list[Word]]:
    compiler, flags = cxx.split(maxsplit=1)
    settings = {
        "CMAKE_CXX_COMPILER": compiler,
        "CMAKE_CXX_FLAGS": f"{flags} -DNDEBUG",
        "LEVELDB_BUILD_TESTS": "OFF",
        "HAVE_TCMALLOC": "OFF",
    }
    return [
        ["cmake", "-B", "build", *(f"-D{name}={value}" for name, value in settings.items())],
        ["cmake", "--build", "build", _JOBS, "--target", "db_bench"],
    ]


def _run_leveldb(program: Path, _plain: Path, scale: float) -> list[Word]:
    work = "--benchmarks=fillbatch,readrandom,readseq"
    return [program, "--db=database", work, f"--num={round(1_500_000 * scale)}"]


def _build_sqlite(cc: str, _cxx: str) -> list[list[Word]]:
    sources = ["test/speedtest1.c", "sqlite3.c"]
    return [
        ["./configure"],
        ["make", "sqlite3.c"],
        [*shlex.split(cc), "-I.", *sources, "-pthread", "-ldl", "-lm", "-o", "speedtest1"],
    ]


def _run_sqlite(program: Path, _plain: Path, scale: float) -> list[Word]:
    return [program, "--memdb", "--size", max(1, round(100 * scale))]


def _build_tcc(cc: str, _cxx: str) -> list[list[Word]]:
    return [["./configure"], [*shlex.split(cc), "-w", "tcc.c", "-ldl", "-lm", "-o", "tcc"]]


def _run_tcc(program: Path, plain: Path, scale: float) -> list[Word]:
    source = plain.parent
    headers = f"-I/usr/include/{sysconfig.get_config_var('MULTIARCH')}"
    files = [source / "tcc.c"] * max(1, round(160 * scale))
    return [program, f"-B{source}", headers, "-w", "-c", *files]


TCC = Application("tcc", "tcc", "tcc", _build_tcc, _run_tcc)
ALL_APPLICATIONS = (
    Application("redis", "redis", "src/redis-server", _build_redis, _run_redis),
    Application("leveldb", "leveldb", "build/db_bench", _build_leveldb, _run_leveldb),
    Application("sqlite", "sqlite3", "speedtest1", _build_sqlite, _run_sqlite),
    TCC,
)


def chosen(lab: Lab) -> list[Application]:
    return [each for each in ALL_APPLICATIONS if each.name in lab.application_names]
