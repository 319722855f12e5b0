"""The fonts on this machine, and which of them to set a script in."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import uharfbuzz as hb

from doclane.errors import DoclaneError

SYSTEM_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "~/.fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "C:/Windows/Fonts",
)
SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")

# By ISO 15924 code: a name, letters that a font must have, and the Debian package with one.
SCRIPTS = {
    "Latn": ("Latin", "AZaz09éüß", "fonts-liberation"),
    "Cyrl": ("Cyrillic", "АЯаяё", "fonts-liberation"),
    "Grek": ("Greek", "ΑΩαωή", "fonts-liberation"),
    "Hans": ("Simplified Chinese", "的这们译。", "fonts-noto-cjk"),
    "Hant": ("Traditional Chinese", "的這們譯。", "fonts-noto-cjk"),
    "Jpan": ("Japanese", "あア語訳。", "fonts-noto-cjk"),
    "Hang": ("Korean", "한글번역", "fonts-noto-cjk"),
}
# One character is drawn differently in each of these regions, and Noto has a face for each.
_REGIONS = {"Hans": "SC", "Hant": "TC", "Jpan": "JP", "Hang": "KR"}
_LIKED = (
    *("Liberation Serif", "Liberation Sans", "Times New Roman", "Arial", "Noto Serif", "Noto Sans"),
    *("DejaVu Serif", "DejaVu Sans"),
)
_SERIF = re.compile(r"(?<!sans )serif|times|song|sun|ming|mincho|batang|georgia|roman", re.I)
_NO_EMBEDDING = 0x0002  # in OS/2 fsType: the font's licence forbids it


@dataclass(frozen=True, eq=False)
class Font:
    """An installed font, with its metrics and the characters that it covers."""

    face: hb.Face
    metrics: hb.Font
    family: str
    name: str  # PostScript
    weight: float
    italic: bool
    configured: bool

    @property
    def bold(self) -> bool:
        return self.weight >= 600

    def covers(self, text: str) -> bool:
        return all(self.metrics.get_nominal_glyph(ord(character)) for character in text)


def script_fonts(font_path: str | None) -> dict[str, str | None]:
    """For each script that PDFs can be set in, by name: a font's family, or None."""
    return {
        name: next((f.family for f in ranked(font_path, script) if f.covers(sample)), None)
        for script, (name, sample, _) in SCRIPTS.items()
    }


def require_font(font_path: str | None, script: str) -> None:
    name, sample, package = SCRIPTS[script]
    if not any(font.covers(sample) for font in installed(font_path)):
        raise DoclaneError(
            "engine_unavailable",
            f"No font on this machine covers {name}. Install one (on Debian or Ubuntu:"
            f" apt-get install {package}), or name a font file in DOCLANE_FONT_PATH.",
        )


def ranked(
    font_path: str | None,
    script: str,
    serif: bool = False,
    bold: bool = False,
    italic: bool = False,
) -> list[Font]:
    """Every font, best first: a fallback chain. Configured fonts come before the system's."""
    region = _REGIONS.get(script)

    def faults(font: Font) -> tuple[object, ...]:
        liked = font.family.endswith(f" {region}") if region else font.family in _LIKED
        return (
            not font.covers(SCRIPTS[script][1]),
            not font.configured,
            "Mono" in font.family,
            not liked,
            bool(_SERIF.search(font.family)) != serif,
            _LIKED.index(font.family) if font.family in _LIKED else len(_LIKED),
            font.italic != italic,
            abs(font.weight - (700 if bold else 400)),
            abs(font.metrics.get_style_value(hb.StyleTag.WIDTH) - 100),
            font.name,
        )

    return sorted(installed(font_path), key=faults)


@cache
def installed(font_path: str | None) -> list[Font]:
    """Files are mapped and not read, so this takes milliseconds."""
    configured = [place for place in (font_path or "").split(os.pathsep) if place]
    return [
        font
        for place in (*configured, *SYSTEM_FOLDERS)
        for file in _files(Path(place).expanduser())
        for font in _faces(file, place in configured)
    ]


def _files(place: Path) -> list[Path]:
    if place.is_file():
        return [place]
    return sorted(file for file in place.rglob("*") if file.suffix.lower() in SUFFIXES)


def _faces(file: Path, configured: bool) -> Iterator[Font]:
    try:
        blob = hb.Blob.from_file_path(str(file))
    except hb.HarfBuzzError:
        return
    for index in range(hb.Face(blob).count):
        face = hb.Face(blob, index)
        tables = set(face.table_tags)
        if not tables & {"glyf", "CFF "} or tables & {"COLR", "CBDT", "sbix"}:
            continue
        if int.from_bytes(face.reference_table("OS/2").data[8:10]) & 0xF == _NO_EMBEDDING:
            continue
        metrics = hb.Font(face)
        family = face.get_name(hb.OTNameIdPredefined.FONT_FAMILY) or file.stem
        name = face.get_name(hb.OTNameIdPredefined.POSTSCRIPT_NAME) or file.stem
        weight = metrics.get_style_value(hb.StyleTag.WEIGHT)
        italic = bool(metrics.get_style_value(hb.StyleTag.ITALIC))
        yield Font(face, metrics, family, name, weight, italic, configured)
