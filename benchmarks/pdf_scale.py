"""CPU time and peak memory of `doclane convert` as a PDF grows to 2,000 pages.

    python -m benchmarks.pdf_scale CORPUS_DIR

The file is made of the PDFs in CORPUS_DIR/files, over and over. Copied pages lose their tags,
so each is given those of a word processor: one flat list of paragraphs for the whole file.
"""

import argparse
import tempfile
import warnings
from itertools import cycle
from pathlib import Path

import pikepdf
import pypdfium2 as pdfium

from benchmarks.usage import usage_of_convert

PAGE_COUNTS = (400, 2000)
PARAGRAPHS = 25  # tags on a page


def build(sources: list[Path], pages: int, target: Path) -> None:
    with pdfium.PdfDocument.new() as pdf:
        for path in cycle(sources):
            if len(pdf) == pages:
                break
            with pdfium.PdfDocument(path) as source:
                pdf.import_pages(source, list(range(min(len(source), pages - len(pdf)))))
        pdf.save(target)


def add_tags(path: Path) -> None:
    with pikepdf.open(path, allow_overwriting_input=True) as pdf:
        root = pdf.make_indirect(pikepdf.Dictionary(Type=pikepdf.Name.StructTreeRoot))
        children, by_page = [], []
        for number, page in enumerate(pdf.pages):
            own = [
                pdf.make_indirect(pikepdf.Dictionary(S=pikepdf.Name.P, P=root, Pg=page.obj, K=mark))
                for mark in range(PARAGRAPHS)
            ]
            page.StructParents = number
            children += own
            by_page += [number, pdf.make_indirect(pikepdf.Array(own))]
        root.K, root.ParentTree = children, pdf.make_indirect(pikepdf.Dictionary(Nums=by_page))
        pdf.Root.StructTreeRoot, pdf.Root.MarkInfo = root, pikepdf.Dictionary(Marked=True)
        with warnings.catch_warnings(action="ignore"):  # of form fields that were copied too
            pdf.save()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    sources = sorted((parser.parse_args().corpus / "files").glob("*.pdf"))
    for pages in PAGE_COUNTS:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "long.pdf")
            build(sources, pages, path)
            add_tags(path)
            seconds, megabytes = usage_of_convert(path, "--ocr", "never", "-o", f"{folder}/out")
        each = 1000 * seconds / pages
        print(f"{pages} pages: {each:.1f} ms a page with assets, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
