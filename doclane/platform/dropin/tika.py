"""The routes of Apache Tika's server that extract text."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import quote

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from doclane.document import Document
from doclane.jobs.tenants import Tenant
from doclane.platform.dropin.callers import (
    accepted_type,
    dropin_route,
    file_name,
    header_text,
    warning_header,
    warning_lines,
)
from doclane.platform.dropin.conversions import Conversions, Source
from doclane.platform.dropin.media_types import media_type_of, typed_name
from doclane.platform.dropin.pages import plain_text, xhtml
from doclane.platform.dropin.replies import Outcome
from doclane.version import __version__

JSON = "application/json"
_OCR_STRATEGIES = {"no_ocr": "never", "ocr_only": "always"}
_TIKA_4_NAMES = {
    "resourceName": "tk:resource-name",
    "X-TIKA:Parsed-By": "tk:parsed-by",
    "X-TIKA:content": "tk:content",
    "X-TIKA:EXCEPTION:warn": "tk:exception:warn",
}

Write = Callable[[Document], str]
Answer = Callable[[Document, Headers], Response]


class TikaRoutes:
    """The routes that stand in for a Tika server."""

    def __init__(self, conversions: Conversions) -> None:
        self._conversions = conversions

    def routes(self) -> list[Route]:
        answers: dict[str, Answer] = {
            "/tika": _as_accepted,
            "/tika/text": _text,
            "/tika/md": partial(_bare, Document.to_markdown, "text/markdown"),
            "/tika/html": partial(_bare, xhtml, "text/html"),
            "/tika/xml": partial(_bare, xhtml, "text/xml"),
            "/tika/json": partial(_record_of_tika_4, Document.to_markdown),
            "/tika/json/md": partial(_record_of_tika_4, Document.to_markdown),
            "/tika/json/markdown": partial(_record_of_tika_4, Document.to_markdown),
            "/tika/json/text": partial(_record_of_tika_4, plain_text),
            "/tika/json/html": partial(_record_of_tika_4, xhtml),
            "/tika/json/xml": partial(_record_of_tika_4, xhtml),
            "/rmeta": partial(_records, xhtml),
            "/rmeta/xml": partial(_records, xhtml),
            "/rmeta/text": partial(_records, plain_text),
        }
        return [
            Route("/tika", _greet, methods=["GET"]),
            *(
                dropin_route("PUT", path, partial(self._extract, answer), _without_body)
                for path, answer in answers.items()
            ),
        ]

    async def _extract(self, answer: Answer, request: Request, tenant: Tenant) -> Response:
        headers = request.headers
        name = typed_name(file_name(headers), headers.get("content-type"))
        source = Source(name, self._conversions.body(request))
        write = partial(_response, answer, Headers({"accept": headers.get("accept", "")}))
        return await self._conversions.reply(request, tenant, [source], _options(headers), write)


def _response(answer: Answer, headers: Headers, outcomes: list[Outcome]) -> Response:
    document = outcomes[0].required()
    response = answer(document, headers)
    response.headers.update(warning_header(document.warnings))
    response.headers["Content-Security-Policy"] = "sandbox"
    return response


async def _greet(request: Request) -> Response:
    """Clients ask this to see that the server is up."""
    return PlainTextResponse(f"This is Tika Server (Doclane {__version__}). Please PUT\n")


def _options(headers: Headers) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if ocr := _OCR_STRATEGIES.get(headers.get("x-tika-pdfocrstrategy", "").lower()):
        options["ocr"] = ocr
    if headers.get("x-tika-ocrskipocr", "").lower() == "true":
        options["ocr"] = "never"
    wants_pictures_read = headers.get("x-tika-pdfextractinlineimages", "").lower() == "true"
    if wants_pictures_read and options.get("ocr") != "never":
        options |= {"images": True, "ocr_images": True}
    if password := headers.get("password"):
        options["password"] = header_text(password)
    return options


def _as_accepted(document: Document, headers: Headers) -> Response:
    media_type = accepted_type(headers, ("text/plain", JSON, "text/html", "text/xml"))
    if media_type == JSON:
        return JSONResponse(_record(xhtml, document))
    write = plain_text if media_type == "text/plain" else xhtml
    return Response(write(document), media_type=media_type)


def _text(document: Document, headers: Headers) -> Response:
    if accepted_type(headers, (JSON, "text/plain")) == JSON:
        return JSONResponse(_record(plain_text, document))
    return PlainTextResponse(plain_text(document))


def _bare(write: Write, media_type: str, document: Document, headers: Headers) -> Response:
    return Response(write(document), media_type=media_type)


def _record_of_tika_4(write: Write, document: Document, headers: Headers) -> Response:
    record = _record(write, document)
    return JSONResponse({_TIKA_4_NAMES.get(name, name): value for name, value in record.items()})


def _records(write: Write, document: Document, headers: Headers) -> Response:
    return JSONResponse([_record(write, document)])


def _record(write: Write, document: Document) -> dict[str, Any]:
    """Tika gives numbers as strings."""
    record: dict[str, Any] = {
        "Content-Type": media_type_of(document.source.format),
        "Content-Length": str(document.source.size),
        "resourceName": document.source.name,
        "X-TIKA:Parsed-By": ["Doclane"],
        "X-TIKA:content": write(document),
    }
    if document.pages:
        record["xmpTPg:NPages"] = str(len(document.pages))
    if document.warnings:
        record["X-TIKA:EXCEPTION:warn"] = warning_lines(document.warnings)
    return record


def _without_body(problem: Response) -> Response:
    """Errors have no body, as in Tika: the `tika` package would take it for the text."""
    fields = json.loads(bytes(problem.body))
    headers = {name: v for name, v in problem.headers.items() if not name.startswith("content-")}
    headers["Doclane-Error"] = quote(f"{fields['code']}: {fields['detail']}"[:600], " ':;,/()")
    return Response(status_code=problem.status_code, headers=headers)
