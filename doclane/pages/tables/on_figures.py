"""A table may be printed on a watermark or a slide's panel, whose labels its cells are not."""

from doclane.pages.figures import Figure
from doclane.pages.lines import Line, group_rows
from doclane.pages.rules import Rules
from doclane.pages.tables.cells import DraftTable
from doclane.pages.tables.framed import take_tables_between_rules
from doclane.pages.tables.plain_cases import FULL
from doclane.pages.tables.unruled import take_unruled_tables
from doclane.pages.tables.values import is_quantity

MIN_ROWS = 3
MIN_SHARE = 0.6  # of a figure's lines


def without_tables(
    figures: list[Figure], lines: list[Line], rules: Rules, prose: set[Line]
) -> tuple[list[Figure], list[Line]]:
    """Figures that are only the ground of a table become backdrops, and give their lines back."""
    kept = []
    for figure in figures:
        if _is_ground(figure, lines, rules, prose):
            kept.append(Figure(figure.box, [], figure.alt, is_backdrop=True))
            lines = sorted([*lines, *figure.lines], key=lambda line: line.order)
        else:
            kept.append(figure)
    return kept, lines


def _is_ground(figure: Figure, lines: list[Line], rules: Rules, prose: set[Line]) -> bool:
    """The table has its own rules and header there, or its rows run on out of the figure."""
    own, box = figure.lines, figure.box
    rows = [row for row in group_rows(own) if len(row) > 1]
    if len(rows) < MIN_ROWS or sum(map(len, rows)) < MIN_SHARE * len(own):
        return False
    framed, _ = take_tables_between_rules(own, rules.within(box), prose, False, ())
    if any(table.chance == 1 and len(table.lines) > MIN_SHARE * len(own) for table in framed):
        return True
    level = [line for line in lines if box.top < line.top < box.bottom and line not in prose]
    if sum(is_quantity(line.text) for line in level) < MIN_ROWS:
        return False
    both = sorted([*own, *level], key=lambda line: line.order)
    return any(_runs_out(table, figure) for table in take_unruled_tables(both, rules, prose)[0])


def _runs_out(table: DraftTable, figure: Figure) -> bool:
    """Whether it has many of the figure's lines, and a column of figures beside them."""
    inside = sum(line in figure.lines for line in table.lines)
    outside = [line for line in table.lines if not figure.box.touches(line.box)]
    is_full = len(table.cells) > FULL * table.row_count * (len(table.edges) - 1)
    return (
        is_full
        and inside > MIN_SHARE * len(figure.lines)
        and sum(is_quantity(line.text) for line in outside) >= MIN_ROWS
    )
