"""arcprof's own build finds whatever LLVM there is, and its scripts take nothing away."""

import os
import re

import pytest
from harness import CHECKOUT


def fake_llvm(work, version, program="llvm-config"):
    """An installation that only answers the questions of the search."""
    home = work.folder / f"llvm {version}"
    work.write(home / "include/llvm/IR/Module.h", "")
    work.write(home / "lib/cmake/llvm/LLVMConfig.cmake", "")
    script = work.write(
        home / "bin" / program, f'#!/bin/sh\necho "{version}.1.0\n{home}/include"\n'
    )
    script.chmod(0o755)
    return home


def search(work, *options, env=None, status=0):
    """The versions that get a pass, the tool's, and CMake's warnings or errors."""
    work.write(
        "CMakeLists.txt",
        f"""cmake_minimum_required(VERSION 3.20)
        project(Search NONE)
        include("{CHECKOUT}/cmake/FindLlvmVersions.cmake")
        message(STATUS "tool ${{ARCPROF_LLVM_FOR_TOOL}}")""",
    )
    env = {"CONDA_PREFIX": "", "LLVM_DIR": "", "CMAKE_PREFIX_PATH": ""} | (env or {})
    result = work.run("cmake", "-B", "build", *options, env=env, status=status)
    found = re.search(r"pass for LLVM (.*)\n-- tool (\d+)", result.stdout)
    passes, tool = (found[1].split(";"), found[2]) if found else ([], None)
    return passes, tool, " ".join(result.stderr.split())


@pytest.mark.parametrize("program", ["llvm-config", "llvm-config-18", "llvm-config18"])
def test_llvm_config_is_found_on_path_and_remembered(work, program):
    path = f"{fake_llvm(work, 18, program)}/bin:{fake_llvm(work, 13)}/bin:{os.environ['PATH']}"
    passes, tool, messages = search(work, env={"PATH": path})
    assert {"14", "18", "19", "22"} <= set(passes) and "13" not in passes
    assert (tool, messages) == ("19", "")
    assert search(work)[0] == passes


@pytest.mark.parametrize("way", ["LLVM_DIR", "CMAKE_PREFIX_PATH", "conda"])
def test_a_named_llvm_is_the_only_one_unless_others_are_asked_for(work, way):
    home = fake_llvm(work, 20)
    options = {
        "LLVM_DIR": [f"-DLLVM_DIR={home}/lib/cmake/llvm"],
        "CMAKE_PREFIX_PATH": [f"-DCMAKE_PREFIX_PATH={home}"],
    }.get(way, [])
    env = {"CONDA_PREFIX": home} if way == "conda" else {}
    assert search(work, *options, env=env) == (["20"], "20", "")
    assert search(work, "-DARCPROF_LLVM_VERSIONS=19;20") == (["19", "20"], "20", "")


def test_a_newer_llvm_is_tried_with_a_warning(work):
    passes, tool, messages = search(work, f"-DLLVM_DIR={fake_llvm(work, 99)}")
    assert (passes, tool) == (["99"], "99")
    assert "LLVM 99 is newer than any that arcprof knows" in messages


@pytest.mark.parametrize(
    "option, status, message",
    [
        ("-DLLVM_DIR=/usr/no/such/folder", 1, "which is in no installation of LLVM"),
        ("-DARCPROF_LLVM_VERSIONS=98", 1, "Found no llvm-config with headers for LLVM 98"),
        ("-DARCPROF_LLVM_VERSIONS=19;98", 0, "no pass for clang 98"),
    ],
)
def test_an_llvm_that_is_not_there_is_named(work, option, status, message):
    assert message in search(work, option, status=status)[2]


def packages_asked_for(work, script, *arguments):
    """Runs a script on what seems a machine without packages. Gives each `apt-get install`."""
    stand_ins = {
        "dpkg-query": "",
        "sudo": 'exec "$@"',
        "apt-get": f'echo "$*" >>"{work.folder}/log"',
    }
    for name, body in stand_ins.items():
        work.write(f"bin/{name}", f"#!/bin/sh\n{body}\n").chmod(0o755)
    path = f"{work.folder}/bin:{os.environ['PATH']}"
    work.run(CHECKOUT / "scripts" / script, *arguments, env={"PATH": path})
    lines = (work.folder / "log").read_text().splitlines()
    return [line.split() for line in lines if " install " in line]


def test_setup_forbids_removals_and_fetches_only_the_named_llvm(work):
    commands = packages_asked_for(work, "setup", "98")
    assert all("--no-remove" in command for command in commands)
    words = [word for command in commands for word in command]
    assert [word for word in words if re.search("clang|llvm", word)] == ["clang-98", "llvm-98-dev"]
