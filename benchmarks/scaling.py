"""Ten times the input must take at most twelve times the CPU time, in each format.

    python -m benchmarks.scaling [FORMAT...]

Legacy and ODF inputs are written by LibreOffice, and are left out where it is absent.
"""

import sys
import time
import zipfile
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import docx
import openpyxl
import pptx

import doclane
from doclane.engines.libreoffice import find_libreoffice, save_as
from doclane.settings import EngineSettings

UNITS, BAR, TRIES = 200, 12, 5
SENTENCE = "Revenue grew in the third quarter. 第三季度收入增长。"
SECTION = f"<h2>N</h2><p>{SENTENCE}</p><table><tr><th>a<th>b<tr><td>N<td>2</table>"
TEXTS = {
    "html": ("<html><body>", SECTION),
    "md": ("", f"## N\n\n{SENTENCE}\n\n- **a**\n- b\n\n"),
    "txt": ("", f"N {SENTENCE}\n\n" * 10),
    "csv": ("a,b\n", f"N,{SENTENCE}\n" * 10),
    "tsv": ("a\tb\n", f"N\t{SENTENCE}\n" * 10),
    "eml": ("From: a@example.com\nContent-Type: text/html; charset=utf-8\n\n", SECTION),
}
SAVED_FROM = {"doc": "docx", "rtf": "docx", "odt": "docx", "xls": "xlsx", "ods": "xlsx"}
SAVED_FROM |= {"ppt": "pptx", "odp": "pptx"}


def write_text(head, unit, path, units):
    path.write_text(head + "".join(unit.replace("N", str(n)) for n in range(units)), "utf-8")


def write_docx(path, units):
    document = docx.Document()
    for number in range(units):
        document.add_paragraph(f"{number} {SENTENCE}").add_run("bold").bold = True
    document.save(path)


def write_xlsx(path, units):
    book = openpyxl.Workbook()
    for number in range(units * 5):
        book.active.append([number, SENTENCE, number / 7])
    book.save(path)


def write_pptx(path, units):
    deck = pptx.Presentation()
    for number in range(units // 10):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = str(number), f"{SENTENCE}\n" * 5
    deck.save(path)


def write_epub(path, units):
    chapters = range(units // 10)
    items = "".join(f'<item id="c{n}" href="{n}.xhtml"/>' for n in chapters)
    spine = "".join(f'<itemref idref="c{n}"/>' for n in chapters)
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("META-INF/container.xml", '<container><rootfile full-path="p"/></container>')
        book.writestr("p", f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>")
        for number in chapters:
            book.writestr(f"{number}.xhtml", SECTION * 10)


WRITERS = {format: partial(write_text, *parts) for format, parts in TEXTS.items()}
WRITERS |= {"docx": write_docx, "xlsx": write_xlsx, "pptx": write_pptx, "epub": write_epub}


def written(format, units, folder):
    path = folder / f"{units}.{SAVED_FROM.get(format, format)}"
    if not path.exists():
        WRITERS[path.suffix[1:]](path, units)
    if format in SAVED_FROM:
        path = save_as(path, path.suffix[1:], path.with_suffix(f".{format}"))
    return path


def seconds(path, runs):
    start = time.process_time()
    for _ in range(runs):
        doclane.convert(path).to_markdown()
    return (time.process_time() - start) / runs


def main():
    program = find_libreoffice(EngineSettings.read())
    worst = 0
    with TemporaryDirectory() as folder:
        for format in sys.argv[1:] or [*WRITERS, *(SAVED_FROM if program else ())]:
            short, long = (written(format, n, Path(folder)) for n in (UNITS, 10 * UNITS))
            # Equal work in turns, so that a busy machine slows both sizes alike.
            turns = [(seconds(short, 10), seconds(long, 1)) for _ in range(TRIES)]
            small, large = map(min, zip(*turns, strict=True))
            print(f"{format:5} {small:7.3f} s {large:7.3f} s {large / small:5.1f} x", flush=True)
            worst = max(worst, large / small)
    return int(worst > BAR)


if __name__ == "__main__":
    sys.exit(main())
