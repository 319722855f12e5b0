"""Read the DWG objects that ezdwg hands over only as bytes.

The layout follows the Open Design Alliance's "Open Design Specification for .dwg files".
"""

from collections.abc import Iterator
from typing import NamedTuple

from ezdxf.tools.binarydata import BitStream

from doclane.blame import Damage

R2000, R2004, R2007, R2010, R2013 = "AC1015", "AC1018", "AC1021", "AC1024", "AC1027"
XYZ = tuple[float, float, float]
OWNED = 0  # the entity mode of one that names its owner
COLOR_RGB, COLOR_BOOK, COLOR_ALPHA = 0x8000, 0x4000, 0x2000
SENTINEL_BYTES = 16
CODE_PAGE_OFFSET = 0x13
CODE_PAGES = {
    22: "cp932",
    24: "cp950",
    28: "cp1250",
    29: "cp1251",
    31: "gbk",
    32: "cp1253",
    33: "cp1254",
    34: "cp1255",
    35: "cp1256",
    36: "cp1257",
    37: "cp874",
    38: "cp932",
    39: "gbk",
    40: "cp949",
    41: "cp950",
    44: "cp1258",
}


class EntityHeader(NamedTuple):
    """The fields with which every DWG entity starts."""

    graphic: bytes
    mode: int
    owner: int | None
    layer: int
    invisible: bool


class ObjectHeader(NamedTuple):
    """The handles with which every other object starts."""

    owner: int
    dictionary: int


class Bits(BitStream):
    """Reads DWG's values, which are not aligned to bytes."""

    def take(self, count: int) -> bytes:
        start, shift = divmod(self.bit_index, 8)
        if count < 0 or start + count + bool(shift) > len(self.buffer):
            raise Damage("the record ends too soon")
        self.skip(8 * count)
        if not shift:
            return bytes(self.buffer[start : start + count])
        shifted = int.from_bytes(self.buffer[start : start + count + 1]) >> (8 - shift)
        return shifted.to_bytes(count + 1)[1:]

    def read_handle(self, reference: int = 0) -> int:
        """A handle's bytes are big-endian; ezdxf 1.4 reads them the other way round."""
        code, length = self.read_bits(4), self.read_bits(4)
        value = int.from_bytes(self.take(length))
        offsets = {6: 1, 8: -1, 10: value, 12: -value}
        return reference + offsets[code] if code in offsets else value

    def point(self) -> XYZ:
        return self.read_bit_double(), self.read_bit_double(), self.read_bit_double()

    def repeats(self) -> range:
        count = self.read_bit_long()
        if not 0 <= count <= len(self.buffer):
            raise Damage("a count is larger than its record")
        return range(count)

    def string(self) -> str:
        length = self.read_bit_short() & 0xFFFF
        if self.dxfversion >= R2007:
            return self.take(2 * length).decode("utf-16-le", "replace").rstrip("\0")
        return self.take(length).decode(self.encoding, "replace").rstrip("\0")


class DwgRecord:
    """One object: its data, then from R2007 on its strings, then the handles that it refers to."""

    def __init__(self, data: bytes, version: str, encoding: str) -> None:
        self.version = version
        self.bits = bits = Bits(data, version, encoding)
        self._handles = Bits(data, version, encoding)
        size = bits.read_modular_shorts()
        handle_bits = bits.read_unsigned_modular_chars() if version >= R2010 else 0
        self._start = bits.bit_index
        if version >= R2010:
            bits.read_object_type()
            self._handles.bit_index = self._start + 8 * size - handle_bits
        else:
            bits.read_bit_short()
            if version >= R2000:
                self._find_handles()
        self._strings = self._find_strings(data) if version >= R2007 else bits
        self.handle = bits.read_handle()
        while (extended := bits.read_bit_short()) > 0:
            bits.read_handle()
            bits.skip(8 * extended)

    def _find_handles(self) -> None:
        self._handles.bit_index = self._start + self.bits.read_unsigned_long()

    def _find_strings(self, data: bytes) -> Bits:
        """They are found backwards from the handles: a flag, their size, and then themselves."""
        strings = Bits(data, self.version)
        end = strings.bit_index = self._handles.bit_index - 1
        if not strings.read_bit():
            return Bits(b"\xaa" * 8, self.version)  # reads as empty strings
        end = strings.bit_index = end - 16
        size = strings.read_unsigned_short()
        if size & 0x8000:
            end = strings.bit_index = end - 16
            size = size & 0x7FFF | strings.read_unsigned_short() << 15
        strings.bit_index = end - size
        return strings

    def text(self) -> str:
        return self._strings.string()

    def reference(self) -> int:
        return self._handles.read_handle(self.handle)

    def references(self) -> Iterator[int]:
        while self._handles.bit_index + 8 <= 8 * len(self._handles.buffer):
            yield self.reference()

    def skip_color(self) -> None:
        self.bits.read_bit_short()
        if self.version < R2004:
            return
        self.bits.read_bit_long()
        names = self.bits.read_unsigned_byte()
        for _ in range((names & 3).bit_count()):
            self.text()

    def object_header(self) -> ObjectHeader:
        if self.version < R2000:
            self._find_handles()
        return ObjectHeader(self.reference(), self._links())

    def _links(self) -> int:
        """Passes over the reactors, and gives the extension dictionary or 0."""
        reactors = self.bits.repeats()
        has_dictionary = self.version < R2004 or not self.bits.read_bit()
        self.bits.skip(self.version >= R2013)
        for _ in reactors:
            self.reference()
        return self.reference() if has_dictionary else 0

    def entity_header(self) -> EntityHeader:
        bits, version = self.bits, self.version
        graphic = b""
        if bits.read_bit():
            size = bits.read_bit_long_long() if version >= R2010 else bits.read_unsigned_long()
            graphic = bits.take(size)
        if version < R2000:
            self._find_handles()
        mode = bits.read_bits(2)
        owner = self.reference() if mode == OWNED else None
        self._links()
        if version < R2000:
            bits.skip(2)  # flags for the line type and for links to its neighbours
        elif version < R2004 and not bits.read_bit():
            self.reference()
            self.reference()
        self._skip_entity_color()
        layer = self.reference()
        bits.read_bit_double()  # the line type's scale
        if version >= R2000:  # flags for line type, plot style, material, shadow, visual styles
            bits.skip(4 + 10 * (version >= R2007) + 3 * (version >= R2010))
        invisible = bool(bits.read_bit_short() & 1)
        bits.skip(8 * (version >= R2000))  # the line weight
        return EntityHeader(graphic, mode, owner, layer, invisible)

    def _skip_entity_color(self) -> None:
        flags = self.bits.read_bit_short()
        if self.version < R2004:
            return
        if flags & COLOR_BOOK:
            self.reference()
        elif flags & COLOR_RGB:
            self.bits.read_bit_long()
        if flags & COLOR_ALPHA:
            self.bits.read_bit_long()


def encoding_of(head: bytes) -> str:
    if len(head) <= CODE_PAGE_OFFSET:
        raise Damage("it ends within its header")
    return CODE_PAGES.get(head[CODE_PAGE_OFFSET], "cp1252")


def class_names(section: bytes, version: str) -> dict[int, str]:
    """By type code, up to R2004, where ezdwg does not always name them."""
    bits = Bits(section[SENTINEL_BYTES:], version)
    end = 8 * (bits.read_unsigned_long() + 4)
    if version >= R2004:
        bits.read_bit_short()
        bits.skip(17)
    names = {}
    while bits.bit_index + 8 < end:
        code, _ = bits.read_bit_short(2)
        _application, _cpp_class, names[code] = bits.string(), bits.string(), bits.string()
        bits.skip(1)
        bits.read_bit_short()
        if version >= R2004:
            bits.read_bit_long(5)
    return names
