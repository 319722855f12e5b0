"""Small documents, and a way to run an operation on one."""

import json
from dataclasses import dataclass
from pathlib import Path

from doclane.document import Document, Source
from doclane.document.elements import Heading, Paragraph
from doclane.document.outline import link_elements
from doclane.operations.base import Work
from doclane.operations.chunk.chunks import chunk_document
from doclane.operations.chunk.sizes import Sizes
from doclane.operations.registry import operation_named
from doclane.progress import NoProgress


def heading(text, level=1, **fields):
    return Heading(text=text, metadata={"level": level}, **fields)


def sentences(count, subject="pump"):
    return " ".join(f"The {subject} number {n} was checked on day {n * 7}." for n in range(count))


def paragraphs(count, subject="pump"):
    return [Paragraph(text=sentences(3 + n % 5, f"{subject} {n}")) for n in range(count)]


def linked(*elements):
    link_elements(elements)
    return elements


def chunk_elements(
    elements, max_chars=800, warnings=(), by_section=True, find_topics=None, **sizes
):
    source = Source("report.txt", "txt", 1, "0")
    document = Document(source, elements=list(elements), warnings=list(warnings))
    sizes = Sizes(max_chars, **sizes)
    return chunk_document(document, sizes, by_section=by_section, find_topics=find_topics)


@dataclass
class Result:
    folder: Path
    warnings: list

    def json(self, name):
        return json.loads((self.folder / name).read_bytes())

    def lines(self, name="chunks.jsonl"):
        return [json.loads(line) for line in (self.folder / name).read_text().splitlines()]

    @property
    def children(self):
        return [chunk for chunk in self.lines() if chunk["kind"] == "child"]

    @property
    def codes(self):
        return [warning.code for warning in self.warnings]


def run(name, folder, elements, progress=None, **options):
    source = folder / "document.json"
    document = Document(Source("report.txt", "txt", 1, "0"), elements=list(linked(*elements)))
    source.write_bytes(document.to_json())
    output = folder / f"output-{len(list(folder.iterdir()))}"
    output.mkdir()
    operation = operation_named(name)
    work = Work(source, source.name, output, progress=progress or NoProgress())
    return Result(output, operation.run(work, operation.options.parse(options)))
