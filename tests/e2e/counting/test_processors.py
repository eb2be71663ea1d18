"""Features of newer processors, as far as they can be tested without one."""

import platform

import pytest
from harness import PREFIX


@pytest.mark.skipif(platform.machine() != "x86_64", reason="CET is a feature of x86-64")
def test_the_static_runtime_keeps_cet_on(work):
    work.compile("limits/contexts.c", output="app.o", flags=["-c", "-fcf-protection=full"])
    work.run("ld", "-r", "app.o", "--whole-archive", PREFIX / "lib/libarcprof.a", "-o", "all.o")
    assert "IBT, SHSTK" in work.run("readelf", "--notes", "all.o").stdout


@pytest.mark.parametrize("kilobytes, sampled", [(24, False), (32, True)])
def test_an_alternate_stack_must_hold_two_signal_frames(work, kilobytes, sampled):
    shim = work.compile("running/large_frames.c", output="shim.so", plugin=False)
    work.run(work.compile("running/alternate_stack.c"), kilobytes, env={"LD_PRELOAD": shim})
    warned = any("alternate signal stack" in warning for warning in work.profile().warnings)
    assert warned != sampled
