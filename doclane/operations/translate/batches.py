"""Send texts to the engine in batches, a few at a time, and keep each batch that is finished."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import orjson

from doclane.engines.chat import Reply
from doclane.engines.endpoint import ContentRefused, RequestRefused
from doclane.engines.translation.base import Request, Translator, sentences, text_width
from doclane.engines.translation.languages import is_cjk
from doclane.operations.translate.attempts import Attempts, Outcome
from doclane.operations.translate.glossary import Glossary, Term
from doclane.operations.translate.validation import is_engine_fault, needs_translation
from doclane.progress import Progress

# No server finds a text of this width too long, so refusing it has another cause.
SURELY_SHORT = 200


class Translation:
    """One document's use of an engine. The same text always gets the same translation."""

    def __init__(
        self,
        engine: Translator,
        source: str,
        target: str,
        glossary: Glossary,
        progress: Progress,
        concurrency: int,
    ) -> None:
        self.source, self.target = source, target
        self._engine, self._glossary, self._progress = engine, glossary, progress
        self._concurrency = concurrency if engine.concurrent else 1
        self._known: dict[str, Outcome] = {}
        self._answered = False
        self._stopped = Event()
        self._counts = (0, 0)

    def wants(self, text: str) -> bool:
        return self.source != self.target and needs_translation(text, self.source, self.target)

    def translate(self, texts: Sequence[str]) -> list[Outcome]:
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        total = len(self._known) + len(new)
        self._counts = (len(self._known), total)
        with ThreadPoolExecutor(self._concurrency) as pool:
            try:
                for outcomes in pool.map(self._finish_or_stop, self._batches(new)):
                    self._known |= outcomes
                    self._counts = (len(self._known), total)
                    self._progress.report("translating", *self._counts)
            except BaseException:
                self._stopped.set()
                raise
        return [self._known[text] for text in texts]

    def _batches(self, texts: list[str]) -> Iterator[list[str]]:
        batch: list[str] = []
        width = 0
        for text in texts:
            full = width + text_width(text) > self._engine.batch_width
            if batch and (full or len(batch) == self._engine.batch_texts):
                yield batch
                batch, width = [], 0
            batch.append(text)
            width += text_width(text)
        if batch:
            yield batch

    def _finish_or_stop(self, texts: list[str]) -> dict[str, Outcome]:
        """Once a batch has failed the job will too, so no further batch is begun."""
        try:
            return {} if self._stopped.is_set() else self._finish(texts)
        except BaseException:
            self._stopped.set()
            raise

    def _finish(self, texts: list[str]) -> dict[str, Outcome]:
        tries = {
            text: Attempts(text, self._glossary, self.source, self.target, self._engine.takes_terms)
            for text in texts
        }
        terms = [[list(hit.term) for hit in attempt.hits] for attempt in tries.values()]
        named = orjson.dumps([self._engine.name, self.source, self.target, texts, terms])
        key = f"translation/{hashlib.sha256(named).hexdigest()}"
        kept = _decoded(self._progress.load(key))
        self._answered |= bool(kept)
        waiting = [a for text, a in tries.items() if text not in kept and not a.done]
        groups = [waiting] if waiting else []
        again = False
        while groups:
            for group in groups:
                self._try(group, again)
                finished = {text: a.outcome for text, a in tries.items() if _is_final(text, a)}
                if finished.keys() - kept.keys():
                    kept = finished | kept
                    self._progress.save(key, orjson.dumps(kept, default=list))
            # Alone, a text can no longer be spoilt by its neighbours.
            groups, again = [[attempt] for attempt in waiting if not attempt.done], True
        return {text: kept.get(text, attempt.outcome) for text, attempt in tries.items()}

    def _try(self, group: list[Attempts], again: bool) -> None:
        terms = {hit.term.source: hit.term.target for attempt in group for hit in attempt.hits}
        request = Request([a.ask() for a in group], self.source, self.target, terms, again)
        for attempt, reply in zip(group, self._replies(request), strict=True):
            attempt.hear(reply)
        self._progress.report("translating", *self._counts)

    def _replies(self, request: Request) -> Sequence[Reply | None]:
        """Split a batch in two if it exceeds the engine's limits or the engine refuses it."""
        texts = request.texts
        if len(texts) == 1 and text_width(texts[0]) > self._engine.batch_width:
            return [self._in_halves(request)]
        try:
            replies = self._engine.translate(request)
        except RequestRefused as refusal:
            if len(texts) > 1:
                halves = (texts[: len(texts) // 2], texts[len(texts) // 2 :])
                return [r for half in halves for r in self._replies(request._replace(texts=half))]
            if text_width(texts[0]) > SURELY_SHORT:
                return [self._in_halves(request)]
            if not self._answered and not isinstance(refusal, ContentRefused):
                raise  # the fault is in the settings, such as a language that it lacks
            return [None]
        self._answered = True
        return replies

    def _in_halves(self, request: Request) -> Reply | None:
        text = request.texts[0]
        parts = sentences(text)
        parts = parts if len(parts) > 1 else text.split(" ")
        cut = len(text) // 2
        if len(parts) > 1:
            cut = text.index(parts[len(parts) // 2], len("".join(parts[: len(parts) // 2])))
        first, second = (
            self._replies(request._replace(texts=[half.strip()]))[0]
            for half in (text[:cut], text[cut:])
        )
        if not (first and second and first.text and second.text):
            return first and second and Reply("", first.truncated or second.truncated)
        joint = "" if is_cjk(first.text[-1]) else " "
        return Reply(first.text + joint + second.text, first.truncated or second.truncated)


def _is_final(text: str, attempt: Attempts) -> bool:
    """A name that keeps coming back unchanged is final. Other faults may be transient."""
    return attempt.done and not is_engine_fault(attempt.outcome.fault, text)


def _decoded(stored: bytes | None) -> dict[str, Outcome]:
    return {
        text: Outcome(**fields | {"missed": [Term(*term) for term in fields["missed"]]})
        for text, fields in orjson.loads(stored or b"{}").items()
    }
