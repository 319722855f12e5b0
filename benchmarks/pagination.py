"""How many paragraphs get a box that holds their words, and what laying a file out costs.

    python benchmarks/pagination.py FOLDER [-v]

Poppler reads the words of document.pdf, so the check shares no code with the placing. A box is
right if the words whose centres lie in it have 90% of the paragraph's letters, and are at most half
as long again.
"""

import subprocess
import sys
import unicodedata
from collections import Counter
from pathlib import Path
from statistics import median

from lxml import html

import doclane
from doclane import usage
from doclane.errors import DoclaneError

TYPES = ("title", "heading", "paragraph", "list_item", "caption", "footnote")


def letters(text):
    return Counter(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def words_by_page(pdf):
    listing = subprocess.run(["pdftotext", "-bbox", "-", "-"], input=pdf, capture_output=True)
    root = html.fromstring(listing.stdout, parser=html.HTMLParser(encoding="utf-8"))

    def centre(word, axis):
        return (float(word.get(f"{axis}min")) + float(word.get(f"{axis}max"))) / 2

    return [
        [(centre(word, "x"), centre(word, "y"), word.text or "") for word in page.iter("word")]
        for page in root.iter("page")
    ]


def verdict(element, pages):
    if element.bbox is None:
        return "no box"
    regions = element.metadata.get("regions", [{"page": element.page, "bbox": element.bbox}])
    held = letters(
        "".join(
            word
            for region in regions
            for x, y, word in pages[region["page"] - 1]
            if region["bbox"].padded(1).holds_point(x, y)
        )
    )
    formulas = [m for m in element.metadata.get("marks", ()) if m["style"] == "math"]
    latex = letters("".join(element.text[m["start"] : m["end"]] for m in formulas))
    own = letters(element.text) - latex  # LaTeX is not printed as it is written
    if (held & own).total() < 0.9 * own.total():
        return "lacks words"
    label = element.metadata.get("label", "")
    return (
        "right" if held.total() <= 1.5 * (own + latex).total() + len(label) + 2 else "holds others"
    )


def main():
    counts, seconds = Counter(), []
    for path in sorted(Path(sys.argv[1]).rglob("*")):
        if path.suffix.lower() not in (".docx", ".doc", ".rtf", ".odt"):
            continue
        try:
            document = doclane.convert(path, paginate=True, ocr="never")
        except DoclaneError as error:
            print(f"failed: {error.code}")
            continue
        seconds.append(usage.take_count().cpu_seconds)
        pages = words_by_page(document.assets["document.pdf"])
        for element in document.elements:
            if element.type in TYPES and letters(element.text):
                counts[result := verdict(element, pages)] += 1
                if "-v" in sys.argv and result != "right":
                    print(path.name[:12], element.id, element.page, result, repr(element.text[:50]))
    print(f"{len(seconds)} files, {counts.total()} paragraphs")
    for result, count in counts.most_common():
        print(f"{result:13} {count:6} {count / counts.total():7.2%}")
    print(f"LibreOffice's CPU time: first file {seconds[0]:.2f} s, median {median(seconds):.2f} s")


if __name__ == "__main__":
    main()
