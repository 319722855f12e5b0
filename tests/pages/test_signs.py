"""A page warns where its finished blocks show that it may have been misread."""

import pytest

from doclane.document.box import Box
from doclane.pages.check.signs import doubt_reading
from doclane.pages.order import Placed
from doclane.pages.result import Block

SENTENCE = "The warden counted every mooring after the storm."
REST = "and the night crew cleared the slipway of weed."
NAMES = ["Berth", "Owner", "Vessel", "Port", "Flag", "Agent"]


def doubts(pieces):
    """Each piece is a text, its left, its top and its place in the order of drawing."""
    items = [
        Placed(Block("text", text, Box(x, y, x + 5 * len(text), y + 10)), order)
        for text, x, y, order in pieces
    ]
    doubt_reading(items)
    return [item.block.doubt for item in items if item.block.doubt]


def stacked(texts):
    return [(text, 60, 100 + 20 * n, n) for n, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("pieces", "doubt"),
    [
        (stacked(["North 1,240 95", "South 310 12.5"]), "rows of numbers"),
        ([(x, 60 + 200 * (n // 3), 100 + 20 * (n % 3), n) for n, x in enumerate(NAMES)], "labels"),
        ([(SENTENCE, 260 * n, 100, 2 - n) for n in range(3)], "another order"),
        (stacked([SENTENCE, REST] * 4), "cut in two"),
    ],
)
def test_a_sign_of_misreading_is_named(pieces, doubt):
    (found,) = doubts(pieces)
    assert doubt in found


@pytest.mark.parametrize(
    "pieces",
    [
        stacked([*NAMES, SENTENCE, "Founded in 1902 1903", "Revised in 2019 2021"]),
        stacked(["Phone: +1 415 853 2100", "Phone: +1 415 812 4816"]),
        stacked(["Marsh, A. 1999, Tides, 514, 12", "Stone, B. 2004, Quays, 349, 146"]),
        [(x, 60 + 200 * (n % 3), 100 + 20 * (n // 3), n) for n, x in enumerate(NAMES)],
        [(SENTENCE, 260 * n, 100, n) for n in range(3)],
        [(x, 60 + 200 * (n % 2), 100 + 20 * (n // 2), n) for n, x in enumerate(NAMES)],
        [(SENTENCE, 60, 100 + 20 * n, 2 - n) for n in range(3)],
    ],
)
def test_plain_text_raises_no_doubt(pieces):
    assert doubts(pieces) == []
