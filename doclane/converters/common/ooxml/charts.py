"""A chart as its title and a table of the values that the file caches for it."""

from itertools import groupby
from typing import NamedTuple

from doclane.converters.common.archive import Node
from doclane.converters.common.number_formats import BUILTIN_FORMATS
from doclane.converters.common.ooxml.chart_values import Points, read_points
from doclane.converters.common.ooxml.markup import CX, ON, C, R, attribute, child, drawing_text
from doclane.converters.common.ooxml.part import Part
from doclane.document.elements import Caption, Element, Paragraph, Table

_CACHES = tuple(C + name for name in ("strCache", "numCache", "strLit", "numLit", "lvl"))


class Series(NamedTuple):
    """One named series of a chart, with its categories and values."""

    name: str
    categories: list[Points]  # one for each level, the outermost first
    values: Points


def read_chart(owner: Part, reference: Node) -> list[Element]:
    part = owner.follow(reference.get(R + "id"), "chart")
    if part is None:
        return []
    root = part.root
    series = _extended_series(root) if root.tag == CX + "chartSpace" else _series(root)
    series = [one for one in series if one.values]
    if not series:
        part.conversion.warn("unreadable_part", f"The chart '{part.name}' stores no values.")
    elements: list[Element] = []
    if title := _text(child(root, "{*}chart", "{*}title")):
        elements.append(Caption(text=title, metadata={"role": "chart"}))
    corner, *notes = _axis_titles(root)
    for _, alike in groupby(series, key=lambda one: one.categories):
        elements.append(_table(part, list(alike), corner))
    if shapes := part.related("chartUserShapes"):
        notes.extend(map(drawing_text, shapes.root))
    elements.extend(Paragraph(text=note, metadata={"role": "chart"}) for note in notes if note)
    return elements


def _series(root: Node) -> list[Series]:
    from_1904 = any(flag.get("val", "1") in ON for flag in root.iterchildren(C + "date1904"))

    category_format = _category_format(root)

    def levels(series: Node, *names: str, otherwise: str = "General") -> list[Points]:
        source = next(series.iterchildren(*(C + name for name in names)), None)
        caches = () if source is None else source.iter(*_CACHES)
        return [read_points(cache, from_1904, otherwise) for cache in caches][::-1]

    found: list[Series] = []
    for number, series in enumerate(root.iter(C + "ser"), 1):
        name = _text(child(series, C + "tx")) or f"Series{number}"  # as Office names it
        categories = levels(series, "cat", "xVal", otherwise=category_format)
        found.extend(Series(name, categories, v) for v in levels(series, "val", "yVal"))
        found.extend(Series(f"{name} (size)", categories, v) for v in levels(series, "bubbleSize"))
    return found


def _category_format(root: Node) -> str:
    """Libraries cache dates as bare numbers, and leave their format to the axis."""
    axis = next(root.iter(C + "dateAx", C + "catAx"), None)
    code = attribute(child(axis, C + "numFmt"), "formatCode", "General")
    is_dated = axis is not None and axis.tag == C + "dateAx"
    return BUILTIN_FORMATS[14] if is_dated and code == "General" else code


def _extended_series(root: Node) -> list[Series]:
    data = {source.get("id"): source for source in root.iter(CX + "data")}
    found: list[Series] = []
    for number, series in enumerate(root.iter(CX + "series"), 1):
        source = data.get(attribute(child(series, CX + "dataId"), "val"))
        if source is not None:
            name = _text(child(series, CX + "tx")) or f"Series{number}"
            categories = [read_points(level) for level in source.iterfind(f"{CX}strDim/{CX}lvl")]
            for level in source.iterfind(f"{CX}numDim/{CX}lvl"):
                found.append(Series(name, categories[::-1], read_points(level)))
    return found


def _axis_titles(root: Node) -> list[str]:
    """That of the axis of categories, which may be empty, and then the others."""
    axes = list(root.iter(C + "catAx", C + "dateAx", C + "valAx", C + "serAx", CX + "axis"))
    axes.sort(key=lambda axis: axis.tag not in (C + "catAx", C + "dateAx"))
    return [_text(child(axis, "{*}title")) for axis in axes] or [""]


def _text(node: Node | None) -> str:
    """A title or a name, typed in or taken from cells."""
    if node is None:
        return ""
    text = drawing_text(node) or " ".join(value.text or "" for value in node.iter("{*}v"))
    return " ".join(text.split())


def _table(part: Part, series: list[Series], corner: str) -> Table:
    levels = series[0].categories
    columns = [*levels, *(one.values for one in series)]
    indexes = sorted({index for column in columns for index in column})
    part.conversion.budget.spend(len(indexes) * len(columns))
    corners = [*[""] * (len(levels) - 1), corner] if levels else []
    rows = [[*corners, *(one.name for one in series)]]
    rows.extend([column.get(index, "") for column in columns] for index in indexes)
    if corner and not levels:
        for row, label in zip(rows, [corner, *(str(i + 1) for i in indexes)], strict=True):
            row.insert(0, label)
    table = Table.of(rows)
    table.metadata["role"] = "chart"
    return table
