"""The options of a translation."""

from typing import Literal

from pydantic import Field, field_validator

from doclane.engines.translation.languages import LANGUAGES, language_tag
from doclane.operations.convert import ReadingOptions


class TranslateOptions(ReadingOptions):
    to: str = Field(
        description="The language to translate into, such as zh, en or de.", examples=["zh"]
    )
    source_language: str | None = Field(
        None, description="The language to translate from; detected by default."
    )
    glossary: str | None = Field(
        None, description="A CSV or xlsx file of terms and their translations."
    )
    bilingual: Literal["side_by_side", "alternate"] = Field(
        "side_by_side", description="How bilingual.pdf pairs each page with its translation."
    )

    @field_validator("to", "source_language")
    @classmethod
    def _check_language(cls, name: str | None) -> str | None:
        if name is None:
            return None
        if tag := language_tag(name):
            return tag
        raise ValueError(f"not a known language; use one of: {', '.join(LANGUAGES)}")
