"""scripts/demo makes the point that it is there to make."""

from harness import CHECKOUT, PREFIX


def test_only_arcprof_sees_the_shared_library(work):
    output = work.run(CHECKOUT / "scripts" / "demo", PREFIX).stdout
    by_gprof, by_arcprof = output.split("$ arcprof report")
    assert "Flat profile" in by_gprof
    assert "compare_words" not in by_gprof
    assert "compare_words" in by_arcprof
    assert "libwords.so" in by_arcprof
