"""Documents with fainter and more varied headings, and with lines that only look like headings."""

import random
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from training.generated.documents import Author
from training.generated.styles import numbered
from training.generated.tables import draw_table
from training.generated.typesetter import HEI, SONG, Look
from training.labels import LabelledDocument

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
    trusted = ["headings", "levels"]
    return LabelledDocument("outlines", path.stem, path, trusted, sheet.labels, sheet.pieces)  # type: ignore[arg-type]


class OutlineAuthor(Author):
    """Sets each level of heading apart by one or two traits, drawn by lot."""

    def __init__(self, path: Path, seed: int) -> None:
        super().__init__(path, seed)
        chance, chinese = self.chance, self.writer.chinese
        numbering = chance.choice(_NUMBERINGS[chinese])
        self.traits = _traits(chance, chinese, numbering)
        looks = [self._look(traits) for traits in self.traits]
        self.style = replace(self.style, headings=looks, numbering=numbering)
        if chance.random() < 0.4:  # cut from the middle of a longer document
            self.counts = [chance.randint(1, 6), chance.randint(1, 4), 0]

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
        return Look(
            type,
            min(body.pitch, 1.6),
            "centre" if "centred" in traits else "left",
            first=body.first * (chance.random() < 0.3),
            above=chance.choice((0.6, 1, 1.5) if is_faint else (0, 0.5, 1, 1.5)),
            below=chance.choice((0, 0.3, 0.6, body.below, body.below)),
        )

    def _front(self) -> None:
        if self.counts[0]:
            self._paragraph()
        else:
            super()._front()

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
        return {**super()._parts(), self._remark: 1.5, self._short_paragraph: 2}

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
