"""`arcprof annotate` on real programs."""

import os
import re
import shutil

import pytest
from report_programs import SOURCES, line_of, record_mixed, record_single


@pytest.fixture(scope="module")
def mixed(module_work):
    return record_mixed(module_work)


def hottest_line(text):
    """The number and the source of the line with the largest share."""
    rows = re.findall(r"^ *(\d+\.\d) +(?:[\d.]+[num]?s +)+(\d+) +(.*)", text, re.MULTILINE)
    _, number, source = max(rows, key=lambda row: float(row[0]))
    return int(number), source


def line(source, marker):
    number = line_of(source, marker)
    return number, (SOURCES / source).read_text().splitlines()[number - 1].strip()


def test_inlined_time_shows_at_the_call_and_in_its_own_file(mixed):
    own, inlined = mixed.tool("annotate", "churn").stdout.split("\nInlined mix")
    assert own.startswith("churn@libfoo.so\n100 calls")
    assert hottest_line(own) == line("library.c", "calls mix")
    assert f"from {SOURCES}/mix.h:" in inlined
    assert hottest_line(inlined) == line("mix.h", "hot inlined")


def test_waiting_is_kept_apart_from_running_time(mixed):
    summary = mixed.tool("annotate", "nap").stdout.splitlines()[1]
    assert re.search(r"\(\d\.\d% of all running time\) and [\d.]+m?s waiting", summary)
    assert re.search(r"self \D*(0|[\d.]+[nu]s|\d\.\d+ms) ", summary)


def test_calls_stand_under_their_line(mixed):
    text = mixed.tool("annotate", "heavy").stdout
    assert re.search(r"// the call of churn\n +=> churn@libfoo.so: 1 call, [\d.]+m?s", text)


def test_an_uninstrumented_function_has_lines_too(mixed):
    text = mixed.tool("annotate", "crunch").stdout
    assert "calls not counted" in text
    assert hottest_line(text) == line("vendor.c", "1000003")


def test_instructions_stand_under_their_lines_and_share_the_self_time(mixed):
    text = mixed.tool("annotate", "--asm", "churn").stdout
    shares = {}
    for part in re.split(r"^ +(?=\S+:\d+  )", text, flags=re.MULTILINE)[1:]:
        figures = re.findall(r"^ *(\d+\.\d) +~\S+ +[0-9a-f]+ +\w", part, re.MULTILINE)
        shares[part.split()[0]] = shares.get(part.split()[0], 0) + sum(map(float, figures))
    assert max(shares, key=shares.get) == f"mix.h:{line_of('mix.h', 'hot inlined')}"
    assert 90 < sum(shares.values()) < 102
    failed = mixed.tool("annotate", "--asm", "churn", env={"PATH": "/nowhere"}, status=1)
    assert "install binutils" in failed.stderr


def test_inlined_functions_get_frames_on_request(mixed):
    assert "mix" not in mixed.tool("export", "folded").stdout
    assert ";churn;mix (inlined) " in mixed.tool("export", "folded", "--inlined").stdout
    assert "mix (inlined)" in mixed.tool("report", "--tree", "--inlined").stdout


def test_no_match(mixed):
    result = mixed.tool("annotate", "absent", status=1)
    assert "no function in the profile matches 'absent'" in result.stderr
    assert result.stdout == ""


def test_an_inlined_function_leads_to_its_host(mixed):
    message = mixed.tool("annotate", "mix", status=1).stderr
    assert "was inlined" in message and "churn@libfoo.so" in message


def test_namesakes_are_chosen_by_object_or_file(mixed):
    message = mixed.tool("annotate", "helper", status=1).stderr
    assert "ambiguous" in message and "helper@app" in message and "helper@libfoo.so" in message
    assert "\n2 calls" in mixed.tool("annotate", "helper@app").stdout
    assert "\n1 call," in mixed.tool("annotate", "helper@library.c").stdout


def test_each_overload_can_be_named_as_it_is_listed(work):
    message = record_single(work, "overloads.cpp").tool("annotate", "add", status=1).stderr
    candidates = re.findall(r"shop::add.*", message)
    assert len(candidates) == 2
    for candidate in candidates:
        assert work.tool("annotate", candidate).stdout.startswith(candidate.removesuffix("@app"))


def test_moved_or_edited_sources(work):
    sources = shutil.copytree(SOURCES, work.folder / "old" / "src")
    record_mixed(work, sources)
    sources.parent.rename(work.folder / "new")

    missing = work.tool("annotate", "churn")
    assert f"cannot read the source file {sources}/library.c" in missing.stderr
    assert re.search(rf"s +{line_of('library.c', 'calls mix')}\n", missing.stdout)

    search = ["--search-path", "elsewhere", "--search-path", "new"]
    found = work.tool("annotate", *search, "churn")
    assert "calls mix" in found.stdout and "library.c" not in found.stderr

    os.utime(work.folder / "new/src/library.c")
    assert "library.c is newer than the run" in work.tool("annotate", *search, "churn").stderr


def test_no_debug_information(work):
    message = record_mixed(work, flags=["-g0"]).tool("annotate", "churn", status=1).stderr
    assert "churn@libfoo.so has no debug information; build it with -g" in message
    assert "no inlined function of the program" in work.tool("report", "--inlined").stdout
