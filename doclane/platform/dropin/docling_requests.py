"""What callers of docling-serve send: options, a target, and sources in JSON."""

import base64
from collections.abc import AsyncIterator
from typing import Any, Literal

import orjson
from pydantic import Field, field_validator

from doclane.errors import DoclaneError
from doclane.jobs.urls import is_url
from doclane.platform.dropin.conversions import Source
from doclane.platform.dropin.forms import LAST_PAGE, MAX_FILES, Lenient, Wishes, page_range

MAX_JSON_BYTES = 192 * 2**20  # it is held in memory
_BASE64_STEP = 2**20
_FORMATS = ("md", "json", "html", "text")


class DoclingWishes(Wishes):
    """The options of docling-serve that Doclane understands."""

    API = "docling"

    to_formats: list[str] = Field(default=["md"])
    image_export_mode: Literal["placeholder", "embedded", "referenced"] = "placeholder"
    include_images: bool = True
    do_ocr: bool = True
    force_ocr: bool = False
    page_range: tuple[int, int] = (1, LAST_PAGE)
    md_page_break_placeholder: str = Field("", max_length=200)
    target_type: str = "inbody"

    @field_validator("to_formats")
    @classmethod
    def _keep_known(cls, formats: list[str]) -> list[str]:
        if known := [format for format in _FORMATS if format in formats]:
            return known
        raise ValueError(f"ask for at least one of {', '.join(_FORMATS)}")

    @field_validator("target_type")
    @classmethod
    def _check_target(cls, kind: str) -> str:
        if kind not in ("inbody", "zip"):
            # docling's client tries presigned_url first, and these words make it try inbody next.
            raise ValueError("input should be 'inbody' or 'zip', not presigned_url or a store")
        return kind

    @property
    def wants_pictures(self) -> bool:
        return self.include_images and self.image_export_mode != "placeholder"

    def options(self) -> dict[str, Any]:
        return {
            "ocr": "never" if not self.do_ocr else "always" if self.force_ocr else "auto",
            "pages": page_range(*self.page_range),
        }


class _Source(Lenient):
    """A file in base64, or a URL."""

    kind: Literal["file", "http"]
    filename: str = ""
    base64_string: str = Field("", repr=False)
    url: str = Field("", repr=False)

    def opened(self) -> Source:
        if self.kind == "file":
            return Source(self.filename, _decoded(self.base64_string))
        if not is_url(self.url):
            raise DoclaneError(
                "invalid_task", "A source's 'url' must start with http:// or https://."
            )
        return Source("", self.url)


class _Target(Lenient):
    """Where the result is to go."""

    kind: str = "inbody"


class _Body(Lenient):
    """The JSON of `/v1/convert/source`."""

    sources: list[_Source] = Field(min_length=1, max_length=MAX_FILES)
    options: dict[str, Any] = Field(default_factory=dict)
    target: _Target = Field(default_factory=_Target)


def parse_sources(data: bytes) -> tuple[list[Source], DoclingWishes]:
    try:
        body = _Body.parse(orjson.loads(data))
    except orjson.JSONDecodeError:
        detail = "The body is not valid JSON. Send an object with 'sources' and 'options'."
        raise DoclaneError("invalid_task", detail) from None
    options = {name: value for name, value in body.options.items() if value is not None}
    wishes = DoclingWishes.parse(options | {"target_type": body.target.kind})
    return [source.opened() for source in body.sources], wishes


async def _decoded(text: str) -> AsyncIterator[bytes]:
    """Line breaks are allowed, since the `base64` command writes them."""
    rest = ""
    try:
        for start in range(0, len(text), _BASE64_STEP):
            rest += "".join(text[start : start + _BASE64_STEP].split())
            whole = len(rest) - len(rest) % 4
            yield base64.b64decode(rest[:whole], validate=True)
            rest = rest[whole:]
        yield base64.b64decode(rest + "=" * (-len(rest) % 4), validate=True)
    except ValueError:
        raise DoclaneError("invalid_task", "A source's 'base64_string' is not base64.") from None
