"""The pictures of an OFD file as those of a PDF."""

import io
import struct
import zlib

import pikepdf
from pikepdf import Name
from PIL import Image

from doclane.scan.opening import DAMAGE, check_size, open_image

_JBIG2 = b"\x97JB2\r\n\x1a\n"
_PAGE_INFORMATION, _END_OF_FILE = 48, 51
_SPACES = {"1": "/DeviceGray", "L": "/DeviceGray", "RGB": "/DeviceRGB"}


def picture_stream(pdf: pikepdf.Pdf, data: bytes) -> pikepdf.Stream | None:
    """None if the picture is damaged or of an unknown kind."""
    try:
        if data.startswith(_JBIG2):
            segments, size = _jbig2(data)
            return _stream(pdf, segments, size, "1", Name.JBIG2Decode)
        with open_image(io.BytesIO(data), "A picture") as image:
            check_size(image, "A picture")
            if image.format == "JPEG" and image.mode in _SPACES:
                return _stream(pdf, data, image.size, image.mode, Name.DCTDecode)
            if not image.has_transparency_data:
                return _deflated(pdf, image if image.mode in _SPACES else image.convert("RGB"))
            whole = image.convert("RGBA")
            stream = _deflated(pdf, whole.convert("RGB"))
            stream.SMask = _deflated(pdf, whole.getchannel("A"))
            return stream
    except (*DAMAGE, struct.error, IndexError):
        return None


def _deflated(pdf: pikepdf.Pdf, image: Image.Image) -> pikepdf.Stream:
    return _stream(pdf, zlib.compress(image.tobytes(), 1), image.size, image.mode, Name.FlateDecode)


def _stream(
    pdf: pikepdf.Pdf, data: bytes, size: tuple[int, int], mode: str, packing: Name
) -> pikepdf.Stream:
    return pdf.make_stream(
        data,
        Subtype=Name.Image,
        Width=size[0],
        Height=size[1],
        ColorSpace=Name(_SPACES[mode]),
        BitsPerComponent=1 if mode == "1" else 8,
        Filter=packing,
    )


def _jbig2(data: bytes) -> tuple[bytes, tuple[int, int]]:
    """A PDF holds the segments alone, each after its header. A file may have all headers first."""
    is_sequential, at = data[8] & 1, 9 if data[8] & 2 else 13
    headers: list[tuple[int, bytes, int]] = []
    bodies = []
    while at < len(data) and not (headers and headers[-1][0] == _END_OF_FILE):
        segment, flags, referred = struct.unpack_from(">IBB", data, at)
        end, referred = at + 6, referred >> 5
        if referred == 7:  # the long form
            referred = struct.unpack_from(">I", data, at + 5)[0] & 0x1FFFFFFF
            end += 3 + (referred + 8) // 8
        end += referred * (1 if segment <= 256 else 2 if segment <= 65536 else 4)
        end += 8 if flags & 0x40 else 5
        (length,) = struct.unpack_from(">I", data, end - 4)
        headers.append((flags & 0x3F, data[at:end], length))
        at = end + length * is_sequential
        bodies.append(data[end:at])
    for index, (_, _, length) in enumerate(() if is_sequential else headers):
        bodies[index], at = data[at : at + length], at + length
    page = bodies[[kind for kind, _, _ in headers].index(_PAGE_INFORMATION)]
    pieces = (header + body for (_, header, _), body in zip(headers, bodies, strict=True))
    return b"".join(pieces), struct.unpack_from(">II", page)
