"""`report.json`: what became of every block of text, and the warnings that follow from it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import orjson

from doclane.document import Notice
from doclane.operations.translate.attempts import Outcome
from doclane.operations.translate.markup import MARKER, span_numbers, without_spans
from doclane.operations.translate.numbers import changed_numbers
from doclane.operations.translate.validation import is_engine_fault, needs_translation

# Left alone on purpose, and so not counted as prose.
NOT_PROSE = frozenset({"figure", "formula", "code", "invisible", "annotation", "watermark"})

# What reading the result back can find, by the code of its warning.
FINDINGS = {
    "text_left": "Places where source text stayed",
    "text_overlap": "Texts that overlap other text",
    "text_off_page": "Texts that leave their page",
    "text_clipped": "Cells that may show only part of their text",
    "text_unfitted": "Texts that grew in a shape that is not fitted to them",
    "mark_covered": "Texts whose patch also hides a mark that was taken for a watermark",
    "picture_unread": "Pictures in which any text stays as it was",
    "number_changed": "Blocks whose numbers differ from the source's",
}
NAMED = 3  # texts that a warning quotes
QUOTED = 40  # characters of each

Entry = dict[str, Any]


@dataclass
class Report:
    """Collects the outcome of each block for `report.json`."""

    engine: str
    target: str
    source: str = ""
    blocks: list[Entry] = field(default_factory=list)
    added_pages: list[Entry] = field(default_factory=list)
    findings: list[Entry] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    _hits: int = 0
    _misses: list[Entry] = field(default_factory=list)

    def add(self, kind: str, text: str, outcome: Outcome, **place: object) -> Entry:
        """`place` says where the text is: a page, or a part of the package."""
        entry: Entry = {"id": f"b{len(self.blocks) + 1}", "kind": kind, **place}
        entry["source"] = without_spans(text, span_numbers(text))
        if outcome.text is None:
            entry |= {"status": "kept", "reason": outcome.fault}
        else:
            translation = without_spans(outcome.text, span_numbers(text))
            entry |= {"status": "translated", "translation": translation}
            self._compare_numbers(entry, place)
        if outcome.styles_guessed:
            entry["styles_guessed"] = True
        self._hits += outcome.hits
        self._misses += [
            {"block": entry["id"], "term": term.source, "expected": term.target}
            for term in outcome.missed
        ]
        self.blocks.append(entry)
        return entry

    def add_placeholders(self, placeholders: Iterable[str], **place: object) -> None:
        """Those of a template that have words of the source's language."""
        for text in placeholders:
            if self.source != self.target and needs_translation(text, self.source, self.target):
                self.add("other", text, Outcome(fault="placeholder"), **place)

    def _compare_numbers(self, entry: Entry, place: Entry) -> None:
        languages = self.source, self.target
        lost, added = changed_numbers(entry["source"], entry["translation"], languages)
        if lost or added:
            details = {"block": entry["id"], **place, "missing": lost, "added": added}
            self.find("number_changed", entry["translation"], **details)

    def find(self, code: str, text: str, **place: object) -> None:
        """Note a fault of the written file. `code` is one of `FINDINGS`."""
        self.findings.append({"code": code, **place, "text": text})

    def warn(self, code: str, message: str, page: int | None = None) -> None:
        self.warnings.append(Notice(code, message, page))

    def finish(self) -> bytes:
        prose = [block for block in self.blocks if block.get("reason") not in NOT_PROSE]
        translated = [block for block in prose if block["status"] == "translated"]
        self._warn_of_blocks(prose)
        for code, what in FINDINGS.items():
            self._name(code, what, [found for found in self.findings if found["code"] == code])
        tiers = Counter(box["tier"] for b in translated for box in b.get("boxes", ()))
        fields = {
            "schema": 1,
            "source_language": self.source,
            "target_language": self.target,
            "engine": self.engine,
            "summary": {
                "blocks": len(prose),
                "translated_blocks": len(translated),
                "characters": sum(map(_letters, prose)),
                "translated_characters": sum(map(_letters, translated)),
                "tiers": dict(sorted(tiers.items())),
            },
            "glossary": {"hits": self._hits, "misses": self._misses},
            "added_pages": self.added_pages,
            "findings": self.findings,
            "blocks": self.blocks,
            "warnings": self.warnings,
        }
        return orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_INDENT_2)

    def _warn_of_blocks(self, prose: list[Entry]) -> None:
        kept: dict[tuple[str, bool], list[Entry]] = {}
        for block in (block for block in prose if block["status"] == "kept"):
            failed = is_engine_fault(block["reason"], block["source"])
            kept.setdefault((block["reason"], failed), []).append(block)
        for (reason, failed), blocks in sorted(kept.items()):
            code = "engine_failed" if failed else "not_translated"
            self._name(code, f"Blocks left in the source language ({reason})", blocks)
        guessed = sum("styles_guessed" in block for block in prose)
        self._warn_of("styles_guessed", guessed, "Blocks with styles or links placed by estimate")
        self._warn_of("glossary_miss", len(self._misses), "Glossary hits without their translation")
        if not prose:
            self.warn("nothing_to_translate", f"No text was found to translate into {self.target}.")

    def _name(self, code: str, what: str, entries: list[Entry]) -> None:
        if entries:
            quotes = ", ".join(map(_quoted, entries[:NAMED]))
            message = f"{what}: {len(entries)}, such as {quotes}. report.json lists them."
            self.warn(code, message, entries[0].get("page"))

    def _warn_of(self, code: str, count: int, what: str) -> None:
        if count:
            self.warn(code, f"{what}: {count}. report.json lists them.")


def _quoted(entry: Entry) -> str:
    text = entry.get("text") or entry.get("source", "")
    where = f" on page {entry['page']}" if entry.get("page") else ""
    return f"“{text[:QUOTED]}{'…' * (len(text) > QUOTED)}”{where}"


def _letters(block: Entry) -> int:
    return sum(map(str.isalpha, MARKER.sub("", block["source"])))
