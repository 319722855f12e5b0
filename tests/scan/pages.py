"""Draw pages to be read. They are small and wide, since OCR costs by the pixel."""

import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont

from tests.support.needs import missing

NOTICE = ["The harbour office opens at nine", "and closes when the ferry leaves."]
NOTICE_TEXT = " ".join(NOTICE)
STOCK = [["Item", "Count", "Price"], ["Rope", "1100", "4.50"], ["Paint", "27", "19.00"]]
RED = (225, 40, 45)
OFFICE = "东湾港务管理有限公司"


def chinese_font(size):
    path = next(Path("/usr/share/fonts").rglob("NotoSansCJK-Regular.ttc"), None)
    if path is None:
        missing("Noto Sans CJK is not installed")
    return ImageFont.truetype(path, size, index=2)


class Sheet:
    def __init__(self, width=900, height=260):
        self.image = Image.new("RGB", (width, height), "white")
        self.draw = ImageDraw.Draw(self.image)

    def write(self, left, top, *lines, size=24, bold=False, font=None):
        """Returns the box of the ink."""
        looks = {"font": font or ImageFont.load_default(size), "stroke_width": 0.7 * bold}
        places = [((left, top + 1.35 * size * index), line) for index, line in enumerate(lines)]
        for place, line in places:
            self.draw.text(place, line, "black", **looks)
        lefts, tops, rights, bottoms = zip(
            *(self.draw.textbbox(place, line, **looks) for place, line in places), strict=True
        )
        return min(lefts), min(tops), max(rights), max(bottoms)

    def table(self, left, top, rows, ruled=True, width=170, height=44):
        for y, row in enumerate(rows):
            for x, text in enumerate(row):
                corner = left + x * width, top + y * height
                self.write(corner[0] + 12, corner[1] + 8, text)
                if ruled:
                    box = (*corner, corner[0] + width + 1, corner[1] + height + 1)
                    self.draw.rectangle(box, outline="black", width=2)
        return self


def notice(lines=NOTICE):
    sheet = Sheet()
    sheet.write(90, 90, *lines)
    return sheet.image


def ink_box(image):
    return image.convert("L").point(lambda level: 255 * (level < 100)).getbbox()


def pixels(image):
    return np.ascontiguousarray(np.asarray(image)[..., ::-1])


def stamped(image, x, y, radius=105, colour=RED):
    seal = Image.new("RGB", image.size, "white")
    draw = ImageDraw.Draw(seal)
    draw.ellipse((x - radius, y - radius, x + radius, y + radius), outline=colour, width=6)
    draw.text((x, y), "★", colour, chinese_font(64), "mm")
    for index, character in enumerate(OFFICE):
        angle = 24 * (index - (len(OFFICE) - 1) / 2)
        tile = Image.new("L", (48, 48))
        ImageDraw.Draw(tile).text((24, 24), character, 255, chinese_font(29), "mm")
        along = 0.74 * radius * np.array([math.sin(a := math.radians(angle)), -math.cos(a)])
        corner = tuple(np.add((x - 24, y - 24), along).round().astype(int))
        seal.paste(colour, corner, tile.rotate(-angle, Image.Resampling.BICUBIC))
    return ImageChops.multiply(image, seal)
