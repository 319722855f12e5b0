"""The parameters of a partition request that Doclane honours. It ignores the others."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator
from starlette.datastructures import FormData

from doclane.validation import Input


class Parameters(Input):
    """The form fields of Unstructured's partition API that Doclane understands."""

    strategy: Literal["auto", "fast", "hi_res", "ocr_only", "od_only", "vlm"] = "auto"
    content_type: str | None = None
    encoding: str | None = None
    output_format: Literal["application/json", "text/csv"] = "application/json"
    coordinates: bool = False
    include_page_breaks: bool = False
    include_slide_notes: bool = True
    starting_page_number: int = Field(1, ge=0, le=10**9)
    unique_element_ids: bool = False
    extract_image_block_types: str = ""

    chunking_strategy: Literal["basic", "by_title", "by_page", "by_similarity"] | None = None
    max_characters: int = Field(500, ge=1)
    new_after_n_chars: int | None = Field(None, ge=0)
    combine_under_n_chars: int | None = Field(None, ge=0)
    multipage_sections: bool = True
    overlap: int = Field(0, ge=0)
    overlap_all: bool = False
    include_orig_elements: bool = True

    @classmethod
    def of(cls, form: FormData) -> Self:
        """Clients send a list as repeated fields, `name[]` or JSON, and None as an empty field."""
        fields: dict[str, str] = {}
        for key, value in form.multi_items():
            name = key.removesuffix("[]")
            if name in cls.model_fields and isinstance(value, str) and value not in ("", "null"):
                is_list = name == "extract_image_block_types"
                fields[name] = f"{fields.get(name, '')} {value}" if is_list else value.strip("\"'")
        return cls.parse(fields)

    @model_validator(mode="after")
    def _check_overlap(self) -> Self:
        if self.chunking_strategy and self.overlap > self.max_characters // 2:
            raise ValueError("keep 'overlap' within half of 'max_characters'")
        return self

    @property
    def wants_pictures(self) -> bool:
        return "image" in self.extract_image_block_types.lower()

    def options(self) -> dict[str, Any]:
        return {
            "ocr": "always" if self.strategy == "ocr_only" else "auto",
            "encoding": self.encoding,
        }
