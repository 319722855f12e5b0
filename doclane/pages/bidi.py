"""Put Arabic and Hebrew from the order in which they are drawn into that in which they are read."""

import re
import unicodedata

_LETTERS = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_OTHER_LETTER = re.compile(rf"[^\W\d_{_LETTERS}]")
# Latin words stay together, with what lies between them; so do the digits of one number.
_FORWARD = re.compile(
    rf"[^\W\d_{_LETTERS}](?:[^{_LETTERS}]*[^\W_{_LETTERS}])?|\d+(?:[.,:/\u066b\u066c-]\d+)*%?"
)
_MIRRORED = str.maketrans("()[]{}", ")(][}{")
_FACING_OUT = re.compile(r"(?<!\w)[)\]]\w|\w[(\[](?!\w)")
_FACING_IN = re.compile(r"(?<!\w)[(\[]\w|\w[)\]](?!\w)")
_SHAPED = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")


def reads_backwards(text: str) -> bool:
    """Whether the text is mostly in a right-to-left script."""
    if text.isascii() or not RIGHT_TO_LEFT.search(text):
        return False
    return len(RIGHT_TO_LEFT.findall(text)) >= len(_OTHER_LETTER.findall(text))


def logical_order(drawn: str) -> str:
    """`drawn` lists the characters from left to right."""
    if reads_backwards(drawn):
        return _reversed(drawn)
    stretch = f"[{_LETTERS}](?:[^A-Za-z]*[{_LETTERS}])?"
    return re.sub(stretch, lambda found: _reversed(found[0]), drawn)


def mirrored(text: str) -> str:
    """Punctuation that stands by itself in a right-to-left line."""
    return text if _OTHER_LETTER.search(text) else _reversed(text)


def _reversed(drawn: str) -> str:
    kept_forward = _FORWARD.sub(lambda found: found[0][::-1], drawn)
    return _SHAPED.sub(lambda found: unicodedata.normalize("NFKC", found[0]), kept_forward[::-1])


def with_brackets_turned(pieces: list[str]) -> list[str]:
    """Some files give a bracket's shape and others its meaning, so the line must tell."""
    text = "".join(pieces)
    if len(_FACING_OUT.findall(text)) <= len(_FACING_IN.findall(text)):
        return pieces
    return [piece.translate(_MIRRORED) for piece in pieces]
