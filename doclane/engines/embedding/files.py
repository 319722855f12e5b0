"""Find an embedding model's files, as sentence-transformers lays them out, and read its setup."""

import json
import re
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from doclane.engines.hub import model_folder
from doclane.engines.optional_files import fetch_if_published, local_folder
from doclane.errors import DoclaneError

DEFAULT_MODEL = "ibm-granite/granite-embedding-107m-multilingual"

GRAPHS = ("onnx/model.onnx", "model.onnx")
WEIGHTS = "model.safetensors"
_POOLING = "1_Pooling/config.json"
_LENGTH = "sentence_bert_config.json"
_PROMPTS = "config_sentence_transformers.json"
_USUAL_TOKENS = 512
_MAX_TOKENS = 2048  # the memory for attention grows with the square
# These models need prefixes, which only their model cards state.
_E5 = re.compile(r"\be5-(small|base|large)(-v2)?$")


@dataclass(frozen=True, slots=True)
class ModelFiles:
    """An embedding model's folder, and the settings that its files state."""

    folder: Path
    max_tokens: int
    pooling: Literal["first", "mean", "last"]
    query_prefix: str
    passage_prefix: str

    def graph(self) -> AbstractContextManager[Path]:
        """The ONNX file, which may be gone after the block. An open session outlives it."""
        for file in GRAPHS:
            if (self.folder / file).is_file():
                return nullcontext(self.folder / file)
        from doclane.engines.embedding.bert import onnx_from_weights

        return onnx_from_weights(self.folder / WEIGHTS, _json(self.folder / "config.json"))


def model_files(name: str) -> ModelFiles:
    if name == DEFAULT_MODEL:  # a copy that lacked one of these would silently give other vectors
        folder = model_folder(name, ["config.json", "tokenizer.json", _POOLING, _LENGTH, WEIGHTS])
    else:
        folder = local_folder(name, (*GRAPHS, WEIGHTS)) or _fetch(name)
    config = _json(folder / "config.json")
    positions = config.get("max_position_embeddings", _USUAL_TOKENS)
    positions -= 2 if "roberta" in config.get("model_type", "") else 0
    pooling = _json(folder / _POOLING)
    prompts = _json(folder / _PROMPTS).get("prompts") or {}
    if _E5.search(name.rstrip("/")):
        prompts = {"query": "query: ", "passage": "passage: "}
    return ModelFiles(
        folder=folder,
        max_tokens=min(_json(folder / _LENGTH).get("max_seq_length") or positions, _MAX_TOKENS),
        pooling=(
            "first"
            if pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
            else "last"
            if pooling.get("pooling_mode_lasttoken") or pooling.get("pooling_mode") == "lasttoken"
            else "mean"
        ),
        query_prefix=prompts.get("query", ""),
        passage_prefix=prompts.get("passage") or prompts.get("document", ""),
    )


def _fetch(name: str) -> Path:
    """The weights come last, so that a folder that has them has everything."""
    folder = model_folder(name, ["config.json", "tokenizer.json"])
    for file in (_POOLING, _LENGTH, _PROMPTS):
        fetch_if_published(name, file)
    for graph in GRAPHS:
        fetch_if_published(name, f"{graph}_data")
        if fetch_if_published(name, graph):
            return folder
    return model_folder(name, [WEIGHTS])


def _json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError):
        detail = f"'{path}' is damaged. Delete its model's folder and fetch or copy it again."
        raise DoclaneError("engine_unavailable", detail) from None
