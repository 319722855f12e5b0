"""`doclane models pull`: fetch models ahead of time, and turn on the optional ones for scans."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from doclane.engines.embedding.files import DEFAULT_MODEL, model_files
from doclane.engines.hub import forget_failures, model_folder
from doclane.engines.ocr import published
from doclane.errors import DoclaneError
from doclane.settings import EngineSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "example:\n  DOCLANE_MODEL_DIR=/srv/models doclane models pull"
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    summary = "Fetch the embedding model and the optional models for scans into DOCLANE_MODEL_DIR."
    pull = actions.add_parser("pull", help=summary, description=summary)
    pull.add_argument(
        "--paddleocr", action="store_true", help="Also those that the paddleocr engine needs."
    )


def run(arguments: argparse.Namespace) -> int:
    pulls: list[Callable[[], Path]] = [
        partial(published.pull, name) for name in published.OPTIONAL_MODELS
    ]
    if arguments.paddleocr:
        names = published.SMALL_DETECTOR, published.SMALL_RECOGNISER
        pulls += [partial(model_folder, name, published.FILES) for name in names]
    settings = EngineSettings.read()
    if not settings.embed_url:
        pulls.append(lambda: model_files(settings.embed_model or DEFAULT_MODEL).folder)
    forget_failures()
    failed = False
    for pull in pulls:
        try:
            print(pull(), flush=True)
        except DoclaneError as error:
            print(f"doclane: {error}", file=sys.stderr)
            failed = True
    return int(failed)
