"""A user's CMake project, for the tests of the package."""

import re
import shutil
from pathlib import Path

from build_systems import calls_of, copy_install
from harness import PROGRAMS

GENERATORS = ("Ninja", "Unix Makefiles")
HEADER = """
cmake_minimum_required(VERSION 3.10)
project(User LANGUAGES C CXX ASM)
find_package(Arcprof REQUIRED)
"""


class Project:
    """A user's project, and an install of its own, in folders whose names have spaces."""

    def __init__(self, work):
        self.work = work
        self.source = work.folder / "my source"
        self.build_folder = work.folder / "my build"
        self.prefix = work.folder / "my prefix"
        shutil.copytree(PROGRAMS / "cmake", self.source)
        shutil.copytree(PROGRAMS / "builds", self.source, dirs_exist_ok=True)
        copy_install(self.prefix)
        self.env = {}

    def write(self, body, folder="."):
        header = HEADER if folder == "." else ""
        self.work.write(self.source / folder / "CMakeLists.txt", header + body)

    def configure(self, *options, generator="Ninja", status=0):
        """Returns CMake's messages, without its line breaks."""
        result = self.work.run(
            *("cmake", "-S", self.source, "-B", self.build_folder, "-G", generator),
            f"-DCMAKE_PREFIX_PATH={self.prefix}",
            *options,
            env={"CC": self.work.cc, "CXX": self.work.cxx} | self.env,
            timeout=300,
            status=status,
        )
        return " ".join(result.stderr.split())

    def build(self, *options, timeout=600):
        """Returns the sources that were compiled."""
        command = ("cmake", "--build", self.build_folder, *options)
        log = self.work.run(*command, env=self.env, timeout=timeout).stdout
        return {Path(path).stem for path in re.findall(r"Building \w+ object (.*)", log)}

    def calls(self, program="app"):
        return calls_of(self.work, self.build_folder / program)

    def counted_functions(self):
        return set(self.calls())
