"""One translation for each text of a workbook, such that its formulas still give their values."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain, count

from doclane.operations.translate.attempts import Outcome
from doclane.operations.translate.office.sheets.bonds import Bonds
from doclane.operations.translate.office.stretches import plain_paragraph
from doclane.operations.translate.office.translating import Translating
from doclane.operations.translate.report import Entry

USED_BY_FORMULA = "used_by_formula"
LONGEST_IN_FORMULA = 255  # characters of a text, and of a validation's list
LONGEST_PIECE = 80  # that is looked for in a joined text

# A criterion or a list would read these as a formula, a pattern, a number or a truth value.
_NOT_PLAIN = re.compile(r"^\s*[=<>+@-]|[*~]|^[\d\s.,:/%$-]*$|^\s*(true|false)\s*$", re.IGNORECASE)


class Wording:
    """`texts` says for each text where the report places it."""

    def __init__(
        self, texts: Mapping[str, Mapping[str, object]], bonds: Bonds, job: Translating
    ) -> None:
        self._bonds, self._report = bonds, job.report
        self._all = dict.fromkeys(texts)
        self._new: dict[str, str] = {}
        self._blocks: dict[str, list[Entry]] = {}
        free = {t: plain_paragraph(t) for t in texts if t.lower() not in bonds.fixed.texts}
        blocks = job.translate((paragraph, texts[text]) for text, paragraph in free.items())
        for (text, paragraph), own in zip(free.items(), blocks, strict=True):
            if paragraph.changed:
                self._new[text], self._blocks[text] = paragraph.text, own
        for text, place in texts.items():
            if text not in free and job.translation.wants(text):
                job.report.add("paragraph", text, Outcome(fault=USED_BY_FORMULA), **place)

    def __call__(self, text: str) -> str:
        return self._new.get(text, text)

    def learn(self, text: str, translation: str) -> None:
        self._new.setdefault(text, translation)
        self._all[text] = None

    def settle(self, in_formulas: Iterable[str], choices: list[list[str]]) -> None:
        """Keeping one text may spoil a search or a list for others, so this goes in rounds."""
        compared = self._bonds.compared.texts
        for text in {choice for listed in choices for choice in listed} & self._new.keys():
            self._new[text] = re.sub(r",\s*", " ", self._new[text])  # it would part two choices
        self._keep(t for t in self._new if t.lower() in compared and _NOT_PLAIN.search(self(t)))
        searches, in_formulas = list(self._bonds.searches()), list(in_formulas)
        left = -1
        while left != len(self._new):
            self._tell_apart([text for text in self._all if text.lower() in compared])
            left = len(self._new)
            self._keep(text for text in in_formulas if len(self(text)) > LONGEST_IN_FORMULA)
            for listed in choices:
                if len(",".join(map(self, listed))) > LONGEST_IN_FORMULA:
                    self._keep(listed)
            self._keep_searches(searches)
        self._amend_report()

    def _keep_searches(self, searches: list[tuple[str, set[str]]]) -> None:
        for sought, among in searches:
            if any(_finds(sought, text) != _finds(self(sought), self(text)) for text in among):
                self._keep([sought, *among])

    def _amend_report(self) -> None:
        for text, blocks in self._blocks.items():
            if len(blocks) == 1 and text in self._new and blocks[0]["source"] == text:
                blocks[0]["translation"] = self(text)

    def of_result(self, text: str) -> str:
        """What a formula that joins texts will give, until the workbook is calculated again."""
        pieces, at = [], 0
        while text not in self._all and at < len(text):
            ends = range(min(at + LONGEST_PIECE, len(text)), at, -1)
            known = (e for e in ends if text[at:e] in self._all and not _cuts_word(text, at, e))
            end = next(known, at + 1)
            pieces.append(self(text[at:end]) if not _cuts_word(text, at, end) else text[at:end])
            at = end
        return "".join(pieces) or self(text)

    def _keep(self, texts: Iterable[str]) -> None:
        if not (kept := {text.lower() for text in texts if text in self._new}):
            return
        for text in [text for text in self._new if text.lower() in kept]:
            del self._new[text]
            for block in self._blocks.pop(text, ()):
                block.pop("translation", None)
                block |= {"status": "kept", "reason": USED_BY_FORMULA}

    def _tell_apart(self, compared: list[str]) -> None:
        """Texts are equal in any case. Two that were not get "(2)" if they would become so."""
        chosen = {text.lower(): text for text in compared if text not in self._new}
        self._keep(text for text in compared if text.lower() in chosen)
        taken = set(chosen)
        for text in (text for text in compared if text in self._new):
            if text.lower() not in chosen:
                chosen[text.lower()] = _unlike(self._new[text], taken)
            self._new[text] = chosen[text.lower()]


def _finds(sought: str, text: str) -> tuple[bool, bool]:
    return sought in text, sought.lower() in text.lower()


def _cuts_word(text: str, start: int, end: int) -> bool:
    edges = (text[at - 1 : at + 1] for at in (start, end) if 0 < at < len(text))
    return any(edge.isascii() and edge.isalpha() for edge in edges)


def _unlike(name: str, taken: set[str]) -> str:
    """Adds what it gives to `taken`."""
    numbered = (f"{name} ({number})" for number in count(2))
    taken.add((made := next(n for n in chain([name], numbered) if n.lower() not in taken)).lower())
    return made
