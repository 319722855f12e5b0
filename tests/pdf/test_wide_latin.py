"""Latin that is coded as full-width, and the spaces round Chinese punctuation."""

import pytest
import uharfbuzz as hb

from tests.pdf.building import CHINESE, texts
from tests.pdf.false_fonts import NOTO

METRICS = hb.Font(hb.Face(hb.Blob.from_file_path(str(NOTO))))


def wide(text):
    return "".join(chr(ord(letter) + 0xFEE0) for letter in text)


def set_tightly(pdf, words, size=10):
    """As Founder's systems do: squares that overlap, and no character for a space."""
    x = 60
    for word in words.split():
        for letter in wide(word):
            left, _, width, _ = METRICS.get_glyph_extents(METRICS.get_nominal_glyph(ord(letter)))
            pdf.text(x - left * size / 1000, 200, letter, size, CHINESE)
            x += (width / 1000 + 0.07) * size
        x += 0.3 * size


@pytest.mark.parametrize("size", [8, 16])
def test_overlapping_squares_become_words(pdf, size):
    set_tightly(pdf, line := "SDP-based Method for 118 buses, in 2.5 s", size)

    assert texts(pdf.convert()) == [line]


def test_chinese_punctuation_stays_as_it_is(pdf):
    line = "依据{}，{}和（{}）：增长{}。"
    parts = ["IEEE-118", "GB/T", "3", "12.5%"]
    pdf.text(60, 200, line.format(*map(wide, parts)), font=CHINESE)

    assert texts(pdf.convert()) == [line.format(*parts)]


def test_the_pieces_of_a_tall_brace_are_no_ideographs(pdf):
    for at, (piece, name) in enumerate(zip("烄烅烆", ("max", "and", "min"), strict=True)):
        pdf.text(60, 200 + 14 * at, piece + wide(name), font=CHINESE)

    assert not set("烄烅烆") & set("".join(texts(pdf.convert())))


def test_no_space_follows_a_chinese_full_stop(pdf):
    pdf.text(60, 200, "码头关闭。", font=CHINESE)
    pdf.text(114, 200, "工期一个月。", 10.6, CHINESE)

    assert texts(pdf.convert()) == ["码头关闭。工期一个月。"]


def test_the_wide_stops_of_an_address_give_no_spaces(pdf):
    set_tightly(pdf, "Write to warden@quay. example. org today")

    assert texts(pdf.convert()) == ["Write to warden@quay.example.org today"]
