"""Unstructured's chunking strategies. Its callers size their indexes by these rules."""

import base64
import html
import json
import re
import zlib
from collections.abc import Iterator
from typing import Any

from doclane.errors import DoclaneError
from doclane.platform.dropin.unstructured_elements import Part, new_part
from doclane.platform.dropin.unstructured_parameters import Parameters

MAX_FULL_CHUNKS = 100_000  # each costs about a kilobyte here, however short its text
SEPARATOR = "\n\n"
_BREAKS = (("\n",), ("。", "！", "？", ". "), (" ", "，", "；"))  # in order of preference
_LINE_END = re.compile(r"<br>|</(?:p|li|td|th)>")
_INHERITED = ("filename", "filetype", "page_number", "page_name")


def chunks_of(parts: list[Part], parameters: Parameters) -> list[Part]:
    if sum(len(part["text"]) for part in parts) > MAX_FULL_CHUNKS * parameters.max_characters:
        detail = f"The text makes over {MAX_FULL_CHUNKS:,} chunks. Raise 'max_characters'."
        raise DoclaneError("too_large", detail)
    chunks: list[Part] = []
    lead = ""
    for group in _groups([part for part in parts if part["text"].strip()], parameters):
        text = SEPARATOR.join(part["text"] for part in group)
        markup = group[0]["metadata"].get("text_as_html")
        if not markup:
            type, pieces = "CompositeElement", [(p, "") for p in _pieces(lead + text, parameters)]
        elif len(text) > parameters.max_characters:
            # Not "TableChunk", which older releases of its library drop silently.
            type, pieces = "Table", list(_table_pieces(markup, parameters))
        else:
            type, pieces = "Table", [(text, markup)]
        for number, (piece, table) in enumerate(pieces):
            metadata = _metadata(group, parameters, is_first=number == 0)
            metadata |= {"text_as_html": table} if table else {}
            chunks.append(new_part(type, piece, metadata, len(chunks), parameters))
        overlaps = parameters.overlap_all and parameters.overlap and not markup
        lead = text[-parameters.overlap :].lstrip() + SEPARATOR if overlaps else ""
    return chunks


def _groups(parts: list[Part], parameters: Parameters) -> Iterator[list[Part]]:
    """Whole parts that share a chunk. A table stands alone, and so does a part that is too long."""
    group: list[Part] = []
    size = 0
    for part in parts:
        if group and _starts_chunk(part, group[-1], size, parameters):
            yield group
            group, size = [], 0
        size += len(part["text"]) + (len(SEPARATOR) if group else 0)
        group.append(part)
    if group:
        yield group


def _starts_chunk(part: Part, previous: Part, size: int, parameters: Parameters) -> bool:
    most, strategy = parameters.max_characters, parameters.chunking_strategy
    enough = most if parameters.new_after_n_chars is None else parameters.new_after_n_chars
    least = enough if parameters.combine_under_n_chars is None else parameters.combine_under_n_chars
    if parameters.overlap_all and parameters.overlap:
        most -= parameters.overlap + len(SEPARATOR)
    if "Table" in (part["type"], previous["type"]):
        return True
    if size >= enough or size + len(SEPARATOR) + len(part["text"]) > most:
        return True
    if strategy == "basic":
        return False
    turns_page = part["metadata"].get("page_number") != previous["metadata"].get("page_number")
    if strategy == "by_page" or (turns_page and not parameters.multipage_sections):
        return turns_page
    return part["type"] == "Title" and size >= least


def _table_pieces(markup: str, parameters: Parameters) -> Iterator[tuple[str, str]]:
    """The text and HTML of as many whole rows as fit, or of part of a row that is too long."""
    import lxml.html

    text = rows = ""
    for row in lxml.html.fragment_fromstring(_LINE_END.sub("\\g<0>\n", markup)):
        line = "\t".join(cell.text_content().strip() for cell in row)
        if rows and len(text) + len(line) > parameters.max_characters:
            yield text[:-1], f"<table>{rows}</table>"
            text = rows = ""
        if len(line) > parameters.max_characters:
            for piece in _pieces(line, parameters):
                yield piece, f"<table><tr><td>{html.escape(piece)}</td></tr></table>"
        else:
            text += f"{line}\n"
            rows += lxml.html.tostring(row, encoding="unicode", with_tail=False)
    if rows:
        yield text[:-1], f"<table>{rows}</table>"


def _pieces(text: str, parameters: Parameters) -> Iterator[str]:
    most, overlap, start = parameters.max_characters, parameters.overlap, 0
    while len(text) - start > most:
        end = _break_in(text, start + overlap + (most - overlap) // 2, start + most)
        if piece := text[start:end].strip():
            yield piece
        start = end - overlap
    if piece := text[start:].strip():
        yield piece


def _break_in(text: str, earliest: int, latest: int) -> int:
    for marks in _BREAKS:
        if (found := max(text.rfind(mark, earliest, latest) for mark in marks)) >= 0:
            return found + 1
    return latest


def _metadata(group: list[Part], parameters: Parameters, is_first: bool) -> dict[str, Any]:
    """The originals of a split part are given once, or the answer would grow as its square."""
    first = group[0]["metadata"]
    metadata = {name: first[name] for name in _INHERITED if name in first}
    if not is_first:
        return metadata | {"is_continuation": True}
    if parameters.include_orig_elements:
        metadata["orig_elements"] = base64.b64encode(
            zlib.compress(json.dumps(group).encode())
        ).decode()
    return metadata
