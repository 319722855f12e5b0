"""Text that lines up in rows and columns, and is no table."""

from training.generated.typesetter import Look, Type, Typesetter, Word, width_of
from training.generated.words import Writer, han_number
from training.labels import Label


def _draw_columns_by_rows(sheet: Typesetter, writer: Writer, type: Type) -> None:
    """Narrow columns of prose, which some programs draw a line of each at a time."""
    chance = sheet.chance
    width = type.size * chance.uniform(9, 17)
    count = max(2, min(chance.randint(2, 4), int(sheet.measure / width)))
    width = min(width, sheet.measure / count)
    measure = width - type.size * chance.uniform(1, 2.5)
    columns: list[tuple[list[list[Word]], Label]] = [
        (sheet.wrap([(writer.paragraph(2), type)], measure), sheet.label("text"))
        for _ in range(count)
    ]
    height = max(len(lines) for lines, _ in columns)
    sheet.need(1.2 * type.size * (height + 1))
    for index in range(height):
        sheet.y += 1.2 * type.size
        for column, (lines, label) in enumerate(columns):
            if index < len(lines):
                sheet.draw(lines[index], sheet.left + column * width, sheet.y, label)
    sheet.y += 1.5 * type.size


def _draw_title_block(sheet: Typesetter, writer: Writer, type: Type) -> None:
    """What stands between two statements, or at the top of a page: signatures, a title, a unit."""
    chance = sheet.chance

    def field() -> str:
        return writer.name() + writer.colon + writer.space + writer.name()

    rows = [[field(), field(), field()], ["", writer.name(), ""], ["", writer.date(), ""]]
    rows += [[field(), "", field()], [writer.date(), writer.name(2), writer.number()]]
    sheet.need(14 * type.size)
    for row in (row for row in rows if chance.random() < 0.75):
        sheet.y += type.size * chance.uniform(1.2, 2.8)
        look = type._replace(bold=not row[0] and chance.random() < 0.6)
        for place, text in zip((0, 0.5, 1), row, strict=True):
            if line := sheet.wrap([(text, look)], sheet.measure / 3.4)[0]:
                x = sheet.left + place * (sheet.measure - width_of(line))
                sheet.draw(line, x, sheet.y, sheet.label("text"))
    sheet.y += type.size * chance.uniform(0.4, 2)


def _draw_numbered_code(sheet: Typesetter, writer: Writer, type: Type) -> None:
    chance, label = sheet.chance, sheet.label("code")
    code = type._replace(family=chance.choice(("Courier", "Helvetica")))
    count, pitch = chance.randint(3, 10), 1.4 * type.size
    sheet.need((count + 2) * pitch)
    sheet.shade(
        sheet.left, sheet.y, sheet.left + sheet.measure, sheet.y + (count + 0.6) * pitch, 0.95
    )
    for number in range(1, count + 1):
        sheet.y += pitch
        sheet.draw([(str(number), code)], sheet.left + 4, sheet.y, label)
        forms = (f"x{number} = read({number})", "from a import b", f"pin.set({number})  # on", "")
        if text := chance.choice(forms):
            sheet.draw([(text, code)], sheet.left + 3 * type.size, sheet.y, label)
    sheet.y += 1.6 * pitch


def _draw_clauses(sheet: Typesetter, writer: Writer, type: Type) -> None:
    """Numbered headings, each with a short answer or a choice of two under it."""
    chance = sheet.chance
    tab, pitch = type.size * chance.uniform(2.4, 4.5), type.size * chance.uniform(1.2, 2)
    yes, no = ("√适用", "□不适用") if writer.chinese else ("[x] Yes", "[ ] No")
    heading = type._replace(bold=chance.random() < 0.6)
    for number in range(1, chance.randint(2, 5)):
        sheet.need(3 * pitch)
        sheet.y += pitch
        label = sheet.label("heading")
        mark = f"({han_number(number)})" if writer.chinese else f"{number}.{number}"
        sheet.draw([(mark, heading)], sheet.left, sheet.y, label)
        sheet.draw([(writer.name(), heading)], sheet.left + tab, sheet.y, label)
        sheet.y += pitch
        label = sheet.label("text")
        sheet.draw([(yes, type)], sheet.left, sheet.y, label)
        sheet.draw([(no, type)], sheet.left + type.width(yes) + type.size, sheet.y, label)
    sheet.y += type.size / 2


def _draw_references(sheet: Typesetter, writer: Writer, type: Type) -> None:
    """Entries that hang from their numbers, in one column or in two."""
    chance = sheet.chance
    pitch = type.size * chance.uniform(1.2, 1.8)
    loose = type.size * chance.choice((0, 3, 5))  # justifying then leaves gaps like gutters
    count = chance.choice((1, 2, 2)) if sheet.measure > 36 * type.size else 1
    width, tab, height = sheet.measure / count, type.size * chance.uniform(2.6, 4), 12 * pitch
    sheet.need(height + 6 * pitch)
    top, foot = sheet.y, sheet.y
    for column in range(count):
        left, y, number = sheet.left + column * width, top, 10 + 20 * column
        while y < top + height / 2:
            label, number = sheet.label("list_item"), number + 1
            sheet.draw([(f"[{number}]", type)], left, y + pitch, label)
            text = writer.sentence() if writer.chinese else writer.reference()
            measure = width - tab - 2 * type.size
            *lines, last = sheet.wrap([(text, type)], measure - loose)
            for line in lines:
                sheet.draw(line, left + tab, y := y + pitch, label, measure - width_of(line))
            sheet.draw(last, left + tab, y := y + pitch, label)
        foot = max(foot, y)
    sheet.y = foot + pitch


def _draw_contacts(sheet: Typesetter, writer: Writer, type: Type) -> None:
    """The same fields for each of two people, each person's written whole."""
    chance, pitch = sheet.chance, type.size * 1.4
    names = [writer.name().split()[-1] + writer.colon for _ in range(chance.randint(2, 4))]
    sheet.need((len(names) + 2) * pitch)
    for left in (sheet.left, sheet.left + sheet.measure * chance.uniform(0.5, 0.6)):
        for row, name in enumerate(names, 1):
            text = name + writer.space + chance.choice((writer.number(), writer.phrase()))
            line = sheet.wrap([(text, type)], 0.4 * sheet.measure)[0]
            sheet.draw(line, left, sheet.y + row * pitch, sheet.label("text"))
    sheet.y += (len(names) + 1) * pitch


def _draw_partitions(sheet: Typesetter, writer: Writer, type: Type) -> None:
    """Small squares in a diagram, each cut into numbered parts."""
    chance, label = sheet.chance, sheet.label("figure")
    side = type.size * chance.uniform(4, 7)
    sheet.need(side + 4 * type.size)
    top = sheet.y + type.size
    for at in range(min(chance.randint(2, 4), int(sheet.measure / side / 1.7))):
        left, rows = sheet.left + 1.7 * side * at, chance.choice((1, 2))
        for x in (left, left + side / 2, left + side):
            sheet.rule(x, top, x, top + side)
        for row in range(rows + 1):
            sheet.rule(left, top + row * side / rows, left + side, top + row * side / rows)
        for part in range(2 * rows):
            x, y = left + (part % 2 + 0.4) * side / 2, top + (part // 2 + 0.6) * side / rows
            sheet.draw([(str(part), type)], x, y, label)
    sheet.y = top + side + type.size
    caption = f"{writer.caption_label(table=False)} {writer.name(2)}"
    sheet.paragraph(caption, Look(type, below=0.6), sheet.label("caption"))


LOOK_ALIKES = (
    *(_draw_columns_by_rows, _draw_title_block, _draw_numbered_code),
    *(_draw_clauses, _draw_references, _draw_contacts, _draw_partitions),
)
