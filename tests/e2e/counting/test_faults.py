"""When recording fails, one line on stderr says why, and the program runs on."""

import os
import re
import shutil
import stat
import subprocess

import pytest
from harness import PREFIX

ROUNDS = 40
OUTPUT = f"{ROUNDS * 4095}\n"
ALL_CALLS = 1 + ROUNDS + ROUNDS * 4095
NOBODY = 65534

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


@pytest.fixture(scope="module")
def app(module_work):
    return module_work.compile("limits/contexts.c")


@pytest.fixture(scope="module")
def private_mounts():
    """The start of a command that runs in a mount namespace of its own."""
    command = ["unshare", "--mount"] + (["--map-root-user"] if os.geteuid() != 0 else [])
    probe = subprocess.run([*command, "mount", "-t", "tmpfs", "none", "/mnt"], capture_output=True)
    if probe.returncode != 0:
        pytest.skip("needs root, or the right to make a mount namespace")
    return command


def check_complaint(result, cause, output=OUTPUT):
    assert result.stdout == output
    assert re.fullmatch(r"arcprof: .*\n", result.stderr)
    assert cause in result.stderr


def counted(profile):
    return sum(profile.counted_arcs().values())


def check_loss_is_accounted_for(profile):
    (lost,) = re.findall(r"(\d+) calls were lost", " ".join(profile.warnings))
    assert 0 < int(lost) < ALL_CALLS
    assert counted(profile) + int(lost) == ALL_CALLS
    # No call below a lost one may be given to the wrong caller.
    for (caller, callee), calls in profile.counted_arcs().items():
        if callee.startswith("level_"):
            assert calls <= ROUNDS * (1 if caller == "fan_out" else 2 ** int(caller[6:]))


def on_small_disk(work, private_mounts, options, script, *arguments, **run_options):
    (work.folder / "disk").mkdir()
    script = f"set -e; mount -t tmpfs -o {options} none disk; export ARCPROF_DIR=disk; {script}"
    return work.run(*private_mounts, "sh", "-c", script, "sh", *arguments, **run_options)


def test_folder_is_a_file(work, app):
    work.write("file", "mine")
    check_complaint(work.run(app, ROUNDS, env={"ARCPROF_DIR": "file/sub"}), "not a folder")
    assert (work.folder / "file").read_text() == "mine"


def test_folder_without_permission(work, app):
    work.profiles.mkdir(mode=0o555)
    powerless = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    check_complaint(work.run(*powerless, app, ROUNDS), "permission denied")


def test_folder_name_too_long(work, app):
    result = work.run(app, ROUNDS, env={"ARCPROF_DIR": "x" * 5000})
    check_complaint(result, "the path is too long")


def test_missing_folders_are_made(work, app):
    assert work.run(app, ROUNDS, env={"ARCPROF_DIR": "a/b c//d/"}).stderr == ""
    assert counted(work.profile("a/b c/d")) == ALL_CALLS


def test_read_only_disk(work, app, private_mounts):
    check_complaint(on_small_disk(work, private_mounts, "ro", '"$@"', app, ROUNDS), "read-only")


def test_disk_full_at_the_start(work, app, private_mounts):
    script = 'head -c 65536 /dev/zero >disk/filler; "$@"; ls disk'
    result = on_small_disk(work, private_mounts, "size=64k", script, app, ROUNDS)
    check_complaint(result, "the disk is full", OUTPUT + "filler\n")


def test_disk_full_midway(work, app, private_mounts, mode):
    script = '"$@"; cp -r disk arcprof.data'
    env = {"ARCPROF_MODE": mode}
    result = on_small_disk(work, private_mounts, "size=200k", script, app, ROUNDS, env=env)
    check_complaint(result, "the disk is full")
    check_loss_is_accounted_for(work.profile())


def test_fork_on_a_full_disk(work, app, private_mounts, mode):
    script = '"$@"; cp -r disk arcprof.data'
    env = {"ARCPROF_MODE": mode}
    result = on_small_disk(work, private_mounts, "size=200k", script, app, ROUNDS, "fork", env=env)
    assert result.stdout == f"{2 * ROUNDS * 4095}\n"
    parent, child = result.stderr.splitlines()
    assert "some calls will be lost" in parent and "the disk is full" in parent
    assert "not recording" in child and "the disk is full" in child
    check_loss_is_accounted_for(work.profile())


def test_file_size_limit_at_the_start(work, app):
    check_complaint(work.run("prlimit", "--fsize=0", app, ROUNDS), "file size limit")
    assert not list(work.profiles.iterdir())


def test_file_size_limit_midway(work, app, mode):
    result = work.run("prlimit", "--fsize=200000", app, ROUNDS, env={"ARCPROF_MODE": mode})
    check_complaint(result, "file size limit")
    check_loss_is_accounted_for(work.profile())


def test_child_that_cannot_make_its_file(work, mode):
    result = work.run(work.compile("faults/limited_child.c"), env={"ARCPROF_MODE": mode})
    check_complaint(result, "file size limit", f"{101 * 4095}\n")
    assert work.profile().calls("fan_out") == 100


def test_address_space_limit(work, app):
    result = work.run("prlimit", f"--as={64 << 20}", app, ROUNDS)
    assert (result.stdout, result.stderr) == (OUTPUT, "")
    assert counted(work.profile()) == ALL_CALLS


@pytest.mark.parametrize("variable", ["ARCPROF_MODE", "ARCPROF_RUNTIME"])
def test_complaint_into_a_closed_pipe_is_not_fatal(work, app, variable):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        result = subprocess.run(
            [app, str(ROUNDS)],
            cwd=work.folder,
            env={variable: "./bad"},
            stdout=subprocess.PIPE,
            stderr=pipe,
            text=True,
            timeout=60,
        )
    assert (result.returncode, result.stdout) == (0, OUTPUT)


@pytest.mark.parametrize(
    "variable, value",
    [
        ("ARCPROF_CLOCK", "sundial"),
        ("ARCPROF_SAMPLE_HZ", "-1"),
        ("ARCPROF_SAMPLE_HZ", "1.5"),
        ("ARCPROF_SAMPLE_HZ", "9" * 30),
        ("ARCPROF_MAX_MEMORY", "lots\nof it"),
        ("ARCPROF_MAX_MEMORY", "0"),
        ("ARCPROF_MAX_MEMORY", "1T"),
        ("ARCPROF_MAX_MEMORY", "9" * 30 + "G"),
    ],
)
def test_bad_value_is_ignored(work, app, variable, value):
    check_complaint(work.run(app, ROUNDS, env={variable: value}), variable)
    assert counted(work.profile()) == ALL_CALLS


def test_one_message_does_not_silence_another(work, app):
    work.write("file", "mine")
    env = {"ARCPROF_CLOCK": "sundial", "ARCPROF_START": "soon", "ARCPROF_DIR": "file/sub"}
    clock, start, folder = work.run(app, ROUNDS, env=env).stderr.splitlines()
    assert clock == "arcprof: ignoring ARCPROF_CLOCK='sundial'. Use auto or monotonic."
    assert start == "arcprof: ignoring ARCPROF_START='soon'. Use running or paused."
    assert folder.startswith("arcprof: not recording: cannot write a profile")


def test_the_runtime_takes_the_values_that_the_help_gives(work, app):
    line = r"(ARCPROF_\w+) .*\((.* (?:or|to) .*?)(?:; by default (.*))?\)"
    listed = re.findall(line, work.tool("--help").stdout)
    assert len(listed) >= 6
    for name, valid, default in listed:
        check_complaint(work.run(app, ROUNDS, env={name: "?"}), f"{name}='?'. Use {valid}.")
        for value in [default, *re.split(r", | or | to ", valid.rpartition("from ")[2])]:
            assert work.run(app, 1, env={name: value}).stderr == "", f"{name}={value}"


def test_empty_variables_count_as_not_set(work, app):
    names = re.findall(r"^  (ARCPROF_\w+)", work.tool("--help").stdout, re.MULTILINE)
    assert "ARCPROF_RUNTIME" in names
    assert work.run(app, ROUNDS, env=dict.fromkeys(names, "")).stderr == ""
    assert counted(work.profile()) == ALL_CALLS


def test_bad_mode_records_nothing(work, app):
    check_complaint(work.run(app, ROUNDS, env={"ARCPROF_MODE": "of"}), "ARCPROF_MODE")
    assert not work.profiles.exists()


def test_missing_runtime_is_reported_once_for_all_modules(work):
    shutil.copytree(PREFIX / "lib" / "arcprof", work.folder / "install/lib/arcprof")
    flags = ["-fpass-plugin=install/lib/arcprof/pass.so"]
    library = work.compile("pass/library.c", output="library.so", flags=flags, plugin=False)
    work.compile("pass/loader.c", flags=flags, plugin=False)
    check_complaint(work.run("./app", library), "ARCPROF_RUNTIME", "100, 0 handlers\n")
    assert not work.profiles.exists()

    env = {"ARCPROF_RUNTIME": PREFIX / "lib" / "libarcprof.so"}
    assert work.run("./app", library, env=env).stderr == ""
    assert work.profile().calls("private_leaf") == 100


def test_module_of_another_release_is_left_alone(work):
    other = work.compile("faults/other_release.c", output="other.o", flags=["-c"], plugin=False)
    work.compile("limits/contexts.c", libraries=[other])
    check_complaint(work.run("./app", ROUNDS), "another release")
    assert counted(work.profile()) == ALL_CALLS


@pytest.mark.parametrize("target_exists", [True, False])
def test_planted_link_is_not_followed(work, app, target_exists):
    target = work.folder / "elsewhere"
    if target_exists:
        target.mkdir()
    work.profiles.symlink_to(target)
    check_complaint(work.run(app, ROUNDS), "symbolic link")
    assert target.exists() == target_exists
    assert not list(work.folder.glob("elsewhere/*"))


def test_runs_never_overwrite_and_files_are_private(work, app):
    work.run("sh", "-c", 'umask 0; "$0" 1 fork', app)
    before = {path: path.read_bytes() for path in work.profiles.iterdir()}
    work.run(app)
    assert len(before) == 2 and len(list(work.profiles.iterdir())) == 3
    for path, content in before.items():
        assert path.read_bytes() == content
        assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "what",
    ["descriptors", pytest.param("user", marks=needs_root), pytest.param("root", marks=needs_root)],
)
def test_profile_grows_after_the_program_gives_up(work, what):
    result = work.run(work.compile("faults/drop_access.c"), what)
    assert (result.stdout, result.stderr) == ("4095\n", "")
    assert counted(work.profile()) == 2 + 4095


@needs_root
def test_setuid_program_does_not_even_load_the_runtime(work):
    program = work.compile("faults/privileged.c")
    os.chown(program, NOBODY, NOBODY)
    program.chmod(0o4700)
    work.folder.chmod(0o777)
    result = work.run(program)
    if result.stdout.startswith("secure 0"):
        pytest.skip("the setuid bit has no effect here")
    assert (result.stdout, result.stderr) == ("secure 1, runtime absent\n", "")
    assert not work.profiles.exists()
