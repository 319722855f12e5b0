"""A document's pictures, for replies that carry them."""

import base64
import mimetypes
from collections.abc import Iterable, Iterator

from doclane.document import Document
from doclane.document.elements import Drawing, Element, Image, Table
from doclane.errors import DoclaneError

MAX_EMBEDDED_BYTES = 256 * 2**20


def pictures_in(elements: Iterable[Element]) -> Iterator[Image | Drawing]:
    """Also those in the cells of tables."""
    for element in elements:
        if isinstance(element, Image | Drawing):
            yield element
        elif isinstance(element, Table):
            for cell in element.metadata.get("cells", ()):
                yield from pictures_in(cell.get("blocks", ()))


def move_pictures(document: Document, folder: str) -> None:
    """Keep and link them in `folder`, in place of assets/."""
    moved = {path: f"{folder}/{path.rpartition('/')[2]}" for path in document.assets}
    document.assets = {moved[path]: data for path, data in document.assets.items()}
    for picture in pictures_in(document.elements):
        if path := picture.metadata.get("asset"):
            picture.metadata["asset"] = moved[path]


def require_embeddable(document: Document) -> None:
    """A reply repeats a picture wherever it is shown, so a small file could fill the memory."""
    paths = (picture.metadata.get("asset", "") for picture in pictures_in(document.elements))
    if sum(len(document.assets.get(path, b"")) for path in paths) > MAX_EMBEDDED_BYTES:
        raise DoclaneError(
            "too_large",
            f"The pictures come to over {MAX_EMBEDDED_BYTES >> 20} MB, counted wherever they are"
            " shown. Do not ask for them to be embedded.",
        )


def picture_type(path: str) -> str:
    return mimetypes.guess_type(path)[0] or "application/octet-stream"


def data_url(path: str, data: bytes) -> str:
    return f"data:{picture_type(path)};base64,{base64.b64encode(data).decode()}"
