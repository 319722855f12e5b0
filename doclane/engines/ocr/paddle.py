"""The paddleocr package as an engine. It runs the publisher's ONNX models, without paddlepaddle."""

import os
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from doclane.engines.hub import model_folder
from doclane.engines.ocr import published
from doclane.engines.ocr.base import Pixels, Quads, Reading, in_colour
from doclane.engines.onnx import providers
from doclane.errors import DoclaneError


@dataclass(frozen=True)
class PaddleEngine:
    """OCR through the paddleocr package."""

    detector: Any
    recogniser: Any
    name: str = "paddleocr"

    def detect(self, image: Pixels) -> Quads:
        side = max(image.shape)
        (found,) = self.detector.predict(in_colour(image), limit_side_len=side, limit_type="max")
        return np.asarray(found["dt_polys"], np.float32).reshape(-1, 4, 2)

    def recognise(self, line: Pixels) -> Reading:
        (read,) = self.recogniser.predict(in_colour(line))
        return Reading(read["rec_text"], float(read["rec_score"]))


@cache
def paddle_engine() -> PaddleEngine:
    # Unless told not to, PaddleX tries several model hosts as it is imported.
    os.environ["PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK"] = "True"
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        from paddleocr import TextDetection, TextRecognition  # type: ignore[import-not-found]
    except ImportError:
        raise DoclaneError(
            "engine_unavailable",
            "The paddleocr engine is not installed. Install the 'paddleocr' extra, or leave"
            " 'ocr_engine' at its default.",
        ) from None
    return PaddleEngine(
        TextDetection(**_arguments(published.SMALL_DETECTOR)),
        TextRecognition(**_arguments(published.SMALL_RECOGNISER)),
    )


def _arguments(name: str) -> dict[str, Any]:
    return {
        "model_name": name.removeprefix("PaddlePaddle/").removesuffix("_onnx"),
        "model_dir": str(model_folder(name, published.FILES)),
        "engine": "onnxruntime",
        "engine_config": {
            "providers": providers(),
            "intra_op_num_threads": 1,
            "inter_op_num_threads": 1,
        },
    }
