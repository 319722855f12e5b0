"""Source code and data, whose meaning is in their indents."""

import json
import re
from pathlib import PurePosixPath

from doclane.converters.registry import FORMATS
from doclane.document.elements import Code

_PROSE = frozenset({"", "txt", "text", "log", "rst", "tex", "srt", "vtt"})
_LANGUAGES = {"yml": "yaml", "jsonl": "json", "ndjson": "json"}
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
# An escaped backslash is matched too, so that the "u" after it is not taken for an escape.
_ESCAPE = re.compile(
    r"\\\\|\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})|\\u(?i:[0-9a-f]{4})"
)


def as_listing(text: str, name: str) -> Code | None:
    extension = PurePosixPath(name).suffix.lower()[1:]
    if extension in _PROSE or extension not in FORMATS["txt"].extensions.split():
        if not (_JSON_START.match(text) and text.rstrip().endswith(("}", "]"))):
            return None
        extension = "json"
    language = _LANGUAGES.get(extension, extension)
    if language == "json":
        text = _ESCAPE.sub(_unescaped, text)
    text = text.replace("\r", "\n").strip("\n").rstrip()
    return Code(text=text, metadata={"language": language}) if text else None


def _unescaped(found: re.Match[str]) -> str:
    """Only what is readable beyond ASCII, so that the text stays the same JSON."""
    character: str = json.loads(f'"{found[0]}"')
    return character if character.isprintable() and not character.isascii() else found[0]
