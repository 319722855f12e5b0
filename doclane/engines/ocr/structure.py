"""A page's regions by PP-DocLayout, and a table's cells by SLANet.

The steps before and after each model follow PaddleX 3.7: `layout_analysis` and
`table_structure_recognition` in `paddlex/inference/models`.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np

from doclane.document.box import Box
from doclane.engines.ocr.base import IMAGENET_MEAN, IMAGENET_STD, Pixels, as_tensor, in_colour
from doclane.engines.ocr.published import Model

_TABLE_SIDE = 488
_SPAN = re.compile(r' (row|col)span="(\d+)"')
_WHOLE_CELL = "<td></td>"


class LayoutRegion(NamedTuple):
    """An area of a page, as the layout model labels it."""

    label: str  # the model's own, such as "paragraph_title"
    score: float
    box: Box


class TableCell(NamedTuple):
    """A cell's position, span and box, as the table model finds them."""

    row: int
    column: int
    rows: int
    columns: int
    box: Box


class TableStructure(NamedTuple):
    """The cells of one table, and the model's confidence."""

    cells: list[TableCell]
    score: float


def find_regions(model: Model, page: Pixels) -> list[LayoutRegion]:
    """The likeliest first."""
    steps = {step["type"]: step for step in model.config["Preprocess"]}
    height, width = steps["Resize"]["target_size"]
    rgb = cv2.resize(in_colour(page), (width, height), interpolation=cv2.INTER_CUBIC)[..., ::-1]
    normalise = steps["NormalizeImage"]
    mean, std = normalise.get("mean", IMAGENET_MEAN), normalise.get("std", IMAGENET_STD)
    inputs = {
        "image": as_tensor(rgb, mean, std),
        "im_shape": np.array([[height, width]], np.float32),
        "scale_factor": np.array([[height / page.shape[0], width / page.shape[1]]], np.float32),
    }
    wanted = {entry.name: inputs[entry.name] for entry in model.session.get_inputs()}
    rows, counts = model.session.run(None, wanted)[:2]
    labels, least = model.config["label_list"], model.config.get("draw_threshold", 0.5)
    regions = [
        LayoutRegion(labels[int(label)], score, Box(left, top, right, bottom))
        for label, score, left, top, right, bottom in rows[: counts[0], :6].tolist()
        if score > least and label >= 0
    ]
    return sorted(regions, key=lambda region: -region.score)


def find_cells(model: Model, table: Pixels) -> TableStructure:
    side = max(table.shape[:2])
    height, width = (max(round(length * _TABLE_SIDE / side), 1) for length in table.shape[:2])
    tensor = np.zeros((1, 3, _TABLE_SIDE, _TABLE_SIDE), np.float32)
    small = cv2.resize(table, (width, height))
    tensor[:, :, :height, :width] = as_tensor(small, IMAGENET_MEAN, IMAGENET_STD)
    corners, likelihoods = (output[0] for output in model.run(tensor)[:2])
    vocabulary = _vocabulary(model.config["PostProcess"]["character_dict"])
    tokens = [vocabulary[index] for index in likelihoods.argmax(axis=1)]
    if "eos" not in tokens[1:]:  # the table has more cells than the model has steps
        return TableStructure([], 0)
    end = tokens.index("eos", 1)
    cells = list(_place_cells(tokens[:end], corners * side))
    return TableStructure(cells, float(likelihoods[:end].max(axis=1).mean()))


def _vocabulary(listed: list[str]) -> list[str]:
    tokens = [token for token in listed if token != "<td>"]
    return ["sos", *tokens, *([] if _WHOLE_CELL in tokens else [_WHOLE_CELL]), "eos"]


def _place_cells(tokens: list[str], corners: Any) -> Iterator[TableCell]:
    taken: set[tuple[int, int]] = set()
    row, column = -1, 0
    for index, token in enumerate(tokens):
        if token == "<tr>":
            row, column = row + 1, 0
        elif token in ("<td", _WHOLE_CELL) and row >= 0:
            attributes = "".join(tokens[index + 1 : index + 3]) if token == "<td" else ""
            spans = {axis: int(count) for axis, count in _SPAN.findall(attributes)}
            rows, columns = spans.get("row", 1), spans.get("col", 1)
            while (row, column) in taken:
                column += 1
            taken.update((row + y, column + x) for y in range(rows) for x in range(columns))
            xs, ys = corners[index, 0::2].tolist(), corners[index, 1::2].tolist()
            yield TableCell(row, column, rows, columns, Box(min(xs), min(ys), max(xs), max(ys)))
