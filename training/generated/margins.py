"""Running headers and footers in many styles."""

import random

from training.generated.typesetter import Type, Typesetter


class Margins:
    """One document's header and footer. It draws them when a page is finished."""

    def __init__(self, sheet: Typesetter, title: str, body: Type, seed: int) -> None:
        chance = random.Random(seed)
        self.sheet, self.title = sheet, title
        self.type = body._replace(
            size=min(body.size, 12) * chance.choice((0.75, 0.85, 0.9, 1, 1, 1.15, 1.3)),
            bold=chance.random() < 0.25,
            italic=chance.random() < 0.2,
        )
        self.style = chance.choice(("alone", "alone", "with number", "with code", "numbered"))
        self.code = f"{chance.choice(('QA', 'DOC', 'Rev '))}{chance.randint(2, 999)}"
        self.baseline = chance.choice((30, 36, 45, 60, 84, 110)) * sheet.height / 842
        self.is_ruled = chance.random() < 0.3
        self.first_number = chance.choice((0, 0, chance.randint(5, 300)))
        self.number_place = chance.choice((sheet.width / 2, sheet.width - sheet.margin - 20))
        top = self.baseline + chance.uniform(1.4, 3) * self.type.size
        sheet.set_top(top if title else chance.choice((36, 44, 56, 72, 90)))

    def draw(self) -> None:
        sheet = self.sheet
        number = str(self.first_number + len(sheet.pieces))
        right = sheet.width - sheet.margin
        if self.title:
            title = f"{number} {self.title}" if self.style == "numbered" else self.title
            self._draw(title, sheet.margin, self.baseline)
            if other := {"with number": number, "with code": self.code}.get(self.style):
                self._draw(other, right - self.type.width(other), self.baseline)
            if self.is_ruled:
                sheet.rule(sheet.margin, self.baseline + 4, right, self.baseline + 4)
        if not self.title or self.style in ("alone", "with code"):
            self._draw(number, self.number_place, sheet.height - 30)

    def _draw(self, text: str, x: float, baseline: float) -> None:
        self.sheet.draw([(text, self.type)], x, baseline, self.sheet.label("margin"))
