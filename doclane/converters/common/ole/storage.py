"""Make a file of one storage of an OLE file ([MS-CFB]). olefile reads them, but writes none."""

import struct
from collections.abc import Mapping
from itertools import accumulate, pairwise

import olefile

from doclane.blame import Damage

SECTOR = 4096  # no stream is shorter than one, which spares the table of small streams
_FREE, _END, _TABLE = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD
_HEADER_PLACES = 109  # for the sectors of the table
_STREAM, _ROOT = 2, 5


def compound_file(streams: Mapping[str, bytes]) -> bytes:
    """The streams are padded with zeros, which Office's formats end before."""
    bodies = [_padded(data) for data in streams.values()]
    starts = [0, *accumulate(len(body) // SECTOR for body in bodies)]
    entries = [_entry("Root Entry", _ROOT, _FREE, 1 if bodies else _FREE, _END, 0)]
    for index, (name, body) in enumerate(zip(streams, bodies, strict=True)):
        following = index + 2 if index + 1 < len(bodies) else _FREE
        entries.append(_entry(name, _STREAM, following, _FREE, starts[index], len(body)))
    directory = _padded(b"".join(entries))
    used = starts[-1] + len(directory) // SECTOR
    tables = used // (SECTOR // 4 - 1) + 1
    if tables > _HEADER_PLACES:
        raise Damage("an object is larger than any can be")
    chains = [n for a, b in pairwise([*starts, used]) for n in (*range(a + 1, b), _END)]
    table = _numbers(chains + [_TABLE] * tables, tables * SECTOR // 4)
    header = olefile.MAGIC + struct.pack(
        "<16x5H6x9I",
        *(0x3E, 4, 0xFFFE, 12, 6),  # versions, byte order, and sector sizes as powers of two
        *(len(directory) // SECTOR, tables, starts[-1], 0, SECTOR, _END, 0, _END, 0),
    )
    header += _numbers(list(range(used, used + tables)), _HEADER_PLACES)
    return b"".join([_padded(header), *bodies, directory, table])


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % SECTOR if data else SECTOR)


def _numbers(numbers: list[int], count: int) -> bytes:
    return struct.pack(f"<{count}I", *numbers, *[_FREE] * (count - len(numbers)))


def _entry(name: str, kind: int, right: int, child: int, start: int, size: int) -> bytes:
    label = name.encode("utf-16-le", "replace")[:62] + b"\0\0"
    fields = (label, len(label), kind, 1, _FREE, right, child, start, size)
    return struct.pack("<64sHBB3I36xIQ", *fields)
