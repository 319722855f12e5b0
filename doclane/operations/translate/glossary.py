"""Find a glossary's terms in a text, and their translations in a reply."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from doclane.engines.translation.languages import CJK
from doclane.operations.translate.inflection import inflections

# A marker, a word, or any other one character. Spaces and hyphens only separate.
_TOKEN = re.compile(rf"\[/?\d+\]|(?:[^\W{CJK}]|[\u0300-\u036f０-９Ａ-Ｚａ-ｚ])+|[^\s\-‐‑]")


class Term(NamedTuple):
    """A glossary entry: a term and its translation."""

    source: str
    target: str


class Hit(NamedTuple):
    """A place where a term occurs in a text."""

    start: int
    end: int
    term: Term


@dataclass(slots=True)
class _Node:
    """A node of the trie of terms."""

    following: dict[str, "_Node"] = field(default_factory=dict)
    term: Term | None = None


def term_key(text: str) -> tuple[str, ...]:
    """Equal for two spellings of one term."""
    return tuple(map(_folded, _TOKEN.findall(text)))


def _folded(token: str) -> str:
    return unicodedata.normalize("NFKC", token).casefold().replace("’", "'")


class Glossary:
    """Finds terms in a text."""

    def __init__(self, terms: Iterable[Term], language: str) -> None:
        self._root = _Node()
        self._bases: dict[str, list[str]] = {}
        words: dict[str, None] = {}
        for term in terms:
            node = self._root
            for word in _TOKEN.findall(term.source):
                node = node.following.setdefault(_folded(word), _Node())
                words[unicodedata.normalize("NFKC", word)] = None
            node.term = node.term or term
        for word in words:
            for form in inflections(word, language) - {_folded(word)}:
                self._bases.setdefault(form, []).append(_folded(word))

    def find(self, text: str) -> list[Hit]:
        """Hits in order. Of two that overlap, the longer wins."""
        if not self._root.following:
            return []
        tokens = list(_TOKEN.finditer(text))
        words = [_folded(token[0]) for token in tokens]
        found = [hit for start in range(len(words)) for hit in self._starting_at(words, start)]
        taken: set[int] = set()
        hits = []
        for start, end, term in sorted(found, key=lambda hit: hit.start - hit.end):
            if taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                hits.append(Hit(tokens[start].start(), tokens[end - 1].end(), term))
        return sorted(hits)

    def _starting_at(self, words: list[str], start: int) -> Iterable[Hit]:
        """Hits counted in words. A word as it stands comes before the one that it is a form of."""
        nodes = [self._root]
        for end in range(start, len(words)):
            readings = (words[end], *self._bases.get(words[end], ()))
            nodes = [n.following[word] for n in nodes for word in readings if word in n.following]
            if not nodes:
                return
            yield from (Hit(start, end + 1, node.term) for node in nodes if node.term)


def missed_terms(hits: Sequence[Hit], translation: str, language: str) -> list[Term]:
    """One entry for each hit that the translation has no rendering of."""
    wanted: Counter[tuple[str, ...]] = Counter()
    missed = []
    for hit in hits:
        key = term_key(hit.term.target)
        wanted[key] += 1
        if len(_finder(hit.term.target, language).find(translation)) < wanted[key]:
            missed.append(hit.term)
    return missed


@lru_cache(maxsize=4096)
def _finder(target: str, language: str) -> Glossary:
    return Glossary([Term(target, target)], language)
