"""The results of docling-serve's routes: JSON for one file, and a zip for several or on request."""

import json
import re
from collections.abc import Callable
from typing import Any

from starlette.responses import JSONResponse, Response

from doclane.document import Document
from doclane.document.document import DEGRADED_CODES
from doclane.document.markdown import has_title, write_markdown
from doclane.platform.dropin.bundles import name_of, stems_of, zip_response
from doclane.platform.dropin.callers import warning_header
from doclane.platform.dropin.docling_document import docling_document
from doclane.platform.dropin.docling_requests import DoclingWishes
from doclane.platform.dropin.pages import by_page, plain_text, xhtml
from doclane.platform.dropin.pictures import data_url, move_pictures, require_embeddable
from doclane.platform.dropin.replies import Outcome
from doclane.platform.problems import job_error

_CONTENTS = ("md", "json", "html", "text", "doctags")
_PARTIAL_CODES = DEGRADED_CODES | {"damaged_file", "damaged_page", "truncated", "unreadable_part"}
_PICTURE_PATH = re.compile(r'(?<=[("])artifacts/[^()"\s]+')


def docling_response(outcomes: list[Outcome], wishes: DoclingWishes) -> Response:
    documents = [outcome.document for outcome in outcomes if outcome.document]
    for document in documents:
        move_pictures(document, "artifacts")
    response: Response
    if len(outcomes) > 1 or wishes.target_type == "zip":
        response = zip_response(_files(outcomes, wishes), "converted_docs.zip")
    else:
        response = JSONResponse(_in_body(outcomes[0], wishes))
    response.headers.update(warning_header(w for document in documents for w in document.warnings))
    return response


def _in_body(outcome: Outcome, wishes: DoclingWishes) -> dict[str, Any]:
    record, document = outcome
    contents = _contents(document, wishes, embeds_pictures=True) if document else {}
    is_partial = document and any(w.code in _PARTIAL_CODES for w in document.warnings)
    status = "partial_success" if is_partial else "success"
    return {
        "document": {
            "filename": name_of(record),
            **{f"{format}_content": contents.get(format) for format in _CONTENTS},
        },
        "status": status if document else "failure",
        "errors": _errors(outcome),
        "processing_time": round((record.finished_at or 0) - record.created_at, 3),
        "timings": {},
    }


def _files(outcomes: list[Outcome], wishes: DoclingWishes) -> dict[str, str | bytes]:
    """A bad file does not take the others with it, unless none is left."""
    if not any(outcome.document for outcome in outcomes):
        raise job_error(outcomes[0].record)
    embeds_pictures = wishes.image_export_mode == "embedded"
    files: dict[str, str | bytes] = {}
    for stem, outcome in zip(stems_of(o.record for o in outcomes), outcomes, strict=True):
        if errors := _errors(outcome):
            files[f"errors/{stem}.json"] = json.dumps(errors, ensure_ascii=False)
        if outcome.document is None:
            continue
        for format, content in _contents(outcome.document, wishes, embeds_pictures).items():
            text = json.dumps(content, ensure_ascii=False) if format == "json" else content
            files[f"{stem}.{'txt' if format == 'text' else format}"] = text
        files |= {} if embeds_pictures else outcome.document.assets
    return files


def _errors(outcome: Outcome) -> list[dict[str, Any]]:
    """Why it failed, or else its warnings."""
    if outcome.document:
        notes = [(w.code, w.message, w.page) for w in outcome.document.warnings]
    else:
        error = job_error(outcome.record)
        notes = [(error.code, error.detail, None)]
    return [
        {"component_type": "pipeline", "module_name": code, "error_message": text, "page_no": page}
        for code, text, page in notes
    ]


def _contents(document: Document, wishes: DoclingWishes, embeds_pictures: bool) -> dict[str, Any]:
    def with_pictures(markdown: str) -> str:
        def embedded(path: re.Match[str]) -> str:
            data = document.assets.get(path[0])
            return path[0] if data is None else data_url(path[0], data)

        return _PICTURE_PATH.sub(embedded, markdown) if embeds_pictures else markdown

    if embeds_pictures:
        require_embeddable(document)
    writers: dict[str, Callable[[], object]] = {
        "md": lambda: with_pictures(_markdown(document, wishes.md_page_break_placeholder)),
        "json": lambda: docling_document(document, embeds_pictures),
        "html": lambda: with_pictures(xhtml(document)),
        "text": lambda: plain_text(document),
    }
    return {format: writers[format]() for format in wishes.to_formats}


def _markdown(document: Document, page_break: str) -> str:
    """Open WebUI numbers the pieces between breaks from 1, unless the JSON has as many pages.

    So blank pages have their breaks, except in a range that starts later, which needs the JSON.
    """
    pages = by_page(document.elements)
    numbers = sorted(filter(None, pages))
    if not page_break or not numbers:
        return document.to_markdown()
    pages[numbers[0]][:0] = pages.get(None, [])
    if not document.pages or document.pages[0].number == 1:
        numbers = list(range(1, numbers[-1] + 1))
    under_title = has_title(document.elements)
    texts = (write_markdown(pages.get(number, []), under_title) for number in numbers)
    return f"\n{page_break}\n\n".join(text.replace("\f", " ") for text in texts)
