"""Hand the glyphs round a page's mathematics to analysis, and make each formula one run."""

from collections.abc import Callable
from functools import lru_cache
from itertools import zip_longest

import numpy as np
from pypdfium2.raw import FPDF_PAGEOBJ_TEXT

from doclane.converters.pdf.characters import FIRST_CJK, Characters
from doclane.converters.pdf.math_fonts import math_font
from doclane.converters.pdf.math_ink import equals_signs, is_for_math, math_signs
from doclane.converters.pdf.runs import ASCENT, DESCENT, MAX_SLOPE, MIN_SIZE
from doclane.document.box import Box
from doclane.engines.pdfium.frame import Frame, transform_boxes
from doclane.engines.pdfium.native import Flags, Floats, Ints
from doclane.engines.pdfium.objects import PageObjects
from doclane.pages.content import Face, PageContent, Run, Style
from doclane.pages.formulas.atoms import Glyph
from doclane.pages.formulas.typeset import Found, take_typeset

# In ems.
REACH = 2.6  # of a formula, over and under its signs
BEARING = 0.15  # beside the ink; some fonts give every glyph the width of a Chinese character
LETTER_GAP, WORD_GAP = 0.14, 0.7
MAX_LARGE_BRACKETS = 200
MANY_SIGNS = 3  # that show a page to be mathematical
MAX_SIGNS = 4000  # on one page; more are a chart's markers

_SIGN, _LETTER, _DIGIT, _CHINESE, _STOP = range(5)
_STAND_IN = "formula "  # the name of the font of the character that keeps a formula's place


def with_formulas(
    characters: Characters,
    frame: Frame,
    content: PageContent,
    objects: PageObjects,
    build_runs: Callable[[Characters], list[Run]],
) -> list[Run]:
    """The page's runs. `content` must have its rules and shapes, and loses those of formulas."""
    formulas = find_formulas(characters, frame, content, objects)
    if not formulas:
        return build_runs(characters)
    runs = build_runs(_with_stand_ins(characters, formulas))
    for run, following in zip_longest(runs, runs[1:]):
        if run.style.font.startswith(_STAND_IN):
            _put_formula(run, formulas[int(run.style.font.removeprefix(_STAND_IN))])
            # PDFium also sees a space between a script and the full stop after it.
            if following and following.text[0].isalnum():
                run.text += " " * (following.left - run.right > LETTER_GAP * run.size)
    return runs


def find_formulas(
    characters: Characters, frame: Frame, content: PageContent, objects: PageObjects
) -> list[Found]:
    glyphs = _glyphs(characters, frame, content) if characters.inks.size else []
    glyphs += _lost_brackets(glyphs, objects, frame)
    return take_typeset(glyphs, content) if glyphs else []


def _with_stand_ins(characters: Characters, formulas: list[Found]) -> Characters:
    """One character stays of each formula, so that it keeps its place in the order of drawing."""
    changed = characters.take(np.arange(len(characters)))
    changed.styles, changed.paints = list(characters.styles), list(characters.paints)
    places = [place for formula in formulas for place in formula.places]
    firsts = [min(formula.places) for formula in formulas]
    starts = np.cumsum([0, *(len(formula.places) for formula in formulas[:-1])])
    boxes = characters.boxes[places]
    changed.boxes[firsts, :2] = np.minimum.reduceat(boxes[:, :2], starts)
    changed.boxes[firsts, 2:] = np.maximum.reduceat(boxes[:, 2:], starts)
    kept = np.ones(len(characters), bool)
    kept[places] = False
    kept[firsts] = True
    for number, first in enumerate(firsts):
        style = characters.styles[characters.style_ids[first]]
        changed.paints.append(characters.paints[characters.style_ids[first]])
        changed.codes[first], changed.style_ids[first] = ord("x"), len(changed.styles)
        changed.styles.append(Style(f"{_STAND_IN}{number}", math=True, color=style.color))
    return changed.take(kept)


def _put_formula(run: Run, formula: Found) -> None:
    typeset = formula.typeset
    run.text, run.starts, run.typeset = formula.text, None, typeset
    run.left, run.right, run.size = typeset.ink.left, typeset.ink.right, round(formula.size, 2)
    run.top = formula.baseline - ASCENT * formula.size
    run.bottom = formula.baseline + DESCENT * formula.size
    run.style = run.style._replace(font=_STAND_IN.strip())


def _glyphs(characters: Characters, frame: Frame, content: PageContent) -> list[Glyph]:
    a, b, c, d, e, f = characters.matrices.T
    p, q, r, s, _, u = frame.matrix
    across, baselines = a * p + b * r, e * q + f * s + u
    # A bracket may be stretched upwards, so the lesser scale is the size of its type.
    sizes = np.minimum(across, np.abs(c * q + d * s))
    inks = transform_boxes(characters.inks, frame.matrix)
    is_mono = np.array([style.mono for style in characters.styles])[characters.style_ids]
    usable = (np.abs(a * q + b * s) <= MAX_SLOPE * across) & (sizes >= MIN_SIZE)
    usable &= (baselines > 0) & (baselines < content.height)
    seeds = np.flatnonzero(_seeds(characters, inks, content) & usable & ~is_mono)
    if not 0 < len(seeds) < MAX_SIGNS:
        return []
    reach = REACH * sizes[seeds]
    places = np.flatnonzero(
        usable & _covered(baselines, inks[seeds, 1] - reach, inks[seeds, 3] + reach)
    )
    near = characters.take(places)
    boxes, inks, sizes = transform_boxes(near.boxes, frame.matrix), inks[places], sizes[places]
    baselines = baselines[places]
    opens, spaced = _tokens(near, places, boxes, baselines, sizes)
    inks[:, 0] = np.clip(boxes[:, 0], inks[:, 0] - BEARING * sizes, inks[:, 0])
    inks[:, 2] = np.clip(boxes[:, 2], inks[:, 2], inks[:, 2] + BEARING * sizes)

    firsts = np.flatnonzero(opens)
    offsets = np.arange(len(places)) + np.cumsum(spaced)
    codes = np.full(offsets[-1] + 1, 0x20, "<u4")
    codes[offsets] = near.codes
    text = codes.tobytes().decode("utf-32-le")
    corners = np.minimum.reduceat(inks[:, :2], firsts), np.maximum.reduceat(inks[:, 2:], firsts)
    lasts = np.append(firsts[1:], len(places)) - 1
    looks = list(map(_looks, near.styles))
    # Founder's fonts tell nothing of their type, and a few of its letters are likely variables.
    style_ids = np.where(
        _were_wide(near)[firsts] & (lasts - firsts < 3), -1, near.style_ids[firsts]
    )
    looks.append(("italic", False, False))
    return [
        Glyph(text[start:end], Box._make(box), baseline, size, range(i, j), *looks[style])
        for start, end, box, baseline, size, style, i, j in zip(
            offsets[firsts].tolist(),
            (offsets[lasts] + 1).tolist(),
            np.hstack(corners).tolist(),
            baselines[firsts].tolist(),
            sizes[firsts].tolist(),
            style_ids.tolist(),
            places[firsts].tolist(),
            (places[lasts] + 1).tolist(),
            strict=True,
        )
    ]


def _lost_brackets(glyphs: list[Glyph], objects: PageObjects, frame: Frame) -> list[Glyph]:
    """TeX's largest "(" has the code of a space, and PDFium drops a space that follows a gap."""
    large = [g for g in glyphs if g.text in ("(", ")") and g.math and g.box.height > 2 * g.size]
    if (
        2 * sum(glyph.text == "(" for glyph in large) >= len(large)
        or len(large) > MAX_LARGE_BRACKETS
    ):
        return []
    bounds = transform_boxes(objects.bounds(objects.of_kind(FPDF_PAGEOBJ_TEXT)), frame.matrix)
    lost: list[Glyph] = []
    for closing in large:
        _, top, _, bottom = closing.box
        is_alike = np.abs(bounds[:, [1, 3]] - (top, bottom)).max(1) < 0.2
        width = 0.7 * closing.box.width
        # It may be drawn together with the bracket before it, or after it.
        lefts = [*bounds[is_alike, 0].tolist(), *(bounds[is_alike, 2] - width).tolist()]
        for box in (Box(left, top, left + width, bottom) for left in lefts):
            if not any(glyph.box.holds_centre(box) for glyph in (*lost, *glyphs)):
                lost.append(closing._replace(text="(", box=box, places=range(0)))
    return lost


def _seeds(characters: Characters, inks: Floats, content: PageContent) -> Flags:
    """Signs of mathematics. An equals sign is one beside a bar, or if there may be variables."""
    codes = characters.codes
    seeds = math_signs(codes, characters.style_ids, characters.styles)
    if np.count_nonzero(seeds) >= MANY_SIGNS:  # TeX takes these two from the font of the text
        seeds |= equals_signs(codes) | (codes == ord("+"))
        return seeds
    equals = np.flatnonzero(equals_signs(codes) & ~seeds)
    greek = (codes >= ord("α")) & (codes <= ord("ω"))
    if len(equals) and (0 < greek.mean() < 0.2 or _were_wide(characters).any()):
        seeds[equals] = True
        seeds |= greek
    elif len(equals) and content.rules and len(equals) * len(content.rules) < 1e6:
        left, top, right, bottom = inks[equals].T[:, :, None]
        rules, width = np.array(content.rules).T, right - left
        is_level = (rules[1] > top - width / 4) & (rules[3] < bottom + width / 4)
        is_near = (rules[0] < right + 12 * width) & (rules[2] > left - 2 * width)
        seeds[equals] = (is_level & is_near).any(1)
    return seeds


def _were_wide(characters: Characters) -> Flags:
    """The Latin letters that the file gives as full-width ones."""
    return (characters.claims >= ord("Ａ")) & (characters.claims <= ord("ｚ"))


def _covered(values: Floats, starts: Floats, ends: Floats) -> Flags:
    return np.searchsorted(np.sort(starts), values) > np.searchsorted(np.sort(ends), values)


def _tokens(
    near: Characters, places: Ints, boxes: Floats, baselines: Floats, sizes: Floats
) -> tuple[Flags, Flags]:
    """Which characters open a glyph, and which have a space before them within one.

    Letters make words, and words with no sign near them make phrases, so prose costs little.
    """
    codes, inverse = np.unique(near.codes, return_inverse=True)
    classes = np.array(list(map(_class_of, codes.tolist())))[inverse]
    are_signs = np.array([_has_variables(style) for style in near.styles])[near.style_ids]
    in_math = np.array(list(map(is_for_math, near.styles)))[near.style_ids]
    classes[(classes == _LETTER) & (are_signs | (in_math & (near.codes > 0x7F)))] = _SIGN
    gaps = (boxes[1:, 0] - boxes[:-1, 2]) / sizes[1:]
    on_line = (np.diff(places) == 1) & (gaps < WORD_GAP)
    on_line &= boxes[1:, 0] > boxes[:-1, 0] - WORD_GAP * sizes[1:]
    on_line &= (np.abs(np.diff(baselines)) < 0.05 * sizes[1:]) & (np.abs(np.diff(sizes)) < 0.1)
    spaced = near.spaced[1:] | (gaps > LETTER_GAP)
    looks = list(map(_looks, near.styles))  # a ligature may be in a font of its own
    look_ids = np.array(list(map(looks.index, looks)))[near.style_ids]
    in_word = on_line & (np.diff(look_ids) == 0) & (np.diff(classes) == 0)
    in_word &= (classes[1:] == _CHINESE) | (~spaced & np.isin(classes[1:], (_LETTER, _DIGIT)))
    is_selector = (near.codes[1:] >> 4 == 0xFE0) & on_line  # of a sign's size
    opens = np.concatenate([[True], ~(in_word | is_selector)])

    firsts = np.flatnonzero(opens)
    is_lone = np.diff(firsts, append=len(opens)) == 1
    is_marked = np.array([style.italic or style.bold for style in near.styles])[near.style_ids]
    may_vary = (is_lone & is_marked[firsts]) | _were_wide(near)[firsts]
    may_vary &= classes[firsts] == _LETTER
    is_plain = np.isin(classes[firsts], (_LETTER, _CHINESE, _STOP)) & ~may_vary & ~in_math[firsts]
    # A word beside a script is no longer plain, and neither is the script.
    near_sign = np.convolve(~is_plain, np.ones(5))[2:-2] > 0
    opens[firsts[1:]] = near_sign[1:] | near_sign[:-1] | ~on_line[firsts[1:] - 1]
    return opens, np.concatenate([[False], spaced & (classes[1:] != _CHINESE)]) & ~opens


@lru_cache(8192)
def _class_of(code: int) -> int:
    character = chr(code)
    if character in ",.;，；":
        return _STOP
    if character.isdecimal() and code < 0xFFFF:
        return _DIGIT
    if character.isalpha() and (code < 0x2B0 or 0x400 <= code < 0x2000 or 0xFB00 <= code < 0xFF5B):
        return _LETTER
    return _CHINESE if FIRST_CJK <= code < 0xD7FF and character not in "〈〉" else _SIGN


def _has_variables(style: Style) -> bool:
    return is_for_math(style) and _looks(style)[0] != "upright"


@lru_cache(1024)
def _looks(style: Style) -> tuple[Face, bool, bool]:
    """The face of a font's letters, whether it is bold, and whether it is for mathematics."""
    font, name = math_font(style.font), style.font.lower()
    is_italic = style.italic or "ital" in name or "slant" in name
    face: Face = (font and font.face) or ("italic" if is_italic else "upright")
    is_bold = style.bold or any(m in name for m in ("mib", "bmi", "bsy", "eurb"))
    return face, is_bold, is_for_math(style)
