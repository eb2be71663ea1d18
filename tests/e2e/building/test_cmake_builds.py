"""The CMake package with other toolchains and settings, as a subproject, and as a CI gate."""

import shutil

import pytest
from build_systems import ALL_CALLS, GCC_NOTICE, Ccache, calls_exported_by, calls_of, upgrade_plugin
from cmake_project import GENERATORS, Project
from harness import CHECKOUT, TOOL

full = pytest.mark.full
ON = ("-DARCPROF=ON", "-DCMAKE_BUILD_TYPE=Release")
GCC = ("-DCMAKE_C_COMPILER=gcc", "-DCMAKE_CXX_COMPILER=g++")
TARGETS = """
add_library(step STATIC step.c)
add_library(twice twice.cpp)
add_executable(app main.c)
target_link_libraries(app PRIVATE step twice Arcprof::api)
"""
EXPORTER = """
add_executable(exporter exporter.c)
target_link_libraries(exporter PRIVATE Arcprof::export)
"""


@pytest.fixture
def project(work):
    return Project(work)


def built(project, body, *options, **named):
    project.write(TARGETS + body)
    project.configure(*ON, *options, **named)
    project.build()
    return project.calls()


@pytest.mark.parametrize("generator", [GENERATORS[0], pytest.param(GENERATORS[1], marks=full)])
def test_gcc_takes_its_own_route_and_says_so(project, generator):
    project.write(
        TARGETS
        + """
        arcprof_instrument(step twice)
        install(TARGETS app step twice EXPORT all)
        install(EXPORT all DESTINATION lib)
        set_target_properties(app PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
        """
    )
    message = project.configure(*ON, *GCC, "-DBUILD_SHARED_LIBS=ON", generator=generator)
    assert message.count(GCC_NOTICE) == 1
    project.build()
    assert project.calls() == {"step": 10, "twice": 1}

    work = project.work
    work.run("cmake", "--install", project.build_folder, "--prefix", work.folder / "installed")
    assert calls_of(work, "installed/bin/app") == {"step": 10, "twice": 1}
    for exported in (work.folder / "installed" / "lib").glob("*.cmake"):
        assert "arcprof" not in exported.read_text().lower()


@full
def test_gcc_beside_clang_covers_an_interface_librarys_sources_and_heeds_a_changed_list(project):
    project.write(
        """
        cmake_policy(SET CMP0076 NEW)
        add_library(sources INTERFACE)
        target_sources(sources INTERFACE main.c step.c twice.cpp)
        add_executable(app)
        target_link_libraries(app PRIVATE sources Arcprof::api)
        arcprof_instrument(app EXCLUDE "twice*" LIST hot.list)
        """
    )
    hot = project.work.write(project.source / "hot.list", "exclude step\n")
    project.configure(*ON, GCC[0])
    project.build()
    assert project.calls() == {"main": 1}
    hot.write_text("exclude main\n")
    project.build()
    assert project.calls() == {"step": 10}


@full
def test_gcc_and_clang_mix_across_targets(project):
    assert built(project, "arcprof_instrument_all()", GCC[0]) == ALL_CALLS


@pytest.mark.parametrize("compilers", [(), pytest.param(GCC, marks=full)])
def test_a_static_program_gets_the_runtime_for_its_libraries(project, compilers):
    body = """
        target_link_options(twice INTERFACE $<$<CONFIG:Release>:-static>)
        arcprof_instrument(step)
    """
    assert built(project, body, *compilers) == {"step": 10}
    assert "INTERP" not in project.work.run("readelf", "-l", project.build_folder / "app").stdout


@pytest.mark.parametrize(
    "generator, options",
    [
        (GENERATORS[0], GCC),
        pytest.param(GENERATORS[1], GCC, marks=full),
        pytest.param(GENERATORS[0], ["-DCMAKE_EXE_LINKER_FLAGS=-static"], marks=full),
    ],
)
def test_a_program_that_is_linked_as_fortran_gets_the_runtime(project, generator, options):
    project.work.write(project.source / "caller.f90", "program p\ncall work()\nend\n")
    project.work.write(project.source / "work.c", "int step(int); void work_(void) { step(1); }")
    launcher = project.work.write("launcher", '#!/bin/sh\necho "$@" >>"$0.log"\nexec "$@"\n')
    launcher.chmod(0o755)
    project.write(
        f"""
        enable_language(Fortran)
        set_property(GLOBAL PROPERTY RULE_LAUNCH_LINK {launcher})
        add_library(work STATIC work.c step.c)
        add_executable(app caller.f90)
        add_executable(in_c main.c twice.cpp)
        target_link_libraries(app work)
        target_link_libraries(in_c work Arcprof::api)
        arcprof_instrument_all()
        """
    )
    project.configure(*ON, *options, "-DCMAKE_Fortran_COMPILER=gfortran", generator=generator)
    project.build()
    assert project.calls() == {"work_": 1, "step": 1}
    assert project.calls("in_c") == ALL_CALLS
    assert "gfortran" in launcher.with_suffix(".log").read_text()


def test_with_lld_the_hooks_go_in_after_link_time_inlining(project):
    body = "target_link_options(app PRIVATE -fuse-ld=lld-19)\narcprof_instrument_all()"
    assert built(project, body, "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON") == {"main": 1}


@full
def test_a_projects_own_linker_launcher_stays(project):
    launcher = project.work.write("launcher", '#!/bin/sh\ntouch "$0.ran"\nexec "$@"\n')
    launcher.chmod(0o755)
    body = f"set_target_properties(app PROPERTIES CXX_LINKER_LAUNCHER {launcher})\n"
    assert built(project, body + "arcprof_instrument_all()", *GCC) == ALL_CALLS
    assert launcher.with_suffix(".ran").exists()


@full
@pytest.mark.parametrize(
    "body, kept",
    [
        ("arcprof_instrument_all(INCLUDE main step)", {"main", "step"}),
        ("arcprof_instrument_all(EXCLUDE_FILE *.c)", {"twice"}),
        ("arcprof_instrument_all(INCLUDE_FILE */step.c)", {"step"}),
        ("arcprof_instrument(app step MIN_SIZE 5)\narcprof_instrument(twice)", {"main", "twice"}),
    ],
)
def test_filters(project, body, kept):
    assert built(project, body) == {name: ALL_CALLS[name] for name in kept}


def test_a_target_may_be_light_and_count_work(project):
    body = "arcprof_instrument(app step LIGHT WORK)\narcprof_instrument(twice)"
    assert built(project, body) == ALL_CALLS
    metrics = project.work.profile().function("main")["metrics"]
    assert metrics["calls"]["total"] is None and metrics["work"]["self"] > 0


@pytest.mark.parametrize("generator", [GENERATORS[0], pytest.param(GENERATORS[1], marks=full)])
def test_ccache_and_the_build_follow_lists_patterns_and_the_plugin(project, generator):
    cache = Ccache(project.work)
    project.env = cache.env
    names = project.work.write(project.source / "my list", "exclude nothing\n")
    body = """
        arcprof_instrument(step LIST "my list")
        arcprof_instrument(app twice EXCLUDE [[f<a, "b">::operator$#@x@\\ (*)]] tw*)
    """
    launchers = (f"-DCMAKE_{language}_COMPILER_LAUNCHER=ccache" for language in ("C", "CXX"))
    assert built(project, body, *launchers, generator=generator) == {"main": 1, "step": 10}
    assert cache.outcomes() == (0, 3)
    project.build("--clean-first")
    assert cache.outcomes() == (3, 0)

    names.write_text("exclude step\n")
    assert project.build() == {"step.c"}
    assert (cache.outcomes(), project.calls()) == ((0, 1), {"main": 1})
    upgrade_plugin(project.prefix)
    project.build()
    assert cache.outcomes() == (0, 3)

    names = project.work.write("all.list", "exclude main\n")
    project.configure(f"-DARCPROF_LIST={names}", generator=generator)
    project.build()
    assert project.calls() == {}


def test_the_export_library_is_a_target(project):
    project.write(EXPORTER + "arcprof_instrument(exporter)")
    project.configure(*ON)
    project.build()
    assert calls_exported_by(project.work, project.build_folder / "exporter") == 1


GATE = """
arcprof_instrument_all()
enable_testing()
arcprof_add_regression_test(NAME speed COMMAND app BASELINE {})
"""


def ctest(project, status):
    command = ("ctest", "--test-dir", project.build_folder, "--output-on-failure")
    return project.work.run(*command, "--no-tests=error", status=status).stdout


def record_baseline(project, settings):
    """Builds the project with a regression test, and gives the files of its baseline."""
    (project.prefix / "bin" / "arcprof").symlink_to(TOOL)
    project.write(TARGETS + GATE.format(settings))
    project.configure(*ON)
    project.build()
    assert "building the target speed_baseline" in ctest(project, status=8)
    project.build("--target", "speed_baseline")
    return list((project.source / "base").iterdir())


def test_the_regression_test_trips_when_time_grows(project):
    def sleep_in_each_step(microseconds):
        body = f"usleep({microseconds}); return value + 1;"
        (project.source / "step.c").write_text(
            f"#include <unistd.h>\nint step(int value) {{{body}}}"
        )

    sleep_in_each_step(2_000)
    assert len(record_baseline(project, "base FAIL_CALLS 0 FAIL_TIME 200 RUNS 3")) == 3
    ctest(project, status=0)
    sleep_in_each_step(50_000)
    project.build()
    verdict = ctest(project, status=8)
    assert "--fail-calls 0: passed" in verdict and "--fail-time 200: FAILED" in verdict
    assert "total time of step" in verdict


def test_the_regression_test_trips_when_calls_grow(project):
    assert len(record_baseline(project, "base/speed.arcprof FAIL_CALLS 5")) == 1
    ctest(project, status=0)

    main = project.source / "main.c"
    main.write_text(main.read_text().replace("step(total)", "step(step(total)) - 1"))
    project.build()
    assert "step" in ctest(project, status=8)
    main.write_text("int main(void) { return 3; }\n")
    project.build()
    assert "ended with status 3" in ctest(project, status=8)


def test_the_regression_test_records_the_heap_for_a_gate_on_it(project):
    record_baseline(project, "base/speed.arcprof FAIL allocations=0 calls=5")
    ctest(project, status=0)

    body = "kept = malloc(1); return value + 1;"
    (project.source / "step.c").write_text(
        f"#include <stdlib.h>\nvoid* volatile kept;\nint step(int value) {{{body}}}"
    )
    project.build()
    verdict = ctest(project, status=8)
    assert "allocations of step" in verdict and "--fail calls=5: passed" in verdict


@full
@pytest.mark.parametrize(
    "body, message",
    [
        (GATE.format("base"), "could never fail"),
        (GATE.format("base FAIL_CALLS 5%"), "Give a percentage"),
        (GATE.format("base FAIL allocations"), "Give METRIC=PERCENT"),
        (GATE.format("base FAIL running=5 RUNS 2"), "takes 3 or more"),
        (GATE.format("base FAIL_TIME 5 RUNS 2"), "takes 3 or more"),
        (GATE.format("base.arcprof FAIL_TIME 5"), "make BASELINE a folder"),
        ("arcprof_instrument(app MIN_SIZE big)", "Give a whole number"),
    ],
)
def test_bad_arguments_are_named(project, body, message):
    project.write(TARGETS + body)
    assert message in project.configure(*ON, status=1)


PARENT = """
cmake_minimum_required(VERSION 3.14)
project(Parent C CXX)
add_library(fmt::fmt INTERFACE IMPORTED)
add_compile_options(-Werror -fno-exceptions)
{}
{}
arcprof_instrument_all()
"""


def test_as_a_subproject_it_costs_nothing_and_changes_nothing_while_off(project):
    work = project.work

    def configured(body):
        shutil.rmtree(project.build_folder, ignore_errors=True)
        work.write(project.source / "CMakeLists.txt", body)
        assert project.configure() == ""
        lines = (project.build_folder / "CMakeCache.txt").read_text().splitlines()
        return {line for line in lines if "=" in line and ":INTERNAL" not in line}

    alone = configured("cmake_minimum_required(VERSION 3.14)\nproject(Parent C CXX)")
    holding = configured(PARENT.format(f'add_subdirectory("{CHECKOUT}" arcprof)', TARGETS))
    assert all(line.startswith("ARCPROF") for line in holding ^ alone), holding ^ alone
    assert project.build() == {"main.c", "step.c", "twice.cpp"}
    assert project.calls() == {}
    work.run("cmake", "--install", project.build_folder, "--prefix", work.folder / "installed")
    assert not (work.folder / "installed").exists()


# Quicker to compile, and no different otherwise.
QUICK = "-DARCPROF_BUILD_OPTIONS=-DCMAKE_CXX_FLAGS_RELEASE=-O0 -DNDEBUG"


@full
def test_through_add_subdirectory_with_gcc(project):
    body = PARENT.format(f'add_subdirectory("{CHECKOUT}" arcprof)', TARGETS)
    project.work.write(project.source / "CMakeLists.txt", body)
    project.configure(*ON, *GCC, QUICK, generator="Unix Makefiles")
    project.build("--target", "app", timeout=1800)
    assert project.calls() == ALL_CALLS
    assert not list(project.build_folder.rglob("pass*.so"))


@full
def test_through_fetch_content_from_git(project):
    work = project.work
    repository = work.folder / "repository"
    ignored = shutil.ignore_patterns(".git", "build", "build-*", "tests", "bench")
    shutil.copytree(CHECKOUT, repository, ignore=ignored)
    git = ("git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost")
    work.run(*git, "init", "--initial-branch=main")
    work.run(*git, "add", ".")
    work.run(*git, "commit", "--message=arcprof")
    fetch = f"""
        include(FetchContent)
        FetchContent_Declare(arcprof GIT_REPOSITORY "file://{repository}" GIT_TAG main)
        FetchContent_MakeAvailable(arcprof)
    """
    work.write(project.source / "CMakeLists.txt", PARENT.format(fetch, TARGETS + EXPORTER))
    project.configure(*ON, QUICK)
    project.build(timeout=3600)
    assert project.calls() == ALL_CALLS

    prefix = project.build_folder / "_deps" / "arcprof-build"
    assert "step" in work.run(prefix / "bin" / "arcprof", "report").stdout
    assert [path.name for path in prefix.glob("lib/arcprof/pass-*.so")] == ["pass-19.so"]
    assert calls_exported_by(work, project.build_folder / "exporter") == 1
    assert project.build() == set()
