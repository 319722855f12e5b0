"""Train the model that names a glyph by its shape, on glyphs drawn from fonts.

    python -m training.glyph_shapes FONT_FOLDER...

The weights in the package come from the fonts of the Debian packages in `PACKAGES`. It takes
about a minute. Families in `PUT_ASIDE` are not trained on, and give the figure that it prints.
"""

import random
import re
import sys
import unicodedata
from collections import defaultdict
from pathlib import Path

import numpy as np
import uharfbuzz as hb
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from PIL.Image import Resampling

from doclane.engines.glyphs.alphabet import ALPHABET, OTHER, look_alikes
from doclane.engines.glyphs.shapes import WEIGHTS, Shape, Singles, features, shape_of, softmax

PACKAGES = """
    adf-baskervald adf-gillius adf-universalis arphic-ukai arphic-uming cabin cantarell cmu
    comic-neue crosextra-caladea crosextra-carlito dancingscript dejavu ebgaramond firacode
    font-awesome freefont-ttf go inconsolata jura kaushanscript lato league-spartan liberation
    linuxlibertine lmodern lobster montserrat noto-cjk noto-core ocr-a ocr-b oldstandard open-sans
    oxygen paratype play quicksand roboto-slab roboto-unhinted sil-andika sil-charis
    sil-gentiumplus stix symbola texgyre texgyre-math urw-base35 vollkorn wqy-microhei
    yanone-kaffeesatz
"""  # each with "fonts-" before it
PUT_ASIDE = re.compile("Liberation|Caladea|Cabin|Charis")
# Their glyphs are not the characters that they are mapped to.
MISLEADING = re.compile("(?i)D050000L|StandardSym|Initials|Keyboard|LinBiolinum_K|lyx|NonUni|Size")
FACES_PER_FAMILY = 5
SAMPLES = {"plain": 900, "rare": 260, "other": 14_000}  # for each character of the kind
OTHER_RANGES = [
    *[(0x4E00, 0x9FA5)] * 6,
    *((0x3041, 0x30FA), (0xAC00, 0xD7A3), (0x5D0, 0x5EA), (0x621, 0x64A), (0xFE70, 0xFEFC)),
    *((0x905, 0x939), (0xE01, 0xE2E), (0x2460, 0x2473), (0x2600, 0x260F), (0x2614, 0x265F)),
    *((0x2701, 0x2712), (0x2740, 0x274B), (0x2776, 0x2793), (0xF000, 0xF2E0)),
]
# Drawn as another character, in the fonts that have it.
VARIANTS = {"•": "●∙", "■": "▪◼", "□": "☐◻❑", "✓": "✔", "✗": "✘", "~": "∼", "*": "∗", "–": "−"}
VARIANTS |= {"◆": "♦", "≤": "⩽", "≥": "⩾", "ε": "ϵ", "Π": "∏", "▶": "►", "→": "➔", "|": "∣"}
HIDDEN, EPOCHS, BATCH = 384, 14, 256

Labels = NDArray[np.int64]
Weights = dict[str, Singles]


def main() -> None:
    chance = random.Random(0)
    faces = _faces(sys.argv[1:], chance)
    inputs, labels = _draw_set([f for f in faces if not PUT_ASIDE.search(f)], chance, 1)
    weights = _train(inputs, labels)
    halves = {name: array.astype(np.float16) for name, array in weights.items()}
    np.savez_compressed(WEIGHTS, allow_pickle=False, **halves)

    inputs, labels = _draw_set([f for f in faces if PUT_ASIDE.search(f)], chance, 0.1)
    read = _forward(weights, inputs)[1].argmax(axis=1)
    alike = np.array([r in look_alikes(ALPHABET[n]) for r, n in zip(read, labels, strict=True)])
    for name, chosen in (("digits", labels <= 10), ("letters", (labels > 10) & (labels <= 62))):
        chosen &= labels > 0
        right = (read == labels)[chosen].mean()
        print(f"{name}: {right:.3f} right, {alike[chosen].mean():.3f} with look-alikes")
    print(f"the rest: {(read == labels)[labels > 62].mean():.3f} right")


def _faces(folders: list[str], chance: random.Random) -> list[str]:
    families = defaultdict(list)
    for path in sorted(path for folder in folders for path in Path(folder).rglob("*.[ot]t[fc]")):
        is_other_noto = path.name.startswith("Noto") and not re.match(
            r"Noto(Sans|Serif|Naskh)(CJK|Math|Symbols2?|Arabic|Hebrew|Thai|Devanagari)?-", path.name
        )
        if not (MISLEADING.search(str(path)) or is_other_noto):
            family = re.sub(r"[-_].*|\d+|Bold|Italic|Oblique", "", path.stem)
            families[family].append(str(path))
    return [
        path
        for paths in families.values()
        for path in chance.sample(paths, min(len(paths), FACES_PER_FAMILY))
    ]


def _draw_set(paths: list[str], chance: random.Random, share: float) -> tuple[Singles, Labels]:
    maps = {path: set(hb.Face(hb.Blob.from_file_path(path)).unicodes) for path in paths}
    fonts = {p: ImageFont.truetype(p, 56, layout_engine=ImageFont.Layout.BASIC) for p in paths}
    inputs, labels = [], []
    for label, character in enumerate(ALPHABET):
        kind = "other" if character == OTHER else "plain" if label <= 62 else "rare"
        count = int(SAMPLES[kind] * share)
        forms = _others(chance, count) if character == OTHER else _forms(character)
        pairs = [(path, form) for form in forms for path in paths if ord(form) in maps[path]]
        if character == OTHER:  # one font for each, or the scripts that many fonts have would win
            pairs = [(p, f) for f, p in {f: p for p, f in chance.sample(pairs, len(pairs))}.items()]
        drawn = chance.choices(pairs, k=count) if pairs else []
        if shapes := [s for path, form in drawn if (s := _draw(fonts[path], form, chance))]:
            inputs.append(features(shapes))
            labels += [label] * len(shapes)
    return np.concatenate(inputs), np.array(labels)


def _others(chance: random.Random, count: int) -> list[str]:
    return [chr(chance.randint(*chance.choice(OTHER_RANGES))) for _ in range(count // 2)]


def _forms(character: str) -> list[str]:
    """The character, its variants, and its forms in mathematics: italic, script and others."""
    styled = (chr(code) for code in (*range(0x1D434, 0x1D56C), *range(0x1D6E2, 0x1D71C)))
    in_mathematics = [form for form in styled if unicodedata.normalize("NFKC", form) == character]
    return [character, *VARIANTS.get(character, ""), *in_mathematics]


def _draw(font: ImageFont.FreeTypeFont, character: str, chance: random.Random) -> Shape | None:
    stroke = int(chance.random() < 0.12)
    left, top, right, bottom = map(int, font.getbbox(character, anchor="ls", stroke_width=stroke))
    if right <= left or bottom <= top:
        return None
    height = bottom - top
    margin = height // 3 + 1
    picture = Image.new("L", (right - left + 2 * margin, height))
    place = (margin - left, -top)
    ImageDraw.Draw(picture).text(place, character, 255, font, "ls", stroke_width=stroke)
    if chance.random() < 0.2:
        slant = chance.uniform(-0.05, 0.25)
        matrix = (1, slant, -slant * height / 2, 0, 1, 0)
        picture = picture.transform(
            picture.size, Image.Transform.AFFINE, matrix, Resampling.BILINEAR
        )
    if chance.random() < 0.1:  # as in a bitmap font
        picture = picture.point([0] * 110 + [255] * 146)
    scale = min(chance.uniform(22, 36) / max(right - left, height), 2)
    width = max(round(picture.width * scale * chance.uniform(0.85, 1.15)), 1)
    rows = max(round(height * scale), 1)
    picture = picture.resize((width, rows), Resampling.BOX if scale < 1 else Resampling.BILINEAR)
    raised = -top / font.size + chance.gauss(0, 0.015 if chance.random() < 0.9 else 0.12)
    shape = shape_of(picture, 0, raised, font.size * rows / height)
    return shape and shape.scaled(np.exp(chance.gauss(0, 0.04 if chance.random() < 0.85 else 0.2)))


def _forward(weights: Weights, inputs: Singles) -> tuple[Singles, Singles]:
    hidden = np.maximum(inputs @ weights["first"] + weights["first_bias"], 0)
    return hidden, softmax(hidden @ weights["second"] + weights["second_bias"])


def _train(inputs: Singles, labels: Labels) -> Weights:
    """Adam, with a falling rate and a little noise on the inputs."""
    chance = np.random.default_rng(0)
    mean = inputs.mean(axis=0)
    inputs = inputs - mean
    sizes = {"first": (inputs.shape[1], HIDDEN), "second": (HIDDEN, len(ALPHABET))}
    weights = {n: chance.standard_normal(s, np.float32) / s[0] ** 0.5 for n, s in sizes.items()}
    weights |= {f"{name}_bias": np.zeros(size[1], np.float32) for name, size in sizes.items()}
    moments = {name: [np.zeros_like(w), np.zeros_like(w)] for name, w in weights.items()}
    noise = 0.1 * chance.standard_normal((16 * BATCH, inputs.shape[1]), np.float32)
    steps = EPOCHS * len(labels) // BATCH
    for step in range(1, steps + 1):
        rows = chance.integers(len(labels), size=BATCH)
        batch = inputs[rows] + noise[chance.integers(len(noise), size=BATCH)]
        hidden, error = _forward(weights, batch)
        error[np.arange(BATCH), labels[rows]] -= 1
        error[np.abs(error) < 1e-12] = 0  # denormal numbers are slow
        back = (error @ weights["second"].T) * (hidden > 0)
        slopes = {"first": batch.T @ back, "second": hidden.T @ error}
        slopes |= {"first_bias": back.sum(axis=0), "second_bias": error.sum(axis=0)}
        rate = 3e-3 * min(step / 200, 1 - step / steps)
        for name, slope in slopes.items():
            first, second = moments[name]
            slope += 0.01 * weights[name]
            first += 0.1 * (slope - first)
            second += 0.01 * (slope * slope - second)
            weights[name] -= rate * first / (np.sqrt(second) + 1e-6)
    weights["first_bias"] -= mean @ weights["first"]
    return weights


if __name__ == "__main__":
    main()
