"""Analyse one page: lines, tables, figures, formulas, paragraphs, roles and order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import inf

from doclane.document.box import Box
from doclane.pages.bar_charts import find_bars
from doclane.pages.bidi import reads_backwards
from doclane.pages.blanks import close_blanks, fill_blanks
from doclane.pages.captions import with_whole_captions
from doclane.pages.check.page import checked
from doclane.pages.check.signs import doubt_reading
from doclane.pages.combs import close_combs
from doclane.pages.content import Hint, PageContent, Run
from doclane.pages.drawing_order import is_drawn_as_read, is_scattered, renumbered
from doclane.pages.drawn_bullets import with_bullets_in_line, with_drawn_bullets
from doclane.pages.drawn_underscores import with_underscores
from doclane.pages.entries import place_entries, stacked_fields
from doclane.pages.figures import Figure, take_figures
from doclane.pages.formulas.displayed import take_formulas
from doclane.pages.formulas.writing import prefer_characters
from doclane.pages.furniture.margins import mark_margins
from doclane.pages.gaps import close_gaps
from doclane.pages.gutters import split_at_gutters
from doclane.pages.leaders import close_leaders, with_loose_dots
from doclane.pages.line_numbers import without_line_numbers
from doclane.pages.lines import Line, build_lines, group_rows
from doclane.pages.listings import (
    is_typewritten,
    listing_text,
    take_code,
    take_listings,
    without_frames,
    without_listing_numbers,
)
from doclane.pages.narrow_columns import narrow_prose
from doclane.pages.note_labels import with_note_labels
from doclane.pages.order import Placed, reading_order
from doclane.pages.paragraphs import build_paragraphs
from doclane.pages.result import Block, PageResult
from doclane.pages.roles import (
    apply_hints,
    block_of,
    confidence_of,
    describe,
    mark_footnotes,
    mark_underlined,
    measure_spaces,
)
from doclane.pages.rules import Rules, mend_rules, with_shading
from doclane.pages.stacks import close_justified, prose_lines, take_contents
from doclane.pages.surroundings import note_dividers, note_insets
from doclane.pages.tables.aligned import build_aligned_table
from doclane.pages.tables.block import table_block
from doclane.pages.tables.cell_order import prose_in_cells
from doclane.pages.tables.cells import DraftTable, column_edges, draft_of
from doclane.pages.tables.framed import take_tables_between_rules
from doclane.pages.tables.neighbours import blocks_beside_pairs
from doclane.pages.tables.on_figures import without_tables
from doclane.pages.tables.own_rules import without_slashes
from doclane.pages.tables.ruled import take_ruled_tables
from doclane.pages.tables.unruled import take_typed_tables, take_unruled_tables
from doclane.pages.text import as_printed, compose
from doclane.pages.value_lists import take_value_lists
from doclane.pages.vertical_text import join_vertical

_PARTS_OF_A_PAGE = ("header", "body", "backdrop", "aside", "footnote", "footer")


def analyse_page(content: PageContent, comments: Sequence[Block] = ()) -> PageResult:
    """Every run ends up in exactly one block. `comments` are placed after the page's text."""
    content = without_line_numbers(content)
    rules = mend_rules(content.rules)
    runs = with_underscores(with_bullets_in_line(join_vertical(content.runs)), content.rules)
    entered, rules = close_combs(runs, rules, [*content.fills, *content.shapes, *content.rules])
    lines = with_loose_dots(with_note_labels(build_lines(fill_blanks(entered))))
    printed = lines = place_entries(without_listing_numbers(lines, content), rules.across)
    if content.ordered and not is_drawn_as_read(lines):
        content, lines = replace(content, ordered=False), renumbered(lines)
    body_size = _body_size(lines)
    body_is_mono = is_typewritten(lines)
    context = " ".join([line.text for line in lines])

    items, lines = _take_hinted(content, lines, rules)
    taken = [item.block.box for item in items]
    found, lines, prose = _take_objects(content, lines, rules, taken, body_size)
    panes = split_at_gutters(lines, content.ordered)
    panes = [close_leaders(close_blanks(pane)) for pane in panes]
    lines = [line for pane in panes for line in close_gaps(pane, prose, rules)]
    groups = with_whole_captions(build_paragraphs(lines, body_is_mono, rules.across))
    items += found
    paragraphs = [(Placed(describe(g, body_is_mono), g.lines[0].order), g.lines) for g in groups]
    items += [item for item, _ in paragraphs]
    note_insets(paragraphs, items)
    if not content.ordered or is_scattered(groups):
        items = [replace(item, order=None) for item in items]
    items = checked(items, printed, rules)

    blocks = [item.block for item in items]
    apply_hints(blocks, content.hints)
    measure_spaces(blocks, content)
    mark_underlined(blocks, rules)
    mark_margins(blocks, Box(0, 0, content.width, content.height), rules, body_size)
    mark_footnotes(blocks, rules, content.height, _body_size(lines, largest=True))
    note_dividers(items, content, rules)
    items = _in_order(items, reads_backwards(context))
    doubt_reading(items)
    blocks = [*(item.block for item in items), *comments]
    for block in blocks:
        place_on_page(block, content)
    hidden = {role: _hidden_blocks(runs, content) for role, runs in content.hidden.items()}
    return PageResult(content.page, content.width, content.height, blocks, content.engine, hidden)


def _hidden_blocks(runs: Sequence[Run], content: PageContent) -> list[Block]:
    blocks = [block_of("text", [line], as_printed(line)) for line in build_lines(runs)]
    for block in blocks:
        place_on_page(block, content)
    return blocks


def _body_size(lines: Sequence[Line], largest: bool = False) -> float:
    """The commonest size; or the largest common one, since notes may outweigh the text."""
    counts: Counter[float] = Counter()
    for line in lines:
        counts[round(line.size * 2) / 2] += len(line.text)
    if not counts:
        return 10
    size, most = counts.most_common(1)[0]
    return max(s for s, count in counts.items() if count > most / 4) if largest else size


def _take_hinted(
    content: PageContent, lines: list[Line], rules: Rules
) -> tuple[list[Placed], list[Line]]:
    items = []
    for hint in content.hints:
        inside = [line for line in lines if hint.box.holds_centre(line.box)]
        if item := _hinted(hint, inside, rules):
            items.append(item)
            lines = [line for line in lines if not hint.box.holds_centre(line.box)]
    return items, lines


def _hinted(hint: Hint, lines: list[Line], rules: Rules) -> Placed | None:
    if hint.kind == "figure":
        return _figure(Figure(hint.box, lines))
    if hint.kind == "formula" and lines:
        return _formula(lines)
    if hint.kind != "table":
        return None
    if hint.grid and any(cell.text for cell in hint.grid.cells):
        grid = replace(hint.grid, edges=hint.grid.edges or column_edges(hint.grid, hint.box))
        return Placed(
            Block("table", "", hint.box, grid=grid, confidence=confidence_of(lines)), None
        )
    if not lines:
        return None
    if hint.grid and hint.grid.cells:
        return _table(draft_of(hint.grid, hint.box, lines))
    ruled, rest = take_ruled_tables(lines, rules.within(hint.box), [])
    if len(ruled) == 1 and not rest:
        return _table(ruled[0])
    table = None if ruled else build_aligned_table(lines, rules.within(hint.box), hint.box)
    return _table(table) if table else None


def _take_objects(
    content: PageContent, lines: list[Line], rules: Rules, taken: list[Box], body_size: float
) -> tuple[list[Placed], list[Line], set[Line]]:
    """Take out all that is not paragraphs, the surest kinds first. Also gives the running text."""
    has_listings = not is_typewritten(lines)
    content = replace(content, shapes=without_slashes(content.shapes, rules, lines))
    drawn = [*find_bars(content.fills, lines), *content.shapes] if rules.down else []
    tables, lines = take_ruled_tables(lines, rules, drawn)
    lines = close_justified(lines)
    prose = prose_lines(lines)
    free = replace(
        content,
        pictures=[p for p in content.pictures if not any(box.holds_centre(p.box) for box in taken)],
    )
    taken = [*taken, *(table.box for table in tables)]
    figures, lines = take_figures(free, lines, rules, prose, taken, body_size)
    figures, lines = without_tables(figures, lines, rules, prose)
    pictures = [picture.box for picture in content.pictures]
    lines = with_drawn_bullets(lines, [*content.shapes, *content.fills, *pictures])
    prose = prose_lines(lines) if not prose.issubset(lines) else prose
    if content.ordered:
        prose -= prose_in_cells(lines, prose)
        prose |= blocks_beside_pairs(lines)
    prose |= narrow_prose(lines, prose) | stacked_fields(lines)
    typed, lines = take_typed_tables(lines, rules)
    dividers = without_frames(with_shading(rules, content), lines if has_listings else ())
    code, lines = take_code(lines)
    listings, lines = take_listings(lines) if has_listings else ([], lines)
    listings += code
    framed, lines = take_tables_between_rules(lines, dividers, prose, content.ordered, tables)
    formulas, lines = take_formulas(lines)
    entries, unruled, lines = _take_from_panes(lines, rules, prose, content.ordered)
    items = [
        *(_table(table, content.fills) for table in [*tables, *typed, *framed, *unruled]),
        *map(_figure, figures),
        *(Placed(block, order) for block, order in formulas),
        *(Placed(block_of("code", rows, listing_text(rows)), rows[0].order) for rows in listings),
        *map(_contents_entry, entries),
    ]
    return items, lines, prose


def _take_from_panes(
    lines: list[Line], rules: Rules, prose: set[Line], ordered: bool
) -> tuple[list[Line], list[DraftTable], list[Line]]:
    """Entries of contents and unruled tables, which only white space bounds, and the rest."""
    entries, tables, rest = [], [], []
    for pane in split_at_gutters(lines, ordered):
        listed, pane = take_contents(pane)
        found, pane = take_unruled_tables(pane, rules, prose)
        pairs, pane = take_value_lists(pane, prose)
        entries += listed
        tables += found + pairs
        rest += pane
    return entries, tables, sorted(rest, key=lambda line: line.order)


def _table(table: DraftTable, fills: Sequence[Box] = ()) -> Placed:
    prefer_characters(lines := table.lines)
    return Placed(table_block(table, fills), min(line.order for line in lines))


def _figure(figure: Figure) -> Placed:
    level = [line for line in figure.lines if not line.sideways]
    rows = [[line] for line in figure.lines if line.sideways] + group_rows(level)
    text = "\n".join(" ".join(map(as_printed, row)) for row in rows)
    block = Block(
        "figure", text, figure.box, alt=figure.alt, confidence=confidence_of(figure.lines)
    )
    return Placed(block, None, figure.is_backdrop)


def _formula(lines: list[Line]) -> Placed:
    lines = sorted(lines, key=lambda line: line.order)
    block = block_of("formula", lines, " ".join(compose([line])[0] for line in lines))
    block.box = Box.around(
        Box(r.left, r.top, r.right, r.bottom) for line in lines for r in line.runs
    )
    return Placed(block, lines[0].order)


def _contents_entry(line: Line) -> Placed:
    block = block_of("contents", [line])
    block.text, block.marks = compose([line])
    return Placed(block, line.order)


def _in_order(items: list[Placed], backwards: bool) -> list[Placed]:
    parts: dict[str, list[Placed]] = {name: [] for name in _PARTS_OF_A_PAGE}
    start = min([x.box.bottom for x in items if x.block.kind == "text"], default=inf)
    for item in items:
        name: str = "backdrop" if item.is_backdrop else item.block.kind
        if name == "header" and item.box.top > start:
            name = "body"  # it may be a label, which must stay by its value
        parts.get(name, parts["body"]).append(item)
    return [item for part in parts.values() for item in reading_order(part, backwards)]


def place_on_page(block: Block, content: PageContent) -> None:
    block.bbox = _on_page(block.box, content)
    for cell in block.grid.cells if block.grid else ():
        cell.box = _on_page(cell.box, content)
        for inner in cell.blocks:
            place_on_page(inner, content)
    if block.kind == "figure" and content.save_picture:
        block.asset = content.save_picture(block.bbox)


def _on_page(box: Box, content: PageContent) -> Box:
    left, top, right, bottom = box
    if not (0 <= left <= right <= content.width and 0 <= top <= bottom <= content.height):
        left, top = min(max(left, 0), content.width), min(max(top, 0), content.height)
        right, bottom = max(min(right, content.width), left), max(min(bottom, content.height), top)
        box = Box(left, top, right, bottom)
    return (content.to_page(box) if content.to_page else box).rounded(2)
