"""Look up the size and alignment of a paragraph. Only those that may be headings are asked for."""

from doclane.converters.common.archive import Node
from doclane.converters.common.ooxml.markup import W, integer
from doclane.converters.docx.markup import VAL
from doclane.converters.docx.styles import DocxStyle
from doclane.outline.flow import Setting

_TEXT, _SIZE, _ALIGNMENT, _PROPERTIES = W + "t", W + "sz", W + "jc", W + "pPr"


def setting_of(paragraph: Node, style: DocxStyle) -> Setting:
    half_points, alignment = style.half_points, style.alignment
    for text in paragraph.iter(_TEXT):
        if text.text and not text.text.isspace() and (run := text.getparent()) is not None:
            for size in run.iter(_SIZE):
                half_points = integer(size.get(VAL), half_points)
                break
            break
    if len(paragraph) and (properties := paragraph[0]).tag == _PROPERTIES:
        for stated in properties.iterchildren(_ALIGNMENT):
            alignment = stated.get(VAL, "")
    return Setting(half_points / 2, alignment == "center")
