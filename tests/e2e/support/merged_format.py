"""Reads and writes the records of a merged file, as docs/merged-format.md describes them."""

import struct
import zlib

MAGIC = b"\x89ARCMRG\n"
PROCESS, WARNING, OBJECT, FUNCTION, LOCATION, THREAD, NODE, LINE, CALL = range(1, 10)
METRIC, VALUES = 10, 11


def numbers(*values):
    content = bytearray()
    for value in values:
        while value >= 0x80:
            content.append(value & 0x7F | 0x80)
            value >>= 7
        content.append(value)
    return bytes(content)


def split(data):
    """The records before the end, as (kind, content)."""
    records, at = [], len(MAGIC) + 4
    while data[at] != 0:
        kind, size = struct.unpack_from("<BI", data, at)
        records.append((kind, data[at + 5 : at + 5 + size]))
        at += 5 + size
    return records


def join(records, version=1):
    """A whole file, with the right checksum."""
    parts = [struct.pack("<BI", kind, len(content)) + content for kind, content in records]
    data = MAGIC + struct.pack("<I", version) + b"".join(parts)
    return data + struct.pack("<BII", 0, 4, zlib.crc32(data))
