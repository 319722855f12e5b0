"""Count a passage's tokens as the embedding model will."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from tokenizers import Tokenizer

from doclane.engines.embedding.files import DEFAULT_MODEL, model_files
from doclane.engines.hub import model_folder
from doclane.engines.optional_files import local_folder
from doclane.engines.tokens import estimate_max_tokens
from doclane.errors import DoclaneError
from doclane.settings import EngineSettings

TOKENIZER = "tokenizer.json"
SPECIAL_TOKENS = 2  # at the start and the end


def token_counter(settings: EngineSettings) -> Callable[[str], int]:
    """An endpoint does not tell its tokenizer, so unless one is named its count is bounded."""
    name, prefix = settings.embed_tokenizer, ""
    if not name and settings.embed_url:
        return lambda text: estimate_max_tokens(text) + SPECIAL_TOKENS
    if not name and settings.embed_model:
        files = model_files(settings.embed_model)
        folder, prefix = files.folder, files.passage_prefix
    else:
        name = name or DEFAULT_MODEL
        folder = local_folder(name, [TOKENIZER]) or model_folder(name, [TOKENIZER])
    tokenizer = open_tokenizer(folder)
    return lambda text: len(tokenizer.encode(prefix + text))


@lru_cache(maxsize=1)
def open_tokenizer(folder: Path) -> Tokenizer:
    """With the padding and the silent truncation that the file may ask for turned off."""
    path = folder / TOKENIZER
    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:  # the library raises nothing narrower
        detail = f"'{path}' is missing or damaged. Delete its folder and fetch or copy it again."
        raise DoclaneError("engine_unavailable", detail) from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer
