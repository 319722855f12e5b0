import base64
import struct

from PIL import Image

from doclane.scan import opening
from tests.converters.support import convert, refusal
from tests.support.files import saved, zipped

# "Gate 47" in 192 by 64 pixels, stored on its side as a phone does. The extra has no encoder.
HEIC = base64.b64decode(
    "AAAAHGZ0eXBoZWl4AAAAAG1pZjFoZWl4bWlhZgAAAZptZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAA"
    "AAAAAAAAADRpbG9jAAAAAERAAAIAAQAAAAABvgABAAAAAAAAAkEAAgAAAAAD/wABAAAAAAAAACQAAAA4aWluZgAAAAAA"
    "AgAAABVpbmZlAgAAAAABAABodmMxAAAAABVpbmZlAgAAAQACAABFeGlmAAAAAA5waXRtAAAAAAABAAAA2WlwcnAAAAC5"
    "aXBjbwAAAHNodmNDAQQIAAAAn/gAAAAAHvAA/Pz4+AAADwNgAAEAF0ABDAH//wQIAAADAJ/4AAADAAAeugJAYQABACdC"
    "AQEECAAAAwCf+AAAAwAAHsCCAwWW6kkprmwIAAADAMgAAAMACEBiAAEAB0QBwXKwIkAAAAATY29scm5jbHgAAQANAAaA"
    "AAAAFGlzcGUAAAAAAAAAQAAAAMAAAAAOcGl4aQAAAAABCAAAAAlpcm90AwAAABhpcG1hAAAAAAAAAAEAAQWBAgMEhQAA"
    "ABppcmVmAAAAAAAAAA5jZHNjAAIAAQABAAACbW1kYXQAAAI9KAGuHsA2P/58z4U3ofWVhHJ85To0DR5UTd1J/0OSo2iI"
    "0sk8B7t0tODN8pgRFAiPamFf/IAsbPr0w5pk3xeq/hVgXYeh/N8DgcJUofvYcoYle28ARYTm/nxwVdwccQrCnuS3/M/V"
    "d5UqtS6h9LlSWxu+vtq+49VLhC4NptiRS6xeX1ABwfJgdHa9Vi9ZTzKOXsj5oiDWBqdY7teEVh78jGXd4StRyZOAlNm7"
    "Oxt7mm5Rr5WUxA/e3MsUEG/sXHejiA7MbH2JNXPVWox3TkmOrcTdi+iaCHXOkJaO3rNuOSphq7JUTKNh9xKV1eH3mWGU"
    "EAaHRSOUpKJ95PJ21lRcKdAJCw0B7bog9ku6JsCORkZWjkGWV4qpnzjBK/0emjCix/U46D/vuzRlcrMPei4hsvTKqP9S"
    "QHzVMF941lipHJn13r/w2E5q5aR/6Z9fvsVCrRiJUFwdspC7lN5NsR9mEjlZACLYMwhtOszM7GjpyZnYW4q5KBPiNdwh"
    "OiQjvImCYH6zw5jfOXN4rvORAx1RxxG4cPTarkI64brdq+f/wDf5qEXfoo/dLYbiTJ5/uy7PEv2cYJS3AIIKyojTU9z6"
    "XJsaeQeld5QK/1vOrkORyHaXsBnpd5d3pkfEP8wzyZlnOzblFPUjRmme+Qle8CZ2e5+MwVN3E1JCEQpoYZ4mhJzEk5S0"
    "A41VS7WNPXytOCJzCd3ZNqjm8hSoAgbOLE/+sqg1HLzr4oVMlpVdK3thXBBZil4h7j1raOwA7tomAAAABkV4aWYAAE1N"
    "ACoAAAAIAAEBEgADAAAAAQAGAAAAAAAA"
)


def record(kind, layout="", *values, text=()):
    body = struct.pack(f"<{layout}", *values)
    body += b"".join(struct.pack("<I", len(each)) + each.encode("utf-16-le") for each in text)
    head = [kind] if kind < 128 else [kind & 127 | 128, kind >> 7]
    return bytes([*head, len(body)]) + body


def xlsb(*more_cells, more_styles=(), more_links=""):
    sheets = [
        record(156, "II", 0, 1, text=("r1", "价格")),
        record(156, "II", 1, 2, text=("r1", "Old")),
    ]
    book = [record(131), record(143), *sheets, record(144), record(157, "26x"), record(132)]
    fonts = [record(43, "2xHH15x", flags, 400, text=["Arial"]) for flags in (0, 8)]
    shown = [(0, 0), (14, 0), (9, 0), (164, 1)]
    styles = [
        record(44, "H", 164, text=['"¥"#,##0.00']),
        *fonts,
        record(47, "2xHH10x", 10, 0),  # a named style, which cells do not count
        record(617, "I", len(shown)),
        *(record(47, "2xHH10x", *style) for style in shown),
        *more_styles,
    ]
    runs = struct.pack("<BI8sI4H", 1, 4, "10 8".encode("utf-16-le"), 2, 0, 1, 2, 0)
    names = ("品名", "Price", "Due", "Paid", "Rate")
    cells = [
        record(0, "I13x", 1),
        *(record(6, "II", x, 0, text=[name]) for x, name in enumerate(names, 1)),
        record(0, "I13x", 2),
        record(6, "II", 1, 0, text=["007"]),
        record(5, "IId", 2, 0, 0.1 + 0.2),
        record(5, "IId", 3, 1, 46027),
        record(4, "IIB", 4, 0, 1),
        record(3, "IIB", 5, 0, 7),
    ]
    sheet = [
        record(129),
        record(148, "4I", 1, 2, 1, 5),
        record(145),
        *cells,
        *more_cells,
        record(146),
    ]
    link = (
        '<Relationships><Relationship Id="r1" Target="worksheets/s.bin"/>'
        '<Relationship Id="r2" Type="/styles" Target="styles.bin"/>'
        '<Relationship Id="r3" Type="/sharedStrings" Target="strings.bin"/>'
        f"{more_links}</Relationships>"
    )
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"
    main = f'<Relationship Type="{kind}" Target="xl/workbook.bin"/>'
    parts = {
        "_rels/.rels": f"<Relationships>{main}</Relationships>",
        "xl/workbook.bin": b"".join(book),
        "xl/_rels/workbook.bin.rels": link,
        "xl/styles.bin": b"".join(styles),
        "xl/strings.bin": record(19, f"{len(runs)}s", runs),
        "xl/worksheets/s.bin": b"".join([*sheet, record(130)]),
    }
    return zipped(parts)


def test_a_binary_workbook_gives_its_values(tmp_path):
    document = convert(tmp_path, "a.xls", xlsb())
    heading, table = document.elements
    assert (document.source.format, heading.text) == ("xlsb", "价格")
    assert table.metadata["rows"][1] == ["007", "0.3", "2026-01-05", "TRUE", "#DIV/0!"]
    assert table.metadata["cell_range"] == "B2:F3"
    assert [warning.code for warning in document.warnings] == ["hidden_sheet"]
    assert refusal(tmp_path, "a.xlsb", xlsb(b"\x05\x7f")) == "corrupt_file"


def link_formula(x, *arguments, between=b""):
    literals = (struct.pack("<BH", 0x17, len(a)) + a.encode("utf-16-le") for a in arguments)
    tokens = between.join(literals) + struct.pack("<BBH", 0x42, len(arguments), 359)
    layout = f"III8sHI{len(tokens)}sI"
    return record(8, layout, x, 0, 4, "Site".encode("utf-16-le"), 0, len(tokens), tokens, 0)


def test_a_binary_workbook_has_its_links_and_its_printed_header(tmp_path):
    row = [
        record(0, "I13x", 3),
        link_formula(1, "https://example.com/a", "Site"),
        link_formula(2, "https://example.com/", "Site", between=b"\x44" + bytes(6) + b"\x08"),
        record(479, "H", 0, text=["&C&14Prices && rates", "&RDraft &P", "", "", "", ""]),
    ]
    pictures = '<Relationship Id="r4" Type="/richValueRel" Target="richData/richValueRel.xml"/>'
    document = convert(tmp_path, "a.xlsb", xlsb(*row, more_links=pictures))
    assert "| [Site](https://example.com/a) | Site |" in document.to_markdown()
    printed = [(element.type, element.text) for element in document.elements[2:]]
    assert printed == [("page_header", "Prices & rates"), ("page_footer", "Draft")]
    assert "placed in cells" in document.warnings[0].message


def test_a_binary_workbook_shows_its_values_in_their_formats(tmp_path):
    row = [
        record(0, "I13x", 3),
        record(5, "IId", 1, 2, 0.15),
        record(2, "IIi", 2, 3, 199950 << 2 | 3),  # an integer, in hundredths
        record(13, "II", 0, 0xC0040000),  # the top of a double, in the next column
        record(7, "III", 4, 0, 0),
        record(9, "IId6x", 5, 2, 0.5),
        record(176, "4I", 3, 3, 5, 6),
    ]
    table = convert(tmp_path, "a.xlsb", xlsb(*row)).elements[1]
    assert table.metadata["rows"][2] == ["15%", "~~¥1,999.50~~", "-2.5", "~~10~~ 8", "50%"]
    assert table.metadata["cell_range"] == "B2:G4"


def test_a_heic_photo_is_read_upright(tmp_path):
    document = convert(tmp_path, "IMG_1.jpg", HEIC)
    assert (document.source.format, document.to_markdown()) == ("heif", "Gate 47\n")
    assert (document.pages[0].width, document.pages[0].height) == (192, 64)
    assert refusal(tmp_path, "a.heic", HEIC[:-200]) == "corrupt_file"


def test_without_its_extra_a_heic_photo_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "_has_heif", lambda: False)
    assert refusal(tmp_path, "a.heic", HEIC) == "engine_unavailable"
    document = convert(tmp_path, "a.zip", zipped({"a.heic": HEIC}))
    assert [warning.code for warning in document.warnings] == ["engine_unavailable"]


def test_an_avif_picture_is_a_page(tmp_path):
    data = saved(lambda stream: Image.new("RGB", (40, 30)).save(stream, "AVIF"))
    document = convert(tmp_path, "a", data, ocr="never")
    assert (document.source.format, document.pages[0].width) == ("avif", 40)
