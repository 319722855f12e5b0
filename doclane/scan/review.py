"""Send the pages and tables that OCR is unsure of to the vision model, or else warn of them."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from statistics import fmean
from typing import TypeVar

from doclane.document import Document
from doclane.document.box import Box
from doclane.document.elements import Table
from doclane.engines.ocr.base import Pixels
from doclane.engines.vision import Vision, vision_model
from doclane.errors import DoclaneError
from doclane.pages.result import Block, PageResult
from doclane.progress import Progress
from doclane.scan.pixels import as_jpeg, crop, within
from doclane.scan.request import ScanRequest
from doclane.scan.transcript import block_of, counterpart, text_of
from doclane.settings import EngineSettings

Answer = TypeVar("Answer")

LONGEST_SIDE = 2048  # pixels; vision models scale anything larger down
LEAST_SHARE = 0.4  # of what OCR read; a shorter answer is a refusal or a summary
TABLE_MARGIN = 6.0
HEARTBEAT_SECONDS = 30


def ask(question: Callable[[bytes], Answer], image: Pixels, progress: Progress) -> Answer:
    """The endpoint has time limits of its own, whose sum may pass the job's."""
    with ThreadPoolExecutor(1) as pool:
        answer = pool.submit(question, as_jpeg(within(image, LONGEST_SIDE)))
        while not wait([answer], HEARTBEAT_SECONDS).done:
            progress.report("vision model", 0, 1)
        return answer.result()


@dataclass(frozen=True)
class Review:
    """Checks one page's OCR result, and has its doubtful parts read again."""

    request: ScanRequest
    part: Document
    result: PageResult  # changed in place
    image: Pixels  # upright
    to_page: Callable[[Box], Box]

    def run(self, read_share: float, unread_lines: int, doubts: Sequence[str]) -> None:
        """`read_share` is how much of the text that was found could be read at all."""
        request, blocks = self.request, self.result.blocks
        read = [block for block in blocks if block.confidence is not None and text_of(block)]
        weights = [len(text_of(block)) for block in read]
        confidence = read_share * (fmean([b.confidence or 0 for b in read], weights) if read else 1)
        if request.engine == "vlm" or confidence < request.threshold:
            self._improve("The page", confidence, self._read_page)
            return
        for doubt in doubts:
            self.part.warn("doubtful_text", doubt, self.result.page.number)
        if unread_lines:
            message = "Some ink looks like print, but is too blurred or faint to be read."
            self.part.warn("doubtful_text", message, self.result.page.number)
        elif read_share < 1:
            message = "Something that looks like a line of text could not be read."
            self.part.warn("low_confidence", message, self.result.page.number)
        for table in read:
            if table.grid and (table.confidence or 0) < request.threshold:
                self._improve("A table", table.confidence or 0, self._table_reader(table))

    def _improve(self, subject: str, confidence: float, reader: Callable[[Vision], None]) -> None:
        settings, number = EngineSettings.read(), self.result.page.number
        cure = "Check it, or set DOCLANE_VLM_URL to have a vision model read it."
        if settings.vlm_url:
            try:
                return reader(vision_model(settings))
            except DoclaneError as error:
                self.part.warn("engine_failed", f"{error.detail} The OCR text was kept.", number)
                cure = "Check it, or convert it again when the vision model answers."
        if confidence < self.request.threshold:
            message = f"{subject} was read with a confidence of only {confidence:.2f}. {cure}"
            self.part.warn("low_confidence", message, number)

    def _read_page(self, vision: Vision) -> None:
        result = self.result
        figures = [block for block in result.blocks if block.kind == "figure"]
        by_ocr = [block for block in result.blocks if block.kind != "figure"]
        blocks = []
        for passage in ask(vision.read_page, self.image, self.request.progress):
            for element in self.request.parse_markdown(passage.markdown):
                box = self._place(passage.box, counterpart(element.text, by_ocr))
                blocks.append(block_of(element, box, self.to_page(box), vision.name))
        _check_length(blocks, by_ocr)
        for figure in figures:
            below = (i for i, block in enumerate(blocks) if block.box.top > figure.box.top)
            blocks.insert(next(below, len(blocks)), figure)
        result.blocks = blocks

    def _place(self, shares: Box | None, twin: Block | None) -> Box:
        width, height = self.result.width, self.result.height
        if twin and not shares:
            return twin.box
        left, top, right, bottom = shares or (0, 0, 1, 1)
        return Box(left * width, top * height, right * width, bottom * height)

    def _table_reader(self, table: Block) -> Callable[[Vision], None]:
        def read(vision: Vision) -> None:
            around = table.box.padded(TABLE_MARGIN)
            picture = crop(self.image, around.scaled(self.image.shape[1] / self.result.width))
            blocks = [
                block_of(element, table.box, table.bbox, vision.name)
                for passage in ask(vision.read_table, picture, self.request.progress)
                for element in self.request.parse_markdown(passage.markdown)
                if isinstance(element, Table)
            ]
            _check_length(blocks, [table])
            index = self.result.blocks.index(table)
            self.result.blocks[index : index + 1] = blocks

        return read


def _check_length(answer: list[Block], by_ocr: list[Block]) -> None:
    lengths = [sum(len(text_of(block)) for block in blocks) for blocks in (answer, by_ocr)]
    if lengths[0] < LEAST_SHARE * lengths[1]:
        raise DoclaneError("engine_unavailable", "The vision model left out most of the text.")
