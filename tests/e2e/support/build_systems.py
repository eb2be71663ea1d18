"""The small project in tests/programs/builds, and what its profile must say."""

import json
import os
import shutil

from harness import PREFIX, PROGRAMS, Profile

CC = PREFIX / "bin" / "arcprof-cc"
CXX = PREFIX / "bin" / "arcprof-c++"
ALL_CALLS = {"main": 1, "step": 10, "twice": 1}
EXPORT_LIBRARY = "libarcprof-export.so"
GCC_NOTICE = "GCC cannot load the plugin"


def copy_sources(work):
    shutil.copytree(PROGRAMS / "builds", work.folder, dirs_exist_ok=True)


def copy_install(prefix):
    """An install that a test may change, except for its one large library."""
    large = shutil.ignore_patterns(EXPORT_LIBRARY)
    for folder in ("lib", "include"):
        shutil.copytree(PREFIX / folder, prefix / folder, ignore=large, symlinks=True)
    (prefix / "lib" / EXPORT_LIBRARY).symlink_to(PREFIX / "lib" / EXPORT_LIBRARY)
    (prefix / "bin").mkdir()
    for wrapper in (CC, CXX):
        shutil.copy2(wrapper, prefix / "bin")
    return prefix


def upgrade_plugin(prefix, name="pass-19.so"):
    """Changes a file of the plugin, and leaves it an old date, as a package manager may."""
    plugin = prefix / "lib" / "arcprof" / name
    plugin.write_bytes(plugin.read_bytes() + b"\0")
    os.utime(plugin, (1e9, 1e9))


def calls_of(work, *command):
    """Runs the command, and gives the calls of each function that has some."""
    shutil.rmtree(work.profiles, ignore_errors=True)
    assert work.run(*command).stderr == ""
    if not work.profiles.exists():
        return {}
    functions = work.profile().functions
    return {function["name"]: function["calls"] for function in functions if function["calls"]}


def calls_exported_by(work, program):
    """Runs a build of exporter.c, and gives the calls of its main."""
    work.run(program)
    return Profile(json.loads((work.folder / "exported.json").read_text())).calls("main")


def litter(folder):
    return [path for name in ("arcprof.data", "gmon.out") for path in folder.rglob(name)]


class Ccache:
    """A cache of a test's own."""

    def __init__(self, work):
        self.log = work.folder / "ccache.log"
        self.env = {
            "CCACHE_DIR": work.folder / "cache",
            "CCACHE_STATSLOG": self.log,
            # Or sources that were just written would keep it from its quickest, blindest mode.
            "CCACHE_SLOPPINESS": "include_file_mtime,include_file_ctime,time_macros",
        }

    def outcomes(self):
        """Hits and misses since the last call."""
        lines = self.log.read_text().split()
        self.log.unlink()
        return sum(line.endswith("_cache_hit") for line in lines), lines.count("cache_miss")
