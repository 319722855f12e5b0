"""Documents of little else than tables, each with a grid, and of what looks like them."""

import random
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path

from training.generated.look_alikes import LOOK_ALIKES
from training.generated.typesetter import SONG, Look, Type, Typesetter, Word, width_of
from training.generated.words import Writer
from training.labels import LabelledDocument

BLOCKS = 8  # in a document
_WIDTHS = {"number": 5, "serial": 3, "term": 9, "name": 9, "item": 16, "sentence": 14, "tick": 4}
_WIDTHS |= {"value": 10, "word": 7, "year": 8, "gloss": 18}
_COLUMNS = {
    "results": (("term", "name", "serial"), ("number",) * 8 + ("tick", "term")),
    "statement": (("item",), ("number",)),
    "list": (("serial", "name", "term"), ("name", "term", "number", "sentence", "tick")),
    "fields": (("name",), ("value",)),
    "words": (("word",), ("word",)),
    "names": (("name", "word"), ("name", "name", "word", "gloss")),
    "series": (("year",), ("number",)),
    "glossary": (("name", "term"), ("sentence", "sentence", "name", "gloss")),
}
"""For each kind of table, what its first column may hold, and what the others."""

Cell = list[list[Word]]
Row = tuple[list[str], bool, float]  # its texts, whether they are bold, and its indent


def generate_table_sheet(path: Path, seed: int) -> LabelledDocument:
    chance = random.Random(f"tables {seed}")
    writer = Writer(chance, chinese=chance.random() < 0.3)
    family = SONG if writer.chinese else chance.choice(("Times", "Helvetica") * 4 + ("Courier",))
    type = Type(family, chance.choice((8, 9, 10, 11)))
    sheet = Typesetter(path, (595, 842), chance.randint(45, 80), chance)
    sheet.set_columns(chance.choice((1, 1, 2)))
    look = Look(type, chance.choice((1.2, 1.2, 1.5)), "justified", below=chance.uniform(0.3, 1.5))
    for number in range(1, BLOCKS + 1):
        sheet.paragraph(writer.paragraph(2), look, sheet.label("text"))
        if chance.random() < 0.6:
            chance.choice(LOOK_ALIKES)(sheet, writer, type)
            sheet.paragraph(writer.paragraph(2), look, sheet.label("text"))
        if chance.random() < 0.4:
            caption = f"{writer.caption_label(table=True)} {writer.name(2)}"
            sheet.paragraph(caption, Look(type, below=0.6), sheet.label("caption"))
        _Table(sheet, writer, type, number).draw()
    sheet.save()
    name = f"tables-{seed:03}"
    return LabelledDocument("generated", name, path, ["table boxes"], sheet.labels, sheet.pieces)


class _Table:
    """One table, with the habits that it keeps from row to row."""

    def __init__(self, sheet: Typesetter, writer: Writer, type: Type, number: int) -> None:
        chance = self._chance = sheet.chance
        self._sheet, self._writer, self._type, self._number = sheet, writer, type, number
        self._kind = chance.choice(list(_COLUMNS))
        first, others = _COLUMNS[self._kind]
        count = chance.randint(1, {"glossary": 2, "fields": 1, "names": 3}.get(self._kind, 7))
        self._columns = [chance.choice(first), *chance.choices(others, k=count)]
        widths = [type.size * _WIDTHS[kind] * chance.uniform(1, 1.7) for kind in self._columns]
        while sum(widths) > 1.2 * sheet.measure and len(widths) > 2:
            del widths[-1], self._columns[-1]
        scale = min(1, sheet.measure / sum(widths))
        self._starts = [0, *accumulate(scale * width for width in widths)]
        self._inset = type.size * chance.choice((0.4, 0.55, 0.55, 0.6))
        self._pitch = type.size * chance.choice((1.15, 1.2, 1.2, 1.35, 1.6))
        self._padding = type.size * chance.choice((0, 0, 0.1, 0.25, 0.5, 1))
        self._drop = chance.choice((0, 0, 0.5, 1 if self._kind == "statement" else 0))
        self._place = chance.choice((0, 0.5, 1))
        self._indent = chance.choice((0, 0, type.size))  # of the rows of a group
        self._is_lower = chance.random() < 0.2
        self._blanks = chance.choice((0, 0, 0, 0, 0, 0.1, 0.1, 0.3, 0.3, 1))
        self._has_sides = chance.random() < 0.75
        self._groups = chance.choice((0, 0.15, 0.25))  # share of rows that only name a group
        self._repeats = chance.choice((0, 0, 0, 0.6))  # and of those under an unchanged name

    def draw(self) -> None:
        rows = list(self._rows())
        if self._chance.random() < 0.4:
            self._fit_columns(rows)
        self._sheet.need(6 * self._pitch)
        for row in rows:
            self._draw_row(*row)
        self._sheet.y += self._type.size * self._chance.uniform(0.3, 2)

    def _rows(self) -> Iterator[Row]:
        chance, writer = self._chance, self._writer
        bold = chance.random() < 0.6
        if chance.random() < (0.35 if self._kind in ("fields", "words", "names") else 0.8):
            yield [writer.name() for _ in self._columns], bold, 0
        for row in range(1, chance.randint(2, chance.choice((6, 14, 14)))):
            if self._kind != "glossary" and chance.random() < self._groups:
                name = writer.name(chance.choice((1, 1, 2))) + writer.colon * (
                    chance.random() < 0.4
                )
                yield [name], bold and chance.random() < 0.7, 0
            texts = [self._text(kind, row) for kind in self._columns]
            texts[1:] = [text * (chance.random() >= self._blanks) for text in texts[1:]]
            texts[0] *= row == 1 or len(texts) < 3 or chance.random() >= self._repeats
            yield texts, False, self._indent * bool(self._groups)

    def _fit_columns(self, rows: list[Row]) -> None:
        """Browsers and TeX make a column no wider than its longest text."""
        needs = [0.0] * len(self._columns)
        for texts, bold, indent in rows:
            for column, text in enumerate(texts):
                width = self._type._replace(bold=bold).width(text) + indent * (not column)
                needs[column] = max(needs[column], width + 2 * self._inset + 0.1)
        widths = [
            min(need, b - a) for need, (a, b) in zip(needs, pairwise(self._starts), strict=True)
        ]
        self._starts = [0, *accumulate(needs if sum(needs) < self._sheet.measure else widths)]

    def _text(self, kind: str, row: int) -> str:
        chance, writer = self._chance, self._writer
        if kind == "number":
            forms = (writer.number(), "-", f"({writer.number()})", f"{writer.number()} kg")
            return chance.choices(forms, (20, 1, 1, 1))[0]
        if kind == "value":
            forms = (writer.number(), writer.date(), f"www.site{row}.example", writer.name())
            return chance.choices((*forms, f"{forms[0]} {writer.phrase()}"), (4, 1, 1, 3, 3))[0]
        if kind == "word":
            return writer.phrase().split()[-1][:9]
        if kind in ("serial", "year"):
            return str(row + 1990 * (kind == "year"))
        if kind == "gloss":
            text = writer.phrase(chance.choice((1, 2, 2)))
            return text if self._is_lower else text[0].upper() + text[1:]
        if kind == "tick":
            return chance.choice(("Yes", "No", "x", "-"))
        if kind == "sentence":
            return writer.sentence(chance.choice((None, ""))) if row % 3 else writer.name(2)
        text = writer.name(chance.choice((1, 1, 2, 3, 4)) if kind == "item" else 1)
        if kind == "term":
            text = chance.choice(("", "", "", "+ ", "w/o ")) + text.split()[-1][:9]
            text += chance.choice(("", "", f"-{row}", " (ours)", "_id"))
        return text.lower() if self._is_lower else text

    def _draw_row(self, texts: list[str], bold: bool, indent: float) -> None:
        sheet, type, inset = self._sheet, self._type._replace(bold=bold), self._inset
        starts = [indent, *self._starts[1:]]
        cells: list[Cell] = [
            list(filter(None, sheet.wrap([(text, type)], b - a - 2 * inset)))
            for text, a, b in zip(texts, starts, starts[1:], strict=False)
        ]
        most = max(1, *map(len, cells))
        height = self._pitch * most + self._padding
        sheet.need(height)
        edges = [sheet.left + (sheet.measure - self._starts[-1]) / 2 + x for x in self._starts]
        for column, lines in enumerate(cells):
            label = sheet.label("cell", table=self._number)
            top = sheet.y + self._padding / 2 + self._drop * (most - len(lines)) * self._pitch
            place = self._place * (self._columns[column] in ("number", "tick", "value"))
            for index, line in enumerate(lines):
                slack = edges[column + 1] - edges[column] - 2 * inset - width_of(line)
                baseline = top + (index + 0.5) * self._pitch + 0.3 * type.size
                x = edges[column] + inset + place * slack + indent * (not column)
                sheet.draw(line, x, baseline, label)
        for y in (sheet.y, sheet.y + height):
            sheet.rule(edges[0], y, edges[-1], y)
        for x in edges if self._has_sides else edges[1:-1]:
            sheet.rule(x, sheet.y, x, sheet.y + height)
        sheet.y += height
