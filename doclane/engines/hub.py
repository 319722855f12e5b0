"""Find a model's files: in a folder, in `MODEL_DIR`, or else on Hugging Face."""

import hashlib
import logging
import os
import re
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from doclane.errors import DoclaneError
from doclane.settings import EngineSettings

RETRY_AFTER_SECONDS = 600  # how long a failed fetch is remembered
ANSWER_SECONDS = 5  # for the hub's first answer

_FAILURES = ".failed"
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
_failed_at: dict[Path, float] = {}  # stands in for the marker file where none can be written


def model_folder(name: str, files: Sequence[str], *, retry: bool = False) -> Path:
    """The folder that holds `files` of the model `name`, a Hugging Face name or a local folder.

    A file appears in `MODEL_DIR/name` only when it is whole, so processes may fetch side by side.
    A fetch that failed is not tried again for a while, by any process, unless `retry` is set.
    """
    if _holds(local := Path(name).expanduser(), files):
        return local
    if not _HUB_NAME.fullmatch(name):
        raise DoclaneError(
            "engine_unavailable",
            f"The model '{name}' is neither a Hugging Face name nor a folder that holds"
            f" {', '.join(files)}. Check the setting that names it.",
        )
    model_dir = EngineSettings.read().model_dir
    folder = model_dir / name
    wanted = [file for file in files if not (folder / file).is_file()]
    if not wanted:
        return folder
    marker = model_dir / _FAILURES / hashlib.sha256(f"{name} {wanted}".encode()).hexdigest()[:16]
    if not retry and _failed_lately(marker):
        raise _unavailable(name, wanted, folder, "a recent try failed")
    try:
        _fetch(name, wanted, folder)
    except Exception as error:  # the hub's, its HTTP client's or the disk's
        _remember_failure(marker)
        raise _unavailable(name, wanted, folder, type(error).__name__) from error
    return folder


def forget_failures() -> None:
    _failed_at.clear()
    shutil.rmtree(EngineSettings.read().model_dir / _FAILURES, ignore_errors=True)


def _holds(folder: Path, files: Sequence[str]) -> bool:
    return folder.is_dir() and all((folder / file).is_file() for file in files)


def _fetch(name: str, files: Sequence[str], folder: Path) -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read on import
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    if "HF_HOME" not in os.environ:  # its default is in the home folder, which may be read-only
        os.environ.setdefault("HF_XET_CACHE", str(EngineSettings.read().model_dir / ".xet"))
    from filelock import FileLock
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    # A download retries for a long time. This single request fails at once when offline.
    get_hf_file_metadata(hf_hub_url(name, files[0]), timeout=ANSWER_SECONDS)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        for file in files:
            if not (folder / file).is_file():
                hf_hub_download(name, file, local_dir=folder)


def _failed_lately(marker: Path) -> bool:
    failed_at = _failed_at.get(marker, 0)
    with suppress(OSError):
        failed_at = max(failed_at, marker.stat().st_mtime)
    return time.time() - failed_at < RETRY_AFTER_SECONDS


def _remember_failure(marker: Path) -> None:
    try:
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()
    except OSError:
        _failed_at[marker] = time.time()


def _unavailable(name: str, files: Sequence[str], folder: Path, cause: str) -> DoclaneError:
    pull = " 'doclane models pull' fetches it." if name.startswith("PaddlePaddle/") else ""
    return DoclaneError(
        "engine_unavailable",
        f"The model '{name}' is not in DOCLANE_MODEL_DIR and could not be fetched from Hugging Face"
        f" ({cause}). Download it where there is a network, and copy it to '{folder}', which"
        f" lacks {', '.join(files)}.{pull}",
    )
