"""Gather the labelled documents. Each is labelled once, and kept in a folder."""

import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pypdfium2 as pdfium

from benchmarks.split import put_aside
from training.generated.documents import generate
from training.generated.spread import generate_spread
from training.generated.table_sheets import generate_table_sheet
from training.labels import LabelledDocument, Piece
from training.tags import MAX_PAGES, label_pdf

GENERATED = 300  # documents
SPREAD = range(2000, 2140)  # the seeds of more, full of wide gaps
TABLE_SHEETS = 120  # more, with little else than tables
WORD_PAGES = 16  # of each Word file
LEAST_UNTAGGED_PAGES, MOST_UNTAGGED_PAGES = 3, 12
LAYOUT_SECONDS = 120
SIMULATED_EVERY = 3  # one document in so many is also an imitated scan
SCANNED_EVERY, SCANNED_PAGES = 5, 2  # and of these real ones, a few pages are read by OCR

# The PDF stands for these Word files, whether it is trained on or put aside.
WORD_FORMS_OF_PDFS = {"en-manual-003", "zh-contract-001", "zh-form-002"}
# And the Word form of this PDF is put aside.
PDF_FORMS_OF_WORD_FILES = {"zh-project-plan-008"}


def labelled_documents(
    corpora: Path | None, cache: Path, generated: int = GENERATED
) -> list[LabelledDocument]:
    """`corpora` holds the whole sets, of which what is put aside is left out here."""
    real = [*_tagged(corpora, cache), *_laid_out(corpora, cache)] if corpora else []
    real = [document for document in real if document.trusted]
    digital = [*real, *_generated(cache, generated)]
    simulated = [replace(each, form="simulated scan") for each in digital[::SIMULATED_EVERY]]
    readable = [each for each in real if each.name.startswith(("en-", "zh-"))]
    scanned = [_scanned(each, cache) for each in readable[::SCANNED_EVERY]]
    documents = [*digital, *simulated, *scanned, *(_untagged(corpora) if corpora else ())]
    tabular = [*_seen_for_tables(corpora), *_table_sheets(cache)] if corpora else []
    documents += tabular + [replace(x, form="simulated scan") for x in tabular[::SIMULATED_EVERY]]
    documents += made_anew(generate_spread, cache / "spread", SPREAD) if corpora else ()
    return [each for each in documents if not _is_spread_out(each)]


def _is_spread_out(document: LabelledDocument) -> bool:
    """LibreOffice sets these laws on a grid, with a blank after every character."""
    numbers = ("002", "005", "007", "009", "011", "012", "014")
    return document.source == "office-wild" and document.name in [f"zh-law-{n}" for n in numbers]


def _wild(corpora: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """pdf-tagged is cut from pdf-wild, under the same names, so its documents come from there."""
    corpus = corpora / "pdf-wild"
    barred = put_aside(corpus) | put_aside(corpora / "pdf-tagged") | PDF_FORMS_OF_WORD_FILES
    for line in (corpus / "manifest.jsonl").read_text("utf-8").splitlines():
        entry = json.loads(line)
        path = corpus / "files" / entry["file"]
        if path.stem not in barred:
            yield path, entry


def _tagged(corpora: Path, cache: Path) -> Iterator[LabelledDocument]:
    for path, entry in _wild(corpora):
        if entry["tags"] or entry["bookmarks"]:
            yield _labelled(path, "pdf-wild", cache, entry["bookmarks"])


def _untagged(corpora: Path) -> Iterator[LabelledDocument]:
    """Any document of a few pages shows its running headers, by repeating them."""
    for path, _ in _wild(corpora):
        with pdfium.PdfDocument(path) as pdf:
            numbers = range(1, min(len(pdf), MOST_UNTAGGED_PAGES) + 1)
        if len(numbers) >= LEAST_UNTAGGED_PAGES:
            pages: dict[int, list[Piece]] = {number: [] for number in numbers}
            document = LabelledDocument("pdf-wild", path.stem, path, ["margins"], [], pages)
            yield from (document, replace(document, form="simulated scan"))


def _seen_for_tables(corpora: Path) -> Iterator[LabelledDocument]:
    """Tagged or not, their tables are known from their grids and from tables_seen.tsv."""
    for path, entry in _wild(corpora):
        numbers = range(1, min(entry["pages"], MAX_PAGES) + 1)
        pages: dict[int, list[Piece]] = {number: [] for number in numbers}
        yield LabelledDocument("pdf-wild", path.stem, path, ["table boxes"], [], pages)


def _table_sheets(cache: Path) -> Iterator[LabelledDocument]:
    for seed in range(TABLE_SHEETS):
        pdf = cache / "generated" / f"tables-{seed:03}.pdf"
        if not (kept := pdf.with_suffix(".json")).exists():
            generate_table_sheet(pdf, seed).save(kept)
        yield LabelledDocument.load(kept, "generated", pdf)


def made_anew(
    make: Callable[[Path, int], LabelledDocument], folder: Path, seeds: range
) -> Iterator[LabelledDocument]:
    folder.mkdir(exist_ok=True)
    for seed in seeds:
        document = make(folder / f"{seed}.pdf", seed)
        yield document if seed % SIMULATED_EVERY else replace(document, form="simulated scan")


def _laid_out(corpora: Path, cache: Path) -> Iterator[LabelledDocument]:
    corpus = corpora / "office-wild"
    barred = put_aside(corpus) | WORD_FORMS_OF_PDFS
    for path in sorted((corpus / "files").glob("*.doc*")):
        if path.stem not in barred:
            pdf = cache / corpus.name / f"{path.stem}.pdf"
            if not (tried := pdf.with_suffix(".tried")).exists() and not pdf.exists():
                _lay_out(path, pdf.parent)
                tried.touch()
            if pdf.exists():
                yield _labelled(pdf, corpus.name, cache, has_bookmarks=False)


def _lay_out(path: Path, folder: Path) -> None:
    """LibreOffice 7.4 loops for ever on some files, which then get no PDF."""
    options = {
        "UseTaggedPDF": {"type": "boolean", "value": "true"},
        "PageRange": {"type": "string", "value": f"1-{WORD_PAGES}"},
    }
    with tempfile.TemporaryDirectory() as profile:
        command = ["soffice", f"-env:UserInstallation={Path(profile).as_uri()}", "--headless"]
        command += ["--convert-to", f"pdf:writer_pdf_Export:{json.dumps(options)}"]
        command += ["--outdir", str(folder), str(path)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True) as office:
            try:
                office.wait(LAYOUT_SECONDS)
            except subprocess.TimeoutExpired:
                os.killpg(office.pid, signal.SIGKILL)


def _labelled(pdf: Path, source: str, cache: Path, has_bookmarks: bool) -> LabelledDocument:
    kept = cache / source / f"{pdf.stem}.json"
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        label_pdf(pdf, source, has_bookmarks).save(kept)
    return LabelledDocument.load(kept, source, pdf)


def _generated(cache: Path, count: int) -> Iterator[LabelledDocument]:
    folder = cache / "generated"
    folder.mkdir(parents=True, exist_ok=True)
    for seed in range(count):
        pdf, kept = folder / f"{seed:03}.pdf", folder / f"{seed:03}.json"
        if not kept.exists():
            generate(pdf, seed).save(kept)
        yield LabelledDocument.load(kept, folder.name, pdf)


def _scanned(document: LabelledDocument, cache: Path) -> LabelledDocument:
    middle = list(document.pieces.items())[len(document.pieces) // 3 :][:SCANNED_PAGES]
    readings = cache / "scans" / document.source / document.name
    return replace(document, form="scan", pieces=dict(middle), readings=readings)
