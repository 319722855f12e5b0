"""The routes of MinerU 3's API server."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Any

from pydantic import Field
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from doclane.document import Document
from doclane.jobs.record import Record
from doclane.jobs.stored import timestamp
from doclane.jobs.tenants import Tenant
from doclane.platform.dropin.bundles import stems_of, zip_response
from doclane.platform.dropin.callers import dropin_route, warning_header, warning_lines
from doclane.platform.dropin.conversions import Conversions
from doclane.platform.dropin.deferred import Deferred, DeferredTasks
from doclane.platform.dropin.forms import LAST_PAGE, Wishes, form_with_files, page_range, source_of
from doclane.platform.dropin.mineru_content import content_list, middle_pages
from doclane.platform.dropin.pictures import data_url, move_pictures
from doclane.platform.dropin.replies import Outcome
from doclane.platform.problems import job_error
from doclane.version import __version__

_SUFFIXES = {
    "md_content": ".md",
    "content_list": "_content_list.json",
    "middle_json": "_middle.json",
    "model_output": "_model.json",
}
# MinerU's command line refuses a server without these. docling's client takes any status.
_HEALTH = {
    "status": "healthy",
    "version": __version__,
    "protocol_version": 2,
    "max_concurrent_requests": 3,
    "processing_window_size": 64,
}


class MinerUWishes(Wishes):
    """The form fields of MinerU's API that Doclane understands."""

    API = "mineru"

    backend: str = Field("pipeline", max_length=64)
    parse_method: str = Field("auto", pattern="^(auto|txt|ocr)$")
    start_page_id: int = Field(0, ge=0, lt=LAST_PAGE)
    end_page_id: int = LAST_PAGE
    return_md: bool = True
    return_content_list: bool = False
    return_middle_json: bool = False
    return_model_output: bool = False
    return_images: bool = False
    response_format_zip: bool = False

    @property
    def wants_pictures(self) -> bool:
        return self.return_images

    @property
    def folder(self) -> str:
        """Where MinerU's clients look for the results of a file, inside the folder of its name."""
        family = self.backend.partition("-")[0]
        folders = {"vlm": "vlm", "hybrid": f"hybrid_{self.parse_method}"}
        return folders.get(family, self.parse_method)

    def options(self) -> dict[str, Any]:
        last = self.end_page_id if self.end_page_id >= 0 else LAST_PAGE
        return {
            "ocr": "always" if self.parse_method == "ocr" else "auto",
            "pages": page_range(self.start_page_id + 1, last + 1),
        }


class MinerURoutes:
    """The routes that stand in for `mineru-api`."""

    def __init__(self, conversions: Conversions, deferred: DeferredTasks) -> None:
        self._conversions = conversions
        self._deferred = deferred

    def routes(self) -> list[Route]:
        return [
            dropin_route("POST", "/file_parse", self.parse),
            dropin_route("POST", "/tasks", self.start),
            dropin_route("GET", "/tasks/{id}", self.status),
            dropin_route("GET", "/tasks/{id}/result", self.result),
            Route("/health", _report_health, methods=["GET"]),
        ]

    async def parse(self, request: Request, tenant: Tenant) -> Response:
        async with form_with_files(request, self._conversions) as (form, files):
            wishes, sources = MinerUWishes.of(form), [source_of(file) for file in files]
            write = partial(_response, wishes=wishes)
            return await self._conversions.reply(
                request, tenant, sources, wishes.options(), write, wishes.wants_pictures
            )

    async def start(self, request: Request, tenant: Tenant) -> Response:
        async with form_with_files(request, self._conversions) as (form, files):
            sources = [source_of(file) for file in files]
            task = await self._deferred.start(tenant, sources, MinerUWishes.of(form))
        return JSONResponse(_status(task) | _links(request, task.id), 202)

    async def status(self, request: Request, tenant: Tenant) -> Response:
        task = await self._deferred.find(tenant, request.path_params["id"], MinerUWishes)
        return JSONResponse(_status(task) | _links(request, task.id))

    async def result(self, request: Request, tenant: Tenant) -> Response:
        task = await self._deferred.find(tenant, request.path_params["id"], MinerUWishes)
        if task.failures or not task.is_final:
            status = _status(task) | _links(request, task.id)
            return JSONResponse(status, 409 if task.failures else 202)
        return await self._deferred.reply(tenant, task, partial(_response, wishes=task.wishes))


async def _report_health(request: Request) -> Response:
    return JSONResponse(_HEALTH)


def _status(task: Deferred[MinerUWishes]) -> dict[str, Any]:
    records = task.records
    status = "completed" if task.is_final else "processing" if task.has_started else "pending"
    starts = [record.started_at for record in records if record.started_at]
    return {
        "task_id": task.id,
        "status": "failed" if task.failures else status,
        "backend": task.wishes.backend,
        "file_names": stems_of(records),
        "created_at": timestamp(records[0].created_at),
        "started_at": timestamp(min(starts)) if starts else None,
        "completed_at": _finished(records) if task.is_final else None,
        "error": " ".join(job_error(record).detail for record in task.failures) or None,
    }


def _finished(records: Sequence[Record]) -> str:
    return timestamp(max(record.finished_at or 0 for record in records))


def _links(request: Request, id: str) -> dict[str, str]:
    url = f"{request.base_url}tasks/{id}"
    return {"status_url": url, "result_url": f"{url}/result"}


def _response(outcomes: list[Outcome], wishes: MinerUWishes) -> Response:
    task = Deferred(wishes, [outcome.record for outcome in outcomes])
    documents = dict(zip(stems_of(task.records), map(Outcome.required, outcomes), strict=True))
    for document in documents.values():
        move_pictures(document, "images")
    response: Response
    if wishes.response_format_zip:
        response = zip_response(_files(documents, wishes), f"{task.id}.zip")
    else:
        results = {stem: _result(document, wishes) for stem, document in documents.items()}
        response = JSONResponse(_status(task) | {"version": __version__, "results": results})
    response.headers.update(warning_header(w for d in documents.values() for w in d.warnings))
    return response


def _result(document: Document, wishes: MinerUWishes) -> dict[str, Any]:
    result: dict[str, Any] = _texts(document, wishes)
    if wishes.return_images:
        pictures = document.assets.items()
        result["images"] = {
            path.rpartition("/")[2]: data_url(path, data) for path, data in pictures
        }
    if document.warnings:
        result["doclane_warnings"] = warning_lines(document.warnings)
    return result


def _files(documents: dict[str, Document], wishes: MinerUWishes) -> dict[str, str | bytes]:
    files: dict[str, str | bytes] = {}
    for stem, document in documents.items():
        own: dict[str, str | bytes] = dict(document.assets)
        own |= {stem + _SUFFIXES[key]: text for key, text in _texts(document, wishes).items()}
        if document.warnings:
            own[f"{stem}_warnings.txt"] = "\n".join([*warning_lines(document.warnings), ""])
        files |= {f"{stem}/{wishes.folder}/{path}": content for path, content in own.items()}
    return files


def _texts(document: Document, wishes: MinerUWishes) -> dict[str, str]:
    """JSON is a string here, even inside a reply that is JSON itself."""
    first_page = min((page.number for page in document.pages), default=1)
    values: dict[str, object] = {}
    if wishes.return_content_list:
        values["content_list"] = content_list(document, first_page)
    if wishes.return_middle_json:
        pages = middle_pages(document, first_page)
        values["middle_json"] = {"pdf_info": pages, "_backend": "pipeline"}
    if wishes.return_model_output:
        values["model_output"] = []  # the raw output of models that Doclane does not run
    texts = {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}
    return texts | {"md_content": document.to_markdown()} if wishes.return_md else texts
