"""The picture that a custom object keeps of itself for programs that do not know its class.

Tianzheng's walls, doors and axes, for one, can be read in no other way.
"""

from ezdxf.proxygraphic import ProxyGraphic

from doclane.converters.common.cad.model import CadText, Item, Origin
from doclane.converters.common.cad.primitives import primitive


def proxy_items(data: bytes, origin: Origin, version: str, encoding: str) -> list[Item]:
    graphic = ProxyGraphic(data, dxfversion=version)
    graphic.encoding = encoding
    return [item for part in graphic.virtual_entities() for item in primitive(part, origin) or ()]


def with_whole_text(pictured: list[Item], own: list[Item]) -> list[Item]:
    """A picture has a text for each line and each change of font; the entity's own is whole."""
    texts: list[Item] = [item for item in own if isinstance(item, CadText)]
    return texts + [item for item in pictured if not texts or not isinstance(item, CadText)]
