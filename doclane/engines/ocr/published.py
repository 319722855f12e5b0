"""The optional models that PaddlePaddle publishes as ONNX. Everything works without them.

They change what is read, so one is used only after `doclane models pull` has marked its folder.
"""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from doclane.engines.hub import model_folder
from doclane.engines.onnx import open_session
from doclane.errors import DoclaneError
from doclane.settings import EngineSettings

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

LAYOUT = "PaddlePaddle/PP-DocLayoutV3_onnx"
TABLE_STRUCTURE = "PaddlePaddle/SLANet_plus_onnx"
ORIENTATION = "PaddlePaddle/PP-LCNet_x1_0_doc_ori_onnx"
TINY_DETECTOR = "PaddlePaddle/PP-OCRv6_tiny_det_onnx"
TINY_RECOGNISER = "PaddlePaddle/PP-OCRv6_tiny_rec_onnx"
OPTIONAL_MODELS = (LAYOUT, TABLE_STRUCTURE, ORIENTATION, TINY_DETECTOR, TINY_RECOGNISER)

# Only for the paddleocr engine: RapidOCR carries its own copies.
SMALL_DETECTOR = "PaddlePaddle/PP-OCRv6_small_det_onnx"
SMALL_RECOGNISER = "PaddlePaddle/PP-OCRv6_small_rec_onnx"

FILES = ("inference.yml", "inference.onnx")
PULLED = "pulled"  # an empty file beside them; files alone may have been fetched unasked


class Model(NamedTuple):
    """A loaded ONNX model, with its publisher's settings."""

    session: "InferenceSession"
    config: dict[str, Any]  # the publisher's pre- and post-processing settings

    def run(self, tensor: Any) -> list[Any]:
        return list(self.session.run(None, {self.session.get_inputs()[0].name: tensor}))


def pull(name: str) -> Path:
    """Fetch what the model lacks, and have scans use it from now on."""
    folder = model_folder(name, FILES)
    try:
        if not (folder / PULLED).is_file():
            (folder / PULLED).touch()
    except OSError as error:
        detail = f"'{folder}' cannot be written to ({error.strerror}). Pull where it can."
        raise DoclaneError("engine_unavailable", detail) from None
    return folder


def pulled_models(model_dir: Path) -> list[str]:
    return [name for name in OPTIONAL_MODELS if (model_dir / name / PULLED).is_file()]


def optional_model(name: str) -> Model | None:
    """None unless it was pulled, and then it must load. The network is never asked."""
    model_dir = EngineSettings.read().model_dir
    return _load(model_dir / name) if name in pulled_models(model_dir) else None


@cache
def _load(folder: Path) -> Model:
    import yaml

    settings, weights = (folder / file for file in FILES)
    try:
        config = yaml.load(settings.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except (OSError, yaml.YAMLError):
        detail = f"'{settings}' cannot be read. Delete its folder and fetch or copy it again."
        raise DoclaneError("engine_unavailable", detail) from None
    return Model(open_session(weights), config)
