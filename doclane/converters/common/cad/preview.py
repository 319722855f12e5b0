"""A picture of a sheet, on white."""

import io
from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from doclane.converters.common.cad.lettering import FIRST_WIDE, LINE_PITCH, width_of
from doclane.converters.common.cad.model import (
    BLACK,
    Array,
    CadShape,
    CadSheet,
    CadText,
    Color,
    Extents,
    Origin,
    Viewport,
    bounds,
    transform,
    translation,
    union,
)

SIDE, MARGIN = 1600, 16  # pixels
OVERSAMPLE = 2  # Pillow's lines have hard edges, so they are drawn large and reduced
MIN_LETTER_PIXELS = 5  # smaller text is drawn as a stroke
FONT_SIZES = (12, 24, 48, 96)
CAP_HEIGHT = 0.75  # of a font's size
MAX_LINE_CHARACTERS = 500
MAX_BRIGHTNESS = 150  # drawings are coloured for a black screen
PATTERN_TINT = 40  # of 255; a hatch pattern is shown as a tint
MAX_VIEWPORTS = 32
STRAY_SHARE, STRAY_FACTOR = 0.02, 20  # so few items, that far out, must not shrink the rest
CJK_FONTS = (
    *("NotoSansCJK-Regular.ttc", "NotoSansCJKsc-Regular.otf", "SourceHanSansSC-Regular.otf"),
    *("wqy-microhei.ttc", "wqy-zenhei.ttc", "DroidSansFallbackFull.ttf"),
    *("PingFang.ttc", "Hiragino Sans GB.ttc", "msyh.ttc", "simsun.ttc"),
)
OTHER_FONTS = ("DejaVuSans.ttf", "LiberationSans-Regular.ttf", "Arial.ttf", "arial.ttf")


def draw_preview(sheet: CadSheet, boxes: Array, model: CadSheet | None) -> bytes:
    """`boxes` are the sheet's bounds. The model is seen through a paper layout's viewports."""
    viewports = sheet.layout.viewports[:MAX_VIEWPORTS] if model else []
    windows = np.array([_without_strays(boxes), *(viewport.window for viewport in viewports)])
    left, bottom, right, top = union(windows)
    scale = (SIDE - 2 * MARGIN) * OVERSAMPLE / max(right - left, top - bottom, 1e-9)
    margin = MARGIN * OVERSAMPLE
    size = round((right - left) * scale) + 2 * margin, round((top - bottom) * scale) + 2 * margin
    to_pixels = (
        translation((-left, -top, 0))
        @ np.diag([scale, -scale, 1, 1])
        @ translation((margin, margin, 0))
    )
    image = Image.new("RGB", size, "white")
    if model and viewports:
        model_boxes = bounds(model)
        for viewport in viewports:
            _draw_viewport(image, viewport, model, model_boxes, to_pixels)
    _draw(image, sheet, boxes, to_pixels)
    output = io.BytesIO()
    image.reduce(OVERSAMPLE).save(output, "PNG", compress_level=3)
    return output.getvalue()


def lacks_font(texts: Sequence[CadText]) -> bool:
    wanted = any(max(text.text) >= FIRST_WIDE for text in texts if not text.origin.hidden)
    return wanted and _font_path(CJK_FONTS) is None


def _without_strays(boxes: Array) -> Extents:
    low = np.quantile(boxes[:, :2], STRAY_SHARE, axis=0, method="higher")
    high = np.quantile(boxes[:, 2:], 1 - STRAY_SHARE, axis=0, method="lower")
    reach = STRAY_FACTOR * (high - low).max()
    near = ((boxes[:, :2] >= low - reach) & (boxes[:, 2:] <= high + reach)).all(axis=1)
    return union(boxes[near] if near.mean() >= 1 - 4 * STRAY_SHARE else boxes)


def _draw_viewport(
    image: Image.Image, viewport: Viewport, model: CadSheet, boxes: Array, to_pixels: Array
) -> None:
    left, bottom, right, top = viewport.window
    corners = transform(np.array([[left, top, 0], [right, bottom, 0]]), to_pixels)
    x0, y0, x1, y1 = map(round, corners[:, :2].ravel().tolist())
    if x1 > x0 and y1 > y0:
        window = image.crop((x0, y0, x1, y1))
        matrix = viewport.matrix @ to_pixels @ translation((-x0, -y0, 0))
        _draw(window, model, boxes, matrix, viewport.frozen)
        image.paste(window, (x0, y0))


def _draw(
    image: Image.Image,
    sheet: CadSheet,
    boxes: Array,
    matrix: Array,
    frozen: frozenset[str] = frozenset(),
) -> None:
    items: list[CadShape | CadText] = [*sheet.shapes, *sheet.texts]
    items = [item for item in items if not item.origin.hidden]
    corners = boxes[:, [[0, 1], [0, 3], [2, 1], [2, 3]]] @ matrix[:2, :2] + matrix[3, :2]
    in_view = ((corners.max(axis=1) >= 0) & (corners.min(axis=1) <= image.size)).all(axis=1)
    shown = [items[index] for index in np.flatnonzero(in_view).tolist()]
    shown.sort(
        key=lambda item: not isinstance(item, CadShape) or item.kind not in ("fill", "solid")
    )
    pen = ImageDraw.Draw(image)
    for item in shown:
        if item.origin.layer.lower() in frozen:
            continue
        if isinstance(item, CadText):
            _draw_text(image, pen, item, matrix)
            continue
        # Pillow's time grows with a line's length, even off the picture.
        limit = 20 * SIDE * OVERSAMPLE
        parts = [transform(part, matrix)[:, :2].clip(-limit, limit) for part in item.parts]
        ink = _ink(item.origin)
        if item.kind in ("fill", "solid"):
            _fill(image, parts, ink, 255 if item.kind == "solid" else PATTERN_TINT)
        for part in parts:
            if len(part) == 1:
                pen.circle(part[0].tolist(), OVERSAMPLE, ink)
            else:
                pen.line(part.ravel().tolist(), ink, OVERSAMPLE)


def _ink(origin: Origin) -> Color:
    red, green, blue = BLACK if isinstance(origin.color, str) else origin.color
    if min(red, green, blue) > 240:
        return BLACK
    dim = min(MAX_BRIGHTNESS / (0.3 * red + 0.59 * green + 0.11 * blue + 1), 1)
    return int(red * dim), int(green * dim), int(blue * dim)


def _patch(image: Image.Image, points: Array) -> tuple[tuple[int, int], tuple[int, int]]:
    """The corner and size of the part of the picture that the points cover."""
    x0, y0 = np.floor(points.min(axis=0)).clip(0, image.size).astype(int).tolist()
    x1, y1 = np.ceil(points.max(axis=0)).clip(0, image.size).astype(int).tolist()
    return (x0, y0), (x1 - x0, y1 - y0)


def _fill(image: Image.Image, rings: list[Array], ink: Color, strength: int) -> None:
    corner, size = _patch(image, np.concatenate(rings))
    if min(size) < OVERSAMPLE:
        return
    # One path through all the rings, with each bridge walked both ways, leaves the holes open.
    path = np.concatenate([part for ring in rings for part in (ring, rings[0][:1])]) - corner
    mask = Image.new("L", size)
    ImageDraw.Draw(mask).polygon(path.ravel().tolist(), strength)
    image.paste(ink, corner, mask)


def _draw_text(image: Image.Image, pen: ImageDraw.ImageDraw, text: CadText, matrix: Array) -> None:
    anchor = transform(text.frame[:1], matrix)[0, :2]
    along, up = (text.frame[1:] @ matrix[:3, :3])[:, :2]
    left, _, right, top = text.box
    pixels, ink = float(np.hypot(*up)), _ink(text.origin)
    for number, line in enumerate(text.lines):
        width = width_of(line)
        start = (
            anchor + along * left * width / (right - left) + up * (top - 1 - number * LINE_PITCH)
        )
        if pixels < MIN_LETTER_PIXELS:
            ends = np.array([start, start + along * width]) + up / 2
            pen.line(ends.clip(-SIDE, 3 * SIDE * OVERSAMPLE).ravel().tolist(), ink)
        elif line:
            _draw_letters(image, line[:MAX_LINE_CHARACTERS], start, along, up, ink)


def _draw_letters(
    image: Image.Image, line: str, start: Array, along: Array, up: Array, ink: Color
) -> None:
    size = next((s for s in FONT_SIZES if s * CAP_HEIGHT >= np.hypot(*up)), FONT_SIZES[-1])
    font = _font(size)
    length = max(font.getlength(line), 1)
    letters = Image.new("L", (int(length) + 1, size * 3 // 2))
    baseline = size * 1.1
    ImageDraw.Draw(letters).text((0, baseline), line, 255, font, anchor="ls")
    axes = np.array([along * width_of(line) / length, -up / (size * CAP_HEIGHT)])
    origin = start - axes[1] * baseline
    corners = np.array([(0, 0), (letters.width, 0), (0, letters.height), letters.size])
    corner, patch = _patch(image, corners @ axes + origin)
    if min(patch) < 1 or abs(np.linalg.det(axes)) < 1e-9:
        return
    back = np.linalg.inv(axes)
    shift = (corner - origin) @ back
    affine = np.column_stack([back.T, shift]).ravel().tolist()
    mask = letters.transform(patch, Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR)
    image.paste(ink, corner, mask)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    path = _font_path(CJK_FONTS) or _font_path(OTHER_FONTS)
    if path is None:
        return ImageFont.load_default(size)
    simplified = 2 if path.endswith("NotoSansCJK-Regular.ttc") else 0  # its first face is Japanese
    return ImageFont.truetype(path, size, simplified, layout_engine=ImageFont.Layout.BASIC)


@cache
def _font_path(names: tuple[str, ...]) -> str | None:
    for name in names:
        try:
            return str(ImageFont.truetype(name).path)  # Pillow searches the system's font folders
        except OSError:
            continue
    return None
