"""The options of a conversion. Each is a task option, a flag and a keyword argument."""

import codecs
import hashlib
import re
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from doclane.converters.common.control_points import ControlPoints
from doclane.errors import DoclaneError
from doclane.validation import Input

_PAGE_RANGE = re.compile(r"\s*([1-9][0-9]{0,8})\s*(?:(-)\s*([1-9][0-9]{0,8})?\s*)?")


class ConvertOptions(Input):
    ocr: Literal["auto", "always", "never"] = Field(
        "auto", description="Read pages by OCR: where they have no usable text, always, or never."
    )
    ocr_engine: Literal["rapidocr", "paddleocr", "vlm"] = Field(
        "rapidocr", description="What reads scans; vlm is the vision model."
    )
    ocr_fast: bool = Field(False, description="Read scans in half the time, a little less well.")
    ocr_threshold: float = Field(
        0.9,
        description="A page or table read with less confidence goes to the vision model.",
        ge=0,
        le=1,
    )
    ocr_images: bool = Field(False, description="Read the text in a document's pictures.")
    describe_images: bool = Field(False, description="Describe pictures with the vision model.")
    control_points: ControlPoints | None = Field(
        None,
        description='Map an image to the ground: 3 or more of {"pixel": [x, y], "ground": [x, y]}.',
    )
    pages: str | None = Field(None, description="The pages to read, such as 1-3,7,10-.")
    paginate: bool = Field(
        False, description="Lay a Word file out as document.pdf, and give its pages and boxes."
    )
    password: str | None = Field(None, description="Opens an encrypted file.", repr=False)
    images: bool = Field(True, description="Write pictures to assets/.")
    attachments: bool = Field(
        True, description="Convert attachments and the files in a ZIP; if false, only list them."
    )
    hidden_sheets: bool = Field(False, description="Include a workbook's hidden sheets.")
    encoding: str | None = Field(None, description="A text file's encoding; detected by default.")
    delimiter: str | None = Field(
        None, description="A CSV file's separator; detected by default.", min_length=1, max_length=1
    )

    @field_validator("pages", mode="before")
    @classmethod
    def _check_pages(cls, pages: object) -> str | None:
        if pages is None:
            return None
        parts = [str(page) for page in pages] if isinstance(pages, list) else str(pages).split(",")
        ranges = [_PAGE_RANGE.fullmatch(part) for part in parts]
        if not ranges or not all(r and int(r[1]) <= int(r[3] or r[1]) for r in ranges):
            raise ValueError("give pages from 1 as numbers and rising ranges, such as 1-3,7,10-")
        return ",".join(parts)

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, encoding: str | None) -> str | None:
        if encoding is None:
            return None
        try:
            "a".encode(encoding)
            return codecs.lookup(encoding).name
        except (LookupError, ValueError):
            raise ValueError("not a known encoding; try utf-8, gb18030 or big5") from None

    @model_validator(mode="after")
    def _check_pictures(self) -> Self:
        if (self.ocr_images or self.describe_images) and not self.images:
            raise ValueError("'ocr_images' and 'describe_images' work on assets: leave 'images' on")
        return self

    def page_numbers(self, count: int) -> list[int]:
        """The chosen pages of a document that has `count`, in order."""
        if self.pages is None:
            return list(range(1, count + 1))
        chosen: set[int] = set()
        for first, dash, last in _PAGE_RANGE.findall(self.pages):
            end = int(last) if last else count if dash else int(first)
            chosen.update(range(int(first), min(end, count) + 1))
        if not chosen:
            detail = f"'pages' is {self.pages}, but the document has {count}. Choose among those."
            raise DoclaneError("invalid_task", detail)
        return sorted(chosen)

    def conversion_key(self) -> str:
        """Names the conversion's options, and not those that a subclass adds, for checkpoints."""
        values = self.model_dump_json(include=set(ConvertOptions.model_fields))
        return hashlib.sha256(values.encode()).hexdigest()
