"""Pictures, and the recordings that they may stand for."""

from doclane.converters.common.alt_text import description
from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.markup import R
from doclane.converters.common.ooxml.part import Part
from doclane.converters.common.picture_print import hold_if_print
from doclane.document.elements import Element, Image


def alt_text(properties: Node | None) -> str:
    if properties is None:
        return ""
    return (properties.get("descr") or properties.get("title") or "").strip()


def read_blip(part: Part, blip: Node, alt: str) -> list[Element]:
    # A picture that is only an SVG names it in an extension.
    ids = (node.get(R + "embed") or node.get(R + "link") for node in blip.iter())
    return read_picture(part, next(filter(None, ids), None), alt)


def read_picture(part: Part, id: str | None, alt: str) -> list[Element]:
    image = Image()
    metadata = image.metadata
    if url := part.url(id):
        metadata["url"] = url
        message = "A picture is only linked, not stored in the file. It was not fetched."
        part.conversion.warn("linked_content", message)
    elif id and part.conversion.file.options.images and (asset := part.asset(id, "picture")):
        metadata["asset"] = asset
    elif id and not part.conversion.file.options.images and (data := part.data(id, "picture")):
        hold_if_print(part.conversion.document, image, data)
    if alt := description(alt):
        metadata["alt"] = alt
    return [image] if id or alt else []
