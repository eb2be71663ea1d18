"""Code built with -pg or -finstrument-functions, for which the runtime stands in for libc."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from harness import CHECKOUT, PLUGIN_FLAG, PREFIX, PROGRAMS, TOOL, Workspace
from hazard_cases import check_run, shell

ROUTES = {
    "gcc-pg": ["gcc", "-pg"],
    "gcc-fentry": ["gcc", "-pg", "-mfentry"],
    "gcc-functions": ["gcc", "-finstrument-functions"],
    "clang-pg": ["clang-19", "-pg"],
    "clang-fentry": ["clang-19", "-pg", "-mfentry"],
    "clang-functions": ["clang-19", "-finstrument-functions"],
    "clang-after-inlining": ["clang-19", "-finstrument-functions-after-inlining"],
}
BUILDS = ROUTES | {
    "plain": ["gcc"],
    "plugin": ["clang-19", PLUGIN_FLAG],
    "plugin+pg": ["clang-19", PLUGIN_FLAG, "-pg"],
    "plugin+functions": ["clang-19", PLUGIN_FLAG, "-finstrument-functions"],
    "pg+functions": ["gcc", "-pg", "-finstrument-functions"],
}
LINKED = [f"-L{PREFIX}/lib", "-Wl,--no-as-needed", "-larcprof", f"-Wl,-rpath,{PREFIX}/lib"]
ARCHIVE = PREFIX / "lib" / "libarcprof.a"
RECORD = [TOOL, "record", "--"]
INCLUDE = f"-I{PREFIX}/include"

CALLS = 3 * 1000  # rounds, in all threads
ARCS = {
    (None, "library_start"): 1,
    (None, "library_end"): 1,
    ("library_start", "library_private"): 1,
    ("library_end", "library_private"): 1,
    (None, "main"): 1,
    ("main", "back"): 1,
    ("main", "on_signal"): 1,
    ("on_signal", "leaf"): 1,
    (None, "worker"): 3,
    ("worker", "library_work"): CALLS,
    ("worker", "leaf"): CALLS,
    ("worker", "library_wide"): CALLS,
    ("worker", "library_leaf"): CALLS,
    ("worker", "back"): 2 * CALLS,  # through relay(), which has no hooks
    ("library_work", "library_private"): CALLS,
    ("library_work", "back"): CALLS,
    ("library_work", "library_leaf"): CALLS,
    ("library_private", "library_leaf"): CALLS + 2,
    ("back", "leaf"): 3 * CALLS + 1,
    ("back", "library_leaf"): 3 * CALLS + 1,
}


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)


def build(work, how, source, *flags, output="app"):
    shared = ["-fPIC", "-shared"] if output.endswith(".so") else []
    command = [*BUILDS[how], "-O2", "-g", "-pthread", *shared, PROGRAMS / "hooked" / source]
    work.run(*command, *flags, "-o", output)
    return work.folder / output


def build_app(work, main, library, flags=(), library_flags=()):
    shared = build(work, library, "library.c", *library_flags, output="libwork.so")
    relay = build(work, "plain", "relay.c", "-c", output="relay.o")
    return build(work, main, "main.c", relay, shared, *flags)


def check_app(work, *command, **options):
    result = work.run(*command, **options)
    assert (result.stdout, result.stderr) == ("done\n", "")
    assert not (work.folder / "gmon.out").exists()
    profile = work.profile()
    assert profile.counted_arcs() == ARCS
    shutil.rmtree(work.profiles)
    return profile


@pytest.mark.parametrize("route", ROUTES)
def test_libraries_and_threads_are_counted_under_record(work, route):
    profile = check_app(work, *RECORD, build_app(work, route, route))
    function = profile.function("library_private@libwork.so")
    assert function["instrumented"]
    assert (Path(function["file"]).name, function["line"]) == ("library.c", 7)


@pytest.mark.parametrize("route", ["gcc-pg", "gcc-functions"])
def test_linked_without_pie(work, route):
    """The library then knows library_leaf() by its entry in the executable's PLT."""
    app = build_app(work, route, route, ["-fno-pie", "-no-pie", *LINKED])
    for mode in ("auto", "exact"):
        profile = check_app(work, app, env={"ARCPROF_MODE": mode})
        assert Path(profile.function("library_leaf")["object"]).name == "libwork.so"


@pytest.mark.full
@pytest.mark.parametrize("route", ["gcc-pg", "gcc-functions", "clang-pg", "clang-functions"])
@pytest.mark.parametrize(
    "flag", ["-O0", "-flto", "-fuse-ld=gold", "-fno-plt", "-fsanitize=address", "-fcf-protection"]
)
def test_other_flags(work, route, flag):
    shared = build(work, route, "library.c", flag, *LINKED, output="libwork.so")
    relay = build(work, "plain", "relay.c", "-c", output="relay.o")
    work.run(build(work, route, "main.c", relay, shared, flag, *LINKED))
    arcs = work.profile().counted_arcs()
    assert {ends: arcs.get(ends) for ends in ARCS} == ARCS


@pytest.mark.parametrize("route", ["gcc-fentry", full("gcc-pg"), full("gcc-functions")])
def test_archive(work, route):
    check_app(work, build_app(work, route, route, [ARCHIVE]))
    library = PROGRAMS / "hooked" / "library.c"
    static = ["-static", "-Wl,--eh-frame-hdr"]
    check_app(work, build(work, route, "main.c", "relay.o", library, ARCHIVE, *static))


@pytest.mark.parametrize(
    "main, library",
    [
        ("plugin", "gcc-fentry"),
        ("gcc-pg", "plugin"),
        ("gcc-functions", "gcc-fentry"),
        ("plugin+pg", "plugin+functions"),
        full("plugin", "gcc-functions"),
        full("gcc-functions", "plugin"),
        full("gcc-fentry", "clang-functions"),
        full("pg+functions", "pg+functions"),
    ],
)
def test_routes_mix_and_no_call_counts_twice(work, main, library):
    app = build_app(work, main, library, LINKED, LINKED)
    for mode in ("auto", "exact"):
        check_app(work, app, env={"ARCPROF_MODE": mode})


@pytest.mark.parametrize("route", ["gcc-fentry", "gcc-functions"])
def test_plain_host_loads_copies_of_one_library_in_turn(work, route):
    """Each lands where the other was, and libc comes before the runtime in the search."""
    first = build(work, route, "library.c", *LINKED, output="first.so")
    second = shutil.copy(first, work.folder / "second.so")
    work.run(build(work, "plain", "loader.c"), first, second, first)
    profile = work.profile()
    for name, loads in (("first.so", 2), ("second.so", 1)):
        assert profile.arc_calls(None, f"library_work@{name}") == 2000 * loads
        assert profile.arc_calls(f"library_work@{name}", f"library_leaf@{name}") == 2000 * loads
        assert profile.calls(f"library_private@{name}") == 2002 * loads


@pytest.mark.parametrize("library", ["gcc-fentry", "plugin"])
def test_a_handler_that_has_returned_is_no_caller(work, library):
    shared = build(work, library, "library.c", output="libwork.so")
    relay = build(work, "plain", "relay.c", "-c", output="relay.o")
    app = build(work, "gcc-fentry", "interrupted.c", relay, shared, *LINKED)
    calls = 2 * int(work.run(app).stdout)
    profile = work.profile()
    assert profile.arc_calls("main", "back") == profile.arc_calls("back", "library_leaf") == calls
    assert profile.arc_calls("on_tick", "in_handler") == profile.calls("on_tick") == 3000


def test_a_full_file_loses_calls_openly(work):
    source = CHECKOUT / "tests/cases/many_arcs/main.c"
    whole = {}
    for route in ("gcc-fentry", "gcc-functions"):
        work.run(*ROUTES[route], source, *LINKED, "-o", "app")
        for blocks in ("unlimited", "64"):
            folder = route + blocks
            work.run("bash", "-c", f"ulimit -f {blocks}; ./app", env={"ARCPROF_DIR": folder})
            profile = work.profile(folder)
            arcs = profile.counted_arcs()
            whole = whole or arcs
            lost = sum(whole.values()) - sum(arcs.values())
            assert (lost > 0) == (blocks == "64") and arcs.keys() <= whole.keys()
            assert any(f" {lost} calls were lost" in text for text in profile.warnings) == (
                lost > 0
            )


def test_mode_off_leaves_nothing(work):
    app = build_app(work, "gcc-pg", "gcc-functions", LINKED)
    before = set(work.folder.iterdir())
    assert work.run(app, env={"ARCPROF_MODE": "off"}).stdout == "done\n"
    assert set(work.folder.iterdir()) == before


@pytest.mark.skipif(" avx " not in Path("/proc/cpuinfo").read_text(), reason="needs AVX")
def test_the_first_call_keeps_vectors_and_errno(work):
    assert work.run(build(work, "gcc-fentry", "vectors.c", *LINKED)).stdout == "511 1\n"
    assert work.profile().counted_arcs() == {(None, "sum"): 1}


@pytest.mark.parametrize("route", ["gcc-functions", "clang-functions", "gcc-pg"])
def test_inlined_and_specialised_copies(work, route):
    work.run(build(work, route, "inlined.c", *LINKED))
    arcs = {(None, "main"): 1, ("main", "descend"): 100, ("descend", "descend"): 900}
    arcs["descend", "specialised"] = 1000
    if route == "gcc-pg":
        assert "specialised.constprop" in work.run("nm", "app").stdout
        arcs["descend", "leaf"] = 3000
    else:
        arcs |= {("descend", "outer"): 1000, ("outer", "inner"): 2000}
        arcs |= {("outer", "leaf"): 1000, ("inner", "leaf"): 2000}
    assert work.profile().counted_arcs() == arcs


@pytest.mark.parametrize("route", ["gcc-fentry", "gcc-functions", full("clang-pg")])
def test_time_goes_to_the_frame_that_is_open(work, route):
    work.run(build(work, route, "times.c", *LINKED))
    profile = work.profile()

    def running_ms(name):
        return (profile.function(name)["self_ns"] - profile.function(name)["wait_ns"]) / 1e6

    assert running_ms("inner") == pytest.approx(100, abs=35)
    assert running_ms("outer") == pytest.approx(200, abs=45)
    assert running_ms("brief") < 5 and profile.function("brief")["total_ns"] < 50e6
    assert profile.function("in_library")["total_ns"] > 65e6
    timed = route == "gcc-functions"
    assert profile.function("outer")["estimated"] != timed
    assert (profile.function("nap")["wait_ns"] > 90e6) == timed


@pytest.mark.parametrize("route", ["gcc-fentry", "gcc-functions"])
def test_regions(work, route):
    flags = ["-O2", "-std=c++20", "-fno-optimize-sibling-calls", INCLUDE]
    flags.append("-finstrument-functions-exclude-file-list=/usr/")
    work.run("g++", *ROUTES[route][1:], *flags, PROGRAMS / "api/regions.cpp", *LINKED, "-o", "app")
    work.run("./app")
    arcs = work.profile().counted_arcs()
    callers = {"outer": 2, "inner": 1000, "last": 2, "surviving": 2, "ping": 101, "before fork": 1}
    assert {caller: arcs.get((caller, "leaf")) for caller in callers} == callers
    assert arcs["left_open", "forgotten"] == 2000 and arcs["unwound", "thrower"] == 1
    assert (arcs["ping", "level"], arcs["pong", "level"]) == (101, 100)


def test_only_calls_with_an_exit_hook_are_on_the_timeline(work):
    app = build_app(work, "gcc-functions", "gcc-fentry", LINKED)
    work.run(app, env={"ARCPROF_TIMELINE": "4M", "ARCPROF_MODE": "exact"})
    work.tool("export", "trace", "-o", "trace.json")
    events = json.loads((work.folder / "trace.json").read_text())["traceEvents"]
    names = Counter(event["name"] for event in events if event["ph"] in "BX")
    assert (names["worker"], names["back"]) == (3, 3 * CALLS + 1)
    assert not [name for name in names if name.startswith("library_")]


def test_names_need_the_binary(work):
    app = build(work, "gcc-fentry", "inlined.c", *LINKED)
    start = next(line for line in work.run("nm", app).stdout.splitlines() if line.endswith(" leaf"))
    nameless = f"app+{int(start.split()[0], 16):#x}"
    (work.folder / "kept").mkdir()
    work.run("objcopy", "--only-keep-debug", app, "kept/app.debug")
    work.run("strip", app)
    work.run(app)

    def check(reason):
        profile = work.profile()
        assert profile.calls(nameless) == 3000
        assert sum(f"addresses, because it {reason}" in text for text in profile.warnings) == 1
        assert work.profile(work.profiles, "--search-path", "kept").calls("leaf") == 3000

    check("is stripped")
    shutil.move(app, work.folder / "kept")
    check("is missing")


# Cases that the compiler refuses, or that its hooks break with or without the runtime. In
# exception_frames an inlined destructor becomes a caller.
UNFIT_FOR_FUNCTIONS = "exception_frames musttail sibling_calls tail_calls_indirect"
UNFIT = {
    "gcc-fentry": "musttail",
    "clang-pg": "",
    "gcc-functions": UNFIT_FOR_FUNCTIONS
    + " coroutine_hand_over hand_written_switch naked pthread_cancel_async",
    "clang-functions": UNFIT_FOR_FUNCTIONS + " inline_comdat",
}
QUICK = {
    "gcc-fentry": "fibers ifunc longjmp_plain_retry sibling_calls signal_alternate_stack",
    "clang-functions": "exception_plain_catcher fibers fork_with_threads siglongjmp",
}


def cases():
    for path in sorted((CHECKOUT / "tests" / "cases").glob("*/case.json")):
        name = path.parent.name
        for route, unfit in UNFIT.items():
            marks = [] if name in QUICK.get(route, "").split() else [pytest.mark.full]
            if name not in unfit.split():
                yield pytest.param(path.parent, route, id=f"{name}-{route}", marks=marks)


@pytest.mark.parametrize("source, route", cases())
def test_case(source, route, tmp_path):
    """The hazards of tests/cases, with the same counts as from the plugin."""
    case = json.loads((source / "case.json").read_text())
    work = Workspace(shutil.copytree(source, tmp_path / "case"))
    compiler, *flags = ROUTES[route]
    env = {
        "CC": compiler,
        "CXX": "g++" if compiler == "gcc" else work.cxx,
        "CFLAGS": " ".join(["-O2", "-g", INCLUDE, *flags]),
        "LDFLAGS": " ".join(LINKED),
    }
    shell(work, case["build"], env=env, timeout=300)
    if source.name == "alternate_stack_coroutines":  # see docs/limits.md
        case["run"] = f"{TOOL} record -- {case['run']}"
    check_run(work, case, "auto")


def test_moncontrol_stops_and_starts(work):
    source = """void moncontrol(int);
        volatile int sink;
        __attribute__((noinline)) void step(void) { ++sink; }
        int main(void) { step(), moncontrol(0), step(), step(), moncontrol(1), step(); }"""
    work.run("gcc", "-O2", "-pg", work.write("main.c", source), "-o", "app")
    work.run(*RECORD, "./app")
    assert work.profile().calls("step") == 2


def test_a_nested_function_is_the_caller_of_its_callbacks(work):
    source = """#include <stdlib.h>
        volatile long sink;
        __attribute__((noipa)) int compare(const void* a, const void* b) { return a < b; }
        int main(void) {
          int pair[2] = {0};
          __attribute__((noipa)) void sorts(void) { qsort(pair, 2, 4, compare), ++sink; }
          __attribute__((noipa)) void adds(void) { sink += pair[0]; }
          for (int round = 0; round < 1000; ++round) sorts(), adds();
        }"""
    work.run("gcc", "-O2", "-pg", "-mfentry", work.write("main.c", source), "-o", "app")
    work.run(*RECORD, "./app")
    arcs = work.profile().counted_arcs()
    callers = {caller: calls for (caller, callee), calls in arcs.items() if callee == "compare"}
    assert [(name.split(".")[0], calls) for name, calls in callers.items()] == [("sorts", 1000)]
