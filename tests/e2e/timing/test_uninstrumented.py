"""Time in code that was built without the plugin, and the names that it gets."""

import functools
import json
import shutil
from pathlib import Path

import pytest
import timed_programs
from harness import Profile
from timed_programs import MS, SOURCES, build_vendor, running, running_total, sampled

BUILD_ID = "0123456789abcdef0123456789abcdef01234567"


@pytest.fixture(scope="module")
def customer(module_work):
    """It finds libvendor.so in the folder that it runs in."""
    build_vendor(module_work)
    flags = ["-L.", "-lvendor", "-Wl,-rpath,."]
    return module_work.compile(SOURCES / "customer.c", flags=flags)


@pytest.fixture(scope="module")
def play(module_work, customer):
    return functools.partial(timed_programs.play, module_work, customer)


def read(work, *options):
    return Profile(json.loads(work.tool("export", "json", *options).stdout))


def running_in(profile, object_name):
    return sum(running(f) for f in profile.functions if Path(f["object"]).name == object_name)


def names_in(profile, object_name):
    return {f["name"] for f in profile.functions if Path(f["object"]).name == object_name}


def warnings_on(profile, name):
    return " ".join(warning for warning in profile.warnings if name in warning)


def test_a_librarys_time_is_its_own(play, mode):
    profile, _ = play("orders", mode)
    inner = profile.function("vendor_inner@libvendor.so")
    assert running(inner) == sampled(120)
    assert (inner["instrumented"], inner["calls"], inner["estimated"]) == (False, None, True)
    assert running(profile.function("large_order")) == sampled(60)
    assert running(profile.function("small_order")) == sampled(0)


def test_the_frames_between_lead_to_each_caller(play, mode):
    profile, _ = play("orders", mode)
    assert running_total(profile.arc("small_order", "vendor_compute")) == sampled(30)
    assert running_total(profile.arc("large_order", "vendor_compute")) == sampled(90)
    for arc in (("vendor_compute", "vendor_middle"), ("vendor_middle", "vendor_inner")):
        assert running_total(profile.arc(*arc)) == sampled(120)
        assert profile.arc(*arc)["calls"] is None


def test_a_callback_is_no_part_of_the_librarys_time(play, mode):
    profile, _ = play("visit", mode)
    assert running_in(profile, "libvendor.so") == sampled(60)
    assert running(profile.function("callback")) == sampled(40)
    assert profile.arc_calls("visit", "callback") == 1


@pytest.mark.parametrize("env", [{}, {"ARCPROF_SAMPLE_HZ": 2000}], ids=["timer", "perf"])
def test_a_librarys_time_in_the_kernel_is_not_its_callers(play, env):
    profile, _ = play("read_then_compute", **env)
    assert running(profile.function("read_then_compute")) < 100 * MS


def test_time_in_the_kernel_does_not_skew_the_next_function(play):
    profile, _ = play("read_apart", ARCPROF_SAMPLE_HZ=500)
    assert running(profile.function("only_compute")) == sampled(20)


def test_closed_libraries_keep_their_names(play, module_work, mode):
    for colour in ("red", "tan"):
        build_vendor(module_work, f"lib{colour}.so", [f"-DINNER={colour}_inner"])
    profile, _ = play("plugins", mode)
    assert running(profile.function("red_inner@libred.so")) == sampled(40)
    assert running(profile.function("tan_inner@libtan.so")) == sampled(120)
    assert running_total(profile.arc("vendor_middle@libred.so", "red_inner")) == sampled(40)


def test_the_vdso_has_names_and_callers(play):
    profile, clock = play("watch_clock")
    assert running_in(profile, "[vdso]") > 0.3 * clock["watch_clock"][0].cpu
    assert profile.arc("watch_clock", "clock_gettime@libc.so.6")["total_ns"] > 0
    assert any("clock_gettime" in name for name in names_in(profile, "[vdso]"))
    assert warnings_on(profile, "vdso") == ""


def test_only_a_library_that_can_be_rebuilt_gets_that_hint(play, module_work):
    play("orders")
    report = module_work.tool("report", "--objects").stdout
    assert "Hint: libvendor.so takes" in report and "rebuild it" in report

    profile, clock = play("format_numbers")
    assert running_in(profile, "libc.so.6") > 0.6 * clock["format_numbers"][0].cpu
    report = module_work.tool("report", "--objects").stdout
    assert "heaviest caller is\n      format_numbers." in report and "rebuild" not in report


def record_stripped(work, customer, build_id, link):
    """Leaves the library's symbols in the folder `symbols`, and returns that file."""
    build_vendor(work, flags=[f"-Wl,--build-id={build_id}"])
    debug = work.write("symbols/vendor.dbg", "")
    work.run("objcopy", "--only-keep-debug", "libvendor.so", debug)
    options = [f"--add-gnu-debuglink={debug}"] if link else []
    work.run("objcopy", "--strip-all", *options, "libvendor.so")
    work.run(customer, "visit")
    return debug


def test_a_stripped_library_borrows_no_neighbours_name(work, customer):
    record_stripped(work, customer, "sha1", link=False)
    profile = read(work)
    assert running(profile.function("[unknown in libvendor.so]")) == sampled(60)
    assert running(profile.function("callback")) == sampled(40)
    # The callback stands under the library's function.
    assert running_total(profile.arc("visit", "vendor_visit")) == sampled(60 + 40)


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_debuglink(work, customer, build_id):
    debug = record_stripped(work, customer, build_id, link=True)
    assert not read(work).matching("vendor_inner")
    assert read(work, "--search-path", "symbols").matching("vendor_inner@libvendor.so")
    for place in ("vendor.dbg", ".debug/vendor.dbg"):
        shutil.copy(debug, work.write(place, ""))
        assert read(work).matching("vendor_inner@libvendor.so")
        (work.folder / place).unlink()

    build_vendor(work, "vendor.dbg", ["-DINNER=impostor", f"-Wl,--build-id={build_id}"])
    assert not read(work).matching("impostor")


def test_debug_file_by_build_id(work, customer):
    debug = record_stripped(work, customer, f"0x{BUILD_ID}", link=False)
    debug.rename(work.write(f"store/.build-id/{BUILD_ID[:2]}/{BUILD_ID[2:]}.debug", ""))
    assert not read(work).matching("vendor_inner")
    assert read(work, "--search-path", "store").matching("vendor_inner@libvendor.so")
    assert "BURN_MS" in work.tool("annotate", "--search-path", "store", "vendor_inner").stdout


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_changed_library_is_named_and_never_used(work, customer, build_id):
    library = build_vendor(work, flags=[f"-Wl,--build-id={build_id}"])
    work.run(customer, "visit")
    library.rename(work.write("old/libvendor.so", ""))
    assert "is missing" in warnings_on(read(work), "libvendor.so")

    build_vendor(work, flags=["-DINNER=impostor", f"-Wl,--build-id={build_id}"])
    profile = read(work)
    assert "has changed since the run" in warnings_on(profile, "libvendor.so")
    assert names_in(profile, "libvendor.so") == {"[unknown in libvendor.so]"}
    assert running_in(profile, "libvendor.so") == sampled(60)

    profile = read(work, "--search-path", "old")
    assert warnings_on(profile, "libvendor.so") == ""
    assert profile.matching("vendor_inner@libvendor.so")


def test_a_changed_program_keeps_its_instrumented_names(work, customer):
    build_vendor(work)
    program = shutil.copy(customer, work.folder / "program")
    work.run(program, "visit")
    shutil.copy(work.folder / "libvendor.so", program)
    profile = read(work)
    assert "has changed since the run" in warnings_on(profile, str(program))
    assert running(profile.function("callback@program")) == sampled(40)
    assert running(profile.function("vendor_inner@libvendor.so")) == sampled(60)
