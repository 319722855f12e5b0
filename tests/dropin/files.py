import base64
import io

import docx
from PIL import Image
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table


def pdf(*pages, password=None):
    """A line of text on each page; None leaves one blank."""
    saved = io.BytesIO()
    canvas = Canvas(saved, pagesize=(600, 800), encrypt=password)
    for number, text in enumerate(pages):
        if text:
            canvas.drawString(100, 500 - 40 * number, text)
        canvas.showPage()
    canvas.save()
    return saved.getvalue()


def manual():
    document = docx.Document()
    document.add_heading("Pump manual", 0)
    document.add_heading("Setup", 1)
    document.add_paragraph("Keep 2 * 3 < 7 & ").add_run("dry").bold = True
    document.add_heading("Wiring 接线", 2)
    document.add_paragraph("Connect the red wire.", "List Number")
    table = document.add_table(3, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Wires"
    for cell, text in zip(table._cells[2:], ["red", "24 V", "蓝色", "<0 V>"], strict=True):
        cell.text = text
    document.add_heading("Care", 1)
    document.add_paragraph("=Oil it yearly.")
    picture = io.BytesIO()
    Image.new("RGB", (120, 80), "teal").save(picture, "png")
    document.add_picture(picture)
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def one_picture_many_times():
    """A file of 1 MB that shows 300 MB of pictures."""
    picture = io.BytesIO()
    Image.frombytes("RGB", (40, 40), bytes(4800)).save(picture, "png")
    uri = base64.b64encode(picture.getvalue() + bytes(2**20)).decode()
    message = (
        f"Content-Type: image/png\nContent-ID: <a>\nContent-Transfer-Encoding: base64\n\n{uri}"
    )
    body = "Content-Type: text/html\n\n" + '<p>Seal</p><p><img src="cid:a"></p>' * 300
    head = "From: a@example.com\nSubject: Seals\nContent-Type: multipart/related; boundary=b\n"
    return f"{head}\n--b\n{body}\n--b\n{message}\n--b--\n".encode()


STORY = (
    "The pump was taken apart in spring and every seal of it was looked at under a good lamp " * 22
).split()


def report():
    """Three pages of 600 by 800: a paragraph runs from 1 to 2, and a table from 2 to 3."""
    saved = io.BytesIO()
    body = ParagraphStyle("body", fontSize=12, leading=16)
    rows = [["Part", "Stock"], *([f"Valve {n}", str(n * 3)] for n in range(1, 51))]
    story = [
        Paragraph("Yearly report", ParagraphStyle("title", fontSize=24, leading=30)),
        Spacer(1, 440),
        Paragraph(" ".join(STORY) + ".", body),
        Spacer(1, 30),
        Table(rows, [200, 200], repeatRows=1, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")]),
    ]
    SimpleDocTemplate(saved, pagesize=(600, 800)).build(story)
    return saved.getvalue()
