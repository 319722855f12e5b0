"""A vision model behind an OpenAI-compatible endpoint: it reads pages and describes pictures."""

import base64
import re
from dataclasses import dataclass
from typing import NamedTuple

from doclane.document.box import Box
from doclane.engines.chat import Chat, OpenAIChat
from doclane.engines.endpoint import Endpoint
from doclane.errors import DoclaneError
from doclane.settings import EngineSettings

PAGE_TOKENS = 6000  # with the picture, this fits DeepSeek-OCR's context of 8,192
DESCRIPTION_TOKENS = 1000
GROUNDING_RANGE = 999  # DeepSeek-OCR's coordinates run from 0 to this


class Prompts(NamedTuple):
    """What a vision model is asked about a page, a table and a picture."""

    page: str
    table: str
    picture: str


_GENERAL = Prompts(
    "Transcribe this page as Markdown, in reading order and in its own language. Write headings"
    " with #, tables as HTML with rowspan and colspan, and formulas as LaTeX between $ signs."
    " Leave out pictures. Do not translate, correct or comment. Reply with the Markdown alone.",
    "Transcribe this table as one HTML table, with rowspan and colspan for merged cells. Copy"
    " every cell exactly. Reply with the HTML alone.",
    "Describe this picture from a document in a few plain sentences, for someone who cannot see"
    " it. For a chart, give what it measures and its main values. Use the language of the text"
    " in it, or of its caption, or else English.",
)
# DeepSeek-OCR follows only the prompts that it was trained on.
_TO_MARKDOWN = "<|grounding|>Convert the document to markdown."
_DEEPSEEK = Prompts(_TO_MARKDOWN, _TO_MARKDOWN, "Describe this image in detail.")

# A server that drops special tokens leaves the bare label and boxes on a line of their own.
_GROUNDING = re.compile(
    r"^(?:<\|ref\|>)?[a-z_]+(?:<\|/ref\|><\|det\|>)?"
    r"\[\[(\d+), ?(\d+), ?(\d+), ?(\d+)\][\d, \[\]]*(?:<\|/det\|>|$)",
    re.MULTILINE,
)
_END_TOKEN = "<｜end▁of▁sentence｜>"
_FENCE = re.compile(r"```(?:markdown|md|html)?\n(.*)\n```", re.DOTALL)
_BRACKETED_MATH = re.compile(r"\\\(\s*(.+?)\s*\\\)|^\\\[\s*((?s:.+?))\s*\\\]", re.MULTILINE)


class Passage(NamedTuple):
    """A piece of Markdown that a vision model read, and where it stands."""

    markdown: str
    box: Box | None  # as shares of the picture's width and height, if the model gave one


@dataclass(frozen=True)
class Vision:
    """Each method takes a JPEG, and raises `DoclaneError` unless a whole answer comes."""

    chat: Chat
    name: str
    prompts: Prompts

    def read_page(self, jpeg: bytes) -> list[Passage]:
        return _passages(self._ask(self.prompts.page, jpeg, PAGE_TOKENS))

    def read_table(self, jpeg: bytes) -> list[Passage]:
        return _passages(self._ask(self.prompts.table, jpeg, PAGE_TOKENS))

    def describe(self, jpeg: bytes, caption: str) -> str:
        prompt = self.prompts.picture
        if caption and self.prompts is _GENERAL:
            prompt += f"\nIts caption is: {caption[:500]}"
        return self._ask(prompt, jpeg, DESCRIPTION_TOKENS)

    def _ask(self, prompt: str, jpeg: bytes, max_tokens: int) -> str:
        url = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
        content = [
            {"type": "image_url", "image_url": {"url": url}},
            {"type": "text", "text": prompt},
        ]
        reply = self.chat.complete([{"role": "user", "content": content}], max_tokens)
        text = reply.text.replace(_END_TOKEN, "").strip()
        if reply.filtered:
            detail = "The moderation at DOCLANE_VLM_URL withheld its answer."
            raise DoclaneError("engine_unavailable", detail)
        if reply.truncated or not text:
            fault = "was cut off" if reply.truncated else "was empty"
            detail = f"The vision model's answer {fault}. Check DOCLANE_VLM_MODEL."
            raise DoclaneError("engine_unavailable", detail)
        return fenced[1] if (fenced := _FENCE.fullmatch(text)) else text


def vision_model(settings: EngineSettings) -> Vision:
    if not settings.vlm_url:
        raise DoclaneError(
            "engine_unavailable",
            "This needs a vision model. Set DOCLANE_VLM_URL to an OpenAI-compatible endpoint,"
            " with DOCLANE_VLM_MODEL and DOCLANE_VLM_KEY if it asks for them.",
        )
    name = settings.vlm_model or "vlm"
    is_deepseek = bool(re.search(r"deepseek.?ocr", name, re.IGNORECASE))
    # Its boxes are marked with special tokens, which vLLM drops by default.
    needed = {"skip_special_tokens": False} if is_deepseek else {}
    endpoint = Endpoint("VLM", settings.vlm_url, settings.vlm_key, settings.engine_seconds)
    chat = OpenAIChat(endpoint, settings.vlm_model, needed | settings.vlm_extra)
    return Vision(chat, name, _DEEPSEEK if is_deepseek else _GENERAL)


def _passages(reply: str) -> list[Passage]:
    reply = _BRACKETED_MATH.sub(lambda m: f"${m[1]}$" if m[1] else f"$${m[2]}$$", reply)
    passages, start = [], 0
    box: Box | None = None
    for mark in _GROUNDING.finditer(reply):
        passages.append(Passage(reply[start : mark.start()].strip(), box))
        left, top, right, bottom = (min(int(n) / GROUNDING_RANGE, 1) for n in mark.groups())
        box = Box(left, top, right, bottom) if left < right and top < bottom else None
        start = mark.end()
    passages.append(Passage(reply[start:].strip(), box))
    return [passage for passage in passages if passage.markdown]
