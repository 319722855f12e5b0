"""What every tool on a job answers: how the job stands, and a window on some text."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from doclane.document import Notice
from doclane.errors import DoclaneError
from doclane.jobs.record import OPEN_STATES, State
from doclane.mcp.excerpts import document_at, excerpt
from doclane.mcp.jobs import Job
from doclane.operations.registry import operation_named

MAX_LISTED = 20  # outputs, and warnings
_CHUNK_FIELDS = ("id", "headings", "text")


class Text(BaseModel):
    """A window of a long text, and where the next one starts."""

    text: str = ""
    total_chars: int = 0
    next_offset: int | None = Field(default=None, description="Give this as `offset` to read on.")


class Answer(Text):
    """What a tool returns about a job: its state, its outputs and a window of its text."""

    job: str
    state: State
    progress: str | None = None
    folder: str | None = Field(default=None, description="Where the outputs are.")
    outputs: list[str] = []
    warnings: list[Notice] = Field(
        default=[], description="What could not be read, or was guessed."
    )
    more_warnings: int = Field(default=0, description="How many more manifest.json has.")

    @classmethod
    def of(cls, job: Job) -> "Answer":
        state, (stage, done, total) = job.state, job.progress
        if state != "succeeded":
            progress = f"{stage} {done}/{total}" if state in OPEN_STATES else None
            return cls(job=job.id, state=state, progress=progress)
        names = sorted((file.name for file in job.manifest.files), key=lambda name: "/" in name)
        warnings = job.manifest.warnings
        return cls(
            job=job.id,
            state=state,
            folder=str(job.call.output),
            outputs=names[:MAX_LISTED],
            warnings=warnings[:MAX_LISTED],
            more_warnings=len(warnings[MAX_LISTED:]),
        )


def main_text(job: Job) -> str:
    """What a caller of the job's operation most wants to read."""
    match job.call.operation:
        case "convert":
            return excerpt(document_at(job.output("document.json")), None, None)
        case "chunk" | "embed":
            return _children(job.output("chunks.jsonl"))
        case "summarize":
            return _summaries(json.loads(job.output("summary.json").read_bytes()))
        case "translate":
            return _translation(json.loads(job.output("report.json").read_bytes()))
    printed = operation_named(job.call.operation).printed
    return output_text(job, printed) if printed else "The files are in `folder`.\n"


def output_text(job: Job, name: str) -> str:
    path = job.output(name)
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise DoclaneError("invalid_task", f"'{name}' is not text. The file is {path}.") from None


def _children(path: Path) -> str:
    lines = []
    for chunk in map(json.loads, path.read_bytes().splitlines()):
        if chunk["kind"] == "child":
            pages = sorted({region["page"] for region in chunk["regions"]})
            brief = {"pages": pages} | {name: chunk[name] for name in _CHUNK_FIELDS}
            lines.append(json.dumps(brief, ensure_ascii=False) + "\n")
    return "".join(lines)


def _translation(report: dict[str, Any]) -> str:
    """The report itself has every block with its boxes, which would fill an agent's context."""
    counts = report["summary"]
    return (
        f"Translated {counts['translated_blocks']} of {counts['blocks']} blocks"
        f" from {report['source_language']} into {report['target_language']}."
        " The files are in `folder`. For each block, read report.json with get_job.\n"
    )


def _summaries(node: dict[str, Any]) -> str:
    """The document's summary, then each section's under its headings."""
    heading = " > ".join(node["headings"])
    own = f"{heading}:\n" * bool(heading) + f"{node['summary']}\n\n"
    sections = [child for child in node["children"] if child["level"] == "section"]
    return own + "".join(map(_summaries, sections))
