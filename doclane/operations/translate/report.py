"""`report.json`: what became of every block of text, and the warnings that follow from it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import orjson

from doclane.document import Notice
from doclane.operations.translate.attempts import Outcome
from doclane.operations.translate.markup import MARKER, span_numbers, without_spans
from doclane.operations.translate.validation import is_engine_fault

# Left alone on purpose, and so not counted as prose.
NOT_PROSE = frozenset({"figure", "formula", "code", "invisible", "annotation", "watermark"})

Entry = dict[str, Any]


@dataclass
class Report:
    """Collects the outcome of each block for `report.json`."""

    engine: str
    target: str
    source: str = ""
    blocks: list[Entry] = field(default_factory=list)
    added_pages: list[Entry] = field(default_factory=list)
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
        if outcome.styles_guessed:
            entry["styles_guessed"] = True
        self._hits += outcome.hits
        self._misses += [
            {"block": entry["id"], "term": term.source, "expected": term.target}
            for term in outcome.missed
        ]
        self.blocks.append(entry)
        return entry

    def warn(self, code: str, message: str, page: int | None = None) -> None:
        self.warnings.append(Notice(code, message, page))

    def finish(self) -> bytes:
        prose = [block for block in self.blocks if block.get("reason") not in NOT_PROSE]
        translated = [block for block in prose if block["status"] == "translated"]
        self._warn_of_blocks(prose)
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
            "blocks": self.blocks,
            "warnings": self.warnings,
        }
        return orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_INDENT_2)

    def _warn_of_blocks(self, prose: list[Entry]) -> None:
        kept = [block for block in prose if block["status"] == "kept"]
        reasons = Counter((b["reason"], is_engine_fault(b["reason"], b["source"])) for b in kept)
        for (reason, failed), count in sorted(reasons.items()):
            code = "engine_failed" if failed else "not_translated"
            self._warn_of(code, count, f"Blocks left in the source language ({reason})")
        guessed = sum("styles_guessed" in block for block in prose)
        self._warn_of("styles_guessed", guessed, "Blocks with styles or links placed by estimate")
        self._warn_of("glossary_miss", len(self._misses), "Glossary hits without their translation")
        if not prose:
            self.warn("nothing_to_translate", f"No text was found to translate into {self.target}.")

    def _warn_of(self, code: str, count: int, what: str) -> None:
        if count:
            self.warn(code, f"{what}: {count}. report.json lists them.")


def _letters(block: Entry) -> int:
    return sum(map(str.isalpha, MARKER.sub("", block["source"])))
