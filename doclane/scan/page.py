"""Read one scanned page: prepare it, run OCR, analyse it, and get help where OCR is unsure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from doclane import usage
from doclane.document import Document, Page
from doclane.document.box import Box
from doclane.engines.ocr.base import OcrEngine, Pixels, Reading
from doclane.engines.ocr.paddle import paddle_engine
from doclane.engines.ocr.rapid import small_engine, tiny_engine
from doclane.engines.vision import vision_model
from doclane.pages.content import PageContent, Picture, Run
from doclane.pages.page import analyse_page
from doclane.pages.result import Block, PageResult
from doclane.scan import recognition
from doclane.scan.bullets import add_bullets
from doclane.scan.cleaning import clean, has_marks, is_blank
from doclane.scan.columns import read_columns
from doclane.scan.doubts import doubts
from doclane.scan.graphics import find_graphics
from doclane.scan.hints import analyse_with_models, turns_by_model
from doclane.scan.leftovers import read_leftovers
from doclane.scan.level_tiles import level_tiles
from doclane.scan.pixels import as_jpeg, crop, within
from doclane.scan.quads import bounds, corners, moved
from doclane.scan.request import ScanRequest
from doclane.scan.review import Review
from doclane.scan.runs import build_runs, usual_size
from doclane.scan.seals import lift_seals, read_seal
from doclane.scan.stacked import unstack
from doclane.scan.upright import Upright, set_upright
from doclane.scan.words import Word, in_order_of, words_of
from doclane.settings import EngineSettings

PAGE_AREA = 595 * 842  # page analysis works in points, so every scan is taken for A4,
PRINT_SIZES = (7, 16)  # unless its print would then be of an unlikely size
LONGEST_ASSET_SIDE = 4000

# Work is spread over processes, where OpenCV's own threads would only cost CPU time.
cv2.setNumThreads(1)


@dataclass(frozen=True)
class Scan:
    """The picture of a page, and the page that it stands for in the document."""

    pixels: Pixels  # as a viewer shows the page
    page: Page
    area: Box | None = None  # of the page, if the pixels show only a part of it

    def to_page(self, box: Box) -> Box:
        width, height = self.page.width or 0, self.page.height or 0
        area = self.area or Box(0, 0, width, height)
        across, down = area.width / self.pixels.shape[1], area.height / self.pixels.shape[0]
        left, right = (min(max(area.left + x * across, 0), width) for x in box.span(0))
        top, bottom = (min(max(area.top + y * down, 0), height) for y in box.span(1))
        return Box(left, top, right, bottom).rounded(2)

    def save(self, document: Document, box: Box) -> str | None:
        """Keep a part of the page, given in the page's unit, as an asset."""
        across = self.pixels.shape[1] / (self.page.width or 1)
        down = self.pixels.shape[0] / (self.page.height or 1)
        part = crop(
            self.pixels,
            Box(box.left * across, box.top * down, box.right * across, box.bottom * down),
        )
        if not part.size:
            return None
        return document.add_asset(as_jpeg(within(part, LONGEST_ASSET_SIDE)), "jpg")


class PageText(NamedTuple):
    """What OCR read on a page, and how much it could not."""

    runs: list[Run]
    read_share: float  # of the lines that were detected
    unread_lines: int  # of ink that looks like print
    lines: list[recognition.RecognizedLine]


def read_scan(scan: Scan, request: ScanRequest, part: Document) -> PageResult:
    if is_blank(scan.pixels):
        return PageResult(scan.page, *_size_in_points(scan.pixels))
    usage.count(usage.Usage(ocr_pages=1))
    engine = choose_engine(request)
    turns = [] if request.fast else turns_by_model(scan.pixels, part, scan.page.number)
    unsealed, seals = lift_seals(scan.pixels)
    upright = set_upright(engine, clean(unsealed), request.fast, request.progress, turns)
    runs, read_share, unread, lines = read_runs(engine, upright, request)
    if tiles := level_tiles(upright.image, lines):
        lines = [line for line in lines if not any(line is tile for tile in tiles)]
        runs = build_runs(upright.image, lines)
    scale = _points_per_pixel(scan, runs)

    def to_page(box: Box) -> Box:
        return scan.to_page(upright.to_original(box.scaled(1 / scale)))

    content = _content(scan.page, upright.image, runs, scale)
    content.engine, content.to_page = engine.name, to_page
    if tiles:
        content.hidden["watermark"] = [
            _in_points(r, scale) for r in build_runs(upright.image, tiles)
        ]
    pictures = [picture.box.scaled(1 / scale) for picture in content.pictures]
    if request.keep_pictures:
        content.save_picture = partial(scan.save, part)
    if request.fast:
        result = analyse_page(content)
    else:
        result = analyse_with_models(content, upright.image, scale, part)
    result.angle = upright.angle
    for seal in seals:
        place = bounds(moved(corners(seal.box), upright.matrix)).scaled(scale)
        words, doubt = read_seal(engine, seal)
        _add_seal(result, content, words, place, scan.to_page(seal.box))
        if doubt:
            part.warn("doubtful_text", doubt, scan.page.number)
    if runs or has_marks(upright.image):  # a model would only make up text for an empty sheet
        result.blocks = result.blocks or [_as_figure(scan, request, part, result)]
        review = Review(request, part, result, upright.image, to_page)
        review.run(read_share, unread, list(doubts(upright, lines, pictures, tiles)))
        if not any(block.text or block.grid for block in result.blocks):
            number = scan.page.number
            part.warn("no_text", f"No text could be read on page {number}.", number)
    return result


def _add_seal(
    result: PageResult, content: PageContent, words: Reading, box: Box, bbox: Box
) -> None:
    """As a figure, after the text that it is stamped on."""
    asset = content.save_picture(bbox) if content.save_picture else None
    confidence = words.confidence if words.text else None
    figure = Block("figure", words.text, box, bbox, asset=asset, confidence=confidence)
    before = [
        index
        for index, block in enumerate(result.blocks)
        if block.box.top < box.bottom and block.kind != "footer"
    ]
    result.blocks.insert(max(before, default=-1) + 1, figure)


def read_words(
    pixels: Pixels, request: ScanRequest, part: Document, number: int
) -> tuple[list[Word], float]:
    """The words alone, in reading order, and how sure OCR is of the page."""
    if is_blank(pixels):
        return [], 1
    usage.count(usage.Usage(ocr_pages=1))
    engine = choose_engine(request)
    turns = [] if request.fast else turns_by_model(pixels, part, number)
    upright = set_upright(
        engine, clean(lift_seals(pixels)[0]), request.fast, request.progress, turns
    )
    runs, read_share, *_ = read_runs(engine, upright, request)
    if not runs:
        return [], float(not has_marks(upright.image))
    back, (height, width) = np.linalg.inv(upright.matrix), pixels.shape[:2]

    def place(x: float, y: float) -> tuple[float, float]:
        y += float(upright.bend.drop(x, y)) if upright.bend else 0
        across, down, depth = (back @ (x, y, 1)).tolist()
        return across / depth / width, down / depth / height

    scan = Scan(pixels, Page(number))
    scale = _points_per_pixel(scan, runs)
    confidence = read_share * sum(run.confidence or 0 for run in runs) / len(runs)
    words = [list(words_of(run, place)) for run in runs]  # analysis may change the runs
    boxes = [Box(run.left, run.top, run.right, run.bottom).scaled(scale) for run in runs]
    blocks = analyse_page(_content(scan.page, upright.image, runs, scale)).blocks
    order = in_order_of(boxes, [block.box for block in blocks])
    return [word for index in order for word in words[index]], confidence


def keep_as_picture(scan: Scan, request: ScanRequest, part: Document) -> PageResult:
    result = PageResult(scan.page, *_size_in_points(scan.pixels))
    result.blocks.append(_as_figure(scan, request, part, result))
    return result


def _as_figure(scan: Scan, request: ScanRequest, part: Document, result: PageResult) -> Block:
    whole = scan.to_page(Box(0, 0, scan.pixels.shape[1], scan.pixels.shape[0]))
    asset = scan.save(part, whole) if request.keep_pictures else None
    return Block("figure", "", Box(0, 0, result.width, result.height), whole, asset=asset)


def choose_engine(request: ScanRequest) -> OcrEngine:
    if request.engine == "paddleocr":
        return paddle_engine()
    if request.engine == "vlm":
        vision_model(EngineSettings.read())  # fails now, and not after OCR, if none is set
    return (tiny_engine() or small_engine(lowered=True)) if request.fast else small_engine()


def read_runs(engine: OcrEngine, upright: Upright, request: ScanRequest) -> PageText:
    effort, image = recognition.FAST if request.fast else recognition.CAREFUL, upright.image
    lines = recognition.read_lines(engine, image, upright.quads, effort, request.progress)
    lines = unstack(engine, image, read_columns(engine, image, lines, upright.is_turned))
    legible, read_share = recognition.sift(lines)
    leftovers = read_leftovers(engine, image, legible)
    lines = [*legible, *leftovers.lines]
    return PageText(build_runs(image, lines), read_share, len(leftovers.unread), lines)


def _size_in_points(image: Pixels) -> tuple[float, float]:
    height, width = image.shape[:2]
    scale = math.sqrt(PAGE_AREA / (height * width))
    return width * scale, height * scale


def _points_per_pixel(scan: Scan, runs: Sequence[Run]) -> float:
    scale = _size_in_points(scan.pixels)[0] / scan.pixels.shape[1]
    if not runs:
        return float(scale)
    em = usual_size(runs)
    return float(np.clip(em * scale, *PRINT_SIZES)) / em


def _content(page: Page, image: Pixels, runs: list[Run], scale: float) -> PageContent:
    height, width = image.shape[:2]
    em = usual_size(runs) if runs else 10 / scale
    add_bullets(image, runs)
    rules, pictures, drawings = find_graphics(image, runs, em)
    return PageContent(
        page,
        width * scale,
        height * scale,
        runs=[_in_points(run, scale) for run in runs],
        rules=[rule.scaled(scale) for rule in rules],
        shapes=[box.scaled(scale) for box in drawings],
        pictures=[Picture(box.scaled(scale)) for box in pictures],
    )


def _in_points(run: Run, scale: float) -> Run:
    left, top, right, bottom = Box(run.left, run.top, run.right, run.bottom).scaled(scale)
    starts = run.starts and [start * scale for start in run.starts]
    size = run.size * scale
    return replace(run, left=left, top=top, right=right, bottom=bottom, size=size, starts=starts)
