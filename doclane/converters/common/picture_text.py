"""Read and describe the pictures of a converted document, whatever its format."""

import hashlib
import io
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from statistics import fmean

import orjson

from doclane.converters.base import InputFile
from doclane.converters.common.ocr import scan_request
from doclane.converters.common.picture_print import images_in, is_read
from doclane.document import Document
from doclane.document.elements import Caption, Image
from doclane.engines.ocr.base import Pixels
from doclane.engines.vision import vision_model
from doclane.errors import DoclaneError
from doclane.pages.lines import build_lines, group_rows
from doclane.pages.text import compose
from doclane.progress import Step
from doclane.scan.cleaning import clean, is_blank
from doclane.scan.opening import DAMAGE, check_size, open_image
from doclane.scan.page import choose_engine, read_runs
from doclane.scan.pixels import decode
from doclane.scan.review import ask
from doclane.scan.upright import set_upright
from doclane.settings import EngineSettings

ICON_SIDE = 48  # pixels; a picture no larger either way is a bullet or an icon


@dataclass
class Findings:
    """The text read from one picture, and its description."""

    text: str = ""
    confidence: float = 0
    engine: str = ""
    description: str = ""
    warnings: list[tuple[str, str]] = field(default_factory=list)


def read_pictures(file: InputFile, document: Document) -> None:
    """Call it once elements have their ids. Each distinct picture is read once."""
    uses: dict[str, list[Image]] = {}
    for image in images_in(document.elements):
        if asset := image.metadata.get("asset"):
            uses.setdefault(asset, []).append(image)
    if not uses:
        return
    file.progress.expect_slow()
    reader = _PictureReader(file, document, list(uses.items()))
    keys = [f"pictures/{file.options.conversion_key()}/{_digest(asset)}" for asset in uses]
    for images, data in zip(uses.values(), file.progress.share(keys, reader.step), strict=True):
        findings = Findings(**orjson.loads(data))
        for image in images:
            _record(findings, image, document)
    file.progress.report("pictures", len(uses), len(uses))


def _digest(asset: str) -> str:
    return hashlib.sha256(asset.encode()).hexdigest()[:32]


def _record(findings: Findings, image: Image, document: Document) -> None:
    # A figure of a PDF may have labels that are real text, and those are exact.
    if len(findings.text) > 1.3 * len(image.text):
        image.text = findings.text
        image.metadata["confidence"] = findings.confidence
        image.metadata["engine"] = findings.engine
    if findings.description:
        image.metadata["description"] = findings.description
    for code, message in findings.warnings:
        document.warn(code, message, image.page)


class _PictureReader:
    """Runs OCR and the vision model on a document's pictures."""

    def __init__(
        self, file: InputFile, document: Document, uses: list[tuple[str, list[Image]]]
    ) -> None:
        self._file, self._document, self._uses = file, document, uses
        self._vision = vision_model(EngineSettings.read()) if file.options.describe_images else None
        self._captions = {
            e.metadata.get("of"): e.text for e in document.elements if isinstance(e, Caption)
        }
        self._outage: DoclaneError | None = None

    def step(self, index: int) -> Step:
        self._file.progress.report("pictures", index, len(self._uses))
        asset, (image, *_) = self._uses[index]
        findings, whole = Findings(), True
        pixels = self._decode(asset)
        if pixels is None:
            message = f"'{asset}' was not read: it is no bitmap, or is damaged or too large."
            findings.warnings.append(("image_unreadable", message))
        elif max(pixels.shape) > ICON_SIDE and not is_blank(pixels):
            if self._file.options.ocr_images and not is_read(image):
                self._read(asset, pixels, findings)
            whole = self._describe(pixels, self._captions.get(image.id, ""), findings)
        return Step(orjson.dumps(asdict(findings)), keep=whole)

    def _decode(self, asset: str) -> Pixels | None:
        data = io.BytesIO(self._document.assets[asset])
        with suppress(DoclaneError, *DAMAGE), open_image(data, asset) as image:
            check_size(image, asset)
            return decode(image)
        return None

    def _read(self, asset: str, pixels: Pixels, findings: Findings) -> None:
        request = scan_request(self._file)
        engine = choose_engine(request)
        upright = set_upright(engine, clean(pixels), request.fast, request.progress)
        runs = read_runs(engine, upright, request).runs
        if not runs:
            return
        rows = group_rows(build_lines(runs))
        findings.text = "\n".join(" ".join(compose([line])[0] for line in row) for row in rows)
        weights = [len(run.text) for run in runs]
        findings.confidence = round(fmean([run.confidence or 0 for run in runs], weights), 3)
        findings.engine = engine.name
        if findings.confidence < request.threshold:
            message = f"'{asset}' was read with a confidence of only {findings.confidence:.2f}."
            findings.warnings.append(("low_confidence", message))

    def _describe(self, pixels: Pixels, caption: str, findings: Findings) -> bool:
        """False if it failed. A server that is down is not waited for again."""
        if (vision := self._vision) is None:
            return True
        fault = self._outage
        if fault is None:
            try:
                findings.description = ask(
                    lambda jpeg: vision.describe(jpeg, caption), pixels, self._file.progress
                )
                return True
            except DoclaneError as error:
                fault, self._outage = error, error if error.retryable else None
        findings.warnings.append(("engine_failed", f"A picture was not described. {fault.detail}"))
        return False
