"""`POST /general/v0/general`: Unstructured's partition API."""

import csv
import io
import json
import re
from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from doclane.jobs.tenants import Tenant
from doclane.platform.dropin.callers import accepted_type, dropin_route, warning_header
from doclane.platform.dropin.conversions import Conversions
from doclane.platform.dropin.forms import form_with_files, source_of
from doclane.platform.dropin.replies import Outcome
from doclane.platform.dropin.unstructured_chunks import chunks_of
from doclane.platform.dropin.unstructured_elements import Part, parts_of, report_warnings
from doclane.platform.dropin.unstructured_parameters import Parameters

_FORMULA = re.compile(r"(?![+-][0-9.,]+%?$)[=+@\t\r-]")


class UnstructuredRoutes:
    """The routes that stand in for Unstructured's partition API."""

    def __init__(self, conversions: Conversions) -> None:
        self._conversions = conversions

    def routes(self) -> list[Route]:
        return [
            dropin_route("POST", "/general/v0/general", self.partition, _as_its_client_expects),
            Route("/general/docs", _greet, methods=["GET"]),
            Route("/healthcheck", _report_health, methods=["GET"]),
        ]

    async def partition(self, request: Request, tenant: Tenant) -> Response:
        async with form_with_files(request, self._conversions) as (form, files):
            parameters = Parameters.of(form)
            sources = [source_of(file, parameters.content_type) for file in files]
            offered = (parameters.output_format, "application/json", "text/csv")
            wanted = {parameters.output_format, accepted_type(request.headers, offered)}
            write = partial(_response, parameters, "text/csv" in wanted)
            return await self._conversions.reply(
                request, tenant, sources, parameters.options(), write, parameters.wants_pictures
            )


async def _greet(request: Request) -> Response:
    """When `unstructured-client` splits a PDF, it first wants a 200 from here, and sends no key."""
    return PlainTextResponse("POST files to /general/v0/general. See /openapi.yaml.\n")


async def _report_health(request: Request) -> Response:
    """Dify saves its settings only after a 200 from here."""
    return JSONResponse({"healthcheck": "ok"})


def _response(parameters: Parameters, as_csv: bool, outcomes: list[Outcome]) -> Response:
    documents, results = [outcome.required() for outcome in outcomes], []
    for document in documents:
        parts = parts_of(document, parameters)
        parts = chunks_of(parts, parameters) if parameters.chunking_strategy else parts
        report_warnings(parts, document, parameters)
        results.append(parts)
    headers = warning_header(warning for document in documents for warning in document.warnings)
    if as_csv:
        table = _csv([part for parts in results for part in parts])
        return Response(table, headers=headers, media_type="text/csv")
    return JSONResponse(results if len(results) > 1 else results[0], headers=headers)


def _csv(parts: list[Part]) -> str:
    columns = ["type", "element_id", "text"]
    columns += dict.fromkeys(name for part in parts for name in part["metadata"])
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(columns)
    for part in parts:
        fields = {**part, **part["metadata"]}
        writer.writerow(_cell(fields.get(name, "")) for name in columns)
    return table.getvalue()


def _cell(value: Any) -> str:
    """A spreadsheet must not run a document's text as a formula."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f"'{text}" if _FORMULA.match(text) else text


def _as_its_client_expects(problem: Response) -> Response:
    """`unstructured-client` repeats any 5xx for half an hour, and never a 4xx."""
    fields = json.loads(bytes(problem.body))
    if fields["retryable"]:
        problem.status_code = 503
    elif problem.status_code >= 500:
        problem.status_code = 422
    headers = {name: v for name, v in problem.headers.items() if not name.startswith("content-")}
    return JSONResponse(
        {name: fields[name] for name in ("code", "detail")}, problem.status_code, headers
    )
