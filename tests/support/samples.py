"""Small files of each format, built here."""

import io
import re
import zipfile
from email.message import EmailMessage

import docx
import ezdxf
import pptx
import xlsxwriter
from PIL import Image, ImageDraw
from reportlab.pdfgen.canvas import Canvas

from tests.support.files import saved, unzipped, zipped

PAGE = (
    "<html><body><h1>Report</h1><p>Revenue <b>rose</b> 收入增长</p>"
    "<ul><li>One<ol><li>Two</li></ol></li>"
    '</ul><table><tr><th colspan="2">Sales</th></tr>'
    "<tr><td>华东</td><td>12</td></tr></table></body></html>"
)


def small_docx(text="Revenue rose 收入增长"):
    document = docx.Document()
    document.add_heading("Quarterly report", 1)
    document.add_paragraph(text)
    table = document.add_table(2, 2)
    for cell, value in zip(table._cells, ["Region", "Sales", "华东", "12"], strict=True):
        cell.text = value
    return saved(document.save)


def small_xlsx():
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:B1", "Sales")
        for row in range(1, 20):
            sheet.write_row(row, 0, ["华东", row / 7], book.add_format({"num_format": "0.0%"}))
    return stream.getvalue()


def small_pptx():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "Report", "Revenue rose\n收入增长"
    return saved(deck.save)


def small_pdf():
    canvas = Canvas(stream := io.BytesIO(), pageCompression=0, invariant=True)
    for _ in range(2):
        for line in range(20):
            canvas.drawString(72, 750 - 14 * line, f"Line {line} of a short report about revenue.")
        canvas.grid([72, 200, 300], [400, 380, 360])
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


def small_epub():
    container = "urn:oasis:names:tc:opendocument:xmlns:container"
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": f'<container xmlns="{container}"><rootfiles>'
            '<rootfile full-path="a.opf"/></rootfiles></container>',
            "a.opf": '<package xmlns="http://www.idpf.org/2007/opf"><manifest>'
            '<item id="c" href="c.xhtml" media-type="application/xhtml+xml"/></manifest>'
            '<spine><itemref idref="c"/></spine></package>',
            "c.xhtml": PAGE,
        },
        zipfile.ZIP_STORED,
    )


def small_mail():
    message = EmailMessage()
    message["From"], message["Subject"] = "sales@example.com", "季度报告"
    message.set_content(PAGE, subtype="html")
    message.add_attachment(b"a,b", "text", "csv", filename="a.csv")
    return message.as_bytes()


def small_dxf():
    drawing = ezdxf.new()
    drawing.blocks.new("door").add_circle((0, 0), 1)
    drawing.modelspace().add_blockref("door", (5, 5))
    drawing.modelspace().add_mtext("Plant room")
    drawing.write(stream := io.StringIO())
    return stream.getvalue().encode()


def small_picture(format):
    picture = Image.new("L", (320, 64), "white")
    ImageDraw.Draw(picture).text((10, 10), "Revenue rose", font_size=32)
    return saved(lambda stream: picture.save(stream, format))


def sample_files():
    """By name. They need no model and no other program."""
    return {
        "a.docx": small_docx(),
        "a.xlsx": small_xlsx(),
        "a.pptx": small_pptx(),
        "a.pdf": small_pdf(),
        "a.html": PAGE.encode(),
        "a.epub": small_epub(),
        "a.eml": small_mail(),
        "a.dxf": small_dxf(),
        "a.rtf": rb"{\rtf1\ansi{\fonttbl{\f0 Arial;}}\b Report\b0\par"
        rb"\trowd\cellx99 \u25910? a\cell\row}",
        "a.md": b"# Report\n\n- One\n  1. Two\n\n| a | b |\n| - | - |\n| 1 | 2 |\n",
        "a.csv": '地区;金额\r\n"华\n东";1,5\r\n'.encode("gb18030"),
        "a.tsv": b"a\tb\n1\t2\n",
        "a.txt": "第一章 总则\n\nRevenue rose.\n".encode("utf-16"),
    }


def damaged(data, rng):
    """Cut short, or with some bytes changed. In a zip, mostly inside a part, checksum mended."""
    if data.startswith(b"PK") and zipfile.is_zipfile(io.BytesIO(data)) and rng.random() < 0.7:
        parts = unzipped(io.BytesIO(data))
        name = rng.choice(sorted(parts))
        return zipped(parts | {name: damaged(parts[name], rng)}, zipfile.ZIP_STORED)
    if not data or rng.random() < 0.3:
        return data[: rng.randrange(len(data) + 1)]
    changed = bytearray(data)
    for _ in range(rng.choice([1, 4, 32])):
        changed[rng.randrange(len(data))] = rng.choice([0, 255, ord("9"), rng.randrange(256)])
    return bytes(changed)


_VALUE = re.compile(rb' (?!xmlns|version=|encoding=|standalone=)[\w:-]+="([^"<]*)"|>([^<>]+)(?=</)')
_LEAF = re.compile(rb"<[\w:-]+(?: [^<>]*)?/>|<([\w:-]+)(?: [^<>]*)?>[^<>]*</\1>")
_WRONG = (b"", b"x", b"0", b"-1", b"1.5", b"nan", b"inf", b"1e400", b"70000", b"9" * 25)
_WRONG += ("²".encode(), b"A0:", b"1 2", b"http://[", b"9" * 5000)


def with_wrong_values(data, rng):
    """XML that is still well formed, alone or in a zip, with some values wrong or left out."""
    if data.startswith(b"PK") and zipfile.is_zipfile(io.BytesIO(data)):
        parts = unzipped(io.BytesIO(data))
        for name in sorted(parts):
            if rng.random() < (0.05 if name.endswith((".rels", "Types].xml")) else 0.5):
                parts[name] = with_wrong_values(parts[name], rng)
        return zipped({n: p for n, p in parts.items() if rng.random() > 0.01}, zipfile.ZIP_STORED)
    if not data.lstrip(b"\xef\xbb\xbf").startswith(b"<"):
        return damaged(data, rng)
    share = rng.choice([0.005, 0.03, 0.2])

    def wrong(found):
        if rng.random() > share:
            return found[0]
        if found[1] is None:
            return b">" + rng.choice(_WRONG)
        name = found[0].partition(b"=")[0]
        return b"" if rng.random() < 0.2 else b'%s="%s"' % (name, rng.choice(_WRONG))

    data = _LEAF.sub(lambda found: found[0] * (rng.random() > share / 2), data)
    return _VALUE.sub(wrong, data)
