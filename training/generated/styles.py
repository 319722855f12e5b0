"""Draw the house style of a document by lot."""

import random
from dataclasses import dataclass, replace
from typing import Literal

from training.generated.typesetter import HEI, SONG, Look, Type
from training.generated.words import han_number

Genre = Literal["report", "paper", "contract", "official", "manual", "slides"]
GENRES: tuple[Genre, ...] = ("report", "paper", "contract", "official", "manual", "slides", "paper")

# The numbers of three levels of headings. {0} to {2} are their counts; {han} and {letter} its own.
_NUMBERINGS = [("", "", ""), ("{0} ", "{0}.{1} ", "{0}.{1}.{2} "), ("{0}. ", "{0}.{1}. ", "")]
_ENGLISH_NUMBERINGS = [("", "", ""), ("{roman}. ", "{letter}. ", "{2}) "), ("Article {0} ", "", "")]
_OFFICIAL_NUMBERING = ("{han}、", "（{han}）", "{2}.")
_CHINESE_NUMBERINGS = [
    _OFFICIAL_NUMBERING,
    ("第{han}章 ", "第{han}节 ", "{han}、"),
    ("第{han}节 ", "{han}、", "{2}、"),
    ("第{0}章 ", "{0}.{1} ", "{0}.{1}.{2} "),
]
_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X")


@dataclass(frozen=True)
class HouseStyle:
    """The page, and the looks of the text and of each level of heading."""

    genre: Genre
    page: tuple[float, float]
    margin: float
    columns: int
    body: Look
    headings: list[Look]
    numbering: tuple[str, str, str]


def numbered(form: str, counts: list[int], level: int = 1) -> str:
    own = max(counts[level - 1], 1)
    letter, roman = chr(64 + min(own, 26)), _ROMAN[(own - 1) % 10]
    circled = chr(0x245F + min(own, 10))
    return form.format(
        *counts, han=han_number(own), letter=letter, small=letter.lower(), roman=roman, o=circled
    )


def house_style(chance: random.Random, genre: Genre, chinese: bool) -> HouseStyle:
    columns = chance.choice({"paper": (1, 2, 2), "report": (1, 1, 1, 2, 3)}.get(genre, (1,)))
    page = chance.choice(
        ((720, 540), (960, 540)) if genre == "slides" else ((595, 842), (612, 792))
    )
    margin = chance.uniform(40, 60) if columns > 1 else chance.uniform(50, 105)
    body = _body(chance, genre, chinese, columns)
    numbering = chance.choice(
        _NUMBERINGS + (_CHINESE_NUMBERINGS if chinese else _ENGLISH_NUMBERINGS)
    )
    headings = _headings(chance, body, chinese, numbering)
    if genre == "official" and chinese:
        numbering = _OFFICIAL_NUMBERING
        types = [body.type._replace(family=HEI), body.type._replace(bold=True), body.type]
        headings = [replace(body, type=type) for type in types]
    if genre == "slides":
        numbering = _NUMBERINGS[0]
    return HouseStyle(genre, page, margin, columns, body, headings, numbering)


def _body(chance: random.Random, genre: Genre, chinese: bool, columns: int) -> Look:
    pick = chance.choice
    sizes = {"slides": (16, 18, 20, 24), "official": (14, 16) if chinese else (11, 12)}
    size = pick((8.5, 9, 10) if columns > 1 else sizes.get(genre, (9, 10, 10.5, 11, 12, 12)))
    family = SONG if chinese else pick(("Times", "Helvetica"))
    pitch = pick(
        (1.3, 1.5, 1.56, 1.8, 2, 2.2, 2.6, 3) if chinese else (1.15, 1.15, 1.2, 1.2, 1.35, 1.5, 2)
    )
    if columns > 1 or genre == "slides":
        pitch = min(pitch, 1.5 if chinese else 1.25)
    indents = chance.random() < (0.8 if chinese or genre == "paper" else 0.2) and genre != "slides"
    first = (2 if chinese else pick((1, 1, 1.5, 1.5, 2, 3))) * indents
    below = pick((0, 0, 0, 0.1, 0.5) if indents else (0.3, 0.5, 0.6, 0.8, 1, pitch, pitch))
    if chinese and chance.random() < 0.3:
        below = 0
    is_justified = chance.random() < (0.75 if chinese or genre == "paper" else 0.3)
    align: Literal["justified", "left"] = "justified" if is_justified else "left"
    return Look(Type(family, size), pitch, align, first, below=below)


def _headings(
    chance: random.Random, body: Look, chinese: bool, numbering: tuple[str, str, str]
) -> list[Look]:
    pick = chance.choice
    family = pick((SONG, HEI, HEI) if chinese else (body.type.family, "Helvetica"))
    scales = pick(((1.6, 1.3, 1.1), (1.4, 1.2, 1), (1.2, 1, 1), (1.2, 1.1, 1), (1, 1, 1)))
    color, bold = pick((0, 0, 0, 0x1F4E79, 0x2E74B5)), chance.random() < 0.8
    above, below = pick((0, 0.5, 1, 1.4)), pick((0, 0.2, 0.5, 0.8))
    looks = []
    for level, scale in enumerate(scales):
        is_plain = scale == 1 and family == body.type.family and not (color or numbering[level])
        italic = not chinese and level == 2 and chance.random() < 0.4
        type = Type(
            family, body.type.size * scale, (bold or is_plain) and not italic, italic, color
        )
        look = Look(type, min(body.pitch, 1.6), above=above, below=max(below, body.below / 2))
        if level == 0 and chance.random() < 0.25:
            look = replace(look, align="centre")
        elif chinese and chance.random() < 0.4:
            look = replace(look, first=body.first)
        looks.append(look)
    return looks
