"""Parse each distinct format of a Word file once.

Most of the file is the properties of runs, paragraphs and cells, and the same few come again and
again. Before a part is parsed, each is cut out and its owner is given its number instead.
"""

import re

from lxml import etree

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.markup import W
from doclane.converters.common.ooxml.package import without

NUMBER = "f"  # the attribute that stands for an element's properties

# A start tag, whose attributes only record revisions, and the properties that follow it at once;
# then the end of a run that is empty, or the start of a text, whose spaces are kept in any case.
_OWNER = re.compile(
    rb"<w:(r|p|tc)(?: [^>]*+(?<!/))?>(<w:\1Pr>(?:<(?!/w:\1Pr)[^<]*+)*+</w:\1Pr>)?"
    rb'(</w:r>|<w:t xml:space="preserve">)?'
)
# Word splits runs wherever they were edited. A lone space stays apart, for `from_pdf` to judge.
_PLAIN_TEXT = rb"<w:t>(?! <)[^<]++</w:t></w:r>"
_RUNS_ALIKE = re.compile(rb'(<w:r f="\d+">)%b(?:\1%b)+' % (_PLAIN_TEXT, _PLAIN_TEXT))
_SPELLING = re.compile(rb"<w:proofErr [^<>]*+(?<=/)>")
_SHADING = re.compile(rb"<w:shd [^<>]*/>")
# These nest, refer to other parts or are no plain XML, and so stay where they are.
_STAYS = re.compile(rb"Change|sectPr|xmlns|-->")
# Empty elements that are only about looks.
_LOOKS = re.compile(
    rb"<w:(?:s(?:zCs|pacing|mallCaps|napToGrid)|l(?:ang|eft)|cnfStyle|b(?:Cs|ottom|etween)"
    rb"|t(?:op|ab|cW|blW)|p(?:ageBreakBefore|osition)|ke(?:epNext|epLines|rn)|w|vAlign"
    rb"|r(?:tl|ight)|i(?:Cs|nside[HV])"
    rb"|widowControl) w:[^<>]*+(?<=/)>"
)
# Of a run's fonts, those for letters and for Chinese may mark a heading, or be of symbols.
_OTHER_FONTS = re.compile(rb' w:(?:hint|hAnsi|hAnsiTheme|cs|cstheme)="[^"]*"')
_WRAPPER = b'<w:formats xmlns:w="%b">%%b</w:formats>' % W[1:-1].encode()


class SharedProperties:
    """Cuts the properties out of a file's parts, and gives them back by number."""

    def __init__(self) -> None:
        self._numbers: dict[bytes, int] = {}
        self._written: list[bytes] = []
        self._parsed: dict[str, Node | None] = {}
        # It gets past the prefixes of extensions, which only the part's root declares.
        self._parser = etree.XMLParser(recover=True, resolve_entities=False)

    def trim(self, data: bytes) -> bytes:
        pieces = _OWNER.split(data)
        if len(pieces) == 1:
            return _trim_definitions(data)
        owners = list(zip(pieces[1::4], pieces[2::4], pieces[3::4], strict=True))
        starts = {owner: self._start(*owner) for owner in dict.fromkeys(owners)}
        pieces[1::4] = map(starts.__getitem__, owners)
        del pieces[3::4], pieces[2::3]
        return _RUNS_ALIKE.sub(_one_run, _SPELLING.sub(b"", b"".join(pieces)))

    def _start(self, name: bytes, properties: bytes | None, after: bytes | None) -> bytes:
        if after == b"</w:r>":
            return b"" if name == b"r" else after
        return self._start_tag(name, properties) + (b"<w:t>" if after else b"")

    def _start_tag(self, name: bytes, properties: bytes | None) -> bytes:
        properties = _OTHER_FONTS.sub(b"", _LOOKS.sub(b"", properties or b""))
        properties = properties.replace(b"<w:rFonts/>", b"")
        if properties not in self._numbers:
            is_utf8 = properties.decode(errors="ignore").encode() == properties
            if not properties or not is_utf8 or _STAYS.search(properties):
                return b"<w:%b>%b" % (name, properties)
            self._numbers[properties] = len(self._written)
            self._written.append(properties)
        return b'<w:%b %b="%d">' % (name, NUMBER.encode(), self._numbers[properties])

    def numbered(self, number: str) -> Node | None:
        if number not in self._parsed:
            is_ours = number.isdecimal() and int(number) < len(self._written)
            written = self._written[int(number)] if is_ours else b""
            self._parsed[number] = next(iter(etree.XML(_WRAPPER % written, self._parser)), None)
        return self._parsed[number]

    def of(self, owner: Node) -> Node | None:
        """The properties of a run, a paragraph or a cell, wherever they are."""
        if number := owner.get(NUMBER):
            return self.numbered(number)
        return next(owner.iterchildren(f"{owner.tag!s}Pr"), None)


def _one_run(runs: re.Match[bytes]) -> bytes:
    return runs[0].replace(b"</w:t></w:r>%b<w:t>" % runs[1], b"")


def _trim_definitions(data: bytes) -> bytes:
    """Of styles, numbering or settings."""
    if b"</w:numbering>" in data[-40:]:
        return without(data, b"w:rPr") if b"Change" not in data else data
    data = without(without(data, b"w:rsids"), b"w:latentStyles")
    return without(data, b"w:tblStylePr", but=_SHADING)
