"""Turn digital pages into what OCR makes of them: by imitation, which is quick, or for real."""

import random
from dataclasses import replace
from pathlib import Path

import orjson
import pypdfium2 as pdfium

from doclane.pages.content import PageContent, Run, Style
from doclane.pages.lines import Line, build_lines

PIXELS_PER_POINT = 150 / 72
SIZE_STEP = 0.12  # sizes that are nearer than this share are measured as one


def as_scan(content: PageContent, chance: random.Random) -> PageContent:
    """One run for each line, with no font and no order, and a box that is a little off."""
    lines = build_lines(content.runs)
    settled: list[float] = []
    for line in sorted(lines, key=lambda line: -len(line.text)):
        if all(abs(line.size / size - 1) > SIZE_STEP for size in settled):
            settled.append(line.size)
    noise, sees_bold = chance.uniform(0.02, 0.09), chance.choice((0.3, 0.8, 0.95))
    runs = [_as_read(line, settled, noise, sees_bold, chance) for line in lines]
    runs.sort(key=lambda run: (round(run.top / 5), run.left))
    return replace(content, runs=runs, fills=[], ordered=False, engine="simulated")


def _as_read(
    line: Line, sizes: list[float], noise: float, sees_bold: float, chance: random.Random
) -> Run:
    measured = line.size * (1 + chance.gauss(0, 0.1 if len(line.text) < 8 else 0.02))
    size = min(sizes, key=lambda size: abs(size - measured))
    left = line.left + chance.gauss(0.04, noise) * size
    right = max(line.right + chance.gauss(-0.04, 1.5 * noise) * size, left + 1)
    bottom = line.bottom + chance.gauss(0, noise / 2) * size
    top = line.top if line.sideways else bottom - 1.1 * size
    bold = chance.random() < (sees_bold if line.bold else 0.01)
    style = Style("", bold, line.italic and chance.random() < 0.7, color=line.style.color)
    text = line.text + " " * line.text[-1].isascii()
    return Run(text, left, top, right, bottom, size, style, sideways=line.sideways, confidence=0.97)


def recognised(page: pdfium.PdfPage, content: PageContent, kept: Path) -> PageContent:
    """The page's text as OCR reads it from a picture. It is read once, and kept."""
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(orjson.dumps(_read_by_ocr(page)))
    runs = [
        Run(text, left, top, right, bottom, size, Style("", bold, italic), confidence=0.97)
        for text, (left, top, right, bottom, size), bold, italic in orjson.loads(kept.read_bytes())
    ]
    return replace(content, runs=runs, fills=[], ordered=False, engine="ocr")


def _read_by_ocr(page: pdfium.PdfPage) -> list[tuple[str, list[float], bool, bool]]:
    from doclane.engines.ocr.rapid import small_engine
    from doclane.progress import NoProgress
    from doclane.scan import recognition
    from doclane.scan.runs import build_runs
    from doclane.scan.upright import set_upright

    engine, progress = small_engine(), NoProgress()
    pixels = page.render(PIXELS_PER_POINT, grayscale=True).to_numpy().squeeze().copy()
    upright = set_upright(engine, pixels, True, progress, [])
    lines = recognition.read_lines(engine, upright.image, upright.quads, recognition.FAST, progress)
    return [
        (
            run.text,
            [x / PIXELS_PER_POINT for x in (run.left, run.top, run.right, run.bottom, run.size)],
            run.style.bold,
            run.style.italic,
        )
        for run in build_runs(upright.image, recognition.sift(lines)[0])
        if not run.sideways
    ]
