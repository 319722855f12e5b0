"""Documents to look at in the console."""

import io

import openpyxl
import pptx
from reportlab.graphics.charts.barcharts import VerticalBarChart
from reportlab.graphics.shapes import Drawing
from reportlab.lib import colors
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table

KEY = "a-key-for-the-console-tests"
NAVY = colors.HexColor("#1f3a68")
BODY = ParagraphStyle("body", fontName="Helvetica", fontSize=11, leading=16, spaceAfter=8)
BOLD = {"fontName": "Helvetica-Bold", "textColor": NAVY}
TITLE = ParagraphStyle("title", BODY, fontSize=24, leading=30, **BOLD)
HEADING = ParagraphStyle("heading", BODY, fontSize=15, spaceBefore=12, **BOLD)
ROWS = [
    ["Region", "Tonnes shipped", "", "On time"],
    ["", "Q2", "Q3", ""],
    ["East China", "4,120", "4,870", "97.2%"],
    ["South China", "3,310", "3,590", "95.8%"],
    ["North China", "2,040", "2,160", "93.1%"],
]


def report_pdf():
    """A title, headings, a list, a table with merged cells and a chart, all made up."""
    style = [
        ("GRID", (0, 0), (-1, -1), 0.5, colors.grey),
        ("BACKGROUND", (0, 0), (-1, 1), colors.HexColor("#e6ecf7")),
        ("FONTNAME", (0, 0), (-1, 1), "Helvetica-Bold"),
        ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
        ("SPAN", (0, 0), (0, 1)),
        ("SPAN", (1, 0), (2, 0)),
        ("SPAN", (3, 0), (3, 1)),
    ]
    story = [
        Paragraph("Quarterly freight review", TITLE),
        Paragraph(
            "Volumes rose in every region during the third quarter. The new rail link cut the"
            " average journey by <b>eleven hours</b>, and fewer loads waited at the ports.",
            BODY,
        ),
        Paragraph("1 Volumes by region", HEADING),
        Table(ROWS, [130, 100, 100, 105], 22, style),
        Spacer(0, 8),
        Paragraph("2 What changed", HEADING),
        Paragraph("Night trains now run six days a week.", BODY, bulletText="•"),
        Paragraph("Two cold stores opened beside the river terminal.", BODY, bulletText="•"),
        _chart(),
        Paragraph("Figure 1. Tonnes shipped in each region, by quarter.", BODY),
    ]
    saved = io.BytesIO()
    SimpleDocTemplate(saved, pagesize=A4, topMargin=48, invariant=True).build(story)
    return saved.getvalue()


def _chart():
    chart = VerticalBarChart()
    chart.x, chart.y, chart.width, chart.height = 40, 25, 380, 120
    chart.data = [(4120, 3310, 2040), (4870, 3590, 2160)]
    chart.valueAxis.valueMin = 0
    chart.categoryAxis.categoryNames = ["East", "South", "North"]
    chart.bars[0].fillColor, chart.bars[1].fillColor = colors.HexColor("#9db4de"), NAVY
    chart.bars.strokeColor = None
    return Drawing(435, 165, chart)


def long_pdf(count, password=None):
    """Each page has one sentence, lower down than on the page before."""
    saved = io.BytesIO()
    canvas = Canvas(saved, A4, encrypt=password)
    for number in range(1, count + 1):
        canvas.drawString(72, 650 - number % 30 * 15, f"This is the story of day {number}.")
        canvas.showPage()
    canvas.save()
    return saved.getvalue()


def deck():
    presentation = pptx.Presentation()
    slide = presentation.slides.add_slide(presentation.slide_layouts[1])
    slide.shapes.title.text = "季度回顾"
    slide.placeholders[1].text = "Volumes rose"
    saved = io.BytesIO()
    presentation.save(saved)
    return saved.getvalue()


def workbook():
    book = openpyxl.Workbook()
    book.active.title = "Volumes"
    for row in ROWS[2:]:
        book.active.append(row)
    book.create_sheet("Secret").sheet_state = "hidden"
    book.create_sheet("Notes").append(["Night trains"])
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def long_table_pdf():
    """One table of 120 rows, with 38 on each page."""
    rows = [["Load", "Tonnes"], *([f"Load {n}", str(n * 7)] for n in range(1, 121))]
    style = [("GRID", (0, 0), (-1, -1), 0.5, colors.grey), ("FONT", (0, 0), (-1, 0), "Times-Bold")]
    saved = io.BytesIO()
    story = [Table(rows, [200, 200], 17.5, style, repeatRows=1)]
    SimpleDocTemplate(saved, pagesize=A4, invariant=True).build(story)
    return saved.getvalue()


def pdf_with_unseen_text():
    """On the second of its three pages."""
    saved = io.BytesIO()
    canvas = Canvas(saved, A4)
    for number in (1, 2, 3):
        canvas.drawString(72, 600 - 40 * number, f"This is the story of day {number}.")
        if number == 2:
            canvas.setFillColor(colors.white)
            canvas.drawString(72, 300, "Nobody can see these words on the page.")
        canvas.showPage()
    canvas.save()
    return saved.getvalue()
