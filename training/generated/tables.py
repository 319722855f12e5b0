"""Tables, ruled and not, and text in columns that only looks like one."""

from itertools import accumulate

from training.generated.typesetter import Type, Typesetter, Word, width_of
from training.generated.words import Writer
from training.labels import Label

PADDING = 4  # points


def draw_table(sheet: Typesetter, writer: Writer, type: Type, number: int) -> None:
    chance = sheet.chance
    count = chance.randint(2, max(2, min(7, int(sheet.measure / type.size / 6))))
    kinds = ["name", *chance.choices(("number", "name", "sentence"), (6, 2, 1), k=count - 1)]
    shares = [{"number": 1, "name": 1.7, "sentence": 3.5}[kind] for kind in kinds]
    width = min(sheet.measure, sum(shares) * type.size * chance.uniform(5, 12))
    starts = [0, *accumulate(width * share / sum(shares) for share in shares)]
    ruling = chance.choice(
        ("grid", "grid", "three rules", "three rules", "rows", "none", "stripes")
    )
    pitch, padding = type.size * 1.2, type.size * chance.uniform(0.1, 0.8)
    place, head = chance.choice((0, 0.5, 1)), type._replace(bold=chance.random() < 0.6)
    last = chance.randint(2, 10)
    sheet.need(5 * pitch)
    sheet.y += type.size / 2
    for row in range(last + 1):
        cells = [
            sheet.wrap([(_cell(writer, kind, row), type if row else head)], b - a - 2 * PADDING)
            for kind, a, b in zip(kinds, starts, starts[1:], strict=False)
        ]
        height = pitch * max(map(len, cells)) + padding
        sheet.need(height)
        edges = [sheet.left + (sheet.measure - width) / 2 + start for start in starts]
        _rule_row(sheet, ruling, edges, height, row, last)
        for column, lines in enumerate(cells):
            label = sheet.label("cell", table=number)
            box = edges[column] + PADDING, sheet.y + padding / 2, edges[column + 1] - PADDING
            _draw_cell(sheet, lines, box, place * (kinds[column] == "number"), label)
        sheet.y += height
    sheet.y += type.size


def _cell(writer: Writer, kind: str, row: int) -> str:
    if not row or kind == "name":
        return writer.name()
    if kind == "sentence":
        return writer.clause().capitalize()
    return writer.number() if writer.chance.random() < 0.93 else " "


def _draw_cell(
    sheet: Typesetter,
    lines: list[list[Word]],
    box: tuple[float, float, float],
    place: float,
    label: Label,
) -> None:
    """`place` runs from 0 for text on the left to 1 for text on the right."""
    left, top, right = box
    for index, line in enumerate(filter(None, lines)):
        x = left + place * (right - left - width_of(line))
        sheet.draw(line, x, top + (1.2 * index + 0.9) * line[0][1].size, label)


def _rule_row(
    sheet: Typesetter, ruling: str, edges: list[float], height: float, row: int, last: int
) -> None:
    top, bottom = sheet.y, sheet.y + height
    if ruling == "stripes" and row % 2 == 0:
        sheet.shade(edges[0], top, edges[-1], bottom, 0.9)
    if ruling == "grid" or (ruling in ("rows", "three rules") and not row):
        sheet.rule(edges[0], top, edges[-1], top)
    if ruling in ("grid", "rows") or (ruling == "three rules" and row in (0, last)):
        sheet.rule(edges[0], bottom, edges[-1], bottom)
    for edge in edges if ruling == "grid" else ():
        sheet.rule(edge, top, edge, bottom)


def draw_side_by_side(sheet: Typesetter, writer: Writer, type: Type) -> None:
    """Signatures, authors or short columns of prose."""
    chance = sheet.chance
    count = chance.choice((2, 2, 3)) if sheet.measure > 30 * type.size else 2
    width, kind = sheet.measure / count, chance.choice(("signatures", "authors", "prose"))
    columns = []
    for _ in range(count):
        if kind == "prose":
            texts = [writer.paragraph(2)]
        else:
            texts = [writer.name() + writer.colon * (kind == "signatures") for _ in range(3)]
        columns.append([sheet.wrap([(text, type)], width - 1.5 * type.size) for text in texts])
    height = 1.2 * type.size * (max(sum(map(len, column)) for column in columns) + 2)
    sheet.need(height)
    for index, column in enumerate(columns):
        left, top = sheet.left + index * width, sheet.y + type.size
        for lines in column:
            place = 0.5 * (kind == "authors")
            _draw_cell(sheet, lines, (left, top, left + width), place, sheet.label("text"))
            top += 1.2 * type.size * len(lines)
    sheet.y += height
