"""Speech to text, with faster-whisper."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from doclane.engines.hub import model_folder
from doclane.engines.optional_files import fetch_if_published, local_folder
from doclane.errors import DoclaneError
from doclane.settings import EngineSettings

DEFAULT_MODEL = "Systran/faster-whisper-small"
SAMPLE_RATE = 16_000
LOOP_COMPRESSION = 2.4  # Whisper's own sign that it is stuck repeating itself, however sure it is

_CURE = "Set DOCLANE_SPEECH_MODEL to a Whisper model in CTranslate2 format, by name or folder."


class Utterance(NamedTuple):
    """A stretch of transcribed speech, with its start and end."""

    start: float  # seconds
    end: float
    text: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Whisper:
    """Transcribes sound with a Whisper model."""

    name: str
    model: Any

    def transcribe(self, samples: NDArray[np.float32]) -> Iterator[Utterance]:
        segments, _ = self.model.transcribe(
            samples,
            temperature=0,  # its fallback to sampling would give other words on each run
            condition_on_previous_text=False,  # or one mistake repeats itself for minutes
            vad_filter=True,  # Whisper makes up words for silence
            word_timestamps=True,  # tightens each span to its first and last word
        )
        for segment in segments:
            if text := segment.text.strip():
                is_loop = segment.compression_ratio > LOOP_COMPRESSION
                confidence = 0.0 if is_loop else math.exp(segment.avg_logprob)
                yield Utterance(float(segment.start), float(segment.end), text, confidence)


def require_speech_extra() -> None:
    if not find_spec("faster_whisper"):
        raise DoclaneError(
            "engine_unavailable",
            "Audio and video need faster-whisper. Install Doclane with its 'speech' extra;"
            " DOCLANE_SPEECH_MODEL then chooses the model.",
        )


def speech_model(settings: EngineSettings) -> Whisper:
    require_speech_extra()
    return _load(settings.speech_model or DEFAULT_MODEL)


@lru_cache(maxsize=1)
def _load(name: str) -> Whisper:
    try:
        folder = local_folder(name, ["model.bin"]) or _fetch(name)
    except DoclaneError as error:
        raise DoclaneError(error.code, f"{error.detail} {_CURE}", error.retryable) from error
    if not (folder / "tokenizer.json").is_file():  # faster-whisper would fetch some other one
        raise DoclaneError("engine_unavailable", f"'{folder}' has no tokenizer.json. {_CURE}")
    try:
        model = import_module("faster_whisper").WhisperModel(
            str(folder), compute_type="int8", cpu_threads=1, local_files_only=True
        )
    except (RuntimeError, ValueError, OSError) as error:
        detail = f"The model '{folder}' could not be loaded ({type(error).__name__}). {_CURE}"
        raise DoclaneError("engine_unavailable", detail) from error
    return Whisper(Path(name).name, model)


def _fetch(name: str) -> Path:
    """The weights come last, so that a folder that has them has everything."""
    model_folder(name, ["config.json", "tokenizer.json"])
    for file in ("vocabulary.txt", "vocabulary.json", "preprocessor_config.json"):
        fetch_if_published(name, file)
    return model_folder(name, ["model.bin"])
