"""The `export` operation: the document as a PDF, a Word file, a workbook or a web page."""

from importlib import import_module
from typing import Literal

from pydantic import Field

from doclane.document import Notice
from doclane.operations.base import Operation, Work
from doclane.operations.convert import ReadingOptions

_WRITERS = {"pdf": "pdf", "docx": "word", "xlsx": "workbook", "html": "web_page"}


class ExportOptions(ReadingOptions):
    to: Literal["pdf", "docx", "xlsx", "html"] = Field(
        description="The format to write.", examples=["docx"]
    )


def run(work: Work, options: ExportOptions) -> list[Notice]:
    writer = import_module(f"{__name__}.{_WRITERS[options.to]}")
    warnings: list[Notice] = writer.export(work, options, work.output / f"export.{options.to}")
    return list(dict.fromkeys(warnings))


OPERATION = Operation(
    summary="Save as a PDF, a Word file, a workbook or a web page.",
    options=ExportOptions,
    run=run,
    printed=None,
)
