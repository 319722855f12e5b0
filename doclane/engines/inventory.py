"""Which engines this process would use."""

import hashlib
import json
from importlib.util import find_spec

from doclane.engines.libreoffice import find_libreoffice
from doclane.engines.ocr.published import pulled_models
from doclane.settings import EngineSettings
from doclane.version import __version__

# These change how a result is got, and not what it is.
_NO_BEARING = {"model_dir", "engine_concurrency", "engine_seconds"}


def engines_present(settings: EngineSettings) -> dict[str, bool]:
    return {
        "ocr": find_spec("rapidocr") is not None,
        "paddleocr": find_spec("paddleocr") is not None,
        "libreoffice": find_libreoffice(settings) is not None,
        "speech": find_spec("faster_whisper") is not None,
        "llm": bool(settings.llm_url),
        "vlm": bool(settings.vlm_url),
        "embed": bool(settings.embed_url) or find_spec("onnxruntime") is not None,
        "translate": bool(settings.llm_url or settings.translate_url or settings.translate_model),
    }


class Fingerprint:
    """Names all that a result depends on besides its task, for keys of the cache."""

    def __init__(self, settings: EngineSettings) -> None:
        chosen = {
            name: value
            for name, value in settings.model_dump(mode="json").items()
            if name not in _NO_BEARING and not name.endswith("_key")
        }
        self._fixed = json.dumps([__version__, chosen, engines_present(settings)])
        self._model_dir = settings.model_dir

    def current(self) -> str:
        """Looks again each time, since the optional OCR models may be pulled while we run."""
        models = pulled_models(self._model_dir)
        return hashlib.sha256(" ".join([self._fixed, *models]).encode()).hexdigest()
