"""The CMake package, as users' projects meet it."""

from pathlib import Path

import pytest
from build_systems import upgrade_plugin
from cmake_project import GENERATORS, Project
from harness import CHECKOUT, Workspace

APP_AND_LIBRARY = """
add_library(foo SHARED foo.c)
add_executable(app app.cpp)
target_link_libraries(app PRIVATE foo)
"""


@pytest.fixture
def project(work):
    return Project(work)


def test_the_example_is_profiled_across_its_library(tmp_path, clang):
    project = Project(Workspace(tmp_path, clang))
    project.source = CHECKOUT / "examples"
    project.configure("-DARCPROF=ON", "-DCMAKE_BUILD_TYPE=Release")
    project.build()
    project.work.run(project.build_folder / "anagrams")
    assert project.work.profile().arc_calls("main", "sort_letters@libwords.so") == 2_000_000


def test_only_the_named_targets_are_instrumented(project):
    project.write(APP_AND_LIBRARY + "arcprof_instrument(foo)")
    project.configure("-DARCPROF=ON")
    project.build()
    assert project.counted_functions() == {"foo"}


def test_it_is_inert_by_default_with_any_compiler(project):
    project.write(APP_AND_LIBRARY + "arcprof_instrument(app unknown)\narcprof_instrument_all()")
    assert project.configure("-DCMAKE_C_COMPILER=gcc", "-DCMAKE_CXX_COMPILER=g++") == ""
    assert "pass.so" not in (project.build_folder / "build.ninja").read_text()
    project.build()
    assert project.counted_functions() == set()


@pytest.mark.parametrize("generator", GENERATORS)
def test_toggling_the_option_rebuilds(project, generator):
    project.write(APP_AND_LIBRARY + "arcprof_instrument(app foo)")
    for setting, counted in [("OFF", set()), ("ON", {"main", "foo"}), ("OFF", set())]:
        project.configure(f"-DARCPROF={setting}", generator=generator)
        assert project.build() == {"app.cpp", "foo.c"}
        assert project.counted_functions() == counted


@pytest.mark.parametrize("generator", GENERATORS)
def test_a_new_plugin_rebuilds_even_with_an_older_date(project, generator):
    project.write(APP_AND_LIBRARY + "arcprof_instrument(foo)")
    project.configure("-DARCPROF=ON", generator=generator)
    project.build()
    assert project.build() == set()
    for name in ("pass.so", "pass-19.so"):
        upgrade_plugin(project.prefix, name)
        assert project.build() == {"foo.c"}, name
        assert project.build() == set(), name


@pytest.mark.parametrize("caller", [".", "middle"])
def test_all_covers_every_folder_and_kind_of_target(project, caller):
    def call_if(folder):
        return "arcprof_instrument_all()" if caller == folder else ""

    project.write("add_library(foo SHARED ../foo.c)", "before")
    project.write(call_if("middle"), "middle")
    project.write("add_subdirectory(deeper)", "after")
    project.write("add_library(bar OBJECT ../../bar.c)", "after/deeper")
    project.write(
        f"""
        add_subdirectory(before)
        add_subdirectory(middle)
        {call_if(".")}
        add_subdirectory(after)
        add_library(headers INTERFACE)
        add_library(vendor SHARED IMPORTED)
        add_custom_target(chore)
        add_library(assembled STATIC assembled.S)
        target_compile_options(assembled PRIVATE -Werror)
        add_executable(app app.cpp)
        target_link_libraries(app PRIVATE foo bar headers assembled)
        arcprof_instrument(app)
        """
    )
    assert project.configure("-DARCPROF=ON", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON") == ""
    project.build()
    assert project.counted_functions() == {"main", "foo", "bar"}
    commands = (project.build_folder / "compile_commands.json").read_text()
    assert commands.count("-fpass-plugin") == 3


def test_an_alias_stands_for_its_target(project):
    project.write(APP_AND_LIBRARY + "add_library(my::foo ALIAS foo)\narcprof_instrument(my::foo)")
    project.configure("-DARCPROF=ON")
    project.build()
    assert project.counted_functions() == {"foo"}


def test_precompiled_headers_work(project):
    project.write(
        APP_AND_LIBRARY + "target_precompile_headers(app PRIVATE <cstdio>)\narcprof_instrument(app)"
    )
    project.configure("-DARCPROF=ON")
    project.build()
    assert project.counted_functions() == {"main"}


@pytest.mark.parametrize("kind", ["INTERFACE", "SHARED IMPORTED"])
def test_a_named_target_without_code_gets_a_warning(project, kind):
    project.write(f"add_library(other {kind})\narcprof_instrument(other)")
    assert 'compiles no code for "other"' in project.configure("-DARCPROF=ON")


def test_an_unknown_target_is_an_error(project):
    project.write(APP_AND_LIBRARY + "arcprof_instrument(app fooo)")
    assert 'no target named "fooo"' in project.configure("-DARCPROF=ON", status=1)


def test_a_clang_without_a_pass_is_an_error_that_says_what_to_do(project):
    plugins = project.prefix / "lib" / "arcprof"
    for path in plugins.glob("pass-*.so"):
        path.unlink()
    (plugins / "pass-14.so").touch()
    project.write(APP_AND_LIBRARY + "arcprof_instrument(app)")
    message = project.configure("-DARCPROF=ON", status=1)
    assert 'needs clang 14, but the CXX compiler of "app" is Clang 19' in message
    assert "-DCMAKE_C_COMPILER=clang-14 -DCMAKE_CXX_COMPILER=clang++-14" in message


def test_gcc_may_compile_a_language_that_instrumented_targets_lack(project):
    project.write(APP_AND_LIBRARY + "arcprof_instrument(app)")
    assert project.configure("-DARCPROF=ON", "-DCMAKE_C_COMPILER=gcc") == ""
    project.build()
    assert project.counted_functions() == {"main"}


def test_the_header_is_found_through_its_target(project):
    source = "#include <arcprof/arcprof.h>\nint main(void) { arcprof_stack_switched(); }\n"
    project.work.write(project.source / "marked.c", source)
    project.write("add_executable(app marked.c)\ntarget_link_libraries(app PRIVATE Arcprof::api)")
    project.configure()
    assert project.build() == {"marked.c"}


def test_the_version_is_checked(project):
    project.write('find_package(Arcprof "${Arcprof_VERSION}" EXACT REQUIRED)')
    project.configure()
    project.write("find_package(Arcprof 99 REQUIRED)")
    assert 'compatible with requested version "99"' in project.configure(status=1)


@pytest.mark.parametrize("level", ["-O0", pytest.param("-O1", marks=pytest.mark.full)])
def test_googletest_as_shared_libraries_shows_its_internals(project, level):
    project.write(
        """
        arcprof_instrument_all()
        add_subdirectory(/usr/src/googletest googletest)
        add_executable(app three_tests.cpp)
        target_link_libraries(app PRIVATE gtest_main)
        """
    )
    project.configure(
        "-DARCPROF=ON", "-DBUILD_SHARED_LIBS=ON", "-DBUILD_GMOCK=OFF", f"-DCMAKE_CXX_FLAGS={level}"
    )
    project.build()
    assert "[  PASSED  ] 3 tests." in project.work.run(project.build_folder / "app").stdout

    profile = project.work.profile()
    run_test = profile.function("testing::TestInfo::Run()")
    assert run_test["calls"] == 3
    assert Path(run_test["object"]).name.startswith("libgtest.so")
    assert Path(profile.function("main")["object"]).name.startswith("libgtest_main.so")
    caller = "RUN_ALL_TESTS()" if level == "-O0" else "main"  # which is an inline function
    assert profile.arc_calls(caller, "testing::UnitTest::Run()") == 1
    assert profile.calls("Arithmetic_Adds_Test::TestBody()@app") == 1
