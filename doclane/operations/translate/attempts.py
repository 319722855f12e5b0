"""The tries at translating one text, each simpler for the engine than the one before."""

import re
from dataclasses import dataclass, field

from doclane.engines.chat import Reply
from doclane.engines.translation.languages import CJK
from doclane.operations.translate import markup
from doclane.operations.translate.glossary import Glossary, Hit, Term, missed_terms
from doclane.operations.translate.validation import cleaned, fault_of, has_words

TRIES = 3

_SHOUTED = re.compile(r"[^a-z]*[A-Z]{5}[^a-z]*")
_SPACE_IN_CHINESE = re.compile(rf"(?<=[{CJK}]) (?=[{CJK}])")


@dataclass(slots=True)
class Outcome:
    """The translation of one text, or the reason why there is none."""

    text: str | None = None  # None if it stays in the source language
    fault: str | None = None
    hits: int = 0
    missed: list[Term] = field(default_factory=list)
    styles_guessed: bool = False


class Attempts:
    """`ask` gives the text to send and `hear` takes the reply, until `done`."""

    def __init__(
        self, text: str, glossary: Glossary, source: str, target: str, takes_terms: bool
    ) -> None:
        self._text, self._glossary = text, glossary
        self._source, self._target = source, target
        self._spans = markup.span_numbers(text)
        self._plain = markup.without_spans(text, self._spans)
        self.hits = glossary.find(self._plain)
        self.outcome = Outcome(hits=len(self.hits))
        self.done = False
        self._tries = 0
        # An engine that cannot be told terms gets markers in their place from the start.
        self._hide_terms = not takes_terms
        self._hidden: dict[str, str] = {}
        self._sent = ""
        if self.hits and not has_words(markup.MARKER.sub(" ", self._with_terms_hidden(True))):
            self._accept(self._with_terms_hidden(True))  # there is nothing but terms
            self.done = True

    def ask(self) -> str:
        styled = self._tries == 0 or (self._tries == 1 and self.outcome.text is not None)
        self._hidden = {}
        if self._hide_terms and self.hits:
            self._sent = self._with_terms_hidden(styled)
        else:
            self._sent = self._text if styled else self._plain
        # Small models take anything in capitals for a name.
        return self._sent.title() if self._is_shouted() else self._sent

    def _is_shouted(self) -> bool:
        return self.outcome.fault == "unchanged" and bool(_SHOUTED.fullmatch(self._sent))

    def hear(self, reply: Reply | None) -> None:
        """None if the engine refused the request."""
        self._tries += 1
        text = cleaned(reply.text) if reply else ""
        text = text.upper() if self._is_shouted() else text
        sent, got = (markup.without_spans(t, self._spans) for t in (self._sent, text))
        fault: str | None = "refused"
        if reply:
            fault = fault_of(sent, Reply(got, reply.truncated), self._source, self._target)
        styled = self._spans & markup.span_numbers(self._sent)
        if fault is None and self._tries == 1 and not markup.spans_are_whole(text, styled):
            fault = "lost_placeholders"  # the words between them are often lost too
        if fault is None:
            self._accept(text)
            self._hide_terms = True
        elif self.outcome.text is None:
            self.outcome.fault = fault
            # A translation that misses a term is better than none.
            self._hide_terms &= self._tries < TRIES - 1
        self.done = self._tries == TRIES or bool(self.outcome.text and not self.outcome.missed)

    def _with_terms_hidden(self, styled: bool) -> str:
        text = self._text if styled else self._plain
        hits: list[Hit] = self._glossary.find(text)
        if [hit.term for hit in hits] != [hit.term for hit in self.hits]:
            text, hits = self._plain, self.hits  # a style changes in the middle of a term
        first = max((int(n) for _, n in markup.MARKER.findall(self._text)), default=0) + 1
        self._hidden = {}
        for number, hit in reversed(list(enumerate(hits, first))):
            self._hidden[f"[{number}]"] = hit.term.target
            text = f"{text[: hit.start]}[{number}]{text[hit.end :]}"
        return text

    def _accept(self, text: str) -> None:
        text = markup.MARKER.sub(self._shown, text)
        if self._hidden:
            text = _SPACE_IN_CHINESE.sub("", re.sub(" +", " ", text)).strip()
        plain = markup.without_spans(text, self._spans)
        missed = [] if self._hidden else missed_terms(self.hits, plain, self._target)
        if self.outcome.text is not None and len(missed) >= len(self.outcome.missed):
            return
        guessed = not markup.spans_are_whole(text, self._spans)
        if guessed:
            text = markup.with_spans_guessed(self._text, plain)
        self.outcome = Outcome(text, None, len(self.hits), missed, guessed)

    def _shown(self, marker: re.Match[str]) -> str:
        """A hidden term's translation, parted from letters and terms that would run into it."""
        if (term := self._hidden.get(marker[0])) is None:
            return marker[0]
        term = markup.MARKER.sub(r"(\1\2)", cleaned(term))
        before, after = marker.string[: marker.start()][-1:], marker.string[marker.end() :]
        following = markup.MARKER.match(after)
        after = self._hidden.get(following[0], "") if following else after
        return " " * _run_together(before, term[:1]) + term + " " * _run_together(term[-1:], after)


def _run_together(left: str, right: str) -> bool:
    return re.match(rf"[^\W{CJK}]{{2}}", left + right[:1]) is not None
