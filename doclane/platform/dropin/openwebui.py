"""`PUT /process`: Open WebUI's external document loader."""

from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from doclane.document.markdown import has_title, write_markdown
from doclane.jobs.tenants import Tenant
from doclane.platform.dropin.callers import dropin_route, file_name, warning_header, warning_lines
from doclane.platform.dropin.conversions import Conversions, Source
from doclane.platform.dropin.media_types import media_type_of, typed_name
from doclane.platform.dropin.pages import by_page
from doclane.platform.dropin.replies import Outcome

MAX_WARNINGS = 10  # Open WebUI copies a page's metadata to each of its chunks


class OpenWebUiRoute:
    """The route that Open WebUI's external document loader calls."""

    def __init__(self, conversions: Conversions) -> None:
        self._conversions = conversions

    def routes(self) -> list[Route]:
        return [dropin_route("PUT", "/process", self.process)]

    async def process(self, request: Request, tenant: Tenant) -> Response:
        name = typed_name(file_name(request.headers), request.headers.get("content-type"))
        body = self._conversions.body(request)
        return await self._conversions.reply(request, tenant, [Source(name, body)], {}, _response)


def _response(outcomes: list[Outcome]) -> Response:
    """An entry for each page with text. Never none, which the loader takes for a failure."""
    document = outcomes[0].required()
    under_title = has_title(document.elements)
    labels = {page.number: page.name or str(page.number) for page in document.pages}
    texts = {
        page: markdown
        for page, elements in by_page(document.elements).items()
        if (markdown := write_markdown(elements, under_title))
    } or {None: ""}
    entries: list[dict[str, Any]] = []
    for page, markdown in texts.items():
        # Vector stores take only strings and numbers as metadata.
        metadata: dict[str, Any] = {
            "source": document.source.name,
            "Content-Type": media_type_of(document.source.format),
        }
        if page:  # counted from 0, as by its own PDF loader
            label = labels.get(page, str(page))
            metadata |= {"page": page - 1, "page_label": label, "total_pages": len(labels)}
        own = [
            w for w in document.warnings if w.page == page or (not entries and w.page not in texts)
        ]
        if own:
            metadata["warnings"] = "\n".join(warning_lines(own[:MAX_WARNINGS]))
        entries.append({"page_content": markdown, "metadata": metadata})
    return JSONResponse(entries, headers=warning_header(document.warnings))
