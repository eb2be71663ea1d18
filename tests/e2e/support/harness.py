"""Builds and runs programs under an installed arcprof, and reads back what it recorded.

ARCPROF_TEST_PREFIX names the install, or a build folder, which has the same shape:

    ARCPROF_TEST_PREFIX=build /usr/bin/python3 -m pytest tests/e2e/counting/test_cases.py -k fork
"""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[3]
PROGRAMS = CHECKOUT / "tests" / "programs"
CLANG_VERSIONS = (14, 19)
MODES = ("auto", "exact")

if "ARCPROF_TEST_PREFIX" not in os.environ:
    raise pytest.UsageError("set ARCPROF_TEST_PREFIX to an install or a build folder of arcprof")
PREFIX = Path(os.environ["ARCPROF_TEST_PREFIX"]).resolve()
TOOL = PREFIX / "bin" / "arcprof"
PLUGIN_FLAG = f"-fpass-plugin={PREFIX}/lib/arcprof/pass.so"
LIGHT_FLAG = "-fplugin-arg-arcprof-light"
WORK_FLAG = "-fplugin-arg-arcprof-work"
UNKNOWN_CALLER = "[unknown caller]"

# A sanitized tool must not report a fault with a status that a test may expect, nor refuse to run
# behind a test's LD_PRELOAD.
_SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "exitcode=99:verify_asan_link_order=0",
    "UBSAN_OPTIONS": "halt_on_error=1:exitcode=99",
}


def require_program(name):
    """Returns a program that not every machine can install. Its absence fails only in CI."""
    path = shutil.which(name)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{name} is not on PATH")
    return path


class Profile:
    """The output of `arcprof export json`.

    A key is a function's name, or "name@place" to choose by its object's or source's base name.
    """

    def __init__(self, data):
        self.data = data
        self.processes = data["processes"]
        self.functions = data["functions"]
        self.arcs = data["arcs"]
        self.warnings = data["warnings"]

    def matching(self, key):
        name, _, place = key.partition("@")
        return [
            function
            for function in self.functions
            if function["name"] == name
            and place in ("", Path(function["object"]).name, Path(function["file"] or "").name)
        ]

    def function(self, key):
        """The one function that matches."""
        found = self.matching(key)
        assert len(found) == 1, f"{len(found)} functions match {key}"
        return found[0]

    def calls(self, key):
        """Calls of all the functions that match; 0 if none does."""
        return sum(function["calls"] or 0 for function in self.matching(key))

    def arc(self, caller, callee):
        """The one arc between two functions. A caller of None is a thread's root."""
        found = self._arcs_between(caller, callee)
        assert len(found) == 1, f"{len(found)} arcs match {caller} -> {callee}"
        return found[0]

    def arc_calls(self, caller, callee):
        """Calls along all the arcs that match; 0 if none does."""
        return sum(arc["calls"] or 0 for arc in self._arcs_between(caller, callee))

    def counted_arcs(self):
        """Every arc that has calls, as {(caller's name or None, callee's name): calls}."""
        names = {None: None} | {function["id"]: function["name"] for function in self.functions}
        counts = {}
        for arc in self.arcs:
            if arc["calls"]:
                ends = names[arc["caller"]], names[arc["callee"]]
                counts[ends] = counts.get(ends, 0) + arc["calls"]
        return counts

    def library_calls(self):
        """Every counted arc into a library, as {(caller's name, callee's name): calls}."""
        names = {function["id"]: function["name"] for function in self.functions}
        return {
            (names[arc["caller"]], names[arc["callee"]]): arc["library_calls"]
            for arc in self.arcs
            if arc["library_calls"]
        }

    def _arcs_between(self, caller, callee):
        callers, callees = self._ids(caller), self._ids(callee)
        return [arc for arc in self.arcs if arc["caller"] in callers and arc["callee"] in callees]

    def _ids(self, key):
        return {None} if key is None else {function["id"] for function in self.matching(key)}


class Workspace:
    """A scratch folder, the working folder of every command. Profiles go to its arcprof.data."""

    def __init__(self, folder, clang=CLANG_VERSIONS[-1]):
        self.folder = Path(folder)
        self.cc = f"clang-{clang}"
        self.cxx = f"clang++-{clang}"
        self.profiles = self.folder / "arcprof.data"

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def compile(self, *sources, output="app", flags=(), libraries=(), plugin=True):
        """Builds at -O2 -g and returns the result's path: a shared library if it ends in .so.

        Relative sources are in tests/programs. `libraries` are earlier results to link with.
        """
        paths = [PROGRAMS / source for source in sources]
        is_cxx = any(path.suffix == ".cpp" for path in paths)
        command = [self.cxx, "-std=c++20"] if is_cxx else [self.cc]
        command += ["-O2", "-g", "-pthread"]
        if plugin:
            command.append(PLUGIN_FLAG)
        if output.endswith(".so"):
            command += ["-fPIC", "-shared"]
        self.run(*command, *paths, *libraries, *flags, "-o", output, timeout=300)
        return self.folder / output

    def run(self, *command, env=None, status=0, timeout=60, cwd=None):
        """Runs a command and checks its status (None accepts any; -N is death by signal N).

        `env` adds variables. ARCPROF_* variables of the caller's own shell are left out.
        """
        arguments = [str(word) for word in command]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("ARCPROF_")}
        with subprocess.Popen(
            arguments,
            cwd=cwd or self.folder,
            env=inherited | {name: str(value) for name, value in (env or {}).items()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
        ) as child:
            try:
                out, err = child.communicate(timeout=timeout)
            except subprocess.TimeoutExpired:
                pytest.fail(f"no answer in {timeout} s: {shlex.join(arguments)}")
            finally:
                # Leave no descendant behind, whatever ended the wait.
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
        if status is not None and child.returncode != status:
            pytest.fail(
                f"status {child.returncode}, expected {status}: {shlex.join(arguments)}\n"
                f"{out[-2000:]}{err[-4000:]}"
            )
        return subprocess.CompletedProcess(arguments, child.returncode, out, err)

    def tool(self, *arguments, env=None, **options):
        """Runs `arcprof`; the options are those of `run`."""
        return self.run(TOOL, *arguments, env=_SANITIZER_OPTIONS | (env or {}), **options)

    def profile(self, *paths):
        """Exports the given profiles; by default, all that have been recorded here."""
        output = self.folder / "profile.json"
        self.tool("export", "json", *(paths or [self.profiles]), "-o", output)
        return Profile(json.loads(output.read_text()))
