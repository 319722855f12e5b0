"""The value and caption of an ActiveX form control ([MS-OFORMS], MorphDataControl)."""

import io
import uuid
from contextlib import suppress

import olefile

from doclane.blame import parsing
from doclane.converters.common.ole.binary import number
from doclane.converters.common.symbols import check_box

_TEXT_FIELD, _COMBO_BOX, _CHECK_BOX, _OPTION = (
    f"8BD21D{kind}0-EC42-11CE-9E0D-00AA006002F3" for kind in "1345"
)
# The bytes that each property takes, by its bit in the mask. Each is aligned to its own size.
_SIZES = tuple(map(int, "444411110242222211101144444222004"))
_EXTENT, _PASSWORD, _VALUE, _CAPTION = 8, 9, 22, 23
_IS_NARROW = 1 << 31


def stored_control_text(data: bytes) -> str:
    """Word stores a control as an OLE file, and Excel as its class and then its stream."""
    with suppress(ValueError), parsing():
        if not data.startswith(olefile.MAGIC):
            return control_text(str(uuid.UUID(bytes_le=data[:16])).upper(), data[16:])
        with olefile.OleFileIO(io.BytesIO(data)) as container:
            return control_text(container.root.clsid, container.openstream("contents").read())
    return ""


def control_text(class_id: str, stream: bytes) -> str:
    if class_id not in (_TEXT_FIELD, _COMBO_BOX, _CHECK_BOX, _OPTION):
        return ""
    mask, offset, stated = number(stream, 4, 8), 12, {}
    for bit, size in enumerate(_SIZES):
        if size and mask >> bit & 1:
            offset += -offset % size
            stated[bit] = number(stream, offset, size)
            offset += size
    offset += 8 * (mask >> _EXTENT & 1)
    texts = []
    for bit in (_VALUE, _CAPTION):
        offset += -offset % 4
        is_narrow, length = divmod(stated.get(bit, 0), _IS_NARROW)
        encoding = "latin-1" if is_narrow else "utf-16-le"
        texts.append(stream[offset : offset + length].decode(encoding, "replace"))
        offset += length
    if class_id in (_CHECK_BOX, _OPTION):
        return check_box(texts[0] == "1", texts[1])
    return "" if stated.get(_PASSWORD) else " ".join(texts[0].split())
