"""What a page says does not depend on the order in which it was drawn."""

import random
import textwrap

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from tests.pdf.building import BOLD, CHINESE, Pdf

WORDS = [
    "harbour",
    "tide",
    "warden",
    "mooring",
    "storm",
    "crew",
    "slipway",
    "ferry",
    "island",
    "cargo",
    "pilot",
    "anchor",
    "beacon",
    "channel",
    "the",
    "a",
    "of",
    "and",
    "with",
    "before",
    "after",
    "counted",
    "cleared",
    "followed",
    "crossed",
    "northern",
    "early",
]
HAN = "港口潮汐船员泊位货物航道灯塔引航清理检查完成记录每日安全管理"


class Layout:
    """A page of random parts: the pieces to draw, and the text of each part in reading order."""

    def __init__(self, chance):
        self.chance, self.pieces, self.rules, self.texts = chance, [], [], []
        self.is_chinese = chance.random() < 0.3
        y = self.heading(60, 110)
        for part in chance.sample([self.columns, self.columns, self.table, self.items], 3):
            y = part(y) + 26

    def words(self, count):
        return " ".join(self.chance.choices(WORDS, k=count)).capitalize()

    def heading(self, x, y):
        self.texts.append(self.words(3))
        self.pieces.append((x, y, self.texts[-1], 16, BOLD))
        return y + 34

    def paragraph(self, x, y, width):
        if self.is_chinese:
            text = "".join(self.chance.choices(HAN, k=int(3.5 * width / 10))) + "。"
            lines = textwrap.wrap(text, int(width / 10))
        else:
            text = self.words(int(width / 9)) + "."
            lines = textwrap.wrap(text, int(width / 5))
        self.texts.append(text)
        font = CHINESE if self.is_chinese else "Helvetica"
        self.pieces += [(x, y + 12 * n, line, 10, font) for n, line in enumerate(lines)]
        return y + 12 * len(lines) + 10

    def columns(self, top):
        self.texts.append(self.words(2))
        self.pieces.append((60, top, f"{self.texts[-1]}", 13, BOLD))
        self.rules.append((60, top + 6, 540, top + 6))
        count = self.chance.choice([1, 2, 3])
        step = 500 / count
        return max(
            self.paragraph(x, self.paragraph(x, top + 24, step - 24), step - 24)
            for x in (60 + step * n for n in range(count))
        )

    def table(self, top):
        rows = [["Berth", "Tonnes", "Dues"]]
        rows += [[self.words(2), *map(str, self.chance.sample(range(9999), 2))] for _ in range(4)]
        self.texts.append("\n".join(map("\t".join, rows)))
        for y, row in enumerate(rows):
            self.pieces += [
                (64 + 140 * x, top + 18 * y + 13, text, 10, "Helvetica")
                for x, text in enumerate(row)
            ]
        if self.chance.random() < 0.6:
            self.rules += [(60, top + 18 * y, 480, top + 18 * y) for y in range(6)]
            self.rules += [(60 + 140 * x, top, 60 + 140 * x, top + 90) for x in range(4)]
        return top + 100

    def items(self, top):
        for number in range(3):
            self.texts.append(self.words(6))
            self.pieces.append((60, top + 14 * number, f"{number + 1}.", 10, "Helvetica"))
            self.pieces.append((80, top + 14 * number, self.texts[-1], 10, "Helvetica"))
        return top + 42


def in_words(pieces):
    for x, y, text, size, font in pieces:
        for word in textwrap.wrap(text, 3) if font == CHINESE else text.split():
            yield x, y, word, size, font
            x += stringWidth(word if font == CHINESE else word + " ", font, size)


def read(folder, pieces, rules):
    pdf = Pdf(folder)
    for piece in pieces:
        pdf.text(*piece)
    for rule in rules:
        pdf.rule(*rule)
    return [element.text for element in pdf.convert(images=False).elements]


@pytest.mark.parametrize("order", ["as read", "by rows", "backwards", "lines", "words"])
@pytest.mark.parametrize("seed", range(20))
def test_a_page_reads_the_same_in_whatever_order_it_was_drawn(tmp_path, seed, order):
    chance = random.Random(seed)
    layout = Layout(chance)
    pieces = list(in_words(layout.pieces)) if order == "words" else layout.pieces
    if order == "by rows":
        pieces.sort(key=lambda piece: (piece[1], piece[0]))
    elif order == "backwards":
        pieces.reverse()
    elif order != "as read":
        chance.shuffle(pieces)

    assert read(tmp_path, pieces, layout.rules) == layout.texts
