"""Write a document of a few pages from a seed."""

import random
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import get_args

from training.generated.margins import Margins
from training.generated.styles import GENRES, house_style, numbered
from training.generated.tables import draw_side_by_side, draw_table
from training.generated.typesetter import Look, Type, Typesetter, Word
from training.generated.words import Writer
from training.labels import LabelledDocument, Role, Subject

PAGES = 3
_MARKERS = ("{0}.", "{0})", "({0})", "({small})", "{small}.", "{small})")
_BULLETS = ("•", "•", "•", "–", "-", "o", "*")
_CHINESE_MARKERS = ("{0}、", "（{0}）", "{0}）", "{o}", "（{han}）", "{0}.", "●", "◆", "——")


def generate(path: Path, seed: int) -> LabelledDocument:
    author = Author(path, seed)
    author.write()
    sheet = author.sheet
    trusted = list(get_args(Subject))
    return LabelledDocument("generated", path.stem, path, trusted, sheet.labels, sheet.pieces)


class Author:
    """Fills pages with the parts that its genre has, in one house style."""

    def __init__(self, path: Path, seed: int) -> None:
        self.chance = chance = random.Random(seed)
        self.writer = Writer(chance, chinese=chance.random() < 0.45)
        self.style = style = house_style(chance, GENRES[seed % len(GENRES)], self.writer.chinese)
        self.sheet = Typesetter(path, style.page, style.margin, chance)
        self.sheet.hyphenates = style.body.align == "justified" and chance.random() < 0.6
        self.sheet.tall_lines = chance.choice((0, 0, 0.1)) * (style.genre == "paper")
        self.body = style.body
        self.flush = replace(self.body, first=0, align="left")
        self.small = self.body.type._replace(
            size=self.body.type.size * chance.choice((0.85, 0.9, 1))
        )
        title = self.writer.name(2) if chance.random() < 0.5 else ""
        self.sheet.finish_page = Margins(self.sheet, title, self.body.type, seed).draw
        self.counts = [0, 0, 0]
        self.tables = 0

    def write(self) -> None:
        if self.style.genre == "slides":
            self._slides()
        else:
            self._front()
            self.sheet.set_columns(self.style.columns, self.chance.uniform(10, 28))
            level, parts = 0, self._parts()
            while len(self.sheet.pieces) < PAGES or self.sheet.y < self.sheet.height / 2:
                level = self.chance.randint(1, min(level + 1, 3))
                self._heading(level)
                count = self.chance.randint(level > 1, 5)
                for part in self.chance.choices(list(parts), list(parts.values()), k=count):
                    part()
                if len(self.sheet.pieces) > PAGES:
                    break
        self.sheet.save()

    def _parts(self) -> dict[Callable[[], None], float]:
        """How often each occurs."""
        genre = self.style.genre
        is_formal = genre in ("contract", "official")
        return {
            self._paragraph: 10,
            self._run_in: 1.5,
            self._list: 4 if genre == "manual" else 2,
            self._clauses: 5 * is_formal,
            self._fields: 1 if is_formal else 0.3,
            self._tabbed: 1 if is_formal else 0.3,
            self._blanks: 1.5 * is_formal,
            self._centred: 0.4,
            self._entries: 0.3,
            self._signature: 0.5 * is_formal,
            self._table: 0.5 if is_formal else 1.5,
            self._figure: 1.2 * (not is_formal),
            self._float: 2.5 * (not is_formal),
            self._formula: 2 * (genre == "paper"),
            self._references: 0.7 * (genre == "paper"),
            self._code: 1.5 * (genre == "manual"),
            self._quotation: 0.4,
            lambda: draw_side_by_side(self.sheet, self.writer, self.body.type): 0.4,
        }

    def _set(
        self, text: str | list[Word], look: Look, role: Role = "text", marker: str = ""
    ) -> None:
        self.sheet.paragraph(text, look, self.sheet.label(role), marker)

    def _front(self) -> None:
        chance, writer = self.chance, self.writer
        type = self.style.headings[0].type
        type = type._replace(size=type.size * chance.uniform(1.15, 1.7))
        title = Look(type, 1.3, chance.choice(("centre", "centre", "left")), right=1, below=0.8)
        self._set(writer.name(chance.randint(2, 6)), title, "title")
        for text in chance.sample(
            [writer.name(2), writer.name(3), writer.date()], k=chance.randrange(4)
        ):
            self._set(text, replace(self.flush, align=title.align))
        self.sheet.y += self.body.type.size
        if self.style.genre in ("report", "manual") and chance.random() < 0.3:
            for page in range(1, chance.randint(5, 12)):
                name = f"{page} {writer.name(2)} "
                room = self.sheet.measure - self.body.type.width(f"{name} {page * 3}") - 1
                dots = "." * int(room / self.body.type.width("."))
                self._set(f"{name}{dots} {page * 3}", self.flush, "contents")

    def _slides(self) -> None:
        type = self.style.headings[0].type._replace(size=self.body.type.size * 1.5)
        for slide in range(PAGES + 1):
            if slide:
                self.sheet.new_page()
            label = self.sheet.label("heading", 1)
            self.sheet.paragraph(self.writer.name(2), Look(type, below=0.7), label)
            self.chance.choice((self._items, self._items, self._fields, self._table))()

    def _heading(self, level: int) -> None:
        self.counts[level - 1 :] = [self.counts[level - 1] + 1, 0, 0][: 4 - level]
        number = numbered(self.style.numbering[level - 1], self.counts, level)
        text = number + self.writer.name(self.chance.choice((1, 1, 2, 2, 3, 4)))
        look = self.style.headings[level - 1]
        self.sheet.need(4 * look.type.size)
        self.sheet.paragraph(text, look, self.sheet.label("heading", level))

    def _paragraph(self) -> None:
        writer, type = self.writer, self.body.type
        spans = [(writer.paragraph(3 if writer.chinese else 6) + writer.space, type)]
        if self.chance.random() < 0.2:
            bold = self.chance.random() < 0.5
            stressed = type._replace(bold=bold, italic=not bold)
            spans += [(writer.sentence() + writer.space, stressed), (writer.paragraph(2), type)]
        is_set_off = self.body.first > 0 or self.body.below > 0.2
        notch = 0.45 * self.sheet.measure / type.size * (self.chance.random() < 0.04)
        fills = is_set_off and self.chance.random() < 0.2
        self._set(spans, replace(self.body, fills=fills, notch=notch))

    def _run_in(self) -> None:
        writer, type = self.writer, self.body.type
        end = self.chance.choice((writer.stop, writer.colon)) + writer.space
        for _ in range(self.chance.randint(1, 3)):
            lead = (writer.name(self.chance.randint(1, 2)) + end, type._replace(bold=True))
            self._set([lead, (writer.paragraph(3), type)], self.body)

    def _quotation(self) -> None:
        self._set(self.writer.paragraph(1, self.writer.colon), self.body)
        look = replace(
            self.body, type=self.small, first=0, left=2.5, right=2.5, above=0.4, below=0.6
        )
        self._set(self.writer.paragraph(3), look)

    def _list(self) -> None:
        self._set(self.writer.paragraph(2, self.writer.colon), self.body)
        self._items()
        self.sheet.y += self.body.below * self.body.type.size

    def _items(self, depth: int = 0) -> None:
        chance, writer = self.chance, self.writer
        form = chance.choice(_CHINESE_MARKERS if writer.chinese else _MARKERS + _BULLETS)
        hangs = chance.random() < (0.4 if writer.chinese else 0.85)
        hang = max(chance.uniform(1, 3), self.body.type.width(form) / self.body.type.size / 2 + 0.6)
        hang = max(hang, 3.3 * form.startswith("（"), 2.3 * (writer.chinese and len(form) > 1))
        look = replace(self.body, below=chance.choice((0, 0, self.body.below, 0.3)))
        if hangs:
            look = replace(look, first=-hang, left=hang + 2 * depth + chance.choice((0, 1, 2)))
        end = chance.choice(("", "", writer.stop, writer.semicolon))
        texts: tuple[Callable[[], str], ...] = (
            lambda: writer.name(chance.randint(1, 3)) + end,
            lambda: writer.clause() + end,
            lambda: writer.paragraph(2, end),
        )
        text = chance.choice(texts)
        for number in range(1, chance.randint(3, 7)):
            marker = numbered(form, [number])
            if hangs:
                self._set(text(), look, "list_item", marker)
            else:
                self._set(marker + writer.space + text(), look, "list_item")
            if hangs and not depth and chance.random() < 0.1:
                self._items(1)

    def _clauses(self) -> None:
        writer, type = self.writer, self.body.type
        forms = ("第{han}条 ", "{1}.{0} ") if writer.chinese else ("{1}.{0} ", "Section {0}. ")
        form, lead = self.chance.choice(forms), type._replace(bold=self.chance.random() < 0.4)
        for number in range(1, self.chance.randint(3, 6)):
            marker = numbered(form, [number, self.counts[0]])
            self._set([(marker, lead), (writer.paragraph(2), type)], self.body)

    def _fields(self) -> None:
        """Short lines, each ended by hand."""
        chance, writer = self.chance, self.writer
        look = replace(self.body, below=chance.choice((0, self.body.below)))
        has_names = chance.random() < 0.7
        for _ in range(chance.randint(2, 6)):
            name = (writer.name() + writer.colon + writer.space) * has_names
            self._set(name + chance.choice((writer.name(2), writer.name(), writer.date())), look)

    def _entries(self) -> None:
        """A list with no bullets, whose lines may be all of a length."""
        chance, writer = self.chance, self.writer
        name = writer.name() if chance.random() < 0.5 else ""
        look = replace(self.flush, below=0, left=chance.choice((0, 2)))
        if chance.random() < 0.3:
            self.sheet.need(self.sheet.height)
        for _ in range(chance.randint(4, 30)):
            self._set(f"{name} {writer.number()}" if name else writer.name(), look)

    def _tabbed(self) -> None:
        """Names or codes, each with its value a tab away."""
        chance, writer, type = self.chance, self.writer, self.body.type
        is_code = chance.random() < 0.4
        names = [
            f"GB/T {chance.randint(100, 30000)}" if is_code else writer.name() + writer.colon
            for _ in range(chance.randint(2, 6))
        ]
        tab, gap = chance.random() < 0.6 and not is_code, chance.uniform(0.8, 2.5)
        for name in names:
            hang = max(map(type.width, names if tab else [name])) / type.size + gap
            if hang < self.sheet.measure / type.size / 2:
                look = replace(self.flush, first=-hang, left=hang + self.body.first)
                self._set(writer.name(chance.randint(1, 4)), look, marker=name)

    def _blanks(self) -> None:
        """A paragraph with room to write in."""
        chance, writer = self.chance, self.writer
        clauses = [
            writer.clause() + " " * chance.randint(5, 30) for _ in range(chance.randint(1, 4))
        ]
        text = writer.name() + writer.space + "".join(clauses) + writer.clause() + writer.stop
        self._set(text, replace(self.body, align="left"))

    def _centred(self) -> None:
        """A notice in capitals or a few sentences, with both edges ragged."""
        text = self.chance.choice((self.writer.name(7).upper(), self.writer.paragraph(4)))
        type = self.body.type._replace(bold=self.chance.random() < 0.5)
        align = self.chance.choice((self.flush.align, "centre"))
        self._set(text, Look(type, self.body.pitch, align, right=2, above=0.8, below=0.8))

    def _signature(self) -> None:
        for text in (self.writer.name(2), self.writer.date()):
            self._set(text, replace(self.flush, align="right", right=2))

    def _caption(self, table: bool) -> None:
        chance, writer = self.chance, self.writer
        type = self.small._replace(bold=chance.random() < 0.3)
        label = writer.caption_label(table) + (
            " " if writer.chinese else chance.choice((". ", ": ", " "))
        )
        is_long = self.style.genre == "paper" and chance.random() < 0.5
        text = (
            writer.name(chance.randint(1, 4))
            + (writer.stop + writer.space + writer.paragraph(2)) * is_long
        )
        align = self.body.align if is_long else chance.choice((self.flush.align, "centre"))
        look = Look(self.small, min(self.body.pitch, 1.4), align, above=0.5, below=0.7)
        self._set([(label, type), (text, chance.choice((type, self.small)))], look, "caption")

    def _table(self) -> None:
        self.sheet.need(8 * self.small.size)
        if self.chance.random() < 0.7:
            self._caption(table=True)
        self.tables += 1
        draw_table(self.sheet, self.writer, self.small, self.tables)
        if self.chance.random() < 0.25:
            source = "资料来源：" if self.writer.chinese else "Source: "
            self._set(source + self.writer.name(2), Look(self.small, below=1))

    def _figure(self) -> None:
        self.sheet.picture(self.chance.uniform(60, 150))
        self._caption(table=False)

    def _float(self) -> None:
        self.sheet.floats[:] = [self.chance.choice((self._figure, self._figure, self._table))]

    def _formula(self) -> None:
        pick, writer = self.chance.choice, self.writer
        self._set(writer.paragraph(2, pick(("", writer.colon))), self.body)
        text = f"{pick('fgyz')}(x) = " + " + ".join(pick("abck") + pick("xtn") for _ in range(3))
        type = Type("Times", self.body.type.size, italic=True)
        self._set(text, Look(type, 1.2, "centre", above=0.7, below=0.7), "formula")
        if self.chance.random() < 0.6:
            start = "式中，" if writer.chinese else "where "
            self._set(start + writer.clause() + writer.stop, replace(self.body, first=0))

    def _references(self) -> None:
        chance = self.chance
        form, hang = chance.choice((("[{0}]", 2.2), ("{0}.", 1.8), ("", 1), ("", 2)))
        look = replace(self.body, type=self.small, first=-hang, left=hang)
        look = replace(look, below=chance.choice((0, 0, 0.3, 0.7)))
        for number in range(1, chance.randint(5, 14)):
            role: Role = "list_item" if form else "text"
            self._set(self.writer.reference(), look, role, form.format(number))

    def _code(self) -> None:
        english, label = Writer(self.chance, chinese=False), self.sheet.label("code")
        self.sheet.y += 4
        for _ in range(self.chance.randint(1, 6)):
            name, call = (english.phrase().replace(" ", "_") for _ in range(2))
            look = Look(Type("Courier", 0.9 * self.small.size), left=self.chance.choice((1, 3.4)))
            self.sheet.paragraph(f"{name} = {call}()", look, label)
        self.sheet.y += 8
