"""Jobs of several ranks: finding them, and comparing their ranks."""

import json
import shlex
import socket

import pytest
from harness import Profile


@pytest.fixture(scope="module")
def library(module_work):
    return module_work.compile("cluster/work.c", output="libwork.so")


@pytest.fixture(scope="module")
def app(module_work, library):
    return module_work.compile("cluster/main.c", libraries=[library])


def over_ranks(profile, name):
    return profile.data["ranks"]["functions"][profile.function(name)["id"]]


def newest(work):
    """The profile that a bare command takes, and what it says of that."""
    said = work.tool("export", "json", "-o", "newest.json").stderr
    return Profile(json.loads((work.folder / "newest.json").read_text())), said


def test_mpirun(work, library):
    flags = shlex.split(work.run("mpicc", "--showme").stdout)[1:]
    app = work.compile("cluster/main.c", libraries=[library], flags=["-DWITH_MPI", *flags])
    this_machine = {
        "pml": "ob1",
        "btl": "self,vader",
        "plm": "isolated",
        "oob_tcp_if_include": "lo",
    }
    env = {f"OMPI_MCA_{name}": value for name, value in this_machine.items()}
    mpirun = ("mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none")
    work.run(*mpirun, "-np", 2, app, env=env)
    work.run(*mpirun, "-np", 3, app, env=env | {"NAP_MS": 150})

    profile, said = newest(work)
    assert "3 ranks on 1 host; the newest of 2 runs" in said
    assert sorted(process["rank"] for process in profile.processes) == [0, 1, 2]
    assert {process["host"] for process in profile.processes} == {socket.gethostname()}
    work.tool("merge", "-o", "job.arcprof")
    for paths in ((), ("job.arcprof",)):
        report = work.tool("report", *paths).stdout
        assert "The slowest is rank 2" in report and "Time over ranks" in report
        rows = [line.split() for line in report.splitlines()]
        assert ["50000", "200000.0", "500000", "2", "libwork.so", "cell"] in rows
    for each in (profile, work.profile("job.arcprof")):
        assert each.data["ranks"]["slowest"] == 2
        fetch = over_ranks(each, "fetch")["total_ns"]
        assert fetch["max_rank"] == 2 and fetch["max"] > 1.45e9 and fetch["min"] > 0.14e9
        assert fetch["mean"] == pytest.approx(each.function("fetch")["total_ns"] / 3, abs=2)


def launch(work, app, variables, shares, size=None, **env):
    """Starts a rank for each share from one shell, as a launcher would."""
    rank, ranks = variables
    script = "".join(f"{rank}={number} {app} {share}\n" for number, share in shares.items())
    work.run("sh", "-c", script + "true", env={ranks: size or len(shares), **env})


MPICH = ("PMI_RANK", "PMI_SIZE")
SLURM = ("SLURM_PROCID", "SLURM_NTASKS")


@pytest.mark.parametrize("variables", [MPICH, SLURM], ids=["mpich", "slurm"])
def test_other_launchers(work, app, variables):
    launch(work, app, variables, {0: 1, 1: 1, 2: 1})
    launch(work, app, variables, {0: 2, 1: 3, 2: 1})
    profile, said = newest(work)
    assert "3 ranks on 1 host; the newest of 2 runs" in said
    assert over_ranks(profile, "cell")["calls"] == {
        "min": 50_000,
        "mean": 100_000,
        "max": 150_000,
        "min_rank": 2,
        "max_rank": 1,
    }
    rare = over_ranks(profile, "only_when_large")["calls"]
    assert (rare["min"], rare["mean"], rare["max"]) == (0, pytest.approx(1 / 3), 1)


@pytest.mark.parametrize("step", ["", 0xFFFFFFFA], ids=["sbatch", "salloc"])
def test_a_slurm_script_is_no_rank(work, app, step):
    for share in (1, 2):
        launch(work, app, SLURM, {0: share}, size=64, SLURM_JOB_ID=5, SLURM_STEP_ID=step)
    profile, said = newest(work)
    assert "rank" not in said and profile.calls("cell") == 100_000
    assert "Missing from" not in work.tool("report").stdout


def test_a_slurm_step_may_be_smaller_than_its_job(work, app):
    step = {"SLURM_JOB_ID": 5, "SLURM_STEP_ID": 0, "SLURM_STEP_NUM_TASKS": 2}
    launch(work, app, SLURM, {0: 1, 1: 1}, size=64, **step)
    assert "; 2 ranks on 1 host" in newest(work)[1]


def test_an_older_job_does_not_supply_a_missing_rank(work, app):
    launch(work, app, MPICH, {0: 1, 1: 1, 2: 1})
    launch(work, app, MPICH, {0: 2, 1: 2}, size=3)
    profile, said = newest(work)
    assert "2 of 3 ranks" in said and profile.calls("cell") == 200_000
    assert "Missing from these profiles: rank 2" in work.tool("report").stdout
    gate = work.tool("diff", work.profiles, work.profiles, "--fail-calls", "5", status=1)
    assert "lacks rank 2" in gate.stderr


def on_host(work, host, *arguments, **options):
    """Launches here, and then writes another host's name into the new profiles."""
    before = set(work.profiles.glob("*"))
    launch(work, *arguments, **options)
    here = socket.gethostname().encode().ljust(64, b"\0")
    for file in set(work.profiles.glob("*")) - before:
        file.write_bytes(file.read_bytes().replace(here, host.encode().ljust(64, b"\0"), 1))


def test_ranks_on_other_hosts(work, app):
    def step(host, job, shares):
        on_host(work, host, app, SLURM, shares, size=3, SLURM_JOB_ID=job, SLURM_STEP_ID=0)

    step("east", 8, {0: 1, 1: 1})
    step("west", 7, {2: 1})  # another job, at the same time
    step("west\x1b[m", 8, {2: 3})
    profile, said = newest(work)
    assert "3 ranks on 2 hosts" in said and profile.calls("cell") == 250_000
    assert profile.data["ranks"]["each"][2]["host"] == "west\x1b[m"
    assert "\x1b" not in work.tool("report").stdout


def test_ranks_on_other_hosts_without_a_name_for_the_job(work, app):
    for share in (1, 2):
        on_host(work, "east", app, MPICH, {0: share}, size=2)
        on_host(work, "west", app, MPICH, {1: share}, size=2)
    profile, said = newest(work)
    assert "2 ranks on 2 hosts; the newest of 2 runs" in said and profile.calls("cell") == 200_000


def test_filters_reach_the_ranks_or_say_that_they_cannot(work, app):
    launch(work, app, MPICH, {0: 1, 1: 2})
    focused = work.tool("report", "--focus", "^help$").stdout
    assert "Time over ranks" in focused and " cell" not in focused
    work.tool("merge", "-o", "job.arcprof")
    merged = work.tool("report", "--hide", "cell", "job.arcprof").stdout
    assert "cannot be filtered" in merged and "Time over ranks" not in merged


def test_a_lone_process_has_no_ranks(work, app):
    work.run(app)
    assert work.profile().data["ranks"] is None
    assert "anks" not in work.tool("report").stdout.replace(str(app), "")


def test_a_sleep_beside_a_call_of_mpi_is_the_ranks_own(work):
    """Functions of these names are MPI's, in whichever library."""
    barrier = "void MPI_Barrier(void) { for (volatile long i = 0; i < 100000000; i = i + 1) {} }"
    library = work.compile(work.write("mpi.c", barrier), output="libstandin.so", plugin=False)
    source = """#include <stdlib.h>
        #include <unistd.h>
        void MPI_Barrier(void);
        int main(int count, char** words) { usleep(atoi(words[1])), MPI_Barrier(); }"""
    app = work.compile(work.write("main.c", source), libraries=[library])
    launch(work, app, MPICH, {0: 0, 1: 300_000})
    second = work.profile().data["ranks"]["each"][1]
    assert second["mpi_ns"] > 0 and second["time_ns"] - second["mpi_ns"] > 0.29e9
