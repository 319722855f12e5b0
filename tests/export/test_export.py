import docx
import openpyxl
import pikepdf
import pypdfium2 as pdfium
import pytest
from lxml import html
from PIL import ExifTags, Image, ImageDraw, ImageFont

import doclane
from doclane.operations.export.amounts import column_amounts

NOTE = """# Plan

Some **bold** text, a [link](https://example.com/) and \\<script>.

3. three
   - inner
4. four

## Costs

<table><tr><th>Code</th><th>Amount</th><th>Note</th></tr>
<tr><td>007</td><td>1,234.50</td><td>=1+1</td></tr>
<tr><td colspan="2">Both</td><td>#N/A</td></tr></table>
"""


@pytest.fixture
def note(tmp_path):
    (path := tmp_path / "note.md").write_text(NOTE)
    return path


@pytest.fixture
def export(operate):
    return lambda path, to, **options: operate("export", path, to=to, **options)[0] / f"export.{to}"


@pytest.mark.parametrize("to", ["docx", "html"])
def test_the_export_reads_back_as_its_source(note, export, to):
    def content(path):
        keys = ("level", "depth", "label", "marks", "rows", "spans", "header_rows")
        elements = doclane.convert(path).elements
        return [(e.type, e.text, *map(e.metadata.get, keys)) for e in elements if e.type != "title"]

    assert content(export(note, to)) == content(note)


@pytest.mark.parametrize("to", ["docx", "xlsx", "html"])
def test_a_repeat_gives_the_same_bytes(note, export, to, monkeypatch):
    first = export(note, to).read_bytes()
    monkeypatch.setattr("time.time", lambda: 1e9)
    assert export(note, to).read_bytes() == first


def test_pictures_are_inside_the_file(tmp_path, export):
    Image.new("RGB", (3000, 100), "red").save(picture := str(tmp_path / "red.bmp"))
    word = docx.Document()
    word.add_picture(picture)
    word.add_table(1, 2).cell(0, 1).paragraphs[0].add_run().add_picture(picture)
    word.save(path := tmp_path / "a.docx")
    shapes = docx.Document(export(path, "docx")).inline_shapes
    assert len(shapes) == 2 and all(shape.width.mm <= 160 for shape in shapes)
    sources = html.parse(export(path, "html")).xpath("//img/@src")
    assert [source[:22] for source in sources] == ["data:image/png;base64,"] * 2


def test_a_table_is_a_sheet_without_formulas(note, export):
    sheet = openpyxl.load_workbook(export(note, "xlsx"))["Costs"]
    assert [(c.value, c.data_type) for c in sheet[2]] == [
        ("007", "s"),
        (1234.5, "n"),
        ("=1+1", "s"),
    ]
    assert (sheet["C3"].data_type, str(sheet.merged_cells)) == ("s", "A3:B3")


@pytest.mark.parametrize(
    ("column", "values"),
    [
        (["Sum", "(1,200)", "12.5%", "¥80", "−3", "１２", "0.50"], [-1200, 0.125, 80, -3, 12, 0.5]),
        (["Betrag", "1.234,50", "1.200", "7,5"], [1234.5, 1200, 7.5]),
        (["損益", "△747", "▲ 1,200", "△0.5%", "1,234.50-"], [-747, -1200, -0.005, -1234.5]),
        (["損益", "980", "▲747"], [980, -747]),
        (["Growth", "▲12%", "▲3%", "0%", "-2%"], [None, None, 0, -0.02]),
        (["Change", "▲3", "▼2", "2020-", "-△4"], [None] * 4),
        (["x", "02134", "90210"], [None, None]),
        (["x", "13800138000"], [None]),
        (["金额", "13800138000", "1234567890123456"], [13800138000, None]),
        (["发票号码", "12345678"], [None]),
        (["Number of staff", "12"], [12]),
        (["x", "1.2.3", "2024-01-02", "10²", "①", "(1)", "1e5", "1 2", "(5"], [None] * 8),
    ],
)
def test_amounts_are_numbers_and_identifiers_are_not(column, values):
    assert [a and float(a.value) for a in column_amounts(column, 1)] == [None, *values]


@pytest.fixture
def scan():
    image = Image.new("RGB", (1000, 500), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(40)
    pen.text((100, 100), "The invoice is overdue", "black", font)
    pen.text((100, 170), "Please pay within ten days", "black", font)
    return image


def assert_searchable(path):
    page = pdfium.PdfDocument(path)[0]
    text = page.get_textpage()
    assert text.get_text_range().split()[:5] == ["The", "invoice", "is", "overdue", "Please"]
    text.get_rect(text.count_rects(*text.search("invoice").get_next()) - 1)
    left, bottom, right, top = text.get_rect(0)
    bitmap = page.render(1000 / page.get_width())
    x, y = bitmap.get_posconv(page).to_bitmap((left + right) / 2, (bottom + top) / 2)
    assert (x, y) == pytest.approx((243, 125), abs=15)
    return bitmap.to_pil().tobytes()


def test_a_photo_is_embedded_unchanged_and_upright(scan, tmp_path, export):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    scan.rotate(90, expand=True).save(path := tmp_path / "a.jpg", exif=exif)
    assert_searchable(result := export(path, "pdf"))
    with pikepdf.open(result) as pdf:
        assert pdf.pages[0].Resources.XObject.Scan.read_raw_bytes() == path.read_bytes()


def test_a_turned_scan_looks_the_same_and_is_not_read_twice(scan, tmp_path, export):
    scan.rotate(90, expand=True).save(tmp_path / "lying.pdf", resolution=150)
    with pikepdf.open(tmp_path / "lying.pdf") as pdf:
        pdf.pages[0].Rotate = 90
        pdf.save(path := tmp_path / "a.pdf")
    page = pdfium.PdfDocument(path)[0]
    before = page.render(1000 / page.get_width()).to_pil().tobytes()
    assert assert_searchable(result := export(path, "pdf")) == before
    assert export(result, "pdf").read_bytes() == result.read_bytes()


def test_a_sheet_keeps_the_unit_of_its_table(tmp_path, export):
    (path := tmp_path / "a.md").write_text("=(in millions)\n\n| A | B |\n|-|-|\n| Fuel | 12 |\n")

    sheet = openpyxl.load_workbook(export(path, "xlsx")).active

    assert list(sheet.values) == [("A", "B"), ("Fuel", 12), (None, None), ("=(in millions)", None)]
    assert sheet["A4"].data_type == "s"


def test_figures_stay_whole_beside_long_and_merged_cells(tmp_path, export, libreoffice):
    figures = [f"{n},234,567.00" for n in range(1, 6)]
    cells = "".join(f"<td>{text}</td>" for text in ["Some words " * 30, *figures])
    (path := tmp_path / "a.html").write_text(
        f'<table><tr><td colspan="6">{"A long title " * 40}</td></tr><tr>{cells}</tr></table>'
    )

    words = pdfium.PdfDocument(export(path, "pdf"))[0].get_textpage().get_text_range().split()

    assert set(figures) <= set(words)
