"""Libraries that dlmopen loads into namespaces of their own are counted like any other."""

import pytest
from harness import PREFIX, PROGRAMS

OUTPUT = f"{4 * sum(i * i for i in range(1000)) + 4} 1 1\n"


@pytest.fixture(scope="module")
def plugin(module_work):
    return module_work.compile("running/plugin.c", output="plugin.so")


@pytest.fixture(scope="module")
def host(module_work):
    return module_work.compile("running/namespaces.c", output="host")


@pytest.fixture(scope="module")
def plain_host(module_work):
    return module_work.compile("running/namespaces.c", output="plain", plugin=False)


def check_counts(profile):
    assert len(profile.processes) == 1
    assert profile.function("square")["calls"] == profile.arc_calls("sum_up", "square") == 4000
    assert profile.arc_calls("sort_pair", "smallest") == 2
    assert profile.arc_calls("smallest", "compare") == 2


def test_two_copies_are_counted_in_one_profile(work, host, plugin, mode):
    result = work.run(host, plugin, env={"ARCPROF_MODE": mode})
    assert (result.stdout, result.stderr) == (OUTPUT, "")
    profile = work.profile()
    check_counts(profile)
    assert profile.arc_calls("main", "sum_up") == 4


def test_the_library_brings_the_runtime_to_a_plain_program(work, plain_host, plugin):
    result = work.run(plain_host, plugin)
    assert (result.stdout, result.stderr) == (OUTPUT, "")
    check_counts(work.profile())


def test_the_library_finds_the_runtime_of_record(work, plain_host, plugin):
    result = work.tool("record", "--", plain_host, plugin, env={"ARCPROF_RUNTIME": "/nowhere"})
    assert result.stdout == OUTPUT
    check_counts(work.profile())


def test_mode_off(work, host, plugin):
    result = work.run(host, plugin, env={"ARCPROF_MODE": "off"})
    assert (result.stdout, result.stderr) == (OUTPUT, "")
    assert not work.profiles.exists()


def test_calls_before_the_constructor_are_counted(work, host):
    early = work.compile("running/early.c", output="early.so")
    flags = ["-Wl,--no-as-needed", early]
    work.run(host, work.compile("running/plugin.c", output="plugin.so", flags=flags))
    assert work.profile().calls("square") == 4000 + 2 * 7


def test_a_library_with_its_own_copy_of_the_runtime_says_so(work, host):
    runtime = [f"-L{PREFIX}/lib", "-larcprof", f"-Wl,-rpath,{PREFIX}/lib"]
    source = PROGRAMS / "running/plugin.c"
    work.run("gcc", "-O2", "-pg", "-fPIC", "-shared", source, *runtime, "-o", "plugin.so")
    result = work.run(host, "./plugin.so")
    assert result.stdout == OUTPUT
    assert "some code is not recorded: dlmopen" in result.stderr
    assert work.profile().calls("main") == 1


def test_an_audit_library_does_no_harm(work, host, plugin):
    source = work.write("audit.c", "unsigned la_version(unsigned version) { return version; }")
    result = work.run(host, plugin, env={"LD_AUDIT": work.compile(source, output="audit.so")})
    assert (result.stdout, result.stderr) == (OUTPUT, "")
    check_counts(work.profile())
