"""Read the names that a page's fonts give their glyphs, which PDFium does not tell.

Distiller and Ghostscript number the glyphs of TeX's fonts anew, and then only the names are true.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from doclane.engines.pdfium.source import PdfSource

if TYPE_CHECKING:
    import pikepdf

DEEPEST_FORM = 3

_SIZE = re.compile(r"([bB]igg?|text|display|wide(r|st)?)$")
# Those of TeX's names, less their size, that are not in Adobe's list or mean otherwise there.
_TEX_PAIRS = """
    floorleft:⌊ floorright:⌋ ceilingleft:⌈ ceilingright:⌉ angbracketleft:⟨ angbracketright:⟩
    vextendsingle:| vextenddouble:‖ bardbl:‖ hat:ˆ contintegral:∮ coproduct:∐ union:⋃
    intersection:⋂ unionsq:⨆ unionmulti:⨄ logicaland:⋀ logicalor:⋁ circledot:⨀ circleplus:⨁
    circlemultiply:⨂ parenlefttp:⎛ parenleftex:⎜ parenleftbt:⎝ parenrighttp:⎞ parenrightex:⎟
    parenrightbt:⎠ bracketlefttp:⎡ bracketleftex:⎢ bracketleftbt:⎣ bracketrighttp:⎤
    bracketrightex:⎥ bracketrightbt:⎦ bracelefttp:⎧ braceleftmid:⎨ braceleftbt:⎩ bracerighttp:⎫
    bracerightmid:⎬ bracerightbt:⎭ braceex:⎪ radicalbt:⎷ radicalvertex:⏐ radicaltp:⏐
    negationslash:\u0338 mapsto:↦ prime:′ owner:∋ lessmuch:≪ greatermuch:≫ similarequal:≃
    equivasymptotic:≍ precedesequal:⪯ followsequal:⪰ follows:≻ circleminus:⊖ diamondmath:⋄
    triangle:△ triangleinv:▽ latticetop:⊤ nabla:∇ epsilon1:ϵ rho1:ϱ pi1:ϖ lscript:ℓ vector:\u20d7
    star:⋆ triangleleft:◁ triangleright:▷ turnstileleft:⊢ turnstileright:⊣ lessorsimilar:≲
    greaterorsimilar:≳ lessorequalslant:⩽ greaterorequalslant:⩾ defines:≜ square:□ squaresolid:■
    planckover2pi1:ℏ check:✓
"""
_TEX_NAMES = dict(pair.split(":") for pair in _TEX_PAIRS.split())


@lru_cache(1024)
def sign_named(name: str) -> str:
    """Empty if the name is not known."""
    from fontTools.agl import toUnicode

    stem = _SIZE.sub("", name)
    sign = _TEX_NAMES.get(stem) or toUnicode(stem)
    return sign if len(sign) == 1 else ""


def glyph_names(source: PdfSource, number: int, font: str) -> dict[int, str]:
    """By code. One that two subsets on the page name differently has an empty name."""
    import pikepdf

    names: dict[int, str] = {}
    if not source.objects:
        return names
    try:
        for each in _fonts(source.objects.pages[number - 1].obj, DEEPEST_FORM):
            if str(each.get("/BaseFont")).endswith(font):
                for code, name in _differences(each):
                    names[code] = name if names.get(code, name) == name else ""
    except (pikepdf.PdfError, LookupError, TypeError, ValueError, AttributeError):
        pass  # it is stricter than PDFium, and the codes are then the best that is known
    return names


def _fonts(owner: "pikepdf.Object", depth: int) -> Iterator["pikepdf.Object"]:
    if resources := owner.get("/Resources"):
        if fonts := resources.get("/Font"):
            yield from (font for _, font in fonts.items())
        if depth and (forms := resources.get("/XObject")):
            for _, form in forms.items():
                yield from _fonts(form, depth - 1)


def _differences(font: "pikepdf.Object") -> Iterator[tuple[int, str]]:
    import pikepdf

    encoding, code = font.get("/Encoding"), 0
    if isinstance(encoding, pikepdf.Dictionary):
        for entry in encoding.get("/Differences", []):
            if isinstance(entry, int):
                code = entry
            else:
                yield code, str(entry)[1:]
                code += 1
