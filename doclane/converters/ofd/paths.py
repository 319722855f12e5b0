"""The steps of an OFD path as PDF operators."""

import math
import re
from collections.abc import Iterator

from doclane.converters.ofd.package import numbers

_STEP = re.compile(r"\b([SMLQBAC]|CM)\b([^A-DF-Z]*)")


def spelled(*values: float) -> str:
    return " ".join(f"{value:.4f}" for value in values)


def has_large_arc(data: str) -> bool:
    """One of more than half a circle, which `path_steps` draws the short way round."""
    return any(step == "A" and any(numbers(text)[3:4]) for step, text in _STEP.findall(data))


def path_steps(data: str) -> Iterator[str]:
    x = y = 0.0
    for index, (step, text) in enumerate(_STEP.findall(data)):
        values = numbers(text)
        if step == "C" or len(values) < 2:
            yield "h" if step == "C" else ""
            continue
        if step in ("S", "M", "CM") or not index:
            yield f"{spelled(*values[-2:])} m"
        elif step == "B" and len(values) == 6:
            yield f"{spelled(*values)} c"
        elif step == "Q" and len(values) == 4:
            a, b, c, d = values
            controls = (x + 2 * a) / 3, (y + 2 * b) / 3, (c + 2 * a) / 3, (d + 2 * b) / 3
            yield f"{spelled(*controls, c, d)} c"
        elif step == "A" and len(values) == 7:
            yield _arc(x, y, values)
        else:
            yield f"{spelled(*values[-2:])} l"
        x, y = values[-2:]


def _arc(x: float, y: float, values: list[float]) -> str:
    """As one curve of a circle, which is near enough for rounded corners and for finding shapes."""
    radius, _, _, _, clockwise, to_x, to_y = values
    dx, dy = to_x - x, to_y - y
    half = math.asin(min(math.hypot(dx, dy) / (2 * abs(radius) or 1), 1))
    reach = 1 / (3 * math.cos(half / 2) ** 2)  # of a control point, in chords
    cos, sin = reach * math.cos(half), reach * math.sin(half) * (1 if clockwise else -1)
    first = x + dx * cos + dy * sin, y + dy * cos - dx * sin
    second = to_x - dx * cos + dy * sin, to_y - dy * cos - dx * sin
    return f"{spelled(*first, *second, to_x, to_y)} c"
