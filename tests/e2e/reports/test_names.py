"""A C++ function has one name in reports, filters, annotate and the patterns of the pass."""

import shutil

import pytest
from harness import PLUGIN_FLAG, Workspace

# The name in the source, and in a report.
NAMES = {
    "trailing": "trailing<int>(int)",
    "abbreviated": "abbreviated<int>(int)",
    "compared": "compared<int>(int)",
    "main::$_0::operator()": "main::$_0::operator()<int>(int const&) const",
}


def rows(work, *options):
    return work.tool("report", "--flat", *options).stdout.partition("Flat profile")[2]


def counted(work):
    shutil.rmtree(work.profiles, ignore_errors=True)
    work.run("./app")
    return {function["name"] for function in work.profile().functions if function["calls"]}


def test_reports_filters_and_annotate(work):
    work.run(work.compile("names/modern.cpp"))
    without_std = rows(work, "--hide", "std::")
    for name, shown in NAMES.items():
        assert f" {shown}\n" in without_std
        assert work.tool("annotate", name).stdout.startswith(f"{shown}\n")
        pattern = name.replace("$", r"\$").replace("()", "[(][)]")
        assert shown not in rows(work, "--hide", f"^{pattern}$")


@pytest.mark.parametrize("version", [14, 19, 22])
def test_patterns(tmp_path, version):
    work = Workspace(tmp_path, version)
    for patterns in (NAMES.keys(), NAMES.values()):
        flags = [f"-fplugin-arg-arcprof-exclude={pattern}" for pattern in patterns]
        work.compile("names/modern.cpp", flags=flags)
        assert counted(work) == {"main"}
    work.compile("names/modern.cpp", flags=["-fplugin-arg-arcprof-exclude=std::*"])
    assert len(counted(work)) == len(NAMES) + 1


def test_a_function_of_a_module(work):
    work.write("geo.cppm", "export module geo;\nexport int area(int side) { return side * side; }")
    work.write("main.cpp", "import geo;\nint main() { return area(0); }")
    compiler = [work.cxx, "-std=c++20", "-g", PLUGIN_FLAG]

    def build(*flags):
        work.run(*compiler, *flags, "-c", "geo.cppm", "-fmodule-output=geo.pcm", "-o", "geo.o")
        work.run(*compiler, "-fmodule-file=geo=geo.pcm", "main.cpp", "geo.o", "-o", "app")
        return counted(work) - {"initializer for module geo"}

    assert build() == {"main", "area@geo(int)"}
    assert " area(int)\n" in rows(work, "--focus", "^area$")
    assert work.tool("annotate", "area").stdout.startswith("area(int)\n")
    assert build("-fplugin-arg-arcprof-exclude=area") == {"main"}
