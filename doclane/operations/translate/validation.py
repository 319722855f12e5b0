"""Decide what is worth translating, and whether a reply is a translation."""

import re
import unicodedata
from collections import Counter

from doclane.engines.chat import Reply
from doclane.engines.translation.base import text_width
from doclane.engines.translation.languages import alphabet_of, alphabets, is_cjk
from doclane.operations.translate.markup import MARKER, tidy_markers

# A translation's width over its source's. Short texts vary more, so they get some slack.
SHORTEST_RATIO = 0.3
LONGEST_RATIO = 3.0
SLACK_WIDTH = 40
SENTENCE_WORDS = 3  # a name may be repeated beside its translation; a sentence may not
# A reply of some length with less of the target's alphabet than this is in another language.
LEAST_TARGET_SHARE = 0.15

_FAULTS = ("empty", "truncated", "too_long", "lost_placeholders", "wrong_language", "refused")
_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{2,}(?![^\W_])|[^\W\d_A-Z]{3,}")
_ROMAN = re.compile(r"\b(?:x{0,3}(?:ix|iv|v?i{0,3})|X{0,3}(?:IX|IV|V?I{0,3}))\b")
_CHINESE_CLAUSE = re.compile(r"\w{4}[，。；！？]")
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\ufeff\ud800-\udfff\ufffe\uffff]")


def has_words(text: str) -> bool:
    """Numbers, Roman ones too, single letters and codes such as "A320" are not words."""
    text = _ROMAN.sub("", text)
    return bool(_WORD.search(text)) or any(is_cjk(c) and c.isalpha() for c in text)


def is_sentence(text: str) -> bool:
    """Whether the text is more than a name, so that its translation must differ."""
    lower_case = sum(word.isalpha() and word.islower() for word in text.split())
    return lower_case >= SENTENCE_WORDS or bool(_CHINESE_CLAUSE.search(text))


def needs_translation(text: str, source: str, target: str) -> bool:
    """False for text without words, and for text that is in the target's alphabet already."""
    text = MARKER.sub(" ", text)
    if not has_words(text):
        return False
    return alphabet_of(source) == alphabet_of(target) or is_foreign(text, target)


def is_foreign(text: str, language: str) -> bool:
    found = alphabets(text)
    own = found.pop(alphabet_of(language), 0)
    if alphabet_of(language) == "LATIN":  # Latin names stand in every language's sentences
        return found.total() > found["GREEK"] or found.total() > own
    return found.total() > 4 * own


def cleaned(reply: str) -> str:
    text = unicodedata.normalize("NFC", _UNPRINTABLE.sub("", reply))
    return tidy_markers(re.sub(r"[^\S\xa0]+", " ", text).strip())


def fault_of(text: str, reply: Reply, source: str, target: str) -> str | None:
    """Why the reply is not a valid translation. Both come without style markers."""
    given, made = MARKER.sub("", text), MARKER.sub("", reply.text)
    if reply.truncated:
        return "truncated"
    if not any(map(str.isalnum, made)):
        return "empty"
    if Counter(MARKER.findall(text)) != Counter(MARKER.findall(reply.text)):
        return "lost_placeholders"
    echoed = is_sentence(given) and _letters(given) in _letters(made)
    if echoed or _letters(given) == _letters(made):
        return "unchanged"
    if text_width(made) < SHORTEST_RATIO * (text_width(given) - SLACK_WIDTH):
        return "truncated"
    if text_width(made) > LONGEST_RATIO * text_width(given) + SLACK_WIDTH:
        return "too_long"
    found = alphabets(made)
    if (
        alphabet_of(source) != alphabet_of(target)
        and found[alphabet_of(target)] < LEAST_TARGET_SHARE * (found.total() - SLACK_WIDTH)
        and not _keeps_names(given, made)
    ):
        return "wrong_language"
    return None


def is_engine_fault(reason: str | None, text: str) -> bool:
    """Whether a later run may do better with a text that was left for this reason."""
    return reason in _FAULTS or (reason == "unchanged" and is_sentence(text))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def _keeps_names(given: str, made: str) -> bool:
    """A list of authors or products is rightly left almost as it was."""
    words = _WORD.findall(made)
    return 2 * sum(word[0].isupper() and word in given for word in words) > len(words)
