"""Whether the gate on work finds regressions that are planted in leveldb, and nothing else."""

import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import applications
from ..builder import WORK
from ..lab import Lab
from ..process import BenchmarkError, Command, progress, run
from ..table import print_table

PACKAGES = applications.PACKAGES
ARGUMENTS = (
    "--db=database",
    "--benchmarks=fillrandom,compact,readrandom,readseq",
    "--num=30000",
    "--bloom_bits=10",
    # With a smaller one, the threads' race decides what is compacted, and so the work.
    "--write_buffer_size=100000000",
)
KEEP = '#define KEEP(value) asm volatile("" : : "r"(value))\n'


@dataclass(frozen=True)
class Regression:
    what: str
    function: str
    file: str
    old: str
    new: str


def _added(what: str, function: str, file: str, before: str, code: str) -> Regression:
    return Regression(what, function, file, before, f"{code}\n{before}")


REGRESSIONS = (
    Regression(
        "a longer byte-wise tail",
        "crc32c::Extend",
        "util/crc32c.cc",
        "while ((e - p) >= 16) {\n      STEP16;",
        "while ((e - p) >= 80) {\n      STEP16;",
    ),
    _added("one more shift", "Hash", "util/hash.cc", "  // Pick up remaining", "h ^= h >> 31;"),
    Regression(
        "a search that stops halving early",
        "Block::Iter::Seek",
        "table/block.cc",
        "while (left < right) {",
        "while (left + 1 < right) {",
    ),
    _added(
        "a scan of the key's end",
        "BlockBuilder::Add",
        "table/block_builder.cc",
        "  // Update state",
        "for (size_t i = shared; i < key.size(); i += 4) KEEP(key[i]);",
    ),
    _added(
        "a rare slow path",
        "MemTable::Add",
        "db/memtable.cc",
        "  table_.Insert(buf);",
        "if (s % 64 == 0) for (size_t i = 0; i < val_size; ++i) KEEP(p[i]);",
    ),
    _added(
        "a check in a comparison",
        "InternalKeyComparator::Compare",
        "db/dbformat.cc",
        "  int r = user_comparator_->Compare(ExtractUserKey(akey)",
        "if (akey.size() < 8) abort();",
    ),
    _added(
        "a needless copy",
        "TableBuilder::Add",
        "table/table_builder.cc",
        "  r->num_entries++;",
        "if (r->num_entries % 4 == 0) KEEP(key.ToString().size());",
    ),
    Regression(
        "one more probe",
        "BloomFilterPolicy::CreateFilter",
        "util/bloom.cc",
        "j < k_; j++",
        "j <= k_; j++",
    ),
    _added(
        "a division",
        "Writer::EmitPhysicalRecord",
        "db/log_writer.cc",
        "  // Write the header and the payload",
        "KEEP(crc % (length + 1));",
    ),
    _added(
        "a count that is read again",
        "WriteBatch::Iterate",
        "db/write_batch.cc",
        "    found++;",
        "if (found > WriteBatchInternal::Count(this)) break;",
    ),
)


class Checkout:
    """A built leveldb that is edited and built again."""

    def __init__(self, lab: Lab) -> None:
        (leveldb,) = (app for app in applications.ALL_APPLICATIONS if app.name == "leveldb")
        self._lab = lab
        self._program = leveldb.built(lab, WORK)
        self._folder = self._program.parents[1]

    def record(self, name: str) -> Path:
        run(Command(["cmake", "--build", "build", "-j2", "--target", "db_bench"]), self._folder)
        self._lab.run(Command([self._program, *ARGUMENTS]))
        # A merged file needs no binary, which the next build replaces.
        merged = self._lab.folder / f"gate-{name}.arcprof"
        run(self._lab.tool("merge", "-o", merged))
        shutil.rmtree(self._lab.scratch / "database")
        return merged

    def record_with(self, file: str, old: str = "", new: str = "") -> Path:
        path = self._folder / file
        original = path.read_text()
        if old and original.count(old) != 1:
            raise BenchmarkError(f"{file} of this leveldb has no single `{old}`")
        path.write_text(KEEP + original.replace(old, new) if old else original)
        try:
            return self.record("new")
        finally:
            path.write_text(original)


def _judge(lab: Lab, old: Path, new: Path) -> list[Any]:
    """The gate's regressions, in its order, with names in place of the functions' ids."""
    words = [lab.tool().words[0], "diff", old, new, "--fail", "work=1", "--format", "json"]
    done = subprocess.run(list(map(str, words)), capture_output=True, check=False)
    comparison = json.loads(done.stdout)
    (gate,) = comparison["gates"]
    if gate["obstacles"]:
        raise BenchmarkError(f"the gate could not judge: {gate['obstacles']}")
    names = {None: ""} | {row["id"]: row["name"] for row in comparison["functions"]}
    return [
        entry | {key: names[entry[key]] for key in ("function", "busier_caller")}
        for entry in gate["regressions"]
    ]


def _finding(planted: Regression, entries: list[Any]) -> list[str]:
    for key, role in ("function", "grown"), ("busier_caller", "the caller of what has grown"):
        for place, entry in enumerate(entries, 1):
            if f"::{planted.function}(" in entry[key]:
                growth = f"{entry['new'] / entry['old'] - 1:+.1%}"
                return [growth, f"{role}, {place} of {len(entries)}", "".join(entry["lines"][:1])]
    return ["", "**missed**", ""]


def measure(lab: Lab) -> None:
    checkout = Checkout(lab)
    baseline = checkout.record("old")
    rows = []
    for planted in REGRESSIONS:
        progress(f"planting {planted.what}")
        changed = checkout.record_with(planted.file, planted.old, planted.new)
        finding = _finding(planted, _judge(lab, baseline, changed))
        tripped = _judge(lab, baseline, checkout.record_with(planted.file))
        rebuild = f"**fails** {tripped[0]['function']}" if tripped else "passes"
        rows.append([planted.what, f"`{planted.function}`", *finding, rebuild])
    print_table(
        "`diff --fail work=1` on db_bench, with one run on each side. After each regression, its"
        " file is restored and built again.",
        ["regression", "in", "growth", "named as", "line", "unchanged rebuild"],
        rows,
    )
