"""libarcprof-export.so: exporting and reading profiles inside a program."""

import json

import pytest
from harness import PREFIX, TOOL, Profile
from readers import callgrind_annotate

LIBRARY = PREFIX / "lib/libarcprof-export.so"
FLAGS = [f"-I{PREFIX}/include", f"-L{PREFIX}/lib", "-larcprof-export", f"-Wl,-rpath,{PREFIX}/lib"]

pytestmark = pytest.mark.skipif(
    b"__asan_init" in TOOL.read_bytes(), reason="only a sanitized program can load this build"
)


@pytest.fixture(scope="module")
def app(module_work):
    return module_work.compile("api/exporting.cpp", flags=FLAGS)


def test_a_program_exports_its_own_profile(work, app):
    run = work.run(app, env={"PATH": "/nowhere"})
    assert run.stderr == ""
    lines = run.stdout.splitlines()
    assert lines[:2] == ["callgrind: 0 ", "json: 0 "]
    assert "leaf (1,234x)" in callgrind_annotate(work, "callgrind.out", "--tree=calling")
    own = Profile(json.loads((work.folder / "own.json").read_text()))
    assert own.arc_calls("work", "leaf") == 1234
    assert "1234" in work.run("gprof", "-bq", "gmon/symbols.elf", "gmon/gmon.out").stdout

    assert lines[2].startswith("format: -22 'xml' is not a format") and "callgrind" in lines[2]
    assert lines[3].startswith("folder: -2 cannot write no/such/folder")
    assert lines[4] == "pipe: 0 "
    assert {"function leaf 1235", "arc main work 2", "arc - main 1"} <= set(lines)
    assert json.loads((work.folder / "cancelled.json").read_text())["schema"] == 1
    assert "libgcc_s" in lines[-1]
    assert work.profile().calls("leaf") == 1235


def test_a_program_reads_a_profile(work, app):
    work.run(app)
    off = {"ARCPROF_MODE": "off"}
    assert "arc work leaf 1235" in work.run(app, "arcprof.data", env=off).stdout.splitlines()
    assert json.loads((work.folder / "read.json").read_text()) == work.profile().data
    assert "absent does not exist" in work.run(app, "absent", env=off, status=1).stdout


def test_it_writes_nothing_in_a_process_that_is_not_profiled(work, app):
    output = work.run(app, env={"ARCPROF_MODE": "off"}).stdout
    assert output.startswith("callgrind: 0 ") and "this process is not profiled" in output
    assert list(work.folder.iterdir()) == []


def test_c_can_export(work):
    source = '#include <arcprof/export.h>\nint main(void) { return arcprof_export("json", "j"); }\n'
    work.run(
        work.compile(work.write("c.c", source), flags=[*FLAGS, "-std=c89", "-pedantic-errors"])
    )
    assert Profile(json.loads((work.folder / "j").read_text())).calls("main") == 1


def test_it_shows_only_its_own_symbols(work):
    symbols = work.run(
        "nm", "-D", "--defined-only", "--format=just-symbols", LIBRARY
    ).stdout.split()
    assert "arcprof_export" in symbols
    assert [name for name in symbols if not name.startswith("arcprof_")] == []
