"""Take rules away from tables that have a full grid. The grid is then the truth about them."""

import random
from collections.abc import Sequence
from dataclasses import replace

from doclane.document.box import Box
from doclane.pages.content import PageContent
from doclane.pages.lines import build_lines
from doclane.pages.rules import REACH, mend_rules
from doclane.pages.tables.cells import DraftTable
from doclane.pages.tables.lattices import Places, find_grids
from doclane.pages.tables.ruled import is_plain_grid, read_places

RULINGS = ("none", "header", "three rules", "groups", "rows")


def plain_grids(content: PageContent) -> list[DraftTable]:
    lines = build_lines(content.runs)
    tables = []
    for lattice in find_grids(mend_rules(content.rules), lines):
        places = Places(lattice)
        inside = [line for line in lines if places.box.holds_centre(line.box)]
        is_drawing = any(places.box.encloses(shape) for shape in content.shapes)
        table = read_places(places, inside, [], []) if inside and not is_drawing else None
        if table and is_plain_grid(table, places):
            tables.append(table)
    return tables


def row_tops(table: DraftTable) -> list[float]:
    return sorted({cell.row: cell.box.top for cell in table.cells}.values())


def fewer_rules(table: DraftTable, ruling: str, chance: random.Random) -> list[Box]:
    left, top, right, bottom = table.box
    inner = row_tops(table)[1:]
    kept = {
        "none": [],
        "header": inner[:1],
        "three rules": [top, *inner[:1], bottom],
        "groups": [top, *inner[:1], *(y for y in inner[1:] if chance.random() < 0.3), bottom],
        "rows": [top, *inner, bottom],
    }
    return [Box(left, y, right, y) for y in kept[ruling]]


def without_grids(
    content: PageContent, tables: list[DraftTable], rulings: Sequence[str], chance: random.Random
) -> PageContent:
    def outside(boxes: list[Box]) -> list[Box]:
        return [box for box in boxes if not any(t.box.encloses(box, REACH) for t in tables)]

    rules = [rule for x in tables for rule in fewer_rules(x, chance.choice(rulings), chance)]
    return replace(content, rules=outside(content.rules) + rules, fills=outside(content.fills))
