"""Warn of what a page's text leaves out, or may have wrong."""

from doclane.converters.common import unseen
from doclane.converters.pdf.drawn_print import has_drawn_words
from doclane.converters.pdf.page import PageReading
from doclane.document import Document
from doclane.pages.patterns import length_in_letters

MAX_HARMLESS = 3  # unseen letters and digits; FrameMaker leaves a number on every page


def warn_of_unseen(reading: PageReading, part: Document) -> None:
    text = "".join([run.text for run in reading.content.hidden.get("unseen", ())])
    if length_in_letters("".join(filter(str.isalnum, text))) > MAX_HARMLESS:
        number = reading.content.page.number
        unseen.warn_of_unseen(part, number, f"Page {number}")


def warn_of_losses(reading: PageReading, part: Document) -> None:
    number, text = reading.content.page.number, reading.text
    if text.is_doubtful and not reading.lacks_text:
        cause = (
            "was made by OCR and" if text.is_on_scan else "has glyphs that look unlike it, so it"
        )
        message = f"The text layer of page {number} {cause} may differ from what is printed."
        part.warn("doubtful_text", message, number)
    elif text.is_under_print:
        message = f"Some text on page {number} lies under a picture, which may say something else."
        part.warn("doubtful_text", f"{message} Try ocr=always.", number)
    elif not reading.lacks_text and (reading.unnamed.are_lost or has_drawn_words(reading.content)):
        message = f"Some print in the lines of page {number} is drawn as curves and was not read."
        part.warn("doubtful_text", f"{message} Try ocr=always.", number)
    elif not reading.lacks_text and reading.unread:
        message = f"Some print on page {number} is not in its text layer, and was not read."
        part.warn("doubtful_text", f"{message} Try ocr=always.", number)
    if reading.has_handwriting:
        message = f"Page {number} was written or drawn on with a pen, and that was not read."
        part.warn("doubtful_text", message, number)
    if reading.lacks_text:
        cause = "its fonts have no Unicode map" if reading.is_garbled else "it is a picture"
        message = f"Page {number} has no usable text: {cause}. It needs OCR."
        part.warn("no_text", message, number)
    elif text.unknown_share:
        message = f"Some characters on page {number} have no Unicode map and are given as U+FFFD."
        part.warn("unmapped_characters", message, number)
    elif text.guessed:
        message = f"A font on page {number} has no Unicode map; its codes were read as ASCII."
        part.warn("unmapped_characters", message, number)
