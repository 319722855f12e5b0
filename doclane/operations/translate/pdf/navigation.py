"""Bookmarks and page labels."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import pikepdf

from doclane.operations.translate.batches import Translation
from doclane.operations.translate.markup import Marked, Text
from doclane.operations.translate.report import Report


def translate_bookmarks(pdf: pikepdf.Pdf, translation: Translation, report: Report) -> None:
    """Only titles change, so each bookmark keeps its target, colour and place in the tree."""
    found: list[tuple[Any, Marked[None, Text[None]]]] = []
    for item in _bookmarks(pdf):
        if title := " ".join(str(item.Title).replace("\0", "").split()):
            marked: Marked[None, Text[None]] = Marked([Text(title, None)])
            report.add_placeholders(marked.placeholders)
            if translation.wants(marked.text):
                found.append((item, marked))
    outcomes = translation.translate([marked.text for _, marked in found])
    for (item, marked), outcome in zip(found, outcomes, strict=True):
        report.add("bookmark", marked.text, outcome)
        if outcome.text is not None:
            item.Title = "".join(piece.text for piece in marked.restore(outcome.text))


def _bookmarks(pdf: pikepdf.Pdf) -> list[Any]:
    items, seen, waiting = [], set(), [pdf.Root.get("/Outlines")]
    while waiting:
        item = waiting.pop()
        if isinstance(item, pikepdf.Dictionary) and not (item.is_indirect and item.objgen in seen):
            seen.add(item.objgen)
            waiting += [item.get("/Next"), item.get("/First")]
            if isinstance(item.get("/Title"), pikepdf.String):
                items.append(item)
    return items


def insert_pages(
    pdf: pikepdf.Pdf, added: Mapping[Any, Sequence[pikepdf.Object]], before: bool = False
) -> None:
    """`added` is by the `objgen` of the page to stand beside, whose label the new pages share."""
    if not added:
        return
    pages = list(pdf.pages)
    labels = []
    if "/PageLabels" in pdf.Root:
        with suppress(pikepdf.PdfError, ValueError, TypeError):
            labels = [page.label for page in pages]
    for index in reversed(range(len(pages))):
        for offset, page in enumerate(added.get(pages[index].obj.objgen, ())):
            pdf.pages.insert(index + offset + (not before), pikepdf.Page(page))
            labels[index:index] = labels[index : index + 1]
    if labels:
        entries = [(index, pikepdf.Dictionary(P=label)) for index, label in enumerate(labels)]
        pdf.Root.PageLabels = pikepdf.Dictionary(Nums=[item for pair in entries for item in pair])
