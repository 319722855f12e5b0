"""Formulas as TeX and Word set them: large signs hang from their baselines, and come in pieces."""

import numpy as np
import pytest

from doclane.converters.pdf.fonts import style_named
from doclane.converters.pdf.math_fonts import mend_math_codes
from doclane.document import Page
from doclane.document.box import Box
from doclane.pages.content import PageContent, Run
from doclane.pages.formulas.atoms import Glyph
from doclane.pages.formulas.printed import take_printed
from doclane.pages.formulas.typeset import take_typeset
from doclane.pages.lines import build_lines


def glyph(text, left, baseline=100, size=10, face="italic", ink=None, width=None):
    top, bottom = ink or (baseline - 0.45 * size, baseline)
    box = Box(left, top, left + (width or size / 2), bottom)
    return Glyph(text, box, baseline, size, range(0), face, False, True)


def read(glyphs, rules=()):
    numbered = [each._replace(places=range(at, at + 1)) for at, each in enumerate(glyphs)]
    content = PageContent(Page(1), 600, 800, rules=[Box(*rule) for rule in rules])
    (found,) = take_typeset(numbered, content)
    assert sorted(found.places) == list(range(len(glyphs)))
    assert content.rules == []
    return found.typeset.latex


def stack(pieces, left):
    return [
        glyph(piece, left, 82 + 10 * at, ink=(82 + 10 * at, 92.1 + 10 * at))
        for at, piece in enumerate(pieces)
    ]


def test_pieces_make_the_brackets_of_a_matrix():
    cells = [glyph(letter, 16, 88 + 12 * at) for at, letter in enumerate("abc")]

    assert read([*stack("⎛⎜⎝", 10), *cells, *stack("⎞⎟⎠", 22)]) == (
        r"\begin{pmatrix}a \\ b \\ c\end{pmatrix}"
    )


def test_a_root_takes_its_bar_and_its_degree():
    glyphs = [glyph("3", 12, 96, 5), glyph("√", 10, 92, ink=(92, 102), width=8), glyph("x", 18)]

    assert read(glyphs, [(18, 92, 23, 92)]) == r"\sqrt[3]{x}"


def test_a_fraction_is_built_before_the_wider_one_that_holds_it():
    glyphs = [glyph("a", 20, 93), glyph("b", 20.7, 105, 7), glyph("c", 20.7, 112, 7)]

    assert read(glyphs, [(19, 97.4, 26, 97.4), (20.5, 106.5, 24.5, 106.5)]) == (
        r"\frac{a}{\frac{b}{c}}"
    )


@pytest.mark.parametrize(
    ("first", "second", "overlap", "latex"),
    [("\u0338", "=", 5, r"\neq"), ("=", "⇒", 1.7, r"\Longrightarrow"), ("↦", "→", 5, r"\mapsto")],
)
def test_signs_that_are_printed_over_one_another_are_one(first, second, overlap, latex):
    signs = [glyph(first, 17), glyph(second, 22 - overlap)]

    assert read([glyph("a", 10), *signs, glyph("b", 30 - overlap)]) == f"a{latex} b"


@pytest.mark.parametrize(
    ("text", "face", "latex"),
    [
        ("R", "double-struck", r"\mathbb{R}"),
        ("L", "script", r"\mathcal{L}"),
        ("𝔤", "upright", r"\mathfrak{g}"),
        ("𝐱", "upright", r"\mathbf{x}"),
        ("𝜖", "upright", r"\epsilon"),
        ("\ufffd", "upright", None),
    ],
)
def test_a_letter_keeps_its_alphabet(text, face, latex):
    assert read([glyph("a", 10), glyph(text, 15, face=face)]) == (latex and f"a{latex}")


@pytest.mark.parametrize(
    ("font", "code", "is_unmapped", "sign"),
    [
        ("CMEX10", 0x58, True, "∑"),
        ("CMEX10", 0x58, False, "∑"),  # a map that gives the code for the character
        ("LMMathExtension10-Regular", 0, False, "("),
        ("txsy", 0x30, True, "′"),
        ("CMMI10", 0x60, True, "ℓ"),
        ("SymbolMT", ord("q"), False, "θ"),
        ("SymbolMT", 0xF8EE, False, "⎡"),
        ("MT-Extra", 0xF04C, False, "⋯"),
    ],
)
def test_the_glyphs_of_fonts_for_mathematics_are_named(font, code, is_unmapped, sign):
    codes, unmapped = np.array([code]), np.array([is_unmapped])

    mend_math_codes(codes, unmapped, np.array([0]), [style_named(font)], lambda font: {})

    assert (chr(codes[0]), unmapped[0]) == (sign, False)


def test_the_number_of_a_glyph_in_a_subset_of_symbol_is_not_taken_for_its_code():
    codes, unmapped = np.array([0x78]), np.array([True])

    mend_math_codes(codes, unmapped, np.array([0]), [style_named("SymbolMT")], lambda font: {})

    assert unmapped[0]


def test_a_short_numbered_heading_is_no_part_of_the_formula_under_it():
    rows = [("1.4 安全约束", 100), ("Pa ≤ Pb ≤ Pc", 111)]
    lines = build_lines([Run(text, 50, y, 130, y + 10, 10) for text, y in rows])

    [formula], [heading] = take_printed(lines)

    assert ([line.text for line in formula], heading.text) == (["Pa ≤ Pb ≤ Pc"], "1.4 安全约束")
