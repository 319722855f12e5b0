"""Excel's 2003 XML spreadsheets, which many reporting systems save under the name .xls."""

from collections.abc import Iterator

from doclane.converters.base import InputFile
from doclane.converters.common.archive import Node, local_name, parse_xml_text, read_whole
from doclane.converters.common.encoding import decode
from doclane.converters.common.grid.cells import Area, SheetGrid
from doclane.converters.common.grid.fonts import CellFont, cell_font, with_runs
from doclane.converters.common.grid.style import CellStyle
from doclane.converters.common.grid.workbook import Workbook, add_comment
from doclane.converters.common.number_formats import BUILTIN_FORMATS
from doclane.converters.common.values import whole_number
from doclane.document import Document

SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_NAMED_FORMATS = {
    "General Number": "General",
    "General Date": BUILTIN_FORMATS[22],
    "Short Date": BUILTIN_FORMATS[14],
    "Medium Date": "dd-mmm-yy",
    "Long Date": "dddd, mmmm d, yyyy",
    "Short Time": "h:mm",
    "Medium Time": "h:mm AM/PM",
    "Long Time": "h:mm:ss AM/PM",
    "Fixed": "0.00",
    "Standard": "#,##0.00",
    "Currency": BUILTIN_FORMATS[7],
    "Euro Currency": '"€"#,##0.00',
    "Percent": "0.00%",
    "Scientific": "0.00E+00",
    "Yes/No": '"Yes";"Yes";"No"',
    "True/False": '"True";"True";"False"',
    "On/Off": '"On";"On";"Off"',
}


def read_xml_workbook(file: InputFile, document: Document) -> None:
    root = parse_xml_text(decode(read_whole(file.path), document, chosen=file.options.encoding))
    styles = _read_styles(root)
    sheets = root.findall(f"{SS}Worksheet")
    workbook = Workbook(file, document, len(sheets))
    for number, sheet in enumerate(sheets, 1):
        name = sheet.get(f"{SS}Name") or f"Sheet{number}"
        hidden = "Hidden" in (sheet.findtext("{*}WorksheetOptions/{*}Visible") or "")
        if workbook.wants(number, name, hidden):
            workbook.add(number, name, _read_sheet(sheet, styles, workbook))


def _read_styles(root: Node) -> dict[str | None, CellStyle]:
    styles: dict[str | None, CellStyle] = {None: CellStyle("General", False)}
    for node in root.iterfind(f"{SS}Styles/{SS}Style"):
        style = styles.get(node.get(f"{SS}Parent"), styles[None])
        bold = node.find(f"{SS}Font[@{SS}Bold='1']") is not None
        code = next((n.get(f"{SS}Format") for n in node.iter(f"{SS}NumberFormat")), None)
        code = _NAMED_FORMATS.get(code, code) if code else style.code
        font = next(map(_font, node.iter(f"{SS}Font")), style.font)
        styles[node.get(f"{SS}ID", "")] = CellStyle(code, False, bold or style.bold, font)
    return styles


def _read_sheet(sheet: Node, styles: dict[str | None, CellStyle], workbook: Workbook) -> SheetGrid:
    grid, y = SheetGrid(), -1
    for row in sheet.iter(f"{SS}Row"):
        y = _number(row, "Index", y + 2) - 1
        values: list[str] = []
        for cell in row.iterchildren(f"{SS}Cell"):
            x = max(_number(cell, "Index", 0) - 1, len(values))
            across, down = _number(cell, "MergeAcross", 0), _number(cell, "MergeDown", 0)
            workbook.budget.spend(x + 1 + across - len(values))
            style = styles.get(cell.get(f"{SS}StyleID") or row.get(f"{SS}StyleID"), styles[None])
            data = cell.find(f"{SS}Data")
            text = "" if data is None else _display(data, style)
            text = grid.in_font((y, x), text, style.font)
            if text and style.bold and not any(values):
                grid.bold_rows.add(y)
            values += [*[""] * (x - len(values)), text, *[""] * across]
            if across or down:
                grid.merges.append(Area(y, x, y + down, x + across))
            if data is None and cell.get(f"{SS}Formula"):
                grid.uncalculated.append((y, x))
            if not cell.get(f"{SS}HRef", "#").startswith("#"):
                grid.links[y, x] = cell.get(f"{SS}HRef", "")
            for note in cell.iterchildren(f"{SS}Comment"):
                grid.rows[y] = values
                add_comment(grid, y, x, "".join(note.itertext()), note.get(f"{SS}Author", ""))
        grid.put_row(y, values)
        y += _number(row, "Span", 0)
    return grid


def _number(node: Node, attribute: str, default: int) -> int:
    return max(whole_number(node.get(SS + attribute) or str(default)), 0)


def _display(data: Node, style: CellStyle) -> str:
    kind, text = data.get(f"{SS}Type"), "".join(data.itertext()).strip()
    if len(data):
        return with_runs(text, list(_runs(data, None)))
    if not text or kind not in ("Number", "DateTime", "Boolean"):
        return text
    if kind == "Boolean":
        return "FALSE" if text == "0" else "TRUE"
    return style[text] if kind == "Number" else style.iso_date(text)


def _font(node: Node) -> CellFont:
    is_struck, script = node.get(f"{SS}StrikeThrough") == "1", node.get(f"{SS}VerticalAlign", "")
    return cell_font(node.get(f"{SS}FontName", ""), is_struck, script.lower())


def _runs(node: Node, font: CellFont | None) -> Iterator[tuple[str, CellFont | None]]:
    """A string with several fonts is written with HTML's tags."""
    yield node.text or "", font
    for child in node:
        tag, outer = local_name(child), font or CellFont()
        face = next((value for name, value in child.items() if name.endswith("Face")), "")
        own = cell_font(face, tag == "S", {"Sup": 1, "Sub": 2}.get(tag, 0))
        yield from _runs(child, CellFont(outer.marks + own.marks, own.symbols or outer.symbols))
        yield child.tail or "", font
