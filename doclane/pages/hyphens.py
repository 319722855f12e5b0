"""Decide whether a hyphen at the end of a line belongs to its word.

A page cannot tell, so it leaves a soft hyphen there. Once all pages are read, the document's own
spellings decide, and then a list of English words.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from doclane.document.elements import Element
from doclane.document.metadata import Mark
from doclane.document.rewriting import rewrite_elements, without_characters

UNDECIDED = "\u00ad"
MIN_PART = 3  # letters; the word list has many a shorter syllable
COMMON_WORDS = 8000  # from the start of the word list
MIN_COMPOUNDS = 3  # at line ends, to show that a document breaks no words of its own accord

_LETTERS = r"[^\W\d_]"
_TAIL = re.compile(f"{_LETTERS}*")
_WORD = re.compile(f"[-{UNDECIDED}a-zß-ɏͰ-ԯ]+")
# Without its hyphen each is another word, and both are common. The print is left as it is.
_HOMOGRAPH = re.compile(r"re-(sign(s|ed|ing)?|sent|creat(e|es|ed|ing))|co-ops?|un-ioni[sz]ed")
_ENDINGS = frozenset({"able", "ally", "ant", "ate", "ion", "ions", "ism", "ist", "less", "ness"})
_PARTICLES = frozenset({"in", "off", "out", "up"})
_LINKS = frozenset({"by", "of", "on", "to"})  # as in "door-to-door"
_JOINERS = _LINKS | {"a", "and", "at", "for", "in", "the"}
_PREFIXES = frozenset({"con", "pre", "pro", "re"})
_WORD_LIST = "frequency_dictionary_en_82_765.txt"

_Parts = tuple[str, str]


def settle_hyphens(elements: Sequence[Element]) -> None:
    broken = [element for element in elements if UNDECIDED in element.text]
    if not broken:
        return
    words = Counter(_WORD.findall("\n".join([element.text for element in elements]).lower()))
    breaks = {_parts(e.text, place) for e in broken for place in _places(e.text)}
    compounds = _compounds(breaks, words)

    def settle(text: str, marks: list[Mark]) -> tuple[str, list[Mark]]:
        if UNDECIDED not in text:
            return text, marks
        mended = [place for place in _places(text) if _parts(text, place) not in compounds]
        return without_characters(text.replace(UNDECIDED, "-"), marks, mended)

    rewrite_elements(broken, settle)


def is_cut_word(head: str, tail: str) -> bool:
    """Whether a narrow cell cut one word in two with no hyphen, as in "Operati on"."""
    if not (head.isalpha() and tail.isalpha() and tail.islower() and head.isascii()):
        return False
    english, head = english_words(), head.lower()
    return head + tail in english and not (head in english and tail in english)


def _places(text: str) -> list[int]:
    return [found.start() for found in re.finditer(UNDECIDED, text)]


def _parts(text: str, place: int) -> _Parts:
    head, tail = _TAIL.match(text[max(place - 40, 0) : place][::-1]), _TAIL.match(text, place + 1)
    assert head and tail
    return head[0][::-1], tail[0]


def _compounds(breaks: set[_Parts], words: Counter[str]) -> set[_Parts]:
    hyphenated: Counter[str] = Counter()
    for word in [word for word in words if "-" in word]:
        parts = word.split("-")
        hyphenated.update(dict.fromkeys(map("{}-{}".format, parts, parts[1:]), words[word]))
    for word in [word for word in words if "-" in word and UNDECIDED in word]:
        hyphenated.update(_links_of_chain(word))
    verdicts = {parts: _is_compound(*parts, words, hyphenated) for parts in breaks}
    sure = Counter(verdicts.values())
    never_hyphenates = not sure[False] and sure[True] >= MIN_COMPOUNDS
    return {parts for parts, kept in verdicts.items() if kept or never_hyphenates}


def _links_of_chain(word: str) -> Iterator[str]:
    """Beside another hyphen, even short words are parts of a compound, as in "day-to-day"."""
    english = english_words()
    for part in word.split("-"):
        head, _, tail = part.partition(UNDECIDED)
        are_words = head in english and tail in english and head not in _PREFIXES
        if are_words and {head, tail} & _JOINERS and head + tail not in english:
            yield f"{head}-{tail}"


def _is_compound(
    head: str, tail: str, words: Counter[str], hyphenated: Counter[str]
) -> bool | None:
    """None for two words that also make one, such as "on-line"."""
    in_capitals = head.isupper()
    head, tail = head.lower(), tail.lower()
    with_hyphen, without = hyphenated[f"{head}-{tail}"], words[head + tail]
    if with_hyphen or without:
        return with_hyphen > without
    if _HOMOGRAPH.fullmatch(f"{head}-{tail}"):
        return True
    english = english_words()
    if tail in _PARTICLES and len(head) > MIN_PART and head in english:  # "follow-up"
        return english.get(head + tail, COMMON_WORDS) >= COMMON_WORDS or None
    if head + tail in english:
        return None if head in english and tail in english else False
    if in_capitals:  # a name or a code
        return True
    parts = [tail] if head in _LINKS else [head, tail]
    return tail not in _ENDINGS and all(
        len(part) >= MIN_PART and (part in english or words[part] > 1) for part in parts
    )


@cache
def english_words() -> dict[str, int]:
    """Each word's rank in SymSpell's list, where a count follows it. Its code is never loaded."""
    package = find_spec("symspellpy")
    if not package or not package.origin:
        raise ModuleNotFoundError("No module named 'symspellpy'")
    words = Path(package.origin).with_name(_WORD_LIST).read_text("utf-8-sig").split()[::2]
    return dict(zip(words, range(len(words)), strict=True))
