"""The command line: usage, choosing profiles, bad input, and writing output safely."""

import json
import os
import re
import shutil
import signal
import struct
import subprocess

import pytest
from harness import PLUGIN_FLAG, PREFIX, TOOL
from report_programs import record_single

READERS = (
    ["report"],
    ["export", "json"],
    ["export", "callgrind"],
    ["export", "gmon", "-o", "gmon"],
    ["annotate", "main"],
)


@pytest.fixture(scope="module")
def app(module_work):
    return record_single(module_work, "overloads.cpp").folder / "app"


@pytest.fixture
def recorded(work, app):
    """The path of a fresh profile in `work`."""
    work.run(app)
    (path,) = work.profiles.iterdir()
    return path


def shell(work, script, **options):
    """Runs a script in which "$0" is the tool."""
    return work.run("bash", "-o", "pipefail", "-c", script, TOOL, **options)


def test_version_and_help(work):
    assert re.fullmatch(r"arcprof \d+\.\d+\.\d+\n", work.tool("--version").stdout)
    assert "annotate" in work.tool("--help").stdout
    assert "--top" in work.tool("report", "--help").stdout


def test_an_output_whose_name_promises_another_format_gets_a_warning(work, recorded):
    assert "dot -Tsvg" in work.tool("export", "dot", recorded, "-o", "x.SVG").stderr
    assert "arcprof export html" in work.tool("report", recorded, "-o", "r.html").stderr
    assert "x.gv" not in work.tool("export", "dot", recorded, "-o", "x.gv").stderr
    assert "r.txt" not in work.tool("report", recorded, "-o", "r.txt").stderr


def test_flags_follow_a_moved_tree(work):
    assert work.tool("flags").stdout == PLUGIN_FLAG + "\n"
    moved = work.folder / "moved"
    (moved / "bin").mkdir(parents=True)
    (work.folder / "link").symlink_to(shutil.copy(TOOL, moved / "bin"))
    assert "pass.so is missing" in work.run("./link", "flags", status=1).stderr
    shutil.copytree(PREFIX / "lib/arcprof", moved / "lib/arcprof")
    assert work.run("./link", "flags").stdout == f"-fpass-plugin={moved}/lib/arcprof/pass.so\n"


@pytest.mark.parametrize(
    "arguments, named",
    [
        ([], "report"),
        (["reprot"], "reprot"),
        (["report", "--wrong"], "--wrong"),
        (["report", "--top", "0"], "--top"),
        (["report", "--top", "-3"], "--top"),
        (["report", "--top", "many"], "--top"),
        (["report", "-o", ""], "--output"),
        (["export"], "FORMAT"),
        (["export", "xml"], "callgrind"),
        (["export", "gmon"], "-o"),
        (["annotate"], "FUNCTION"),
    ],
)
def test_wrong_usage(work, arguments, named):
    result = work.tool(*arguments, status=2)
    assert named in result.stderr
    assert result.stdout == ""


def test_the_newest_run_is_the_default(work, app, recorded):
    work.run(app)
    result = work.tool("export", "json")
    (newest,) = json.loads(result.stdout)["processes"]
    (oldest,) = work.profile(recorded).processes
    assert newest["pid"] != oldest["pid"]
    assert "newest run" in result.stderr and str(newest["pid"]) in result.stderr
    assert work.profile(work.profiles, recorded).calls("main") == 2


def test_the_default_folder_follows_the_environment(work, app):
    elsewhere = {"ARCPROF_DIR": work.folder / "elsewhere"}
    work.run(app, env=elsewhere)
    assert "arcprof.data" in work.tool("report", status=1).stderr
    assert "shop::add" in work.tool("report", env=elsewhere).stdout


def test_a_search_path_takes_one_word(work, recorded):
    result = work.tool("report", "--search-path", work.folder, recorded)
    assert "newest run" not in result.stderr and "shop::add" in result.stdout


@pytest.mark.parametrize("command", READERS, ids=" ".join)
def test_a_bad_file_is_named_with_its_cause(work, recorded, command):
    good = recorded.read_bytes()
    (work.folder / "a").write_bytes(b"")
    (work.folder / "b").write_bytes(b"gmon" + bytes(len(good)))
    (work.folder / "c").write_bytes(good[:8] + struct.pack("<I", 999) + good[12:])
    causes = {"a": "empty", "b": "not an arcprof profile", "c": "newer", "d": "not exist|No such"}
    for name, cause in causes.items():
        result = work.tool(*command, work.folder / name, status=1)
        assert str(work.folder / name) in result.stderr and re.search(cause, result.stderr)
        assert result.stdout == ""
    assert not (work.folder / "gmon").exists()


@pytest.mark.parametrize("command", READERS[1:], ids=" ".join)
def test_warnings_go_to_stderr(work, app, command):
    work.run(app, "die", status=-signal.SIGKILL)
    warnings = work.profile().warnings
    assert f"arcprof: warning: {warnings[0]}\n" in work.tool(*command).stderr


def test_a_failure_keeps_the_old_output(work, recorded):
    old = work.write("out/old", "precious")
    work.tool("export", "json", "absent", "-o", old, status=1)
    result = shell(work, 'ulimit -f 0; "$0" export json -o out/old', status=1)
    assert "cannot write out/old: File too large" in result.stderr
    assert list(old.parent.iterdir()) == [old]
    assert old.read_text() == "precious"


def test_unwritable_outputs_are_errors(work, recorded):
    work.write("file", "")
    assert "No such file" in work.tool("report", "-o", "absent/out", status=1).stderr
    assert "Is a directory" in work.tool("report", "-o", ".", status=1).stderr
    assert "folder file" in work.tool("export", "gmon", "-o", "file", status=1).stderr
    for command in "report", "flags", "--version":
        assert "No space left" in shell(work, f'"$0" {command} >/dev/full', status=1).stderr


def test_a_profile_is_never_overwritten(work, recorded):
    before = recorded.read_bytes()
    (work.folder / "gmon.out").symlink_to(recorded)
    for command in ["json", "-o", recorded], ["json", "-o", "gmon.out"], ["gmon", "-o", "."]:
        assert "is a profile" in work.tool("export", *command, status=1).stderr
    assert recorded.read_bytes() == before


def test_a_replaced_output_keeps_its_link_and_mode(work, recorded):
    target = work.write("target", "old")
    target.chmod(0o640)
    (work.folder / "link").symlink_to("target")
    work.tool("report", "-o", "link")
    assert "Flat profile" in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o640


def test_output_to_pipes_and_descriptors(work, recorded):
    expected = work.tool("export", "json").stdout
    for script in (
        '"$0" export json -o - | cat',
        '"$0" export json -o /dev/stdout | cat',
        'mkfifo fifo; cat fifo & "$0" export json -o fifo; wait',
    ):
        assert shell(work, script).stdout == expected
    shell(work, 'echo first >log; "$0" export json -o /dev/stdout >>log')
    assert (work.folder / "log").read_text() == "first\n" + expected


def test_a_closed_pipe_ends_quietly(recorded):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([TOOL, "report", recorded], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (0, b"")
