"""The tool on files that are sparse, still growing, or damaged where they describe binaries."""

import json
import random
import shlex
import struct
import sys

import pytest
from harness import CHECKOUT, TOOL, Profile

SAMPLE = CHECKOUT / "tests" / "samples" / "version-1.arcprof"
COMMAND, OBJECT, NODE, SLOTS, SAMPLE_KIND, PRIVATE = 1, 2, 5, 6, 8, 9
END_OFFSET = 16

PEAK_KILOBYTES = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def records(data):
    """Yields each record's kind, offset and size."""
    offset, end = struct.unpack_from("<IQ", data, 12)
    while offset < end:
        kind, _, size = struct.unpack_from("<HHI", data, offset)
        yield kind, offset, size
        offset += size


@pytest.mark.parametrize("kind", [COMMAND, SLOTS, PRIVATE])
def test_a_huge_sparse_record_takes_no_memory(work, kind):
    data = bytearray(SAMPLE.read_bytes())
    size = 3 << 30
    node = next(data[at:][:64] for found, at, _ in records(data) if found == NODE)
    struct.pack_into("<Q", data, END_OFFSET, len(data) + size + len(node))
    with open(work.folder / "sparse.arcprof", "wb") as file:
        file.write(data + struct.pack("<HHII", kind, 0, size, size - 64))
        file.seek(len(data) + size)
        file.write(node)
    export = [TOOL, "export", "json", "sparse.arcprof", "-o", "sparse.json"]
    assert int(work.run(sys.executable, "-c", PEAK_KILOBYTES, *export).stdout) < 200_000
    profile = Profile(json.loads((work.folder / "sparse.json").read_text()))
    assert profile.calls("shapes::hot(int)") == 50_000_000
    assert ("damaged" in " ".join(profile.warnings)) == (kind != PRIVATE)


def test_a_growing_file_is_never_taken_for_a_damaged_one(work, mode):
    export = f"{shlex.quote(str(TOOL))} export json arcprof.data"
    script = f"for n in 1 2 3 4 5; do {export} -o $n.json || exit; done"
    work.run(work.compile("reader/growing.c"), script, env={"ARCPROF_MODE": mode})
    counts = []
    for path in sorted(work.folder.glob("?.json")):
        profile = Profile(json.loads(path.read_text()))
        assert [process["ending"] for process in profile.processes] == ["running"]
        assert not [text for text in profile.warnings if "damaged" in text]
        counts.append(profile.calls("a_left"))
    assert len(counts) == 5 and counts[0] < counts[-1]


@pytest.fixture(scope="module")
def clocks(module_work):
    """The bytes of a profile with samples in the vDSO, and its arcs."""
    module_work.run(module_work.compile("reader/clocks.c"))
    (path,) = module_work.profiles.iterdir()
    return path.read_bytes(), module_work.profile().counted_arcs()


def arcs_of(work, data):
    (work.folder / "damaged.arcprof").write_bytes(data)
    return work.profile("damaged.arcprof").counted_arcs()


def test_a_damaged_vdso_with_a_right_checksum_spoils_no_count(work, clocks):
    whole, arcs = clocks
    name = whole.index(b"[vdso]\0")
    record = max(at for kind, at, _ in records(whole) if kind == OBJECT and at < name)
    (size,) = struct.unpack_from("<I", whole, record + 12)
    start = name + len(b"[vdso]\0")
    for seed in range(25):
        data, chance = bytearray(whole), random.Random(seed)
        for _ in range(1 + 10 * seed):
            data[start + chance.randrange(size)] = chance.randrange(256)
        checksum = 0
        for byte in data[start:][:size]:
            checksum = (checksum * 257 + byte) % 2**64
        struct.pack_into("<Q", data, record + 40, checksum)
        assert arcs_of(work, data) == arcs, seed


def test_damaged_stack_excerpts_spoil_no_count(work, clocks):
    whole, arcs = clocks
    excerpts = [
        (at, size) for kind, at, size in records(whole) if kind == SAMPLE_KIND and size > 64
    ]
    assert excerpts
    for seed in range(10):
        data, chance = bytearray(whole), random.Random(seed)
        for at, size in excerpts * (1 + seed):
            data[at + chance.randrange(48, min(size, 512))] = chance.randrange(256)
        assert arcs_of(work, data) == arcs, seed


def test_samples_in_one_library_function_share_an_excerpt(work):
    source = """volatile long sink;
        #define EIGHT(x) x x x x x x x x
        __attribute__((noinline)) static void inner(void) { EIGHT(EIGHT(EIGHT(sink += 3;))) }
        __attribute__((noinline)) void outer(void) { inner(), inner(), sink = 0; }"""
    library = work.compile(work.write("plain.c", source), output="libplain.so", plugin=False)
    main = """#include <time.h>
        void outer(void);
        int main(void) {
          while (clock() < CLOCKS_PER_SEC / 2) for (int i = 0; i < 1000; ++i) outer();
        }"""
    work.run(work.compile(work.write("main.c", main), libraries=[library]))
    (file,) = work.profiles.iterdir()
    sizes = [size for kind, _, size in records(file.read_bytes()) if kind == SAMPLE_KIND]
    assert sizes.count(64) > 3 * (len(sizes) - sizes.count(64)) > 0
    profile = work.profile()
    assert profile.arc("outer", "inner")["total_ns"] == profile.function("inner")["total_ns"] > 0
