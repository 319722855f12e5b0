"""Describe each block that may be a heading: its words, its type, its place, and its like."""

import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from doclane.outline.entries import Entry
from doclane.outline.numbering import Scheme
from doclane.pages.headings.looks import Body
from doclane.pages.patterns import ends_sentence, length_in_letters
from doclane.pages.result import Block, PageResult

PROSE_LETTERS = 90  # a block with more is running text
FAR = 8  # ems or blocks; further makes no difference

Column = NDArray[np.floating]
Columns = dict[str, Column]

_BEYOND = np.array([np.nan], np.float32)
_ORDER_OF_KINDS = ("text", "list_item", "code", "table", "figure", "caption", "contents", "formula")
_KINDS = {kind: number for number, kind in enumerate(_ORDER_OF_KINDS, 1)}
_OF_A_BLOCK = (
    *("page", "page_width", "page_height", "left", "top", "right", "bottom", "kind", "letters"),
    *("size", "bold", "italic", "underlined", "centred", "above", "below", "ended", "colon"),
    *("lower", "capitals", "scheme", "font", "color"),
)
_OF_NEIGHBOURS = ("page", "left", "top", "right", "bottom", "letters", "size", "ended", "colon")
_OF_WORDS = (
    *("words", "title_case", "alphabetic", "chinese", "bullet", "bold_share", "depth", "count"),
    *("stop", "question", "comma_end", "digit_end", "usual_name"),
)
_USUAL_NAME = re.compile(
    r"(?i)abstract|introduction|background|overview|summary|method|result|discussion"
    r"|conclusion|reference|bibliography|acknowledg|appendix|(?:table of )?contents|preface"
    r"|目\s*[录次]|摘\s*要|前\s*言|引\s*言|概\s*述|结\s*论|致\s*谢|参\s*考\s*文\s*献|附\s*[录件]"
)
# Each starts with one of a few characters, which lets a search skip over the others.
_WORDING = {
    "comma": re.compile(r"[,，;；]"),
    "inner_stop": re.compile(r"[.。](?:(?<=[a-z]{2}\.) |(?<=。).)"),
    "field": re.compile(r"[:：]."),
    "relation": re.compile(r"[=≤≥∈⊂⊆<>{}_□☐√]"),
}


def heading_features(
    placed: Sequence[tuple[PageResult, Block]],
    entries: Sequence[Entry],
    sequences: Sequence[Sequence[Entry]],
    chosen: Sequence[int],
    body: Body,
) -> Columns:
    """Of the `chosen` among a document's blocks, which are in reading order, with their entries."""
    own = _block_columns(placed, entries, body)
    features = _type(own, body) | _place(own) | _neighbours(own)
    features |= _contrasts(own, features, body)
    features |= _like_it(own, features, entries) | _in_sequence(own, features, entries, sequences)
    names = [_name(placed[index][1], entries[index]) for index in chosen]
    rows = [_words(x, placed[at][1], entries[at]) for x, at in zip(names, chosen, strict=True)]
    at = np.array(chosen)
    features = {name: column[at] for name, column in features.items()}
    return features | _columns(_OF_WORDS, rows) | _wording(names)


def _columns(names: Sequence[str], rows: Sequence[Sequence[float]]) -> Columns:
    values = np.fromiter(chain.from_iterable(rows), np.float32, len(rows) * len(names))
    return dict(zip(names, values.reshape(len(rows), -1).T.copy(), strict=True))


def _block_columns(
    placed: Sequence[tuple[PageResult, Block]], entries: Sequence[Entry], body: Body
) -> Columns:
    fonts, colors = {body.font: 0}, {body.color: 0}
    rows = [
        (
            page.page.number,
            page.width,
            page.height,
            *b.box,
            _KINDS.get(b.kind, 0),
            length_in_letters(b.text[:400]),
            b.size or body.size,
            b.bold,
            b.italic,
            b.underlined,
            b.centred,
            b.space_above,
            b.space_below,
            ends_sentence(b.text),
            b.text.endswith((":", "：")),
            b.text[:1].islower(),
            entry.look.capitals,
            int(entry.number.scheme) if entry.number else 0,
            fonts.setdefault(b.font, len(fonts)),
            colors.setdefault(b.color, len(colors)),
        )
        for (page, b), entry in zip(placed, entries, strict=True)
    ]
    own = _columns(_OF_A_BLOCK, rows)
    own["size"] = np.maximum(own["size"], 1)
    own["page"] = _groups(own["page"].tolist()).astype(np.float32)
    own["prose"] = ((own["letters"] > PROSE_LETTERS) & (own["kind"] <= 2)).astype(np.float32)
    own["estimated"] = np.array([not block.font for _, block in placed], np.float32)
    looks = (own["size"].round(), *(own[x] for x in ("bold", "italic", "font", "color")))
    own["look"] = _groups(zip(*(x.tolist() for x in looks), strict=True)).astype(np.float32)
    return own


def _name(block: Block, entry: Entry) -> str:
    return block.text[entry.number.end if entry.number else len(block.label) :] or block.text


def _words(name: str, block: Block, entry: Entry) -> tuple[float, ...]:
    path = entry.number.path if entry.number else ()
    words = name.split()
    long = [word[0].isupper() for word in words if len(word) > 3]
    bold = sum(mark["end"] - mark["start"] for mark in block.marks if mark["style"] == "bold")
    return (
        len(words),
        sum(long) / len(long) if long else -1,
        sum(map(str.isalpha, name)) / len(name),
        length_in_letters(name) > 1.2 * len(name),
        bool(block.label) and not path,
        bold / len(block.text),
        len(path),
        path[-1] if path else 0,
        name[-1] in ".。!！",
        name[-1] in "?？",
        name[-1] in ",;，；、-–",
        name[-1].isdecimal(),
        bool(_USUAL_NAME.match(name)),
    )


def _wording(names: Sequence[str]) -> Columns:
    """The names are searched as one text."""
    text, ends = "\n".join(names), np.cumsum([len(name) + 1 for name in names])
    columns: Columns = {feature: np.zeros(len(names), np.float32) for feature in _WORDING}
    for feature, pattern in _WORDING.items():
        starts = [found.start() for found in pattern.finditer(text)]
        columns[feature][ends.searchsorted(starts, "right")] = 1
    return columns


def _groups(keys: Iterable[Hashable]) -> NDArray[np.intp]:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)


def _sum_in(groups: NDArray[np.intp], values: Column) -> Column:
    """For each block, the sum over its group."""
    return np.bincount(groups, values)[groups].astype(np.float32)


def _mean_in(groups: NDArray[np.intp], values: Column, weights: Column | None = None) -> Column:
    """NaN where nothing in the group has any weight."""
    weights = np.ones_like(values) if weights is None else weights
    totals = _sum_in(groups, weights)
    return _sum_in(groups, values * weights) / np.where(totals > 0, totals, np.nan)


def _shifted(column: Column, by: int) -> Column:
    """The value of the next block (1) or of the one before (-1). NaN beyond the document's ends."""
    return np.concatenate((column[1:], _BEYOND) if by > 0 else (_BEYOND, column[:-1]))


def _type(own: Columns, body: Body) -> Columns:
    page, size = own["page"].astype(np.intp), own["size"]
    largest = np.zeros(page[-1] + 1, np.float32)
    np.maximum.at(largest, page, size * (own["kind"] <= 2))
    return {name: own[name] for name in ("letters", "bold", "colon", "scheme", "estimated")} | {
        "size": size / max(body.size, 1),
        "size_on_page": size / _mean_in(page, size, own["letters"] * (own["kind"] <= 2)),
        "size_to_largest": size / np.maximum(largest[page], 1),
        "bold_on_page": _mean_in(page, own["bold"], own["letters"]),
        "other_font": np.minimum(own["font"], 1),
    }


def _place(own: Columns) -> Columns:
    page, size = own["page"].astype(np.intp), own["size"]
    gap = np.clip(_shifted(own["top"], 1) - own["bottom"], -1, FAR * size)
    between_prose = np.nan_to_num(own["prose"] * (gap > -1) * (_shifted(own["kind"], 1) <= 2))
    usual_gap = _mean_in(page, np.nan_to_num(gap), between_prose)
    off_centre = abs(own["left"] + own["right"] - own["page_width"]) / 2
    return {
        "above": np.minimum(own["above"] / size, FAR),
        "below": np.minimum(own["below"] / size, FAR),
        "nearer_below": np.clip((own["above"] - own["below"]) / size, -3, 3),
        "extra_above": np.minimum((own["above"] - usual_gap) / size, 3),
        "height_on_page": own["top"] / own["page_height"],
        "width": (own["right"] - own["left"]) / own["page_width"],
        "off_centre": np.minimum(off_centre / size, FAR),
        "indent": np.clip((own["left"] - _mean_in(page, own["left"], own["prose"])) / size, -4, 20),
        "is_slide": (own["page_width"] > own["page_height"]).astype(np.float32),
    }


def _neighbours(own: Columns) -> Columns:
    size = own["size"]
    features: Columns = {}
    for side, by in (("before", -1), ("next", 1)):
        other = {name: _shifted(own[name], by) for name in _OF_NEIGHBOURS}
        here = np.where(other["page"] == own["page"], np.float32(1), np.float32(np.nan))
        gap = other["top"] - own["bottom"] if by > 0 else own["top"] - other["bottom"]
        centres = other["left"] + other["right"] - own["left"] - own["right"]
        found = {name: other[name] for name in ("letters", "ended", "colon")} | {
            "size": other["size"] / size,
            "gap": here * np.clip(gap / size, -FAR, FAR),
            "left": here * np.clip((other["left"] - own["left"]) / size, -FAR, FAR),
            "right": here * np.clip((other["right"] - own["right"]) / size, -FAR, FAR),
            "centre": here * np.minimum(abs(centres) / 2 / size, FAR),
        }
        features |= {f"{side}_{name}": column for name, column in found.items()}
    features |= {f"next_{name}": _shifted(own[name], 1) for name in ("kind", "bold", "lower")}
    features["next_alike"] = 1 - _differs_from_next(own, "look", "scheme", "capitals", "prose")
    places = np.arange(len(size), dtype=np.float32)
    next_prose = np.minimum.accumulate(np.where(own["prose"], places, np.inf)[::-1])[::-1]
    features["to_prose"] = np.minimum(_shifted(next_prose, 1) - places, FAR)
    features["size_to_prose"] = size / size[np.minimum(next_prose, len(size) - 1).astype(np.intp)]
    return features


def _contrasts(own: Columns, features: Columns, body: Body) -> Columns:
    """All the ways of standing out in one figure, since a document may use any of them."""
    traits = own["capitals"] + (own["italic"] + own["underlined"] + own["centred"] / 2) / 2
    traits += (features["indent"] < -1) & (features["next_left"] > 1)  # out in the margin

    def contrast(size: Column, bold: Column | bool, font: Column, color: Column) -> Column:
        larger = np.clip(8 * (size - 1), -1.5, 3)
        return larger + 1.5 * (own["bold"] - bold) + (font + color) / 2 + traits

    usual = features["other_font"], np.minimum(own["color"], 1)
    other = _differs_from_next(own, "font"), _differs_from_next(own, "color")
    return {
        "contrast": contrast(features["size"], body.bold, *usual),
        "next_contrast": contrast(1 / features["next_size"], features["next_bold"], *other),
    }


def _differs_from_next(own: Columns, *names: str) -> Column:
    """In any of these."""
    differs: Column = np.any([own[x] != _shifted(own[x], 1) for x in names], 0).astype(np.float32)
    return differs


def _shares(name: str, groups: NDArray[np.intp], own: Columns, features: Columns) -> Columns:
    """What the members of each block's group have in common."""
    heads_text = np.nan_to_num(features["to_prose"], nan=FAR) <= 2
    return {
        f"{name}_count": np.minimum(_sum_in(groups, np.ones_like(own["size"])), FAR),
        f"{name}_prose": _mean_in(groups, own["prose"]),
        f"{name}_ended": _mean_in(groups, own["ended"]),
        f"{name}_crowded": _mean_in(groups, features["next_alike"]),
        f"{name}_over_prose": _mean_in(groups, heads_text.astype(np.float32)),
    }


def _like_it(own: Columns, features: Columns, entries: Sequence[Entry]) -> Columns:
    """How the whole document uses this type, and this type with this numbering."""
    look = own["look"].astype(np.intp)
    kind = _groups(zip(*(own[x].tolist() for x in ("look", "scheme", "capitals")), strict=True))
    wording = _groups(entry.text for entry in entries)
    return _shares("like", kind, own, features) | {
        "like_above": _mean_in(kind, features["nearer_below"]),
        "like_numbered": _mean_in(look, np.minimum(own["scheme"], 1)),
        "type_share": _sum_in(look, own["letters"]) / max(own["letters"].sum(), 1),
        "repeats": np.minimum(_sum_in(wording, np.ones_like(own["size"])), FAR),
    }


def _in_sequence(
    own: Columns, features: Columns, entries: Sequence[Entry], sequences: Sequence[Sequence[Entry]]
) -> Columns:
    places = {entry: place for place, entry in enumerate(entries)}
    groups = np.arange(len(entries))
    reach = np.zeros(len(entries), np.float32)
    for sequence in sequences:
        members = [places[entry] for entry in sequence]
        groups[members] = members[0]
        reach[members] = (members[-1] - members[0]) / max(len(members) - 1, 1)
    paths = [entry.number.path if entry.number else () for entry in entries]
    stems = [path[:-1] for path in paths]
    has_parts = np.array(
        [bool(path) and path in stems[at + 1 : at + FAR] for at, path in enumerate(paths)]
    ) & (own["scheme"] <= Scheme.DECIMAL)
    found = _shares("sequence", groups, own, features) | {
        "sequence_led": features["before_colon"][groups],
        "sequence_reach": np.minimum(reach, 3 * FAR),
        "sequence_bold": _mean_in(groups, own["bold"]),
        "sequence_size": _mean_in(groups, features["size"]),
        "sequence_has_parts": _mean_in(groups, has_parts.astype(np.float32)),
    }
    return {name: np.where(own["scheme"] > 0, x, np.nan) for name, x in found.items()}
