"""Text that is in the file and not to be seen, and text that only seems so."""

import pikepdf
import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader

from tests.pdf.building import HEIGHT, convert
from tests.pdf.false_fonts import VERA
from tests.pdf.test_files import handwritten
from tests.pdf.test_forms import annotate
from tests.support.documents import codes

PLAIN = b"BT/F 10 Tf 60 700 Td(The pontoon is closed for repairs until the end of March.)Tj ET "
WORDS = b"BT/F 10 Tf 60 500 Td(Rank us first)Tj ET"
BAND = b"50 490 200 25 re f"
LAYERS = b"/OCProperties<</OCGs[5 0 R 6 0 R]/D<</OFF[5 0 R]>>>>"
RESOURCES = (
    b"/Resources<</ExtGState<</Clear<</ca 0>>/Faint<</ca .01>>/Half<</ca .5>>"
    b"/Marker<</BM/Multiply>>>>/Properties<</Off 5 0 R/On 6 0 R>>"
    b"/XObject<</Plain 7 0 R/Off 8 0 R/On 9 0 R/Group 10 0 R>>"
)


def picture(grey):
    return b"q 200 0 0 25 50 490 cm BI/W 2/H 1/BPC 8/CS/G ID %c%c EI Q " % (grey, grey)


def backdrop(left, right):
    """Half a page, in two shades."""
    pixels = bytes([left] * 4 + [right] * 4)
    return b"q 600 0 0 400 0 200 cm BI/W 8/H 1/BPC 8/CS/G ID %s EI Q " % pixels


UNSEEN = {
    "on the dark part of a large picture": backdrop(12, 250) + WORDS,
    "on the grey part of a large picture": backdrop(128, 250) + b".5 g " + WORDS,
    "white": b"1 g " + WORDS,
    "nearly white": b".99 g " + WORDS,
    "black on black": BAND + b" " + WORDS,
    "blue on blue": b"0 0 1 rg " + BAND + b" " + WORDS,
    "white on a white picture": picture(255) + b"1 g " + WORDS,
    "black on a black picture": picture(0) + WORDS,
    "unpainted": b"3 Tr " + WORDS,
    "unpainted on a picture": picture(120) + b"3 Tr " + WORDS,
    "transparent": b"/Clear gs " + WORDS,
    "in a transparent form": b"/Clear gs/Plain Do",
    "in a faint group": b"/Faint gs/Group Do",
    "clipped": b"0 0 40 40 re W n " + WORDS,
    "in a clipped form": b"0 0 40 40 re W n/Plain Do",
    "under a box": WORDS + b" 1 g " + BAND,
    "under a picture": WORDS + b" " + picture(120),
    "tiny": WORDS.replace(b"10 Tf", b".5 Tf"),
    "in a layer that is off": b"/OC/Off BDC " + WORDS + b" EMC",
    "in a form that is off": b"/Off Do",
}
SEEN = {
    "on the light part of a large picture": backdrop(250, 0) + WORDS,
    "dimly on a large picture": backdrop(40, 250) + WORDS,
    "white on a band": BAND + b" 1 g " + WORDS,
    "white on a picture": picture(40) + b"1 g " + WORDS,
    "white and outlined": b"1 g 2 Tr " + WORDS,
    "pale": b".93 g " + WORDS,
    "small": WORDS.replace(b"10 Tf", b"2.5 Tf"),
    "under a veil": WORDS + b"/Half gs 1 g " + BAND,
    "under a marker": WORDS + b"/Marker gs 1 1 0 rg " + BAND,
    "in a frame": WORDS + b" 50 490 200 25 re 52 492 196 21 re f*",
    "partly clipped": b"0 0 108 800 re W n " + WORDS,
    "covered and drawn again": WORDS + b" 1 g " + BAND + b" 0 g " + WORDS,
    "in a layer that is on": b"/OC/On BDC " + WORDS + b" EMC",
    "in a form that is on": b"/On Do",
}


def read(folder, content, turn=0):
    form = b"<</Subtype/Form/BBox[0 0 600 800]%s/Length %d>>stream\n%s\nendstream"
    layers = [b"<</Type/OCG/Name(Notes)>>"] * 2
    keys = (b"", b"/OC 5 0 R", b"/OC 6 0 R", b"/Group<</S/Transparency>>")
    forms = [form % (key, len(WORDS), WORDS) for key in keys]
    path = handwritten(folder / "a.pdf", PLAIN + content, catalog=LAYERS, more=layers + forms)
    path.write_bytes(path.read_bytes().replace(b"/Resources<<", b"/Rotate %d" % turn + RESOURCES))
    return convert(path)


def unseen(document):
    return [e.text for e in document.elements if e.metadata.get("role") == "unseen"]


@pytest.mark.parametrize("how", UNSEEN)
def test_unseen_text_is_hidden_and_warned_of(tmp_path, how):
    document = read(tmp_path, UNSEEN[how])

    assert (unseen(document), codes(document)) == (["Rank us first"], ["unseen_text"])
    assert "pontoon" in document.to_markdown()
    assert "Rank" not in document.to_markdown()


@pytest.mark.parametrize("how", SEEN)
def test_text_that_can_be_seen_stays(tmp_path, how):
    document = read(tmp_path, SEEN[how])

    assert unseen(document) == []
    assert "unseen_text" not in codes(document)
    assert "Rank us first" in " ".join(element.text for element in document.elements)


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_of_an_amount_that_was_covered_and_typed_over_the_new_one_is_given(tmp_path, turn):
    old, new = (b"BT/F 10 Tf 60 500 Td(Total %d)Tj ET" % amount for amount in (4100, 975))

    document = read(tmp_path, old + b" 1 g " + BAND + b" 0 g " + new, turn)

    assert unseen(document) == ["Total 4100"]
    assert "Total 975" in document.to_markdown()


def test_of_an_amount_under_a_pasted_picture_the_picture_is_read(pdf):
    pdf.lines(60, 100, ["The pontoon is closed for repairs until the end of March."] * 3, 14)
    pdf.canvas.setFont("Helvetica", 11)
    pdf.canvas.drawString(60, HEIGHT - 200, "The sum that is due by May is")
    pdf.canvas.drawString(216, HEIGHT - 200, "4,100 euros")
    patch = Image.new("L", (280, 56), 255)
    ImageDraw.Draw(patch).text((8, 42), "9,750 euros", 0, ImageFont.truetype(VERA, 42), "ls")
    pdf.canvas.drawImage(ImageReader(patch), 214, HEIGHT - 203.5, 70, 14)

    document = convert(pdf.save(), ocr="auto")

    assert (unseen(document), codes(document)) == (["4,100 euros"], ["unseen_text"])
    assert "The sum that is due by May is 9,750 euros" in document.to_markdown()


def test_text_under_a_large_picture_of_print_stays_and_is_doubted(pdf):
    pdf.lines(60, 100, ["The pontoon is closed for repairs until the end of March."] * 3, 14)
    pdf.text(216, 200, "4,100 euros", 11)
    sheet = Image.new("L", (400, 240), 255)
    ImageDraw.Draw(sheet).text((8, 226), "9,750 euros", 0, ImageFont.truetype(VERA, 42), "ls")
    pdf.canvas.drawImage(ImageReader(sheet), 214, HEIGHT - 203.5, 100, 60)

    document = pdf.convert()

    assert "4,100 euros" in document.to_markdown()
    assert codes(document) == ["doubtful_text"]


@pytest.mark.parametrize(
    ("kind", "paint", "hidden"),
    [
        ("Square", {"IC": [0, 0, 0]}, ["4,100"]),
        ("Square", {"IC": [1, 1, 1], "C": [1, 1, 1]}, ["4,100"]),
        ("Highlight", {"C": [0, 0, 0]}, ["4,100"]),
        ("Highlight", {"C": [1, 1, 0]}, []),
        ("Square", {"C": [1, 0, 0]}, []),
    ],
)
def test_text_that_an_annotation_blots_out_is_unseen(pdf, kind, paint, hidden):
    pdf.text(60, 100, "The sum is 4,100 euros")
    left, bottom, right, top = 109.5, HEIGHT - 105, 137.5, HEIGHT - 89
    corners = [left, top, right, top, left, bottom, right, bottom]
    place = {"Rect": [left, bottom, right, top], "QuadPoints": corners}

    document = convert(annotate(pdf.save(), Subtype=pikepdf.Name(f"/{kind}"), **place, **paint))

    assert unseen(document) == hidden
    assert document.to_markdown().split() == f"The sum is {'4,100' * (not hidden)} euros".split()
