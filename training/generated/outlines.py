"""Documents with fainter and more varied headings, and with lines that only look like headings."""

import random
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from training.generated.documents import Author
from training.generated.styles import numbered
from training.generated.tables import draw_table
from training.generated.typesetter import HEI, SONG, Look, Type
from training.labels import LabelledDocument, Subject

SLIDES = 6

_LINKING_WORDS = ("where", "and", "Then", "Hence", "so that", "Note that", "We obtain")
_PLAIN = ("", "", "")
_DECIMAL = ("{0} ", "{0}.{1} ", "{0}.{1}.{2} ")
_NUMBERINGS = {
    False: [
        *(_PLAIN, _PLAIN, _PLAIN, _PLAIN, _DECIMAL),
        ("{0}. ", "{0}.{1}. ", "{0}.{1}.{2}. "),
        ("{0}. ", "", ""),
        ("", "{1}. ", ""),
        ("", "0{1} - ", ""),
        ("", "Step {1}: ", ""),
        ("{roman}. ", "{letter}. ", "{2}. "),
        ("Chapter {0}: ", "{0}.{1} ", ""),
        ("Part {roman}. ", "Section {1}. ", "({small}) "),
    ],
    True: [
        *(_PLAIN, _DECIMAL),
        ("{han}、", "（{han}）", "{2}、"),
        ("{han}、", "{0}.{1} ", "（{2}）"),
        ("第{han}章 ", "{han}、", "（{han}）"),
        ("第{han}部分 ", "{1}. ", ""),
    ],
}


def generate_outlined(path: Path, seed: int) -> LabelledDocument:
    author = OutlineAuthor(path, seed)
    author.write()
    sheet = author.sheet
    trusted: list[Subject] = ["headings", "paragraphs"]
    return LabelledDocument("outlines", path.stem, path, trusted, sheet.labels, sheet.pieces)


class OutlineAuthor(Author):
    """Sets each level of heading apart by one or two traits, drawn by lot."""

    def __init__(self, path: Path, seed: int) -> None:
        super().__init__(path, seed)
        chance, chinese = self.chance, self.writer.chinese
        numbering = chance.choice(_NUMBERINGS[chinese])
        self.traits = _traits(chance, chinese, numbering)
        looks = [self._look(traits) for traits in self.traits]
        self.style = replace(self.style, headings=looks, numbering=numbering)
        if self.style.columns == 1 and chance.random() < 0.15:
            self._set_text_in()
        if chance.random() < 0.4:  # cut from the middle of a longer document
            self.counts = [chance.randint(1, 6), chance.randint(1, 4), 0]

    def _set_text_in(self) -> None:
        """As in a typescript, whose headings may stand out by their place alone."""
        self.body = replace(self.body, first=0, left=self.chance.uniform(1.5, 4), below=1)
        self.flush = replace(self.body, align="left")
        if not self.writer.chinese and self.chance.random() < 0.7:
            look = Look(self.body.type, self.body.pitch, above=self.chance.choice((0, 1)), below=1)
            self.style = replace(self.style, headings=[look] * 3)
            self.traits = [{"title case"}] * 3

    def _look(self, traits: set[str]) -> Look:
        chance, body = self.chance, self.body
        scale = 1.0
        for trait, scales in (("large", (1.3, 2.2)), ("larger", (1.08, 1.25))):
            scale = chance.uniform(*scales) if trait in traits else scale
        other = {SONG: HEI, "Times": "Helvetica"}.get(body.type.family, "Times")
        type = body.type._replace(
            family=other if "face" in traits else body.type.family,
            size=body.type.size * scale * (0.88 if "small" in traits else 1),
            bold="bold" in traits,
            italic="italic" in traits,
            color=0x8A2B1E * ("color" in traits),
        )
        is_faint = not traits & {"bold", "large", "face", "numbered"}
        narrower = chance.choice((0, 0, 0.3, 0.5)) * (self.style.columns == 1) * 400 / type.size
        return Look(
            type,
            min(body.pitch, 1.6),
            "centre" if "centred" in traits else "left",
            first=body.first * (chance.random() < 0.3),
            left=narrower / 2 * ("centred" in traits),  # so that it wraps, as if by hand
            right=narrower / (1 + ("centred" in traits)),
            above=chance.choice((0.6, 1, 1.5) if is_faint else (0, 0.5, 1, 1.5)),
            below=chance.choice((0, 0.3, 0.6, body.below, body.below)),
        )

    def _front(self) -> None:
        if self.counts[0]:
            self._paragraph()
            return
        if self.chance.random() < 0.4:
            self._title_and_authors()
        else:
            super()._front()
        if self.chance.random() < 0.2:
            self._bare_contents()

    def _title_and_authors(self) -> None:
        chance, writer, body = self.chance, self.writer, self.body.type
        type = self.style.headings[0].type
        align = chance.choice((self.flush.align, "centre"))
        title = Look(type._replace(size=type.size * chance.uniform(1, 1.6)), 1.3, align, below=1)
        self._set(writer.name(chance.randint(2, 5)), title, "title")
        is_bold = chance.random() < 0.5
        named = body._replace(size=body.size * chance.uniform(1, 1.35), bold=is_bold)
        named = named._replace(italic=not (is_bold or writer.chinese) and chance.random() < 0.5)
        for _ in range(chance.randint(1, 3)):
            people = [self._person() for _ in range(chance.choice((1, 1, 2, 3)))]
            self._set(
                (writer.comma + writer.space).join(people), Look(named, 1.3, align, above=0.6)
            )
            place = f"{writer.name(2)}{writer.comma}{writer.space}{writer.name()}"
            for text in (place, "office@example.org")[: chance.randint(1, 2)]:
                self._set(text, Look(self.small, 1.2, align))
        self.sheet.y += 2 * body.size

    def _person(self) -> str:
        first, last = (self.writer.name().split()[-1].capitalize() for _ in range(2))
        if self.writer.chinese:
            return first[0] + last[:2]
        return self.chance.choice((f"{first} {last}", f"{first} {last[1].upper()}. {last}"))

    def _bare_contents(self) -> None:
        """With no dots before its page numbers, and its chapters in bold."""
        chance, body = self.chance, self.body.type
        for chapter in range(1, chance.randint(4, 7)):
            for part in range(chance.randint(1, 4)):
                level = 2 if part else 1
                number = numbered(self.style.numbering[level - 1], [chapter, part, 0], level)
                text = f"{number}{self.writer.name(2)}  {4 * chapter + part}"
                look = Look(body, left=1.5) if part else Look(body._replace(bold=True), above=0.6)
                self._set(text, look, "contents")
        self.sheet.y += 2 * body.size

    def _slides(self) -> None:
        """Their titles are often whole statements or questions."""
        chance, body = self.chance, self.body.type
        type = self.style.headings[0].type._replace(size=body.size * chance.uniform(1.1, 1.7))
        look = Look(type, align=chance.choice((self.flush.align, "centre")), below=0.7)
        for slide in range(SLIDES):
            if slide:
                self.sheet.new_page()
            name = self.writer.name(chance.randint(1, 3))
            name = chance.choice((name, self._ornamented(name), self._ornamented(name)))
            self.sheet.paragraph(name, look, self.sheet.label("heading", 1))
            chance.choice((self._items, self._items, self._bare_table, self._picture))()

    def _heading(self, level: int) -> None:
        self.counts[level - 1 :] = [self.counts[level - 1] + 1, 0, 0][: 4 - level]
        traits, look = self.traits[level - 1], self.style.headings[level - 1]
        name = self.writer.name(self.chance.choice((1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5)))
        if "title case" in traits:
            name = " ".join(x.capitalize() if len(x) > 3 else x for x in name.split())
        name += self.writer.colon * ("colon" in traits) + "." * ("stop" in traits)
        if name[-1].isalpha() and self.chance.random() < 0.25:
            name = self._ornamented(name)
        text = numbered(self.style.numbering[level - 1], self.counts, level) + name
        self.sheet.need(5 * look.type.size)
        text = text.upper() if "capitals" in traits else text
        self.sheet.paragraph(text, look, self.sheet.label("heading", level))
        if "underlined" in traits:
            left, _, right, bottom, _ = self.sheet.pieces[len(self.sheet.pieces)][-1]
            self.sheet.rule(left, bottom + 1.5, right, bottom + 1.5)
        if level > 1 or self.chance.random() < 0.6:
            parts = (self._items, self._short_paragraph, self._figure, self._bare_table)
            self.chance.choice((*[self._paragraph] * 6, *parts))()

    def _ornamented(self, name: str) -> str:
        writer, year = self.writer, self.chance.randint(1990, 2025)
        forms = (
            f"{name} ({writer.name()})",
            f"{name}{writer.comma}{writer.space}{writer.name()}",
            f"{writer.name()}{writer.colon}{writer.space}{name}",
            f"{name} {year}",
            f"{writer.clause().capitalize()}{'？' if writer.chinese else '?'}",
        )
        return self.chance.choice(forms)

    def _bare_table(self) -> None:
        self.sheet.need(8 * self.small.size)
        self.tables += 1
        draw_table(self.sheet, self.writer, self.small, self.tables)

    def _parts(self) -> dict[Callable[[], None], float]:
        genre = self.style.genre
        return super()._parts() | {
            self._remark: 1.5,
            self._short_paragraph: 2,
            self._derivation: 1.5 * (genre == "paper"),
            self._labelled_figure: 1 * (genre in ("paper", "report", "manual")),
            self._signed: 0.4,
            self._fragment: 1,
            self._enclosure: 0.5,
            self._named_items: 1,
        }

    def _enclosure(self) -> None:
        """A form or a letter that the text quotes, under its own title in the text's size."""
        chance, writer, type = self.chance, self.writer, self.body.type
        self._set(writer.clause().capitalize() + writer.colon, self.body)
        look = Look(type._replace(bold=True), self.body.pitch, "centre", below=self.body.below)
        self.sheet.need(6 * type.size)
        self._set(writer.name(chance.randint(1, 2)), look, "title")
        chance.choice((self._paragraph, self._fields, self._items))()

    def _named_items(self) -> None:
        """A list that a sentence leads to, of plain names with a line or two under some."""
        chance, writer = self.chance, self.writer
        forms = ("{0}、", "（{0}）", "{0}.") if writer.chinese else ("{0}. ", "({0}) ")
        form = chance.choice(forms)
        self._set(writer.paragraph(2, writer.colon), self.body)
        under = replace(self.body, left=self.body.left + chance.choice((0, 1.5)))
        for number in range(1, chance.randint(3, 7)):
            name = writer.name(chance.randint(1, 3)) + chance.choice(("", "", writer.colon))
            self._set(numbered(form, [number]) + name, self.body, "list_item")
            for _ in range(chance.choice((0, 0, 1, 2))):
                self._set(chance.choice((writer.name(2), writer.clause() + writer.stop)), under)

    def _fragment(self) -> None:
        """A few plain words, as far from the paragraph under them as from the one over them."""
        space = self.chance.choice((0, 0.6, 1.2))
        self._paragraph()
        name = self.writer.name(self.chance.randint(1, 2)).capitalize()
        self._set(name, replace(self.body, above=space, below=space + self.body.below))
        self._paragraph()

    def _derivation(self) -> None:
        """A word or two stand alone between formulas."""
        chance, type = self.chance, Type("Times", self.body.type.size, italic=True)
        words = ("则", "其中", "于是有") if self.writer.chinese else _LINKING_WORDS
        linking = self.body.type._replace(italic=chance.random() < 0.3)
        self._formula()
        for number in range(1, chance.randint(2, 4)):
            self._set(chance.choice(words), replace(self.flush, type=linking))
            look = Look(type, 1.2, "centre", above=0.9, below=0.9)
            self._set(f"f(x) = a + {number}bx    ({number})", look, "formula")

    def _picture(self) -> None:
        self.sheet.picture(self.chance.uniform(60, 150))

    def _labelled_figure(self) -> None:
        """The name of an axis or of a part stands outside the picture."""
        chance, body = self.chance, self.body.type
        self._picture()
        family = body.family if self.writer.chinese else "Helvetica"
        type = Type(family, body.size * chance.uniform(0.6, 1.15), bold=chance.random() < 0.5)
        name = self.writer.name() + chance.choice(("", "", " (%)", " (s)"))
        self._set(name, Look(type, 1.2, "centre", above=chance.uniform(0.8, 2)), "figure")
        self._caption(table=False)

    def _signed(self) -> None:
        """A name under its text, in capitals or in bold."""
        chance, name = self.chance, self._person()
        is_bold = chance.random() < 0.5
        align = chance.choice((self.flush.align, "right", "right"))
        self._paragraph()
        look = Look(self.body.type._replace(bold=is_bold), 1.2, align, above=1)
        self._set(name if is_bold else name.upper(), look)
        self._set(self.writer.date(), Look(self.body.type, 1.2, align, below=1))

    def _short_paragraph(self) -> None:
        self._set(self.writer.clause().capitalize() + self.writer.stop, self.body)

    def _remark(self) -> None:
        """A stressed sentence, a credit, or the note of a picture."""
        chance, writer, type = self.chance, self.writer, self.body.type
        sentence = writer.clause().capitalize() + writer.stop
        credit = f"{writer.name()}{writer.comma}{writer.space}{writer.date()}"
        text, stressed = chance.choice(
            (
                (sentence, type._replace(bold=True)),
                (sentence, type._replace(italic=not writer.chinese)),
                (credit + chance.choice(("", writer.stop)), type._replace(italic=True)),
                (f"({writer.name(2)})", type._replace(bold=chance.random() < 0.5)),
            )
        )
        self._set(text, replace(self.body, type=stressed, above=chance.choice((0, 0.6))))


def _traits(chance: random.Random, chinese: bool, numbering: tuple[str, ...]) -> list[set[str]]:
    """For each level. A higher one never stands out less than a lower."""
    ladder = ["large bold", "large", "large stop", "larger bold", "larger face", "larger color"]
    ladder += ["larger", "bold centred"]
    if chinese:
        ladder += ["face centred", "bold", "bold colon", "face"]
    else:
        ladder += ["bold capitals", "capitals centred", "capitals", "bold", "bold", "bold colon"]
        ladder += ["bold stop", "small capitals", "bold italic", "color face", "underlined"]
        ladder += ["italic", "italic", "title case"]
    steps = [chance.randrange(10), *chance.sample(range(len(ladder)), 2)]
    traits = [{ladder[step], *ladder[step].split()} for step in sorted(steps)]
    for level, form in enumerate(numbering):
        if form and level and chance.random() < 0.25:
            traits[level] = {"numbered"} if chinese else {"title case"}
    return traits
