"""The default engine: the PP-OCR models that come with RapidOCR, on onnxruntime.

RapidOCR's own pipeline is left aside. It pads every line to the longest of its batch, and gives
no way to straighten a page between detection and recognition.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from rapidocr.ch_ppocr_det.utils import DBPostProcess

from doclane.engines.ocr import published
from doclane.engines.ocr.base import (
    IMAGENET_MEAN,
    IMAGENET_STD,
    Pixels,
    Quads,
    Reading,
    as_tensor,
    resized,
)
from doclane.engines.ocr.published import Model
from doclane.engines.ocr.rewriting import lower, quantise
from doclane.engines.onnx import open_session, providers

FAINT_SPACE = 0.07
WAVERING = 0.05  # the chance that each of two frames gives to the other's character
# The model learnt on lines padded to this width. Without it, a blurred "no" can pass for an 8.
TRAINED_WIDTH = 320
SHORT_WORD = 160  # pixels
SURE_OF_A_WORD = 0.95
LOW_LINE_HEIGHT = 32  # squeezed lines read about as well, in 0.7 of the time
LOW_TRIM = 2  # rows of margin that a lowered line does without

_TWO_WORDS = re.compile("[A-Za-z,][A-Za-z]")
# Without dilation the smallest print is dropped, and so are lines that bend if scored by box.
_to_boxes = DBPostProcess(
    thresh=0.25,
    box_thresh=0.45,
    max_candidates=10_000,
    unclip_ratio=1.5,
    use_dilation=True,
    score_mode="slow",
)


@dataclass(frozen=True)
class RapidEngine:
    """OCR with the models that come with RapidOCR."""

    name: str
    detector: Model
    recogniser: Model
    alphabet: Sequence[str]
    lowered: bool = False

    def detect(self, image: Pixels) -> Quads:
        likelihood = self.detector.run(as_tensor(image, IMAGENET_MEAN, IMAGENET_STD))[0]
        boxes, _ = _to_boxes(likelihood, (image.shape[0], image.shape[1]))
        return np.asarray(boxes, np.float32).reshape(-1, 4, 2)

    def recognise(self, line: Pixels) -> Reading:
        if self.lowered:
            line = resized(line[LOW_TRIM:-LOW_TRIM], line.shape[1], LOW_LINE_HEIGHT)
        tensor = as_tensor(line)
        reading = self._read(tensor, 0)
        is_doubtful = len(reading.text) < 2 or reading.confidence < SURE_OF_A_WORD
        if is_doubtful and line.shape[1] < SHORT_WORD and not self.lowered:
            return self._read(tensor, TRAINED_WIDTH - line.shape[1])
        return reading

    def _read(self, line: NDArray[np.float32], padding: int) -> Reading:
        frames = self.recogniser.run(np.pad(line, [(0, 0)] * 3 + [(0, padding)]))[0][0]
        best = frames.argmax(axis=1)
        # CTC: class 0 is a blank, and a class that repeats with no blank between is one character.
        kept = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
        kept = kept[~np.isin(kept, list(self._second_forms(frames, best)))]
        if not len(kept):
            return Reading("", 0)
        placed = [(int(frame), self.alphabet[best[frame]]) for frame in kept]
        placed = sorted([*placed, *_faint_spaces(placed, frames[:, -1])])
        own_frames = len(frames) * line.shape[3] / (line.shape[3] + padding)
        centres = [min((frame + 0.5) / own_frames, 1) for frame, text in placed for _ in text]
        text = "".join(text for _, text in placed)
        # A character may only begin to show in its first frame.
        peaks = np.maximum.reduceat(frames[np.arange(len(best)), best] * (best != 0), kept)
        peak_at = dict(zip(kept.tolist(), peaks.tolist(), strict=True))
        chances = [peak_at.get(frame, 1.0) for frame, text in placed for _ in text]
        return Reading(text, float(frames[kept, best[kept]].mean()), centres, chances)

    def _second_forms(self, frames: NDArray[np.float32], best: NDArray[np.intp]) -> Iterator[int]:
        """Frames that give the character of the one before in another form, as 2 after ₂."""
        for at in np.flatnonzero((best[:-1] != 0) & (best[1:] != 0) & (best[:-1] != best[1:])):
            one, other = best[at : at + 2]
            if min(frames[at, other], frames[at + 1, one]) > WAVERING:
                forms = {unicodedata.normalize("NFKC", self.alphabet[x]) for x in (one, other)}
                if len(forms) == 1:
                    yield int(at) + 1


def _faint_spaces(
    placed: list[tuple[int, str]], space: NDArray[np.float32]
) -> Iterator[tuple[int, str]]:
    """In small print the model sees a space between words, but ranks a blank above it."""
    for (start, before), (end, after) in pairwise(placed):
        between = space[start + 1 : end]
        if _TWO_WORDS.fullmatch(before + after) and between.max(initial=0) > FAINT_SPACE:
            yield start + 1 + int(between.argmax()), " "


def bundled_model(file: str) -> Model:
    return Model(open_session(_bundled(file)), {})


def _bundled(file: str) -> Path:
    return Path(str(files("rapidocr") / "models" / file))


@cache
def small_engine(lowered: bool = False) -> RapidEngine:
    model = onnx.load(path := _bundled("PP-OCRv6_rec_small.onnx"))
    if lowered:
        lower(model, LOW_LINE_HEIGHT)
    if providers() == ["CPUExecutionProvider"]:
        quantise(model)
    recogniser = Model(open_session(path, model.SerializeToString()), {})
    characters = recogniser.session.get_modelmeta().custom_metadata_map["character"].splitlines()
    detector = bundled_model("PP-OCRv6_det_small.onnx")
    return RapidEngine("PP-OCRv6_small", detector, recogniser, ["", *characters, " "], lowered)


def tiny_engine() -> RapidEngine | None:
    detector = published.optional_model(published.TINY_DETECTOR)
    recogniser = detector and published.optional_model(published.TINY_RECOGNISER)
    if not detector or not recogniser:
        return None
    characters = recogniser.config["PostProcess"]["character_dict"]
    return RapidEngine("PP-OCRv6_tiny", detector, recogniser, ["", *map(str, characters), " "])
