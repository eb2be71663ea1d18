"""`arcprof record`: programs that were not rebuilt, their stacks, threads and children."""

import json
import os
import random
import shutil
import signal
import struct
import subprocess
import sys

import pytest
from harness import CHECKOUT, PREFIX, PROGRAMS, TOOL, Profile, Workspace
from timed_programs import running_total

SOURCES = PROGRAMS / "record"
CASES = CHECKOUT / "tests" / "cases"
MS = 1e6
INCOMPLETE = "[incomplete stack]"
UNSAMPLED = "[not sampled]"


def about(ms):
    """CPU time that was sampled at each tick."""
    return pytest.approx(ms * MS, rel=0.25, abs=16 * MS)


def build(work, source, *flags, output="app"):
    compiler = "g++" if source.endswith(".cpp") else "gcc"
    shared = ["-fPIC", "-shared"] if output.endswith(".so") else []
    common = ["-O2", "-g", "-pthread"]
    work.run(compiler, *common, *shared, SOURCES / source, *flags, "-o", output)
    return work.folder / output


@pytest.fixture(scope="module")
def stacks(module_work):
    return build(module_work, "stacks.c", output="stacks")


@pytest.fixture(scope="module")
def signals(module_work):
    return build(module_work, "signals.c", output="signals")


def newest(work):
    return Profile(json.loads(work.tool("export", "json").stdout))


def record(work, *command, **options):
    assert work.tool("record", "--", *command, **options).stderr == ""
    return newest(work)


def running(profile, key):
    return sum(function["metrics"]["running"]["total"] for function in profile.matching(key))


def warnings_on(profile, words):
    return [warning for warning in profile.warnings if words in warning]


def assert_whole(profile):
    everything = sum(f["self_ns"] - f["wait_ns"] for f in profile.functions)
    assert running(profile, INCOMPLETE) <= 0.03 * everything
    assert not warnings_on(profile, "normally") and not warnings_on(profile, "damaged")


def test_stacks_of_every_shape_are_whole(work, stacks):
    profile = record(work, stacks, "shapes")
    assert_whole(profile)
    for caller, callee, ms in [
        ("light", "leaf", 40),
        ("heavy", "leaf", 120),
        ("main", "large_frame", 100),
        ("aligned_frame", "growing_frame", 60),
        ("compare", "leaf", 60),
        ("[signal]", "on_signal", 60),
        ("main", "interrupted", 60),
    ]:
        assert running_total(profile.arc(caller, callee)) == about(ms), callee
    assert running(profile, "main") == about(440)
    assert all(f["calls"] is None and not f["instrumented"] for f in profile.functions)
    assert all(arc["calls"] is None for arc in profile.arcs)
    assert profile.function("leaf")["estimated"]
    assert "turn < turns" in work.tool("annotate", "leaf").stdout
    (waiting,) = (f for f in profile.functions if f["metrics"]["blocked"]["self"] > 0)
    # Where a preemption shares its interval, a part of the sleep is guessed to be that.
    assert sum(function["wait_ns"] for function in profile.functions) >= 199 * MS
    assert waiting["name"] == "[waiting]" and waiting["wait_ns"] >= 180 * MS
    assert waiting["self_ns"] == pytest.approx(waiting["wait_ns"], abs=MS)


def test_forty_thousand_frames(work, stacks):
    profile = record(work, stacks, "deep")
    assert_whole(profile)
    total = profile.function("leaf")["total_ns"]
    assert total > 75 * MS
    assert profile.arc("main", "descend")["total_ns"] >= total
    assert profile.arc("descend", "leaf")["total_ns"] == total


def test_threads_and_a_forked_child(work, stacks):
    profile = record(work, stacks, "threads")
    assert_whole(profile)
    assert len(profile.processes) == 2
    assert running_total(profile.arc("posix_worker", "heavy")) == about(120)
    assert running_total(profile.arc("iso_worker", "light")) == about(40)
    assert running_total(profile.arc("main", "in_child")) == about(60)
    assert not [f for f in profile.functions if "arcprof" in os.path.basename(f["object"])]
    assert not profile.matching("run_thread") and "preload.so" not in json.dumps(profile.data)


def test_a_fiber_has_a_stack_of_its_own(work, stacks):
    profile = record(work, stacks, "fiber")
    assert_whole(profile)
    assert running_total(profile.arc("[fiber]", "in_fiber")) == about(60)


def test_libraries_that_take_turns_at_one_address(work, stacks):
    for colour in ("red", "tan"):
        build(work, "plugin.c", f"-DCOLOUR={colour}", output=f"{colour}.so")
    profile = record(work, stacks, "plugins")
    assert_whole(profile)
    for colour in ("red", "tan"):
        assert running_total(profile.arc(f"{colour}@{colour}.so", "leaf")) == about(60)
    assert running(profile, "call_plugin") == about(120)


def test_a_librarys_constructor(work):
    library = build(work, "plugin.c", "-DAT_LOAD", output="libslow.so")
    source = work.write("empty.c", "int main(void) { return 0; }")
    work.run("gcc", source, "-Wl,--no-as-needed", library, "-o", "app")
    profile = record(work, "./app")
    assert_whole(profile)
    assert running(profile, "at_load") == about(60)


def test_a_stack_that_cannot_be_unwound_says_so(work, stacks):
    flags = ["-fno-asynchronous-unwind-tables", "-g0"]
    build(work, "plugin.c", *flags, output="red.so")
    build(work, "plugin.c", "-DCOLOUR=tan", output="tan.so")
    profile = record(work, stacks, "plugins")
    assert running_total(profile.arc(INCOMPLETE, "red")) == about(60)
    assert running(profile, "call_plugin") == about(60)
    assert warnings_on(profile, "has no whole stack")


def test_without_room_the_rate_falls_and_stacks_stay_whole(work, stacks):
    profile = record(work, stacks, "varied", env={"ARCPROF_MAX_MEMORY": "128K"})
    assert_whole(profile)
    (file,) = work.profiles.iterdir()
    assert struct.unpack_from("<Q", file.read_bytes(), 16)[0] < 48 << 10
    assert running(profile, "early") == about(300)
    assert running(profile, "late") + running(profile, UNSAMPLED) == about(600)
    assert running(profile, "late") > 300 * MS


@pytest.mark.full
def test_threads_that_end_within_a_period_are_sampled(work, stacks):
    profile = record(work, stacks, "brief")
    assert running(profile, "brief_worker") > 0
    assert running(profile, "brief_worker") + running(profile, UNSAMPLED) > 700 * MS


def test_a_stripped_program_keeps_its_functions_apart(work, stacks):
    symbols = [line.split() for line in work.run("nm", stacks).stdout.splitlines()]
    names = {s[2]: f"[unknown in bare+{int(s[0], 16):#x}]" for s in symbols if len(s) == 3}
    work.run("strip", stacks, "-o", "bare")
    profile = record(work, "./bare", "heavy")
    assert running_total(profile.arc(names["main"], names["heavy"])) == about(120)
    assert running_total(profile.arc(names["heavy"], names["leaf"])) == about(120)


def test_exceptions(work):
    profile = record(work, build(work, "throwing.cpp"))
    assert running(profile, "Slow::~Slow()") == about(60)
    assert running(profile, "__cxa_throw") > 100 * MS
    # The unwinder's last instructions overwrite its own frame.
    assert running(profile, "main") > 150 * MS


@pytest.mark.full
@pytest.mark.parametrize(
    "flags",
    [
        ["-O0"],
        ["-fno-pie", "-no-pie"],
        ["-fno-omit-frame-pointer"],
        ["-fstack-clash-protection", "-fcf-protection"],
        ["-fuse-ld=lld"],
        ["-fsanitize=address"],
        ["-fsanitize=thread"],
    ],
    ids=" ".join,
)
@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_other_builds(work, compiler, flags):
    lld = "-B/usr/lib/llvm-19/bin"
    work.run(compiler, "-O2", "-pthread", lld, SOURCES / "stacks.c", *flags, "-o", "app")
    profile = record(work, "./app", "shapes")
    assert running(profile, "heavy") == about(120)
    assert running(profile, "large_frame") == about(100)
    assert running(profile, "main") == about(440)
    # The thread sanitizer itself crashes in thrd_create.
    assert running(record(work, "./app", "workers"), "posix_worker") == about(360)


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_sanitizer_is_not_called_before_it_is_ready(work, sanitizer):
    program = work.compile(SOURCES / "stacks.c", flags=[f"-fsanitize={sanitizer}"], plugin=False)
    assert running(record(work, program, "workers"), "posix_worker") == about(360)


@pytest.mark.full
def test_debians_own_programs(work):
    """xz blocks every signal in its workers, and Python looks at every handler."""
    work.folder.joinpath("data").write_bytes(random.Random(1).randbytes(1 << 20))
    script = "import subprocess; subprocess.run('xz -T2 data'.split()); sum(range(10**7))"
    profile = record(work, sys.executable, "-c", script)
    assert_whole(profile)
    assert sum(f["self_ns"] for f in profile.functions if "liblzma" in f["object"]) > 50 * MS
    assert running(profile, "Py_BytesMain") > 20 * MS
    assert not warnings_on(profile, "SIGURG")


def test_blocking_every_signal_stops_no_samples(work, signals):
    profile = record(work, signals, "block_all")
    assert running_total(profile.arc("blocked_worker", "meanwhile")) == about(120)
    assert running(profile, "after") == about(60)


@pytest.mark.parametrize("scene", ["block_by_name", "handle"])
def test_a_program_that_wants_the_signal_has_it(work, signals, scene):
    profile = record(work, signals, scene)
    assert running(profile, UNSAMPLED) == about(120)
    assert running(profile, "before") == about(60) and running(profile, "after") == about(60)
    assert warnings_on(profile, "SIGURG")


def test_kernel_time_from_a_pause_does_not_go_to_the_next_system_call(work, signals):
    profile = record(work, signals, "pause_in_kernel")
    assert running(profile, "read_zeros") < 150 * MS
    assert running(profile, "read_zeros") + running(profile, UNSAMPLED) == about(240)


def test_a_handler_that_masks_the_signal_gives_its_time_to_nobody(work, signals):
    result = work.tool("record", "--", signals, "mask_in_handler")
    assert result.stderr == ""
    profile = newest(work)
    # The late sample keeps the thread's time in the kernel, which the kernel only estimates.
    kernel_ns = int(result.stdout) * 1000
    assert 105 * MS - kernel_ns < running(profile, UNSAMPLED) < 137 * MS
    assert running(profile, UNSAMPLED) + running(profile, "main") == about(240)


def test_a_launcher_script_is_one_run(work, stacks):
    record(work, stacks, "fiber")
    script = f"#!/bin/sh\nmkdir sub; cd sub\n{stacks} heavy | cat\nexec {stacks} threads\n"
    work.write("launch", script).chmod(0o755)
    profile = record(work, "./launch")
    assert_whole(profile)
    assert running(profile, "heavy") == about(240)
    assert not profile.matching("in_fiber")
    assert not list((work.folder / "sub").iterdir())
    assert "heavy" in work.tool("report").stdout


def test_a_static_launcher_is_named_and_its_children_are_one_run(work, stacks):
    call = f'system("exec {stacks} heavy")'
    source = work.write(
        "launch.c", f"#include <stdlib.h>\nint main() {{ return {call} + {call}; }}"
    )
    work.run("gcc", "-static", source, "-o", "launch")
    message = work.tool("record", "--", "./launch").stderr
    assert "./launch will run, but cannot be recorded: it is statically linked" in message
    assert running(newest(work), "heavy") == about(240)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_setuid_program_is_named(work):
    program = shutil.copy("/bin/false", work.folder)
    os.chown(program, 65534, 65534)
    os.chmod(program, 0o4755)
    if os.statvfs(program).f_flag & os.ST_NOSUID:
        pytest.skip("the scratch folder ignores setuid")
    assert "it is setuid" in work.tool("record", "--", program, status=1).stderr


def test_a_child_that_clears_its_environment_is_missed_aloud(work, stacks):
    assert work.tool("record", "--", "env", "-i", "/usr/bin/env").stdout == ""
    assert warnings_on(newest(work), "without LD_PRELOAD")
    profile = record(work, "sh", "-c", f"env -i {stacks} threads; true")
    assert warnings_on(profile, "CPU time that is not in this profile")


def test_the_users_own_preload_stays(work, stacks):
    env = {"LD_PRELOAD": build(work, "own_preload.c", output="own.so")}
    assert work.tool("record", "--", stacks, "threads", env=env).stderr == "own wrapper\n"
    assert running(newest(work), "posix_worker") == about(120)


def test_only_the_preload_library_wraps_anything(work):
    def exports(path):
        lines = work.run("nm", "-D", "--defined-only", path).stdout.splitlines()
        return {line.split()[2] for line in lines}

    wrapped = exports(PREFIX / "lib/arcprof/preload.so")
    assert "pthread_create" in wrapped
    assert not wrapped & exports(PREFIX / "lib/libarcprof.so")


@pytest.mark.parametrize("route", ["plugin", "archive", "-pg", "-finstrument-functions"])
def test_counts_stay_exact_and_plain_threads_are_sampled(work, route):
    plain = build(work, "plugin.c", output="libplain.so")
    if route == "plugin":
        program = work.compile(SOURCES / "counted.c", libraries=[plain])
    elif route == "archive":
        archive = ["-Wl,-u,arcprof_attach,--gc-sections", PREFIX / "lib/libarcprof.a"]
        program = work.compile(SOURCES / "counted.c", libraries=[plain], flags=archive)
    else:
        program = build(work, "counted.c", route, plain)
    profile = record(work, program)
    assert len(list(work.profiles.iterdir())) == 1
    assert profile.arc_calls("main", "tick") == 100000
    assert running_total(profile.arc("plain_worker", "enter")) == about(60)


def test_arguments_and_streams_pass_untouched(work):
    words = ["", "a b", "--", "-h", "[x,y]", "--help"]
    script = 'printf "<%s>" "$@"; echo oh >&2; exit 42'
    result = work.tool("record", "--", "sh", "-c", script, "sh", *words, status=42)
    assert (result.stdout, result.stderr) == ("".join(f"<{word}>" for word in words), "oh\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_the_program_and_leaves_its_profile(work, stacks, number):
    command = [TOOL, "record", "--", "sh", "-c", f"{stacks} heavy; echo ready; exec cat"]
    env = {name: value for name, value in os.environ.items() if not name.startswith("ARCPROF_")}
    with subprocess.Popen(
        command,
        cwd=work.folder,
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        child.stdin.write(b"echo\n")
        child.stdin.flush()
        assert [child.stdout.readline() for _ in range(2)] == [b"ready\n", b"echo\n"]
        child.send_signal(number)
        assert child.wait(timeout=60) == -number
    profile = newest(work)
    assert running(profile, "heavy") == about(120)
    assert warnings_on(profile, "did not end normally")


def test_a_command_that_cannot_run(work):
    assert "command not found" in work.tool("record", "--", "no-such-thing", status=127).stderr
    script = work.write("my-script", "#!/no/such/shell\n")
    assert "Permission denied" in work.tool("record", "--", script, status=126).stderr
    script.chmod(0o755)
    assert "interpreter is missing" in work.tool("record", "--", script, status=127).stderr
    assert "write ./my-script" in work.tool("record", "--", script.name, status=127).stderr
    for words in ([], ["--"], ["git", "log", "--", "file"]):
        assert "after --" in work.tool("record", *words, status=2).stderr
    assert not work.profiles.exists()


def test_a_link_planted_as_the_folder_is_not_followed(work):
    (work.folder / "elsewhere").mkdir()
    work.profiles.symlink_to("elsewhere")
    assert "symbolic link" in work.tool("record", "--", "true").stderr
    assert not list(work.profiles.iterdir())


def test_an_installation_whose_path_the_loader_cannot_take(work, stacks):
    prefix = work.folder / "my tools:$LIB"
    for part in ("bin/arcprof", "lib/libarcprof.so", "lib/arcprof/preload.so"):
        (prefix / part).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(PREFIX / part, prefix / part)
    command = [prefix / "bin/arcprof", "record", "--", "sh", "-c", f"{stacks} threads; true"]
    assert work.run(*command, env={"TMPDIR": work.folder}).stderr == ""
    assert running(newest(work), "posix_worker") == about(120)


def test_damaged_stacks_are_survived(work, stacks):
    def time_in(profile):
        return sum(function["self_ns"] for function in profile.functions)

    work.tool("record", "--", stacks, "threads")
    file = max(work.profiles.iterdir(), key=lambda each: each.read_bytes()[16:24][::-1])
    whole = file.read_bytes()
    true_time = time_in(work.profile(file))
    at, end = struct.unpack_from("<IQ", whole, 12)
    places = []
    while at < end:
        kind, _, size = struct.unpack_from("<HHI", whole, at)
        places += range(at + 8, at + size) if kind == 16 else []
        places += range(at + 48, at + size) if kind == 8 else []
        at += size
    for seed in range(8):
        data, chance = bytearray(whole), random.Random(seed)
        for place in chance.choices(places, k=1 << seed):
            data[place] = chance.randrange(256)
        file.write_bytes(data)
        work.tool("report", file)
        profile = work.profile(file)
        # A changed byte may leave a possible stack. Then no time may have been made up or lost.
        if not warnings_on(profile, "is damaged"):
            assert seed < 7
            assert time_in(profile) == pytest.approx(true_time, rel=0.05), seed
        assert time_in(profile) <= 1.05 * true_time, seed


@pytest.mark.full
@pytest.mark.parametrize("source", sorted(CASES.glob("*/case.json")), ids=lambda s: s.parent.name)
def test_a_hazard_changes_nothing_in_a_plain_build(source, tmp_path):
    case = json.loads(source.read_text())
    work = Workspace(shutil.copytree(source.parent, tmp_path / "case"))
    env = {"CC": work.cc, "CXX": work.cxx, "CFLAGS": f"-O2 -I{PREFIX}/include", "LDFLAGS": ""}
    work.run("bash", "-ec", "\n".join(case["build"]), env=env, timeout=300)
    script = f"ulimit -c 0\n{case['run']}\nexit 0"
    env = {"ARCPROF_SAMPLE_HZ": 10000}
    result = work.tool("record", "--", "bash", "-ec", script, env=env, status=case["exit"])
    assert result.stdout == case["stdout"] and "arcprof:" not in result.stderr
    assert not warnings_on(newest(work), "damaged")


def test_a_stall_at_start_up_leaves_no_second_sampler_behind(work):
    assert work.tool("record", "--", build(work, "stalled_start.c")).stdout == "1\n"


def test_the_wrappers_leave_errors_masks_and_handlers_as_they_are(work):
    app = build(work, "unchanged.c")
    assert work.tool("record", "--", app).stdout == work.run(app).stdout != ""


def test_the_first_moments_of_forked_children_are_sampled(work):
    profile = record(work, build(work, "short_children.c"))
    assert 0 < running(profile, "first") < running(profile, "second")


def test_a_program_with_its_own_asan_options_starts(work):
    source = 'const char* __asan_default_options(void) { return "detect_leaks=0"; } int main() {}'
    work.run("gcc", "-fsanitize=address", work.write("main.c", source), "-o", "app")
    work.run(TOOL, "record", "--", "./app")
