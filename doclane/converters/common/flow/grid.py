"""Give cells their places, row by row, where a file states only their order and spans."""

from doclane.converters.common.flow.table import GridCell, build_sections
from doclane.converters.common.limits import CellBudget
from doclane.document.elements import Element


class TableBuilder:
    """Builds a table from cells that arrive row by row."""

    def __init__(self, budget: CellBudget) -> None:
        self.height = 0
        self.header_rows = 0
        self._budget = budget
        self._cells: list[GridCell] = []
        self._column = 0
        self._above: dict[int, GridCell] = {}  # by column, the latest cell that starts there

    def start_row(self, is_header: bool = False) -> None:
        if is_header and self.header_rows == self.height:
            self.header_rows += 1
        self.height += 1
        self._column = 0

    def add(self, blocks: list[Element], rows: int = 1, columns: int = 1) -> None:
        """Put a cell in the next place that no cell from above reaches into."""
        if not self.height:
            self.start_row()
        while (above := self._above.get(self._column)) and above.row + above.rows >= self.height:
            self._column += above.columns
        self.place(self._column, blocks, rows, columns)

    def place(self, column: int, blocks: list[Element], rows: int = 1, columns: int = 1) -> None:
        self._column = column + columns
        for covered in range(column, self._column):
            above = self._above.pop(covered, None)
            if above and above.row + above.rows >= self.height:  # cells must not overlap
                above.rows = max(self.height - 1 - above.row, 1)
        cell = GridCell(self.height - 1, column, blocks, rows, columns)
        self._cells.append(cell)
        self._above[column] = cell

    def merge_up(self, column: int, blocks: list[Element], columns: int = 1) -> None:
        """Continue the cell above, which is how Word records a merge."""
        above = self._above.get(column)
        if above and above.columns == columns and above.row + above.rows == self.height - 1:
            above.rows += 1
            if blocks:
                above.blocks = [*above.blocks, *blocks]
        else:
            self.place(column, blocks, 1, columns)

    def finish(self, keeps_blanks: bool = True) -> list[Element]:
        """A form's blank rows and columns are there to be filled. A page's only make space."""
        cells = self._cells if keeps_blanks else [cell for cell in self._cells if cell.blocks]
        return build_sections(self._budget, cells, self.header_rows)

    def finish_or_unwrap(self, keeps_blanks: bool = True) -> list[Element]:
        """A table of one cell is only a frame around its content."""
        return self._cells[0].blocks if len(self._cells) == 1 else self.finish(keeps_blanks)
