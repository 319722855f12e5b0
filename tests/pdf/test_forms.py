import random

import pikepdf
import pytest

from doclane.document.box import Box
from doclane.pages.content import Run, Style
from doclane.pages.entries import place_entries
from doclane.pages.lines import Line
from tests.pdf.building import BOLD, CHINESE, HEIGHT, PROSE, convert, texts

FIELDS = {"Full name": "Ada Quill", "Home port": "Whitby", "Boat": "Tern", "Berth": "14 east"}


def words(document):
    return " ".join(" ".join(texts(document)).split())


def in_pairs(colon=""):
    return " ".join(f"{label}{colon} {value}" for label, value in FIELDS.items())


def field(pdf, x, top, value, width=160):
    y = HEIGHT - top - 18
    pdf.canvas.acroForm.textfield(value=value, x=x, y=y, width=width, height=18, fontSize=10)


def annotate(path, drawn=None, **entries):
    with pikepdf.open(path, allow_overwriting_input=True) as file:
        annotation = pikepdf.Dictionary(Type=pikepdf.Name.Annot, F=4, **entries)
        if drawn:
            font = {"/Subtype": pikepdf.Name.Type1, "/BaseFont": pikepdf.Name.Helvetica}
            form = file.make_stream(
                f"BT /F 10 Tf 4 8 Td ({drawn}) Tj ET".encode(),
                Subtype=pikepdf.Name.Form,
                BBox=[0, 0, 200, 24],
                Resources={"/Font": {"/F": font}},
            )
            annotation.AP = {"/N": form}
        file.pages[0].Annots = [file.make_indirect(annotation)]
        file.save(path)
    return path


@pytest.mark.parametrize("blank", ["underscores", "dots", "rule", "spaces"])
@pytest.mark.parametrize("lift", [-2, 0, 4])
def test_a_line_is_read_along_the_line_however_its_blanks_were_filled(pdf, blank, lift):
    parts = ["The buyer pays ", " euros within ", " days of delivery."]
    x, places = 60, []
    for part in parts:
        filler = {"underscores": "_" * 10, "dots": "." * 20}.get(blank, "") * (part != parts[-1])
        pdf.text(x, 100, part + filler)
        x += pdf.canvas.stringWidth(part, "Helvetica", 10)
        places.append(x)
        if blank == "rule" and part != parts[-1]:
            pdf.rule(x, 101, x + 55, 101)
        x += 56
    pdf.prose(60, 130)
    pdf.text(places[1] + 20, 100 - lift, "30", 12, "Courier")
    pdf.text(places[0] + 10, 100 - lift, "1,580", 8, "Courier")
    document = pdf.convert()
    assert texts(document)[0] == "The buyer pays 1,580 euros within 30 days of delivery."
    assert "<su" not in document.to_markdown()


def test_a_chinese_line_is_read_along_the_line(pdf):
    pdf.text(60, 100, "合同总价为＿＿＿＿＿＿万元，其中报酬＿＿＿＿万元。", 12, CHINESE)
    pdf.text(282, 98, "陆拾", 12, CHINESE)
    pdf.text(130, 98, "贰佰伍拾", 12, CHINESE)
    assert words(pdf.convert()).replace(" ", "") == "合同总价为贰佰伍拾万元，其中报酬陆拾万元。"


def test_a_field_on_underscores_takes_their_place_and_an_empty_blank_stays(pdf):
    pdf.text(60, 100, "Signed at ____________________ on ________ by both.")
    field(pdf, 106, 86, "Whitby", width=108)
    assert texts(pdf.convert()) == ["Signed at Whitby on ________ by both."]


@pytest.mark.parametrize("kind", ["live", "colon", "boxed", "other font"])
@pytest.mark.parametrize("pitch", [20, 40])
def test_values_follow_the_labels_on_their_left(pdf, kind, pitch):
    colon = ":" * (kind == "colon")
    for row, label in enumerate(FIELDS):
        pdf.text(60, 100 + pitch * row, label + colon)
    pdf.prose(60, 300)
    for row, value in enumerate(FIELDS.values()):
        y = 100 + pitch * row
        if kind == "live":
            field(pdf, 200, y - 13, value)
            continue
        if kind == "boxed":
            pdf.canvas.rect(200, HEIGHT - y - 5, 160, 15)
        pdf.text(203, y - 1, value, font="Courier" if kind == "other font" else "Helvetica")
    assert words(pdf.convert()) == f"{in_pairs(colon)} {PROSE}"


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize("columns", [1, 2])
def test_values_follow_the_labels_above_them(pdf, live, columns):
    places = [(60 + 240 * (n % columns), 100 + 45 * (n // columns)) for n in range(len(FIELDS))]
    for (x, y), label in zip(places, FIELDS, strict=True):
        pdf.text(x, y, label, 9, BOLD)
    pdf.prose(60, 320)
    for (x, y), value in zip(places, FIELDS.values(), strict=True):
        if live:
            field(pdf, x, y + 5, value)
        else:
            pdf.text(x + 2, y + 17, value)
    assert words(pdf.convert()) == f"{in_pairs()} {PROSE}"


def test_check_boxes_and_radio_buttons_stand_before_their_words(pdf):
    form = pdf.canvas.acroForm
    pdf.text(60, 100, "Water")
    for x, name in ((150, "Tap"), (230, "Butt")):
        pdf.text(x + 17, 100, name)
        form.radio(name="w", value=name, selected=name == "Butt", x=x, y=HEIGHT - 103, size=12)
    for y, name in ((130, "Shed"), (150, "Hens")):
        pdf.text(78, y, name)
        form.checkbox(checked=name == "Shed", x=60, y=HEIGHT - y - 3, size=12)
    assert texts(pdf.convert()) == ["Water ☐ Tap ☒ Butt", "☒ Shed", "☐ Hens"]


def test_a_choice_is_given_as_it_is_shown(pdf):
    pdf.text(60, 100, "Country")
    options = [("Norway", "NO"), ("Peru", "PE")]
    pdf.canvas.acroForm.choice(value="PE", options=options, x=120, y=HEIGHT - 105, height=18)
    assert texts(pdf.convert()) == ["Country Peru"]


def test_columns_of_text_in_two_fonts_are_no_form(pdf):
    left = ["The Harbour Board Met On Monday:", "Nine Members Were There To Vote:"] * 3
    pdf.lines(60, 100, left, font=BOLD)
    pdf.lines(320, 100, ["Dues rise by a tenth from the spring"] * 6)
    assert words(pdf.convert()).startswith(" ".join(left))


@pytest.mark.parametrize(
    "kind", [{"Subtype": "/Stamp"}, {"Subtype": "/FreeText"}, {"Subtype": "/Widget", "FT": "/Sig"}]
)
def test_the_text_of_stamps_and_signatures_is_read(pdf, kind):
    pdf.prose(60, 100)
    names = {key: pikepdf.Name(value) for key, value in kind.items()}
    path = annotate(pdf.save(), "Approved 2 May 2025", Rect=[60, 500, 260, 524], **names)
    assert texts(convert(path)) == [PROSE, "Approved 2 May 2025"]


def test_a_watermark_annotation_is_hidden(pdf):
    pdf.prose(60, 100)
    path = annotate(pdf.save(), "Draft", Rect=[60, 500, 260, 524], Subtype=pikepdf.Name.Watermark)
    assert convert(path).elements[-1].metadata == {"role": "watermark", "hidden": True}


def test_a_strike_out_annotation_strikes_its_words(pdf):
    pdf.text(60, 100, "Pay within thirty sixty days.", font="Courier")
    quad = [126, 709, 162, 709, 126, 697, 162, 697]
    strike = {"Subtype": pikepdf.Name.StrikeOut, "Rect": [126, 697, 162, 709], "QuadPoints": quad}
    assert texts(convert(annotate(pdf.save(), **strike))) == ["Pay within ~~thirty~~ sixty days."]


@pytest.mark.parametrize("seed", range(3))
def test_fields_may_come_in_any_order(pdf, seed):
    for row, label in enumerate(FIELDS):
        pdf.text(60, 100 + 30 * row, label)
    for row, value in random.Random(seed).sample(list(enumerate(FIELDS.values())), len(FIELDS)):
        field(pdf, 200, 87 + 30 * row, value)
    assert words(pdf.convert()) == in_pairs()


def test_an_initial_in_a_field_is_no_list_label(pdf):
    pdf.text(60, 100, "Landlord")
    pdf.canvas.acroForm.textfield(value="B. Stone", x=60, y=HEIGHT - 124, width=200, height=20)
    assert texts(pdf.convert()) == ["Landlord", "B. Stone"]


@pytest.mark.parametrize(
    ("strokes", "text", "warnings"),
    [
        ([[61, 604, 64, 600, 71, 610]], "☑ Fuel", []),
        ([[61, 601, 68, 608], [61, 608, 68, 601]], "☒ Fuel", []),
        ([[200, 600, 210, 620, 220, 595, 260, 610]], "☐ Fuel", ["doubtful_text"]),
    ],
)
def test_a_tick_with_a_pen_is_read_and_other_writing_is_warned_of(pdf, strokes, text, warnings):
    pdf.canvas.rect(60, 600, 9, 9)
    pdf.text(74, 199, "Fuel")
    ink = {"Subtype": pikepdf.Name.Ink, "Rect": [55, 590, 270, 625], "InkList": strokes}

    document = convert(annotate(pdf.save(), **ink))

    assert (texts(document), [w.code for w in document.warnings]) == ([text], warnings)


def test_a_rule_of_a_table_is_no_blank_after_the_text_of_the_next_column():
    style = Style("Helvetica")
    runs = [
        Run("The warden walked along the", 60, 200, 301, 212, 11, style),
        Run("north jetty.", 60, 214, 120, 226, 11, style),
        *(Run(str(x), x, 203, x + 15, 210, 6, style) for x in range(315, 500, 30)),
    ]
    lines = [Line([run], order) for order, run in enumerate(runs)]

    placed = place_entries(lines, [Box(309, 212, 520, 212)])

    assert [line.runs for line in placed] == [[run] for run in runs]
