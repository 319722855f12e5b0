"""Copy a deck without the looks that take LibreOffice minutes to draw.

It cuts a gradient that is seen through into hundreds of clipped bands, and blurs a large bitmap for
each glow. Templates repeat such shapes on every slide.
"""

import re
import zipfile
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from doclane.engines.libreoffice.sealing import MAX_PART_BYTES, SLIDE_PARTS, copy_changed

OPAQUE = 100_000
MOST_COST = 30  # in such gradients, each of which takes a good part of a second
BLUR_COST = 10

_GRADIENT = re.compile(rb"<a:gradFill\b[^<>]*+(?<!/)>(?:<(?!/?a:gradFill)[^<]*+)*+</a:gradFill>")
_BLUR = re.compile(
    rb"<a:glow [^<>]*+(?<!/)>(?:<(?!/?a:glow)[^<]*+)*+</a:glow>|<a:softEdge [^<>]*/>"
)
_STOP = re.compile(rb"<a:gs [^<>]*>(.*?)</a:gs>")
_ALPHA = re.compile(rb'<a:alpha val="(\d{1,6})"/>')


def copy_flattened(source: Path, copy: Path) -> bool:
    """Of a pptx file. Writes nothing, and gives False, if it has few such looks."""
    return _cost(source) > MOST_COST and copy_changed(source, copy, SLIDE_PARTS, _flattened)


def _cost(source: Path) -> int:
    """As if every slide had the costliest layout."""
    slides: list[int] = []
    templates = [0]
    with suppress(Exception), zipfile.ZipFile(source) as package:
        for part in package.infolist():
            if SLIDE_PARTS.fullmatch(part.filename) and part.file_size <= MAX_PART_BYTES:
                xml = package.read(part)
                cost = sum(b"<a:alpha " in gradient for gradient in _GRADIENT.findall(xml))
                cost += BLUR_COST * len(_BLUR.findall(xml))
                (slides if part.filename.startswith("ppt/slides/") else templates).append(cost)
    return sum(slides) + len(slides) * max(templates)


def _flattened(xml: bytes) -> bytes:
    return _GRADIENT.sub(_flat, _BLUR.sub(b"", xml))


def _flat(gradient: re.Match[bytes]) -> bytes:
    """The colour of its most opaque stop, as opaque as its stops are on average."""
    stops = {stop: _ALPHA.search(stop) for stop in _STOP.findall(gradient[0])}
    opacities = {stop: int(alpha[1]) if alpha else OPAQUE for stop, alpha in stops.items()}
    if min(opacities.values(), default=OPAQUE) == OPAQUE:
        return gradient[0]
    colour = _ALPHA.sub(b"", max(opacities, key=opacities.__getitem__))
    colour = re.sub(rb"^<(a:\w+)([^<>]*)/>$", rb"<\1\2></\1>", colour)
    start, _, end = colour.rpartition(b"</")
    alpha = b'<a:alpha val="%d"/>' % fmean(opacities.values())
    return b"<a:solidFill>%b%b</%b</a:solidFill>" % (start, alpha, end)
