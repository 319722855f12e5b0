"""Tell that a recording is cut short where FFmpeg does not, as when it states no length."""

import re
from typing import BinaryIO

MISSING_BYTES = 1024  # some programs count the header twice
UNKNOWN_SIZE = 0x7F000000  # a program that writes to a pipe states a size above this
HEAD_BYTES = 4096
LONGEST_OGG_PAGE = 27 + 255 + 255 * 255

_LAST_OGG_PAGE = 4
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_ASF_BROADCAST = 1  # with which the size is not filled in
_MATROSKA_HOLDERS = (b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75")  # the segment, and a cluster
_MPEG_1_KBITS = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0)
_MPEG_2_KBITS = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0)


def is_cut(stream: BinaryIO, size: int) -> bool:
    stream.seek(0)
    head = stream.read(HEAD_BYTES)
    if head.startswith(b"RIFF"):
        return size + MISSING_BYTES < int.from_bytes(head[4:8], "little") < UNKNOWN_SIZE
    if head.startswith(b"OggS"):
        stream.seek(max(size - 2 * LONGEST_OGG_PAGE, 0))
        return _is_ogg_cut(stream.read())
    if head.startswith(b"\x1a\x45\xdf\xa3"):
        return _is_matroska_cut(stream, size)
    if head.startswith(b"caff"):
        before, _, sound = head.partition(b"data")
        return size + MISSING_BYTES < len(before) + int.from_bytes(sound[:8], signed=True)
    if properties := head.partition(_ASF_FILE_PROPERTIES)[2][:76]:
        is_stated = not int.from_bytes(properties[72:], "little") & _ASF_BROADCAST
        return is_stated and size + MISSING_BYTES < int.from_bytes(properties[24:32], "little")
    return head[: 4 * 188 : 188] == b"GGGG" and size % 188 > 0  # a transport stream's packets


def is_mp3_frame_cut(frame: bytes, sample_rate: int) -> bool:
    """A frame's header gives its length."""
    if not (sample_rate and re.match(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb].", frame, re.DOTALL)):
        return False
    samples, kbits = (1152, _MPEG_1_KBITS) if frame[1] & 8 else (576, _MPEG_2_KBITS)
    return len(frame) < samples * 125 * kbits[frame[2] >> 4] // sample_rate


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
