"""Compiles programs in the ways that the profilers need, and keeps the results for later runs."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable, Sequence

from . import debian_source
from .paths import PROGRAMS
from .process import Command, Word, progress, run
from .workloads import Workload


@dataclass(frozen=True)
class Variant:
    name: str
    flags: tuple[str, ...] = ()
    plugin: bool = False
    # Some profilers see nothing of a shared library, so its code goes into the executable.
    shared: bool = True
    pic: bool = True
    # A source file to link into each module.
    support: Path | None = None


_XRAY_FLAGS = ("-fxray-instrument", "-fxray-instruction-threshold=1", "-fxray-modes=xray-profiling")

PLAIN = Variant("plain")
ARCPROF = Variant("arcprof", plugin=True)
LIGHT = Variant("light", ("-fplugin-arg-arcprof-light",), plugin=True)
WORK = Variant("work", ("-fplugin-arg-arcprof-work",), plugin=True)
GPROF = Variant("gprof", ("-pg",), shared=False, pic=False)
TSC_HOOKS = Variant(
    "tsc", ("-finstrument-functions-after-inlining",), support=PROGRAMS / "tsc_hooks.c"
)
XRAY = Variant("xray", _XRAY_FLAGS)
XRAY_PROFILING = Variant(
    "xray-profiling", _XRAY_FLAGS, shared=False, support=PROGRAMS / "xray_start.cpp"
)


class Builder:
    def __init__(self, folder: Path, prefix: Path, clang: int) -> None:
        self._folder = folder / "programs"
        self._sources = folder / "sources"
        self._clang = clang
        self._plugins = prefix / "lib" / "arcprof"
        self._plugin_digest = _digest(sorted(self._plugins.glob("pass*.so")))
        self._headers_digest = _digest(sorted(PROGRAMS.glob("*.h")))

    def compiler(self, source: Path, variant: Variant) -> list[Word]:
        driver = "clang++" if source.suffix == ".cpp" else "clang"
        plugin = [f"-fpass-plugin={self._plugins / 'pass.so'}"] if variant.plugin else []
        # Debian's valgrind cannot read DWARF 5.
        return [f"{driver}-{self._clang}", "-O2", "-gdwarf-4", *variant.flags, *plugin]

    def source_of(self, package: str) -> Path:
        return debian_source.fetch(package, self._sources)

    def library_sources(self, workload: Workload) -> list[Path]:
        if (upstream := workload.upstream) is None:
            return [workload.library]
        files = (self.source_of(upstream.package) / upstream.folder).glob(f"*{workload.suffix}")
        return sorted(file for file in files if file.name not in upstream.programs)

    def library_compiler(self, workload: Workload, variant: Variant) -> list[Word]:
        pic = ["-fPIC"] if variant.pic else []
        return [*self.compiler(workload.driver, variant), *workload.flags, *pic, "-c"]

    def library(self, workload: Workload, variant: Variant) -> Path:
        link = [*self.compiler(workload.driver, variant), "-shared", "-fPIC"]
        link += [*self._objects(workload, variant), *_support(variant)]
        return self._make(f"lib{workload.name}.so", link, variant)

    def workload(self, workload: Workload, variant: Variant) -> Path:
        headers = f"-I{self.library_sources(workload)[0].parent}"
        words = [*self.compiler(workload.driver, variant), *workload.flags, headers]
        code = (
            [self.library(workload, variant)]
            if variant.shared
            else self._objects(workload, variant)
        )
        words += [workload.driver, *code, *_support(variant), "-lm"]
        return self._make(workload.name, words, variant)

    def program(self, source: Path, variant: Variant, shared: bool = False) -> Path:
        """Builds one of the small synthetic programs."""
        words = [*self.compiler(source, variant), "-pthread", source]
        if shared:
            return self._make(f"lib{source.stem}.so", [*words, "-shared", "-fPIC"], variant)
        return self._make(source.stem, words, variant)

    def prepare(self, workloads: Sequence[Workload], variants: Sequence[Variant]) -> None:
        """Builds in parallel, ahead of the measurements."""
        for workload in workloads:
            self.library_sources(workload)  # fetched once
            with ThreadPoolExecutor(max_workers=2) as pool:
                list(pool.map(self.workload, [workload] * len(variants), variants))

    def folder_for(self, inputs: Sequence[Word], variant: Variant) -> Path:
        """A folder that is the same for as long as the words, the files and the plugin are."""
        return self._folder / _digest([*inputs, self._plugin_digest if variant.plugin else ""])

    def _objects(self, workload: Workload, variant: Variant) -> list[Path]:
        compiler = self.library_compiler(workload, variant)
        return [
            self._make(f"{source.stem}.o", [*compiler, source], variant)
            for source in self.library_sources(workload)
        ]

    def _make(self, name: str, words: Sequence[Word], variant: Variant) -> Path:
        """Runs a compiler, unless it has run before with the same words, inputs and plugin."""
        output = self.folder_for([*map(str, words), *words, self._headers_digest], variant) / name
        if not output.exists():
            if output.suffix == ".o":
                progress(f"compiling {output.stem} ({variant.name})")
            output.parent.mkdir(parents=True, exist_ok=True)
            unfinished = output.with_name(f"{variant.name}.unfinished")
            run(Command([*words, "-o", unfinished]))
            unfinished.rename(output)
        return output


def _support(variant: Variant) -> list[Word]:
    if variant.support is None:
        return []
    return ["-x", "c++" if variant.support.suffix == ".cpp" else "c", variant.support]


def _digest(parts: Iterable[Word]) -> str:
    """A short hash of words, and of the contents of paths."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.read_bytes() if isinstance(part, Path) else f"{part}\0".encode())
    return digest.hexdigest()[:16]
