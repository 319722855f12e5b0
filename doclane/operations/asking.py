"""Put many questions to a language model: within its context, checked, and kept for a resume."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

import orjson
from pydantic import BaseModel, ValidationError

from doclane.document import Notice
from doclane.engines.chat import Message, language_model
from doclane.engines.endpoint import ContentRefused, RequestRefused
from doclane.engines.tokens import estimate_max_tokens
from doclane.errors import DoclaneError
from doclane.operations.chunk.sentences import Joint, Piece, split_to_fit
from doclane.parallel import parallel_map
from doclane.progress import Progress
from doclane.settings import EngineSettings

Answer = TypeVar("Answer")
Shape = TypeVar("Shape", bound=BaseModel)

TRIES = 3
REPLY_SHARE = 1 / 3  # of the context
MOST_REPLY_TOKENS = 4096
RESERVED_TOKENS = 110  # for the chat template, and the error message that a retry adds
LEAST_ROOM = 64
_MOST_BYTES_IN_A_CHARACTER = 4


class BadReply(Exception):
    """Says briefly what is wrong, in words that the model and the caller may both be shown."""


class Moderated(BadReply):
    """The provider will not take this text, however it is asked."""


class CutShort(BadReply):
    """The reply needs more tokens than it may have."""


@dataclass(frozen=True, slots=True)
class Question(Generic[Answer]):
    """One prompt for a language model, and the function that reads its reply."""

    instruction: str
    text: str
    read: Callable[[str], Answer]  # raises BadReply
    schema: dict[str, Any] | None = None
    may_be_briefer: bool = True  # False if a briefer reply would leave out what is wanted


class Asker:
    """Asks a language model many questions, and stores the replies for a retry."""

    def __init__(self, progress: Progress) -> None:
        self._settings = settings = EngineSettings.read()
        self._chat = language_model(settings)
        self._progress = progress
        self._reply_tokens = min(int(settings.llm_context_tokens * REPLY_SHARE), MOST_REPLY_TOKENS)

    def room(self, instruction: str) -> int:
        """How many tokens of text may go with this instruction."""
        context = self._settings.llm_context_tokens
        room = context - self._reply_tokens - RESERVED_TOKENS - estimate_max_tokens(instruction)
        if room < LEAST_ROOM:
            raise DoclaneError(
                "engine_unavailable",
                f"A context of {context} tokens leaves no room for the document. Use a model with"
                " 1024 or more, and set DOCLANE_LLM_CONTEXT_TOKENS to match.",
            )
        return room

    def ask_all(self, stage: str, questions: Sequence[Question[Answer]]) -> list[Answer | BadReply]:
        concurrency = self._settings.engine_concurrency
        return parallel_map(
            self._ask, questions, concurrency, partial(self._progress.report, stage)
        )

    def _ask(self, question: Question[Answer]) -> Answer | BadReply:
        asked = orjson.dumps([self._settings.llm_model, question.instruction, question.text])
        key = f"reply/{hashlib.sha256(asked).hexdigest()}"
        fault = BadReply()
        if stored := self._progress.load(key):
            try:
                return question.read(stored.decode())
            except BadReply:
                pass  # it was kept under other limits
        instruction = question.instruction
        for attempt in range(1, TRIES + 1):
            try:
                reply = self._complete(instruction, question)
                answer = question.read(reply)
            except BadReply as error:
                is_cut = isinstance(error, CutShort) and not question.may_be_briefer
                if is_cut or isinstance(error, Moderated):
                    return error
                # At temperature 0, the same words would only get the same reply.
                fault = error
                instruction = f"{question.instruction}\nReply {attempt} was refused: {error}."
            else:
                self._progress.save(key, reply.encode())
                return answer
        return fault

    def _complete(self, instruction: str, question: Question[Any]) -> str:
        messages: list[Message] = [
            {"role": "system", "content": instruction},
            {"role": "user", "content": question.text},
        ]
        try:
            reply = self._chat.complete(messages, self._reply_tokens, question.schema)
        except ContentRefused as refusal:
            raise Moderated(refusal.detail) from None
        except RequestRefused as refusal:
            hint = "If the request was too long, lower DOCLANE_LLM_CONTEXT_TOKENS."
            raise DoclaneError(refusal.code, f"{refusal.detail} {hint}") from None
        if reply.filtered:
            raise Moderated("The moderation at DOCLANE_LLM_URL withheld the reply.")
        if reply.truncated:
            raise CutShort("it was too long; be much briefer")
        if not reply.text:
            raise BadReply("it was empty")
        return reply.text.encode(errors="replace").decode()  # JSON can carry half a character


def parse_json(shape: type[Shape], reply: str) -> Shape:
    """Servers that ignore the schema often put a code fence or a sentence around the JSON."""
    try:
        return shape.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
    except ValidationError:
        raise BadReply("it was not JSON of the shape asked for") from None


def pack(texts: Sequence[str], room: int, gap: str = "\n\n") -> list[str]:
    """The texts in order, joined or cut into few parts of at most `room` tokens."""
    parts: list[str] = []
    used = 0
    for text in texts:
        size = estimate_max_tokens(text)
        if size > room:
            chars = room // _MOST_BYTES_IN_A_CHARACTER
            pieces = split_to_fit(text, Piece(0, len(text), Joint.PARAGRAPH), chars, chars)
            starts = [piece.start for piece in pieces]
            cut = [text[a:b][:chars] for a, b in zip(starts, [*starts[1:], None], strict=True)]
            parts += pack(cut, room, gap="")
            used = room
        elif parts and used + len(gap) + size <= room:
            parts[-1] += gap + text
            used += len(gap) + size
        else:
            parts.append(text)
            used = size
    return parts


def unusable(fault: BadReply) -> DoclaneError:
    if isinstance(fault, Moderated):
        return DoclaneError("engine_unavailable", f"{fault} Use another provider for this file.")
    return DoclaneError(
        "engine_unavailable",
        f"The language model gave no usable reply in {TRIES} tries ({fault})."
        " Check DOCLANE_LLM_URL, or set DOCLANE_LLM_MODEL to a stronger model.",
    )


def report_failures(answers: Sequence[object], outcome: str) -> list[Notice]:
    """A warning if some questions got no usable reply, and an error if none did."""
    faults = [answer for answer in answers if isinstance(answer, BadReply)]
    if not faults:
        return []
    if len(faults) == len(answers):
        raise unusable(faults[0])
    cause = f"the language model gave no usable reply in {TRIES} tries ({faults[0]})."
    if isinstance(faults[0], Moderated):
        cause = f"refused. {faults[0]}"
    return [Notice("engine_failed", f"{len(faults)} of {len(answers)} {outcome}: {cause}")]
