"""Workbooks for tests: through XlsxWriter, or from raw XML for what it cannot write."""

import xlsxwriter

from tests.support.files import unzipped, zipped

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def write_xlsx(path, fill, **options):
    """`fill` is a list of rows, or a function of the workbook and its first sheet."""
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet("Data")
        if callable(fill):
            fill(book, sheet)
        else:
            for y, row in enumerate(fill):
                sheet.write_row(y, 0, row)
    return path


def rewrite(path, change, added=None):
    """`change` maps a part's name and bytes to new bytes, or to None to drop it."""
    parts = {name: change(name, data) for name, data in unzipped(path).items()} | (added or {})
    path.write_bytes(zipped({name: data for name, data in parts.items() if data is not None}))
    return path


def raw_xlsx(path, sheet, strings=None, encoding="utf-8"):
    """`sheet` is a whole worksheet, or only its rows."""
    if "worksheet" not in sheet[:100]:
        sheet = f'<worksheet xmlns="{MAIN}"><sheetData>{sheet}</sheetData></worksheet>'
    parts = {"xl/worksheets/sheet1.xml": sheet.encode(encoding)}
    if strings:
        parts["xl/sharedStrings.xml"] = f'<sst xmlns="{MAIN}">{strings}</sst>'
    return rewrite(write_xlsx(path, [["x"]]), lambda _, data: data, parts)


def relate(path, owner, parts):
    """Add `parts`, given as {(relationship kind, name): XML}, to those that `owner` points to."""
    folder, _, name = owner.rpartition("/")
    listing = f"{folder}/_rels/{name}.rels"
    links = "".join(
        f'<Relationship Id="{kind}" Type="{RELATIONS}/{kind}" Target="/{target}"/>'
        for kind, target in parts
    )
    old = unzipped(path).get(listing, b"<Relationships></Relationships>").decode()
    new = old.replace("</R", links + "</R")
    added = {target: data for (_, target), data in parts.items()} | {listing: new}
    return rewrite(path, lambda _, data: data, added)


def outline(document):
    """Each element under the sheet's name, as its type and cell range."""
    return [(e.type, e.metadata.get("cell_range")) for e in document.elements[1:]]
