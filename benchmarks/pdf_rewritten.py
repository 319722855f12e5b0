"""Whether a PDF gives the same characters once another program has rewritten it.

    python -m benchmarks.pdf_rewritten CORPUS_DIR {ghostscript,cairo,postscript} [--page N] [-v]

It takes one page of each file in CORPUS_DIR/files. Files with a font that they do not embed are
left out, since rewriting changes how those are printed.
"""

import argparse
import subprocess
import tempfile
import unicodedata
from collections import Counter
from pathlib import Path

import pypdfium2 as pdfium

import doclane
from doclane.document import Document

REWRITERS = {
    "ghostscript": ["gs -q -sDEVICE=pdfwrite -o after.pdf before.pdf"],  # as files are shrunk
    "cairo": ["pdftocairo -pdf before.pdf after.pdf"],  # as Linux prints to a file
    "postscript": ["pdftops -level3 before.pdf page.ps", "ps2pdf page.ps after.pdf"],  # no maps
}
OF_CHARACTERS = {"doubtful_text", "unmapped_characters", "low_confidence"}


def characters_of(document: Document) -> Counter[str]:
    shown = [e for e in document.elements if e.type != "image" and not e.metadata.get("hidden")]
    return Counter("".join(unicodedata.normalize("NFKC", "".join(e.text for e in shown)).split()))


def copy_page(source: Path, number: int, target: Path) -> bool:
    with pdfium.PdfDocument(source) as whole, pdfium.PdfDocument.new() as part:
        part.import_pages(whole, [min(number, len(whole)) - 1])
        part.save(target)
        texts = part[0].get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT])
        fonts = map(pdfium.raw.FPDFTextObj_GetFont, texts)
        return all(map(pdfium.raw.FPDFFont_GetIsEmbedded, fonts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("rewriter", choices=REWRITERS)
    parser.add_argument("--page", type=int, default=2)
    parser.add_argument("-v", action="store_true", help="name the files that differ")
    arguments = parser.parse_args()
    pages: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        before, after = Path(folder, "before.pdf"), Path(folder, "after.pdf")
        for path in sorted((arguments.corpus / "files").glob("*.pdf")):
            if not copy_page(path, arguments.page, before):
                continue
            for command in REWRITERS[arguments.rewriter]:
                subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
            wanted = characters_of(doclane.convert(before, images=False))
            document = doclane.convert(after, images=False)
            given = characters_of(document)
            is_warned = any(warning.code in OF_CHARACTERS for warning in document.warnings)
            verdict = "same" if given == wanted else "warned" if is_warned else "silent"
            pages[verdict] += 1
            pages["characters lost in silence"] += (wanted - given).total() * (not is_warned)
            if arguments.v and verdict != "same":
                lost, new = "".join(wanted - given), "".join(given - wanted)
                print(path.name, verdict, "lost", lost[:20], "new", new[:20])
    print(dict(pages))


if __name__ == "__main__":
    main()
