"""Tell that a recording is cut short where FFmpeg does not, as when it states no length."""

import re
import struct
from typing import BinaryIO

MISSING_BYTES = 1024  # some programs count the header twice
UNKNOWN_SIZE = 0x7F000000  # a program that writes to a pipe states a size above this
HEAD_BYTES = 4096
LONGEST_OGG_PAGE = 27 + 255 + 255 * 255
LONGEST_PACKET = 6 + 0xFFFF  # of an MPEG program stream

_LAST_OGG_PAGE = 4
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_ASF_BROADCAST = 1  # with which the size is not filled in
_MATROSKA_HOLDERS = (b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75")  # the segment, and a cluster
_PACK = b"\0\0\1\xba"
_FLV_BYTES = re.compile(rb"\0\x08filesize\0(.{8})", re.DOTALL)
# The flags of a Xing header say whether a count of frames stands before that of bytes.
_MP3_BYTES = re.compile(
    rb"\0*\xff[\xe0-\xff].{11,36}?"
    rb"(?:(?:Xing|Info)\0\0\0(?:[\x03\x07\x0b\x0f].{4}|[\x02\x06\x0a\x0e])|VBRI.{6})(.{4})",
    re.DOTALL,
)


def is_cut(stream: BinaryIO, size: int) -> bool:
    stream.seek(0)
    head = stream.read(HEAD_BYTES)
    if stated := _stated_size(head):
        return size + MISSING_BYTES < stated < UNKNOWN_SIZE
    if head.startswith(b"OggS"):
        stream.seek(max(size - 2 * LONGEST_OGG_PAGE, 0))
        return _is_ogg_cut(stream.read())
    if head.startswith(b"\x1a\x45\xdf\xa3"):
        return _is_matroska_cut(stream, size)
    if head.startswith(_PACK):
        stream.seek(max(size - 2 * LONGEST_PACKET, 0))
        return _is_program_stream_cut(stream.read())
    if head.startswith((b"ID3", b"\xff")):
        return _is_mp3_short(stream, head, size)
    if head.startswith(b"caff"):
        before, _, sound = head.partition(b"data")
        return size + MISSING_BYTES < len(before) + int.from_bytes(sound[:8], signed=True)
    if properties := head.partition(_ASF_FILE_PROPERTIES)[2][:76]:
        is_stated = not int.from_bytes(properties[72:], "little") & _ASF_BROADCAST
        return is_stated and size + MISSING_BYTES < int.from_bytes(properties[24:32], "little")
    return head[: 4 * 188 : 188] == b"GGGG" and size % 188 > 0  # a transport stream's packets


def _stated_size(head: bytes) -> float:
    """Of the kinds of WAV, and of AVI, AIFF, AU and FLV."""
    if head.startswith(b"FLV") and (stated := _FLV_BYTES.search(head)):
        return float(struct.unpack(">d", stated[1])[0])
    if head.startswith((b"RIFF", b"RF64")):
        return int.from_bytes(head[4:8] if head.startswith(b"RIFF") else head[20:28], "little")
    if head.startswith((b"FORM", b"RIFX")):
        return int.from_bytes(head[4:8])
    return int.from_bytes(head[8:12]) if head.startswith(b".snd") else 0


def _is_mp3_short(stream: BinaryIO, head: bytes, size: int) -> bool:
    """Whether it has fewer bytes than its first frame states, in a Xing, Info or VBRI header."""
    start = 0
    while head.startswith(b"ID3"):
        start += 10 + sum(byte << 7 * at for at, byte in enumerate(head[9:5:-1]))
        stream.seek(start)
        head = stream.read(HEAD_BYTES)
    stated = _MP3_BYTES.match(head)
    return bool(stated and size - start + MISSING_BYTES < int.from_bytes(stated[1]))


def _is_program_stream_cut(tail: bytes) -> bool:
    """Whether a packet of the last pack reaches past the end. Zeros may follow it."""
    if (position := tail.rfind(_PACK)) < 0:
        return False
    while tail.startswith(_PACK[:3], position):
        head = tail[position : position + 14].ljust(14, b"\xff")
        if head[3] == _PACK[3]:
            position += 14 + (head[13] & 7) if head[4] & 0x40 else 12  # in MPEG-2, or MPEG-1
        elif head[3] > _PACK[3]:
            position += 6 + int.from_bytes(head[4:6])
        else:  # the end code
            return False
    return position > len(tail)


def _is_ogg_cut(tail: bytes) -> bool:
    """The last page must be whole, and marked as the last. A tag may follow it."""
    _, mark, page = tail.rpartition(b"OggS\0")
    if len(page := mark + page) < 27 or not mark:
        return bool(mark)
    body = 27 + page[26]
    return len(page) < body + sum(page[27:body]) or not page[5] & _LAST_OGG_PAGE


def _is_matroska_cut(stream: BinaryIO, size: int) -> bool:
    """Whether an element reaches past the end. A browser's recorder leaves holders unsized."""
    position = 0
    while position < size:
        stream.seek(position)
        head = stream.read(12).ljust(12, b"\x80")
        id_bytes = 9 - head[0].bit_length()
        if id_bytes > 4 or not head[id_bytes]:  # padding, or damage that FFmpeg will meet
            return False
        size_bytes = 9 - head[id_bytes].bit_length()
        unsized = (1 << 7 * size_bytes) - 1
        length = int.from_bytes(head[id_bytes : id_bytes + size_bytes]) & unsized
        is_entered = length == unsized and head[:4] in _MATROSKA_HOLDERS
        position += id_bytes + size_bytes + (0 if is_entered else length)
    return position > size
