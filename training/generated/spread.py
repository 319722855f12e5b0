"""Documents full of lines with wide gaps, of which some are one line and some are several texts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from training.generated.documents import Author
from training.generated.typesetter import Type
from training.labels import LabelledDocument, Subject


def generate_spread(path: Path, seed: int) -> LabelledDocument:
    author = SpreadAuthor(path, seed)
    author.style = replace(author.style, genre="report")  # on the pages of any genre
    author.write()
    sheet = author.sheet
    trusted: list[Subject] = ["gaps", "margins"]
    return LabelledDocument("spread", path.stem, path, trusted, sheet.labels, sheet.pieces)


class SpreadAuthor(Author):
    """Writes what forms, bills, exams and running headers have, between paragraphs."""

    def _parts(self) -> dict[Callable[[], None], float]:
        return {
            self._paragraph: 3,
            self._options: 1,
            self._totals: 1,
            self._blank: 1,
            self._justified: 1,
            self._running_header: 1.5,
            self._abreast: 1.5,
            self._two_lists: 1,
            self._spaced_labels: 1.5 * self.writer.chinese,
        }

    def _front(self) -> None:
        """A form's name stands as high as a header, with its year or its number beside it."""
        chance, writer = self.chance, self.writer
        beside = (str(chance.randint(1990, 2030)), writer.name(), f"No. {writer.number()}")
        texts = [writer.name(chance.randint(1, 2)), *chance.sample(beside, chance.randrange(2))]
        scale, body = chance.uniform(1.3, 2.6), self.body
        type = body.type._replace(size=scale * min(body.type.size, 12), bold=chance.random() < 0.5)
        self._row(texts, [chance.choice((0, 3, 6)), chance.uniform(3, 6)], False, type)
        self._space()

    def _row(
        self, texts: Sequence[str], gaps: Sequence[float], is_one: bool, type: Type | None = None
    ) -> None:
        """`gaps` are the ems before each text. What does not fit is left out."""
        sheet, type = self.sheet, type or self.body.type
        sheet.need(self.body.pitch * type.size)
        sheet.y += self.body.pitch * type.size
        x, label = sheet.left, sheet.label("text")
        for text, gap in zip(texts, gaps, strict=False):
            x += gap * type.size
            if x + type.width(text) < sheet.left + sheet.measure:
                sheet.draw([(text, type)], x, sheet.y, label if is_one else sheet.label("text"))
            x += type.width(text)

    def _space(self) -> None:
        self.sheet.y += self.chance.choice((0, 1, 3, 3)) * self.body.type.size

    def _options(self) -> None:
        chance, writer = self.chance, self.writer
        form = chance.choice(("({}) {}", "{}. {}", "□ {1}"))
        texts = [form.format(x, chance.choice((writer.name(), writer.number()))) for x in "ABCD"]
        texts = texts[: chance.choice((2, 4))]
        self._set(writer.sentence(), self.body)
        self._row(texts, [2, *(chance.uniform(1, 10) for _ in texts)], is_one=True)

    def _totals(self) -> None:
        """Names with their amounts far to the right, or labels with their values."""
        chance, writer, type = self.chance, self.writer, self.body.type
        colon = writer.colon * (chance.random() < 0.6)
        is_amount, reach = chance.random() < 0.6, chance.uniform(12, 24)
        for _ in range(chance.randint(1 if colon or is_amount else 3, 4)):
            name = writer.name() + colon
            value = f"{chance.lognormvariate(4, 2):,.2f}" if is_amount else writer.name()
            gap = reach - (type.width(name) + type.width(value) * is_amount) / type.size
            self._row([name, value], [0, max(gap, 1)], is_one=True)

    def _blank(self) -> None:
        """A sentence with room for an answer, which may be its end."""
        chance, writer = self.chance, self.writer
        self._paragraph()
        rest = chance.choice(("", writer.phrase(), writer.phrase(2))) + writer.stop
        entry = chance.choice(([], [], ["/"], [writer.number()]))
        gaps = [chance.uniform(2, 6 if entry else 15)] * 2
        self._row([writer.name(2), *entry, rest], [0, *gaps], is_one=True)

    def _justified(self) -> None:
        """A few words that are spread over a line of their paragraph."""
        chance, writer = self.chance, self.writer
        makers: list[Callable[[], str]] = [writer.phrase, lambda: writer.name(2) + "."]
        makers += [lambda: writer.name() + ":", lambda: writer.number() + ","]
        self._paragraph()
        texts = [chance.choice(makers)() for _ in range(4)]
        self._row(texts, [0, *[chance.uniform(0.7, 2.4)] * 3], is_one=True)

    def _spaced_labels(self) -> None:
        """A label of two characters is made as wide as the longest, as in 电　　话：. A date
        is left blank."""
        chance, writer = self.chance, self.writer
        for _ in range(chance.randint(1, 3)):
            label = writer.name()
            value = chance.choice(("", writer.name(2), writer.number()))
            texts = [label[0], label[1] + writer.colon + value]
            self._row(texts, [0, chance.uniform(1, 6)], is_one=True)
        if chance.random() < 0.5:
            self._row("年月日", [chance.uniform(0, 15), *[chance.uniform(1, 4)] * 2], is_one=True)

    def _two_lists(self) -> None:
        """Side by side, and drawn one after the other."""
        chance, writer, sheet, type = self.chance, self.writer, self.sheet, self.body.type
        bullet, count = chance.choice(("", "", "– ")), chance.randint(2, 4)
        sheet.need((count + 1) * self.body.pitch * type.size)
        top, indent = sheet.y, 0.0
        for _ in range(2):
            sheet.y = top
            texts = [bullet + writer.name(chance.randint(1, 2)) for _ in range(count)]
            for text in texts:
                self._row([text], [indent], is_one=False)
            indent = max(map(type.width, texts)) / type.size + chance.uniform(1.2, 3)

    def _running_header(self) -> None:
        """Its parts, and the page's number."""
        chance, writer = self.chance, self.writer
        number = chance.choice(("{}", "{}", "Page {}", "{}/99")).format(chance.randint(1, 99))
        section = f"{chance.randint(1, 9)}.{chance.randint(1, 9)}"
        texts = [
            chance.choice((writer.name(2), writer.name(2), section)),
            chance.choice((writer.name(), writer.date())),
        ]
        texts = texts[: chance.randint(1, 2)]
        self.sheet.y += 3 * self.body.type.size
        if not self.sheet.height / 5 < self.sheet.y < 0.75 * self.sheet.height:
            return  # where it would be one
        row = [*texts, number] if chance.random() < 0.6 else [number, *texts]
        self._row(row, [0, *(chance.uniform(3, 16) for _ in texts)], is_one=False)
        self._space()

    def _abreast(self) -> None:
        """The captions of two pictures, two lists, or the fields that two parties sign."""
        chance, writer = self.chance, self.writer
        kinds: list[tuple[Callable[[], str], float]] = [
            (lambda: f"{writer.caption_label(table=False)} {writer.name()}", 2),
            (lambda: f"• {writer.name()}", 1.5),
            (lambda: writer.name() + writer.colon + writer.space + writer.name(), 7),
            (lambda: writer.name() + writer.colon, 7),
        ]
        text, least = chance.choice(kinds)
        self._space()
        self._row([text(), text()], [0, chance.uniform(least, 16)], is_one=False)
        self._space()
