"""The `extract` operation: a JSON Schema filled in from a document, with a quote for each value."""

from typing import Any

from pydantic import Field, field_validator

from doclane.document import Notice
from doclane.document.box import box_as_list
from doclane.operations.base import Operation, Work
from doclane.operations.convert import ReadingOptions, converted
from doclane.operations.extract.shape import shape_of


class ExtractOptions(ReadingOptions):
    fields: dict[str, Any] = Field(
        description="A JSON Schema of the object to fill in.",
        examples=[{"type": "object", "properties": {"total": {"type": "number"}}}],
    )

    @field_validator("fields")
    @classmethod
    def _check_fields(cls, fields: dict[str, Any]) -> dict[str, Any]:
        shape_of(fields)
        return fields


def run(work: Work, options: ExtractOptions) -> list[Notice]:
    import orjson

    from doclane.operations.asking import Asker
    from doclane.operations.extract.questions import ask_for_fields
    from doclane.operations.extract.result import Result

    asker, shape = Asker(work.progress), shape_of(options.fields)
    document = converted(work, options)
    readings, unread, warnings = ask_for_fields(shape, document.elements, asker)
    result = Result(shape, readings)
    fields = {
        "schema": 1,
        "values": result.values,
        "evidence": result.evidence,
        "missing": result.missing,
        "unread": unread,
    }
    style = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    (work.output / "fields.json").write_bytes(orjson.dumps(fields, box_as_list, style))
    return [*document.warnings, *warnings, *result.warnings()]


OPERATION = Operation(
    summary="Fill in a JSON Schema, with a quote, page and box for each value.",
    options=ExtractOptions,
    run=run,
    printed="fields.json",
    queue="model",
    engines=("llm",),
)
