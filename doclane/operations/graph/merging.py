"""Keep what the cited text supports, and merge what is named twice."""

import hashlib
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field

from doclane.operations.chunk.chunks import Chunk

_UNSPACED = "\u2e80-\u9fff\uf900-\ufaff"  # Chinese and Japanese put no spaces between words
_LETTER = f"[^\\W_{_UNSPACED}]"
_LOOSE_SPACE = re.compile(f"(?<=[{_UNSPACED}]) | (?=[{_UNSPACED}])")
_QUOTES = str.maketrans("‘’“”–—", "''\"\"--")
_EDGES = " \"'.,;:。、《》「」"


@dataclass(slots=True)
class _Entity:
    """One entity's names, types and chunks across the document."""

    names: Counter[str] = field(default_factory=Counter)
    types: Counter[str] = field(default_factory=Counter)
    chunks: dict[str, None] = field(default_factory=dict)  # an ordered set


class Graph:
    """Merges the entities and relations of all chunks."""

    def __init__(self) -> None:
        self.dropped = {"entities": 0, "relations": 0}
        self.unread: list[str] = []
        self._entities: dict[str, _Entity] = {}
        self._quotes: dict[tuple[str, str, str], dict[str, str]] = {}  # by chunk

    def add_entity(self, chunk: Chunk, name: str, type: str) -> None:
        if not _holds(chunk["text"], _key(name)):
            self.dropped["entities"] += 1
        elif type := _plain(type):
            self._mention(chunk, name).types[type] += 1
        else:
            self._mention(chunk, name)

    def add_relation(
        self, chunk: Chunk, source: str, relation: str, target: str, quote: str
    ) -> None:
        """The quote need name only one end: the other is often "it", or a column's header."""
        ends = (_key(source), _key(target))
        label = _plain(relation.replace("_", " "))
        is_stated = (
            all(_holds(chunk["text"], end) for end in ends)
            and _holds(chunk["text"], _plain(quote))
            and any(_holds(quote, end) for end in ends)
            and _key(quote) not in ends
        )
        if not is_stated or not label or ends[0] == ends[1]:
            self.dropped["relations"] += 1
            return
        self._mention(chunk, source)
        self._mention(chunk, target)
        self._quotes.setdefault((ends[0], label, ends[1]), {}).setdefault(chunk["id"], quote)

    def to_json(self) -> dict[str, object]:
        entities = [
            {
                "id": _id(key),
                "name": entity.names.most_common(1)[0][0],
                "type": entity.types.most_common(1)[0][0] if entity.types else None,
                "chunks": list(entity.chunks),
            }
            for key, entity in self._entities.items()
        ]
        relations = [
            {
                "source": _id(source),
                "relation": label,
                "target": _id(target),
                "chunks": list(quotes),
                "quotes": list(quotes.values()),
            }
            for (source, label, target), quotes in self._quotes.items()
        ]
        unread = list(dict.fromkeys(self.unread))
        return {
            "entities": entities,
            "relations": relations,
            "dropped": self.dropped,
            "unread": unread,
        }

    def _mention(self, chunk: Chunk, name: str) -> _Entity:
        entity = self._entities.setdefault(_key(name), _Entity())
        entity.names[" ".join(name.split())] += 1
        entity.chunks[chunk["id"]] = None
        return entity


def _plain(text: str) -> str:
    """Without the differences of case, width, spacing and quoting that change no meaning."""
    folded = unicodedata.normalize("NFKC", text).casefold().translate(_QUOTES)
    return _LOOSE_SPACE.sub("", " ".join(folded.split())).strip(_EDGES)


def _key(name: str) -> str:
    return _plain(name).removeprefix("the ")


def _holds(text: str, words: str) -> bool:
    """As whole words: "Ada" is not in "Canada"."""
    if not any(character.isalnum() for character in words):
        return False
    before = f"(?<!{_LETTER})" if re.match(_LETTER, words[0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, words[-1]) else ""
    return re.search(before + re.escape(words) + after, _plain(text)) is not None


def _id(key: str) -> str:
    return "n" + hashlib.sha256(key.encode()).hexdigest()[:16]
