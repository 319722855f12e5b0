"""Tell that the last frame of a sound is cut short. Its header gives its length."""

from collections.abc import Callable

HEADER_BYTES = 7

_MPEG_RATES = (44_100, 48_000, 32_000, 0)
# By layer. MPEG-2 and 2.5 have lower rates than MPEG-1.
_MPEG_1_KBITS = {
    2: (0, 32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384, 0),
    3: (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0),
}
_MPEG_2_KBITS = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0)
_AC3_RATES = (48_000, 44_100, 32_000, 0)
_AC3_KBITS = (*_MPEG_1_KBITS[3][1:-1], 384, 448, 512, 576, 640)
_LAST_PLAIN_AC3 = 10  # a higher version is E-AC-3
_AMR_BYTES = (13, 14, 16, 18, 20, 21, 27, 32, 6)
_WIDE_AMR_BYTES = (18, 24, 33, 37, 41, 47, 51, 59, 61, 6)


def is_frame_cut(frame: bytes, codec: str) -> bool:
    length = _LENGTHS.get(codec)
    return length is not None and len(frame) < length(frame.ljust(HEADER_BYTES, b"\0"))


def _mpeg_bytes(head: bytes) -> int:
    version, layer = head[1] >> 3 & 3, 4 - (head[1] >> 1 & 3)
    rate = _MPEG_RATES[head[2] >> 2 & 3] // (4, 4, 2, 1)[version]
    if head[0] != 0xFF or head[1] < 0xE0 or layer not in _MPEG_1_KBITS or not rate:
        return 0
    kbits = (_MPEG_1_KBITS[layer] if version == 3 else _MPEG_2_KBITS)[head[2] >> 4]
    samples = 576 if layer == 3 and version != 3 else 1152
    return samples * 125 * kbits // rate + (head[2] >> 1 & 1)


def _adts_bytes(head: bytes) -> int:
    is_adts = head[0] == 0xFF and head[1] & 0xF6 == 0xF0
    return int.from_bytes(head[3:6]) >> 5 & 0x1FFF if is_adts else 0


def _ac3_bytes(head: bytes) -> int:
    if not head.startswith(b"\x0b\x77"):
        return 0
    if head[5] >> 3 > _LAST_PLAIN_AC3:
        return 2 * (int.from_bytes(head[2:4]) & 0x7FF) + 2
    rate, code = _AC3_RATES[head[4] >> 6], (head[4] & 0x3F) // 2
    return 2 * (96_000 * _AC3_KBITS[code] // rate) if rate and code < len(_AC3_KBITS) else 0


def _amr_bytes(lengths: tuple[int, ...], head: bytes) -> int:
    mode = head[0] >> 3 & 15
    return lengths[mode] if mode < len(lengths) else 0


_LENGTHS: dict[str, Callable[[bytes], int]] = {
    "mp2": _mpeg_bytes,
    "mp3": _mpeg_bytes,
    "aac": _adts_bytes,
    "ac3": _ac3_bytes,
    "eac3": _ac3_bytes,
    "amr_nb": lambda head: _amr_bytes(_AMR_BYTES, head),
    "amr_wb": lambda head: _amr_bytes(_WIDE_AMR_BYTES, head),
}
